"""Unicast routes that are missing, loop, deadlock or crowd one link."""

from itertools import product
from pathlib import Path

from ..errors import NoPlace, UnsoundRoutes, confirm
from ..expectation import Expectation
from ..fabric import Port
from ..ibdmchk import DUMPING, ibdmchk
from ..manager import Manager
from ..routes import Tables, check_routes
from ..stage import Stage


def start(stage: Stage) -> Manager:
    # With QoS, lanes might break a credit loop, and the report rightly would not judge it.
    stage.options = {}
    stage.record_elsewhere(0.35)
    stage.power_on()
    return stage.bring_up()


def load(stage: Stage, manager: Manager, tables: Tables) -> None:
    """Restarts OpenSM with these tables in place of its engine's."""
    lines = []
    for guid, table in tables.items():
        lines.append(f"Unicast lids [0x0-{max(table):#x}] of switch guid {guid:#018x} (switch):")
        lines += [f"{lid:#06x} {port:03}" for lid, port in table.items()]
    Path("tables.conf").write_text("\n".join(lines) + "\n")
    manager.stop()
    route(stage, routing_engine="file", lfts_file="tables.conf")
    confirm(stage.tables() == tables, "the switches have the tables of the file")


def route(stage: Stage, **options: str | int) -> Manager:
    manager = stage.start_manager(stage.manager_host, True, **DUMPING, **options)
    manager.wait_for_first_sweep()
    manager.settle()
    if not stage.at_manager:
        stage.run("dump_fts -n")
    return manager


def far_entry(stage: Stage) -> tuple[str, Port]:
    """A switch with hosts that run no program, and a host's port on another switch."""
    fabric = stage.fabric
    peers = fabric.peers()
    near = {peers[Port(host, 1)].node for host in (stage.manager_host, stage.second_host)}
    switch = stage.pick([edge for edge in fabric.edges() if edge not in near])
    goals = [cable.far for cable in stage.other_cables() if not fabric.is_trunk(cable)]
    return switch, stage.pick([goal for goal in goals if peers[goal].node != switch])


def any_lid(stage: Stage, port: Port) -> int:
    return stage.lids[port] + stage.rng.randrange(1 << stage.fabric.lmc)


def entry_deleted(stage: Stage) -> Expectation:
    switch, goal = far_entry(stage)
    manager, tables = start(stage), stage.tables()
    del tables[stage.fabric.nodes[switch].guid][any_lid(stage, goal)]
    load(stage, manager, tables)
    confirm(stage.fabric.lmc > 0 or ibdmchk(stage).has_missing_paths, "ibdmchk misses a path")
    return Expectation("no_route", [(switch, None)], "only")


def route_loops(stage: Stage) -> Expectation:
    """The next switch sends the packets back."""
    switch, goal = far_entry(stage)
    manager, tables = start(stage), stage.tables()
    nodes, lid = stage.fabric.nodes, any_lid(stage, goal)
    back = stage.fabric.peers()[Port(switch, tables[nodes[switch].guid][lid])]
    tables[nodes[back.node].guid][lid] = back.number
    load(stage, manager, tables)
    confirm(stage.fabric.lmc > 0 or ibdmchk(stage).has_missing_paths, "ibdmchk misses a path")
    return Expectation("no_route", [(switch, None), (back.node, None)], "only")


def winding_tree(stage: Stage, goal: Port) -> dict[str, int]:
    """Each switch's exit towards a host's port, by ways that need not be short."""
    exits, stack = {}, [stage.fabric.peers()[goal]]
    while stack:
        port = stack.pop()
        if port.node not in exits:
            exits[port.node] = port.number
            onward = [peer for _, peer in stage.fabric.trunks_of(port.node)]
            stack += stage.rng.sample(onward, len(onward))
    return exits


def credit_loop(stage: Stage) -> Expectation:
    fabric = stage.fabric
    goals = [cable.far for cable in fabric.cables if not fabric.is_trunk(cable)]
    trees = {goal: winding_tree(stage, goal) for goal in goals}

    def with_trees(tables: Tables, lids: dict[Port, int]) -> Tables:
        for (goal, tree), offset in product(trees.items(), range(1 << fabric.lmc)):
            for switch, port in tree.items():
                tables.setdefault(fabric.nodes[switch].guid, {})[lids[goal] + offset] = port
        return tables

    made_up = {goal: index << fabric.lmc for index, goal in enumerate(goals)}
    try:
        check_routes(fabric, made_up, with_trees({}, made_up))
    except UnsoundRoutes:
        manager = start(stage)
        load(stage, manager, with_trees(stage.tables(), stage.lids))
        confirm(fabric.lmc > 0 or ibdmchk(stage) == (False, True), "ibdmchk finds a credit loop")
        return Expectation("credit_loop")
    raise NoPlace


def one_uplink_for_all(stage: Stage) -> Expectation:
    fabric = stage.fabric
    leaf = stage.pick(fabric.edges() if "fat tree" in fabric.shape else [])
    uplinks = [own for own, _ in fabric.trunks_of(leaf)]
    goals = [c.far for c in fabric.cables if not fabric.is_trunk(c) and c.near.node != leaf]
    uplink = stage.pick(uplinks if len(uplinks) > 1 and len(goals) >= 4 else [])
    manager, tables = start(stage), stage.tables()
    for goal, offset in product(goals, range(1 << fabric.lmc)):
        tables[fabric.nodes[leaf].guid][stage.lids[goal] + offset] = uplink.number
    check_routes(fabric, stage.host_lids(), tables)
    load(stage, manager, tables)
    return Expectation("unbalanced_routes", [(leaf, uplink.number)], may_be_note=True)


def as_ibdmchk_says(stage: Stage) -> Expectation:
    """Any engine on any shape, at times short of some cables or an entry."""
    fabric = stage.fabric
    fabric.engine = stage.pick(["minhop", "updn", "ftree", "dor"])
    fabric.lmc = 0
    if fabric.engine == "ftree":
        stage.pick(fabric.roots if "fat tree" in fabric.shape else [])
    switch, goal = far_entry(stage)
    trunks = [cable for cable in fabric.cables if fabric.is_trunk(cable)]
    lost = stage.rng.sample(trunks, stage.rng.choice([0, 0, 1, 2]))
    if fabric.engine != "ftree" and stage.reached(lost) == set(fabric.nodes):
        fabric.cables = [cable for cable in fabric.cables if cable not in lost]
        stage.story += [f"no cable at {cable.near}" for cable in lost]
    stage.options = {}
    stage.record_elsewhere(0.35)
    stage.power_on()
    manager = route(stage)
    fabric.engine = manager.engine()
    if stage.chance(0.25):
        stage.story.append("an entry deleted")
        stage.lids = {port: link.lid for port, link in stage.links().items()}
        tables = stage.tables()
        tables[fabric.nodes[switch].guid].pop(any_lid(stage, goal), None)
        load(stage, manager, tables)
    missing, has_loop = ibdmchk(stage)
    if missing:
        return Expectation("no_route")
    outcomes = {"no_route": "passed", "credit_loop": "failed" if has_loop else "passed"}
    return Expectation("credit_loop" if has_loop else "healthy", outcomes=outcomes)
