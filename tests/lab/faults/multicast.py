"""Multicast trees that somebody has edited behind the manager's back."""

from .. import groups
from ..errors import NoPlace, confirm
from ..expectation import Expectation
from ..fabric import Cable, Port
from ..stage import REQUEST, Stage


def edit(stage: Stage, port: Port, is_in: bool) -> None:
    stage.run(f"{REQUEST} tree {stage.lids[port]} {port.number} {is_in:d}")
    confirm(groups.in_tree(stage, port) == is_in, f"the entry of {port} has changed")


def member_left_out(stage: Stage) -> Expectation:
    members = groups.some_members(stage)
    stage.power_on()
    groups.join(stage, stage.bring_up(), members)
    edit(stage, stage.fabric.peers()[Port(members[0], 1)], False)
    return Expectation("multicast_tree", [(members[0], 1)], "only")


def ring_through(stage: Stage, cable: Cable) -> list[Port]:
    """The exits of a way from one end of a trunk, across it and back by others."""
    ways = [[cable.near]]
    peers, seen = stage.fabric.peers(), {cable.far.node}
    for way in ways:
        for own, peer in stage.fabric.trunks_of(peers[way[-1]].node):
            if peer.node == cable.near.node and own != cable.far:
                return [*way, own]
            if peer.node not in seen and own != cable.far:
                seen.add(peer.node)
                ways.append([*way, own])
    raise NoPlace


def tree_loops(stage: Stage) -> Expectation:
    fabric = stage.fabric
    ring = ring_through(stage, stage.pick([c for c in fabric.cables if fabric.is_trunk(c)]))
    members = groups.some_members(stage)
    stage.record_elsewhere(0.5)
    stage.power_on()
    groups.join(stage, stage.bring_up(), members)
    for port in ring:
        edit(stage, port, True)
    stage.run("dump_fts -M")
    # With the tree, the new exits may close other loops too.
    return Expectation("multicast_tree", [(port.node, port.number) for port in ring], "any")
