"""One OpenSM, driven by its console and followed by its log."""

import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from .errors import SimulatorFailed, confirm
from .simulator import PATIENCE, Simulator, type_into, wait_until

Options = dict[str, str | int]

# The banners of osm_state_mgr.c, each as one letter: a sweep begins with a capital and ends with
# a small one.
BANNERS = {
    "INITIATING HEAVY SWEEP": "H",
    "INITIATING LIGHT SWEEP": "L",
    "SUBNET UP": "u",
    "ERRORS DURING INITIALIZATION": "e",
    "LIGHT SWEEP COMPLETE": "l",
}
BANNER = re.compile(rf"^\*+ ({'|'.join(BANNERS)}) \*", re.MULTILINE)


class Manager:
    def __init__(
        self, simulator: Simulator, host: str, recorded: bool, number: int, options: Options
    ) -> None:
        self.host = host
        self.log_file = Path(f"opensm-{number}.log")
        self.log_file.touch()
        Path("modules.conf").write_text("osm_state_mgr.c 0x07\n")
        settings: Options = {
            "log_file": str(self.log_file),
            "force_log_flush": "TRUE",
            "per_module_logging_file": "modules.conf",
            "console": "local",
            "fsync_high_avail_files": "FALSE",
            # Sweeps are asked for, so that what a run does is not up to the clock.
            "sweep_interval": 3600,
            # A standby polls often, and does not take a slow master for a dead one.
            "sminfo_polling_timeout": 100,
            "polling_retry_number": 1000,
        }
        config = Path(f"opensm-{number}.conf")
        config.write_text("".join(f"{k} {v}\n" for k, v in (settings | options).items()))
        # Each host has its own cache of LIDs, which a restart finds again.
        cache = Path("cache", host).absolute()
        cache.mkdir(parents=True, exist_ok=True)
        os.environ["OSM_CACHE_DIR"] = os.environ["OSM_TMP_DIR"] = str(cache)
        command = ["opensm", "--config", str(config)]
        self.process = simulator.start(host, command, recorded, subprocess.DEVNULL)

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def sweeps(self) -> str:
        return "".join(BANNERS[banner] for banner in BANNER.findall(self.log()))

    def state(self) -> str:
        return str(["", *re.findall(r"Entering (\w+) state", self.log())][-1])

    def engine(self) -> str:
        """OpenSM falls back on minhop where an engine refuses the fabric."""
        return str(re.findall(r"(\w+) tables configured", self.log())[-1])

    def wait(self, done: Callable[[], object], what: str) -> None:
        wait_until(done, f"{what} on {self.host}", self.process)

    def wait_for_state(self, state: str) -> None:
        self.wait(lambda: self.state() == state, state)

    def wait_for_first_sweep(self) -> None:
        self.wait(lambda: re.search("H[ue]", self.sweeps()), "the first sweep")

    def ask_for_sweep(self, weight: str) -> None:
        type_into(self.process, f"resweep {weight}")

    def sweep(self) -> None:
        """One heavy sweep, which may end in errors."""
        before = len(self.sweeps())
        self.ask_for_sweep("heavy")
        self.wait(lambda: re.search("H[ue]", self.sweeps()[before:]), "a heavy sweep")

    def settle(self) -> None:
        """Sweeps lightly, as the timer would, until a sweep finds that nothing has changed."""
        for _ in range(10):
            self.wait(lambda: self.sweeps()[-1:].islower(), "the end of a sweep")
            if self.light_sweep() == "Ll":
                return
        raise SimulatorFailed(f"OpenSM on {self.host} keeps finding changes")

    def light_sweep(self) -> str:
        before = len(self.sweeps())
        self.ask_for_sweep("light")
        self.wait(lambda: self.sweeps()[before:][-1:].islower(), "a light sweep")
        return self.sweeps()[before:]

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired as error:
            raise SimulatorFailed(f"OpenSM on {self.host} did not stop") from error
        confirm(self.process.returncode == 0, "OpenSM stopped cleanly")
        confirm(self.sweeps()[-1:].islower(), "OpenSM stopped between sweeps")
