"""Hosts that share an address, or have no path to each other."""

from pathlib import Path

from .. import outputs
from ..errors import confirm
from ..expectation import Expectation
from ..fabric import Port
from ..stage import Stage


def two_hosts(stage: Stage) -> tuple[str, str]:
    """Each has a single port."""
    hosts = [host for host in stage.other_hosts() if stage.fabric.nodes[host].ports == 1]
    first = stage.pick(hosts)
    return first, stage.pick([host for host in hosts if host != first])


def duplicate_lid(stage: Stage) -> Expectation:
    owner, copy = two_hosts(stage)
    stage.record_elsewhere(1)
    stage.power_on()
    stage.bring_up()
    if stage.chance(0.5):
        stage.story.append("seen sound first")
        stage.survey()
    stage.console(f"Baselid {Port(copy, 1)} {stage.lid(owner)}")
    stage.survey()
    confirm(stage.links()[Port(copy, 1)].lid == stage.lid(owner), "two ports have one LID")
    return Expectation("duplicate_address", [(owner, None), (copy, None)])


def duplicate_guid(stage: Stage) -> Expectation:
    owner, copy = two_hosts(stage)
    guid = stage.fabric.nodes[owner].guid
    stage.record_elsewhere(1)
    stage.power_on()
    stage.bring_up()
    stage.console(f'Guid "{copy}" {guid:#x}')
    stage.survey(may_fail=True)
    for host in owner, copy:
        info = stage.observe(f"smpquery -D nodeinfo {stage.fabric.route(stage.manager_host, host)}")
        confirm(int(outputs.fields(info)["Guid"], 16) == guid, f"{host} has GUID {guid:#x}")
    # The tools take the two for one node, so one name is all that a report can be asked for.
    return Expectation("duplicate_address", [(owner, None), (copy, None)], "any")


def limited_members(stage: Stage) -> Expectation:
    """Two limited members of a partition may talk to the full ones, but not to each other."""
    asker, goal = stage.second_host, stage.pick(stage.other_hosts())
    members = [
        f"{guid:#x}={'limited' if host in (asker, goal) else 'full'}"
        for host in stage.fabric.hosts
        for guid in stage.fabric.guids(host)[1:]
    ]
    lines = ",\n".join(["ALL_SWITCHES=full", *members])
    Path("partitions.conf").write_text(f"Default=0x7fff, ipoib :\n{lines};\n")
    stage.record_elsewhere(0.5)
    stage.power_on()
    stage.bring_up(partition_config_file="partitions.conf")
    if not stage.at_manager:
        stage.survey()
    for host, has_path in (stage.manager_host, True), (goal, False):
        query = f"saquery --src-to-dst {stage.lid(asker)}:{stage.lid(host)}"
        found = "PathRecord dump" in stage.run(query, asker)
        confirm(found == has_path, f"{asker} has {'a' if has_path else 'no'} path to {host}")
    return Expectation("no_path", [(asker, None), (goal, None)])
