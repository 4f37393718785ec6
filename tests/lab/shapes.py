"""Draws a sound fabric, with a routing engine that suits its shape."""

from itertools import product
from random import Random

from .fabric import SPEEDS, Fabric, Node, Rate

HOST_NAMES = ["cn{:03}", "gpu{} HCA-1", "r7n{:02} mlx5_0", "oss{:02}", "wren-{}"]
SITES = ["", "ib-", "hall2-", "MF0;"]


class Builder:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.fabric = Fabric(enhanced_port_0=rng.random() < 0.5)
        self.site = rng.choice(SITES)
        self.trunk_rate = Rate(4, rng.choice(list(SPEEDS)))
        self.parallel = rng.choice([1, 1, 2])
        self.trunks: list[tuple[str, str]] = []

    def add(self, name: str, is_switch: bool) -> str:
        # The low bits are left for port GUIDs, and the count keeps each one different.
        serial = self.rng.getrandbits(24) << 12 | len(self.fabric.nodes) << 4
        self.fabric.nodes[name] = Node(0x0002_C900_0000_0000 | serial, is_switch)
        return name

    def switches(self, role: str, count: int) -> list[str]:
        return [self.add(f"{self.site}{role}{n:02}", True) for n in range(count)]

    def engine(self, *engines: str) -> None:
        self.fabric.engine = self.rng.choice(engines)
        # ftree refuses any other LMC than 0.
        if self.fabric.engine != "ftree":
            self.fabric.lmc = self.rng.choice([0, 0, 0, 1, 2])

    # Each shape gives the switches that take hosts.

    def single_switch(self) -> list[str]:
        self.fabric.shape = "single switch"
        self.engine("minhop")
        return self.switches("sw", 1)

    def two_levels(self) -> list[str]:
        self.fabric.shape = "two-level fat tree"
        self.engine("minhop", "updn", "ftree")
        leaves = self.switches("leaf", self.rng.randint(2, 6))
        self.fabric.roots = self.switches("spine", self.rng.randint(1, 4))
        self.trunks += product(leaves, self.fabric.roots)
        return leaves

    def three_levels(self) -> list[str]:
        self.fabric.shape = "three-level fat tree"
        self.engine("minhop", "updn", "ftree")
        pods = self.rng.randint(2, 3)
        leaves, middles = self.switches("leaf", 2 * pods), self.switches("agg", 2 * pods)
        self.fabric.roots = self.switches("core", self.rng.choice([2, 4]))
        for first in range(0, 2 * pods, 2):
            self.trunks += product(leaves[first : first + 2], middles[first : first + 2])
        for plane in 0, 1:
            self.trunks += product(middles[plane::2], self.fabric.roots[plane::2])
        return leaves

    def ring(self) -> list[str]:
        size = self.rng.randint(3, 7)
        self.fabric.shape = f"ring of {size}"
        self.engine("updn")
        return self.grid(size, 1, wraps=True)

    def torus(self) -> list[str]:
        columns = self.rng.randint(3, 4)
        self.fabric.shape = f"{columns}x3 torus"
        self.engine("updn")
        return self.grid(columns, 3, wraps=True)

    def mesh(self) -> list[str]:
        columns, rows = self.rng.randint(2, 4), self.rng.randint(1, 3)
        self.fabric.shape = f"{columns}x{rows} mesh"
        self.engine("dor", "dor", "updn")
        return self.grid(columns, rows, wraps=False)

    def grid(self, columns: int, rows: int, wraps: bool) -> list[str]:
        switches = self.switches("sw", columns * rows)
        self.fabric.roots = [self.rng.choice(switches)]
        at = dict(zip(product(range(columns), range(rows)), switches))
        # dor takes the order of the dimensions from that of the ports.
        for right, down in (1, 0), (0, 1):
            for (x, y), switch in at.items():
                x, y = x + right, y + down
                neighbour = at.get((x % columns, y % rows) if wraps else (x, y))
                if neighbour and neighbour != switch:
                    self.trunks.append((switch, neighbour))
        return switches

    def host_rate(self) -> Rate:
        """One for all hosts: ibsim's ports claim to support every rate, so that an older host
        among newer ones could not be told from a degraded link."""
        speeds = list(SPEEDS)
        older = speeds[max(speeds.index(self.trunk_rate.speed) - 1, 0)]
        return Rate(4, older) if self.rng.random() < 0.25 else self.trunk_rate

    def add_hosts(self, edges: list[str]) -> None:
        rng, fabric = self.rng, self.fabric
        pattern, rate = rng.choice(HOST_NAMES), self.host_rate()
        most = min(rng.choice([12, 24, 60]), 14 * len(edges))
        dual_share = rng.choice([0, 0.2, 0.4])
        for n in range(rng.randint(max(4, len(edges)), max(most, len(edges)))):
            host = self.add(pattern.format(n + 1), False)
            fabric.connect(edges[n % len(edges)], host, rate)
            if rng.random() < dual_share:
                # A few have their second port, but no cable in it.
                if rng.random() < 0.2:
                    fabric.nodes[host].ports += 1
                else:
                    fabric.connect(edges[(n + 1) % len(edges)], host, rate)


def draw_fabric(rng: Random) -> Fabric:
    builder = Builder(rng)
    shapes = {
        builder.single_switch: 1,
        builder.two_levels: 4,
        builder.three_levels: 2,
        builder.ring: 1,
        builder.torus: 1,
        builder.mesh: 2,
    }
    builder.add_hosts(rng.choices(list(shapes), list(shapes.values()))[0]())
    fabric = builder.fabric
    for ends in builder.trunks:
        for _ in range(builder.parallel):
            fabric.connect(*ends, builder.trunk_rate)
    for switch in fabric.switches:
        fabric.nodes[switch].ports += rng.randint(0, 3)
    return fabric
