"""Checks OpenSM's routes, since a report that faults unsound ones would be right."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product

from .errors import UnsoundRoutes
from .fabric import Fabric, Port

# By switch GUID, the exit port for each LID.
Tables = dict[int, dict[int, int]]


def check_routes(fabric: Fabric, lids: dict[Port, int], tables: Tables) -> None:
    """Every host port in `lids` must reach every other, with no credit loop."""
    peers = fabric.peers()
    waits_for = defaultdict(set)
    edges = {peers[port].node for port in lids}
    for node, (goal, lid), offset in product(edges, lids.items(), range(1 << fabric.lmc)):
        exits: list[Port] = []
        while fabric.nodes[node].is_switch:
            port = Port(node, tables[fabric.nodes[node].guid].get(lid + offset, 0))
            if port not in peers or port in exits:
                break
            exits.append(port)
            node = peers[port].node
        if not exits or peers[exits[-1]] != goal:
            raise UnsoundRoutes(f"{fabric.engine} left no route to {goal}")
        for port, onward in pairwise(exits):
            waits_for[port].add(onward)
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        raise UnsoundRoutes(f"{fabric.engine} made a credit loop") from error
