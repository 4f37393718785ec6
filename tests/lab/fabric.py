"""A fabric as it is cabled, which is the truth that reports are judged against."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

# ibsim's masks of enabled widths, and of enabled plain and extended speeds.
WIDTHS = {1: 1, 4: 3}
SPEEDS = {
    "SDR": (1, 0),
    "DDR": (3, 0),
    "QDR": (7, 0),
    "FDR": (7, 1),
    "EDR": (7, 3),
    "HDR": (7, 7),
}


class Rate(NamedTuple):
    width: int
    speed: str

    def __str__(self) -> str:
        return f"{self.width}x{self.speed}"


class Port(NamedTuple):
    node: str
    number: int

    def __str__(self) -> str:
        """In the notation of ibsim's topology file and console."""
        return f'"{self.node}"[{self.number}]'


class Cable(NamedTuple):
    """`near` is always on a switch."""

    near: Port
    far: Port


@dataclass
class Node:
    guid: int
    is_switch: bool
    ports: int = 0


@dataclass
class Fabric:
    shape: str = ""
    engine: str = "minhop"
    lmc: int = 0
    enhanced_port_0: bool = False
    roots: list[str] = field(default_factory=list)
    nodes: dict[str, Node] = field(default_factory=dict)
    cables: list[Cable] = field(default_factory=list)
    # The most that each cabled port enables.
    rates: dict[Port, Rate] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.shape} ({len(self.hosts)} hosts, {self.engine}, LMC {self.lmc})"

    @property
    def switches(self) -> list[str]:
        return [name for name, node in self.nodes.items() if node.is_switch]

    @property
    def hosts(self) -> list[str]:
        return [name for name, node in self.nodes.items() if not node.is_switch]

    def connect(self, switch: str, other: str, rate: Rate) -> None:
        """Cables the next free port of each."""
        ends = []
        for name in switch, other:
            self.nodes[name].ports += 1
            ends.append(Port(name, self.nodes[name].ports))
            self.rates[ends[-1]] = rate
        self.cables.append(Cable(*ends))

    def is_trunk(self, cable: Cable) -> bool:
        return self.nodes[cable.far.node].is_switch

    def cables_of(self, name: str) -> list[Cable]:
        return [cable for cable in self.cables if name in (cable.near.node, cable.far.node)]

    def links_of(self, name: str) -> Iterator[tuple[Port, Port]]:
        """Each cabled port of a node, with its peer."""
        for near, far in self.cables_of(name):
            yield (near, far) if near.node == name else (far, near)

    def peers(self, without: Collection[Cable] = ()) -> dict[Port, Port]:
        return {a: b for c in self.cables if c not in without for a, b in (c, c[::-1])}

    def trunks_of(self, switch: str) -> list[tuple[Port, Port]]:
        return [ends for ends in self.links_of(switch) if self.nodes[ends[1].node].is_switch]

    def edges(self) -> list[str]:
        """The switches that have hosts."""
        return sorted({cable.near.node for cable in self.cables if not self.is_trunk(cable)})

    def guids(self, name: str) -> list[int]:
        """The node's GUID, then its ports' as ibsim numbers them."""
        node = self.nodes[name]
        return [node.guid + port for port in range(1 if node.is_switch else node.ports + 1)]

    def routes(self, host: str, without: Collection[Cable] = ()) -> dict[Port, str]:
        """A directed route to each port that a program on `host` can enter.

        ibsim attaches every program to port 1 of its host.
        """
        peers = self.peers(without)
        routes = {Port(host, 1): "0"}
        exits, entered = [(Port(host, 1), "0")], set()
        for port, route in exits:
            if peer := peers.get(port):
                onward = routes.setdefault(peer, f"{route},{port.number}")
                if self.nodes[peer.node].is_switch and peer.node not in entered:
                    entered.add(peer.node)
                    exits += [(own, onward) for own, _ in self.links_of(peer.node)]
        return routes

    def route(self, host: str, to: str) -> str:
        """A shortest directed route, which enters a host by its port 1."""
        return next(
            route
            for port, route in self.routes(host).items()
            if port.node == to and (self.nodes[to].is_switch or port.number == 1)
        )

    def topology_file(self) -> str:
        lines = []
        for name, node in self.nodes.items():
            if node.is_switch:
                port_0 = "enhanced" if self.enhanced_port_0 else "base"
                lines.append(f"switchguid={node.guid:#x}")
                lines.append(f'Switch {node.ports} "{name}" # "{name}" {port_0} port 0')
            else:
                lines += [f"caguid={node.guid:#x}", f'Hca {node.ports} "{name}"']
            for own, peer in sorted(self.links_of(name)):
                width, speed = self.rates[own]
                plain, extended = SPEEDS[speed]
                lines.append(f"[{own.number}] {peer} w={WIDTHS[width]} s={plain} e={extended}")
            lines.append("")
        return "\n".join(lines) + "\n"
