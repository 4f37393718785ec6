"""The ways in which a run can fail to test anything."""


class SimulatorFailed(Exception):
    """A program hung or died, or the tools did not show what was planted. The run is repeated."""


class NoPlace(Exception):
    """The fabric has no place for this fault. Another is drawn before anything has run."""


class UnsoundRoutes(Exception):
    """OpenSM's routes are a fault that nobody planted. The run starts over on another fabric."""


def confirm(holds: bool, what: str) -> None:
    if not holds:
        raise SimulatorFailed(f"could not confirm that {what}")
