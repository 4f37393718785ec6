"""A fabric on the simulator, with one of its hosts recorded."""

import os
import shlex
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path
from random import Random
from typing import TypeVar

from . import outputs
from .errors import NoPlace, SimulatorFailed, confirm
from .fabric import Cable, Fabric, Port
from .manager import Manager, Options
from .routes import Tables, check_routes
from .simulator import PATIENCE, Simulator

T = TypeVar("T")

# Sends what infiniband-diags cannot, once `build_request` has run.
REQUEST = "./request"
SCAN = "scan.pcap"


class Stage:
    simulator: Simulator

    def __init__(self, rng: Random, fabric: Fabric) -> None:
        self.rng = rng
        self.fabric = fabric
        # `second_host` is where an operator, or a second manager, sits.
        self.manager_host, self.second_host = rng.sample(fabric.hosts, 2)
        self.vantage = self.manager_host
        self.options: Options = {"qos": "TRUE"} if rng.random() < 0.2 else {}
        self.managers: list[Manager] = []
        self.lids: dict[Port, int] = {}
        self.story: list[str] = []

    # Choosing where things happen, which comes before `power_on`.

    def pick(self, places: Sequence[T]) -> T:
        if not places:
            raise NoPlace
        return self.rng.choice(places)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def record_elsewhere(self, probability: float) -> None:
        """Moves the vantage off the manager's host, that often."""
        if self.chance(probability):
            self.vantage = self.second_host

    @property
    def at_manager(self) -> bool:
        return self.vantage == self.manager_host

    def other_hosts(self) -> list[str]:
        return [h for h in self.fabric.hosts if h not in (self.manager_host, self.second_host)]

    def other_cables(self) -> list[Cable]:
        """All but those of the two hosts that run programs."""
        own = self.manager_host, self.second_host
        return [cable for cable in self.fabric.cables if cable.far.node not in own]

    def reached(self, without: Collection[Cable]) -> set[str]:
        return {port.node for port in self.fabric.routes(self.manager_host, without)}

    def can_spare(self, cables: Collection[Cable]) -> bool:
        """Whether the manager still reaches a switch, and the second host, without them."""
        return Port(self.second_host, 1) in self.fabric.routes(self.manager_host, cables)

    # Running things.

    def power_on(self) -> None:
        self.simulator = Simulator(self.fabric)

    def close(self) -> None:
        if hasattr(self, "simulator"):
            self.simulator.close()

    def console(self, *commands: str) -> None:
        self.note("".join(f"ibsim> {command}\n" for command in commands))
        self.simulator.console(*commands)

    def note(self, text: str) -> None:
        with Path("tools.log").open("a") as log:
            log.write(text)

    def start_manager(self, host: str, recorded: bool = True, **options: str | int) -> Manager:
        fabric = self.fabric
        settings: Options = {"routing_engine": fabric.engine, "lmc": fabric.lmc}
        if fabric.engine == "updn":
            guids = "".join(f"{fabric.nodes[root].guid:#018x}\n" for root in fabric.roots)
            Path("roots.conf").write_text(guids)
            settings["root_guid_file"] = "roots.conf"
        recorded = recorded and host == self.vantage
        number = len(self.managers) + 1
        self.note(f"{host}$ opensm  # {'recorded, ' * recorded}opensm-{number}.log\n")
        settings |= self.options | options
        self.managers.append(Manager(self.simulator, host, recorded, number, settings))
        return self.managers[-1]

    def bring_up(self, **options: str | int) -> Manager:
        """Starts the manager, at times on a fabric that an earlier one has left running."""
        if self.at_manager and self.chance(0.25):
            self.story.append("the fabric was already up")
            earlier = self.start_manager(self.manager_host, recorded=False, **options)
            earlier.wait_for_first_sweep()
            earlier.settle()
            earlier.stop()
        manager = self.start_manager(self.manager_host, True, **options)
        manager.wait_for_first_sweep()
        manager.settle()
        confirm("IB_TIMEOUT" not in manager.log(), "the fabric came up with no timeout")
        self.fabric.engine = manager.engine()
        self.lids = {port: link.lid for port, link in self.links().items()}
        check_routes(self.fabric, self.host_lids(), self.tables())
        return manager

    def host_lids(self) -> dict[Port, int]:
        return {port: lid for port, lid in self.lids.items() if port.node in self.fabric.hosts}

    def tables(self) -> Tables:
        return outputs.forwarding_tables(self.observe("dump_fts -n"))

    def lid(self, node: str) -> int:
        return self.lids[Port(node, 1)]

    def run(self, command: str, host: str | None = None, may_fail: bool = False) -> str:
        """Runs a tool as an operator would, at the vantage unless `host` says otherwise."""
        host = host or self.vantage
        return self.tool(command, host, host == self.vantage, may_fail)

    def observe(self, command: str, may_fail: bool = False) -> str:
        """Runs a tool for the lab's own sake, outside the recording."""
        return self.tool(command, self.manager_host, False, may_fail)

    def tool(self, command: str, host: str, recorded: bool, may_fail: bool) -> str:
        program, *arguments = shlex.split(command)
        # The tool's own timeout outlasts ours, so a slow machine never looks like a lost MAD.
        patience = [] if program == REQUEST else ["-t", str(2000 * PATIENCE)]
        line = [program, *arguments, *patience]
        process = self.simulator.start(host, line, recorded, subprocess.PIPE)
        try:
            output = process.communicate(timeout=PATIENCE)[0].decode(errors="replace")
        except subprocess.TimeoutExpired as error:
            raise SimulatorFailed(f"{command} hung") from error
        self.note(f"{host}$ {command}{'  # recorded' * recorded}\n{output}")
        if process.returncode < 0 or (process.returncode and not may_fail):
            raise SimulatorFailed(f"{command} ended with status {process.returncode}")
        return output

    def build_request(self) -> None:
        source = Path(__file__).parents[2] / "corpus/tools/request.c"
        command = ["cc", "-o", REQUEST, str(source), "-libmad"]
        subprocess.run(command, check=True, env=os.environ | {"LD_PRELOAD": ""})

    def survey(self, may_fail: bool = False) -> str:
        """Has the operator walk the whole fabric."""
        return self.run(self.rng.choice(["ibnetdiscover", "iblinkinfo"]), may_fail=may_fail)

    def scan(self) -> None:
        """A scan that fails leaves no capture, or a part of one, and so counts as a miss."""
        command = [os.environ["MADDUMP"], "scan", "-w", SCAN]
        self.tool(shlex.join(command), self.vantage, recorded=False, may_fail=True)

    def links(self) -> dict[Port, outputs.Link]:
        return outputs.links(self.observe("iblinkinfo --line"))

    def confirm_state(self, cables: Collection[Cable], state: str) -> None:
        """Each cable must be in that state at every end in reach, and have such an end."""
        links = self.links()
        for cable in cables:
            states = {links[end].state for end in cable if end in links}
            confirm(states == {state}, f"{cable.near} is {state}")

    def is_master(self, host: str, asked_from: str) -> bool:
        route = self.fabric.route(asked_from, host)
        return "SMINFO_MASTER" in self.run(f"sminfo -D {route}", asked_from)
