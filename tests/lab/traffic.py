"""Port counters: the traffic that raises them, and the operator who reads them."""

from . import outputs
from .errors import confirm
from .fabric import Port
from .stage import Stage


def set_counter(stage: Stage, port: Port, counter: str, value: int) -> None:
    stage.console(f"PerformanceSet {port} PortCounters.{counter}={value}")


def counter(stage: Stage, port: Port, name: str) -> int:
    return int(outputs.fields(stage.observe(f"perfquery {stage.lids[port]} {port.number}"))[name])


def some_ports(stage: Stage, count: int) -> list[Port]:
    ports = [end for cable in stage.other_cables() for end in cable]
    return stage.rng.sample(ports, min(count, len(ports)))


class Poller:
    """Reads counters in one way each time, with traffic on `ports` between readings."""

    def __init__(self, stage: Stage, ports: list[Port]) -> None:
        self.stage = stage
        self.ports = sorted(set(ports))
        self.readings = 0
        self.tool = stage.rng.choice(["perfquery", "ibqueryerrors", "ibqueryerrors --data"])
        stage.story.append(f"counters read by {self.tool}")
        if self.tool == "perfquery":
            # perfquery alone would never show whose LID it reads.
            stage.survey()

    def read(self) -> None:
        self.readings += 1
        self.carry_traffic()
        if self.tool == "perfquery":
            for port in self.ports:
                self.stage.run(f"perfquery {self.stage.lids[port]} {port.number}")
                self.stage.run(f"perfquery -x {self.stage.lids[port]} {port.number}")
        else:
            # It would ask for a table of paths, which ibsim cuts short. Its status is 1 if any
            # error counter is not zero.
            output = self.stage.run(f"{self.tool} --skip-sl", may_fail=True)
            confirm("nodes checked" in output, "ibqueryerrors read the counters")

    def carry_traffic(self) -> None:
        commands = []
        for port in self.ports:
            packets = self.readings * 100_000 + self.stage.rng.randrange(50_000)
            for attribute in "PortCounters", "PortCountersExtended":
                for way in "Xmit", "Rcv":
                    prefix = f"PerformanceSet {port} {attribute}.Port{way}"
                    commands += [f"{prefix}Pkts={packets}", f"{prefix}Data={packets * 200}"]
        self.stage.simulator.console(*commands)
