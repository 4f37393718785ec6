"""What goes on in a sound fabric, none of which is cause for alarm."""

import re

from . import groups
from .errors import confirm
from .expectation import Expectation
from .manager import Manager
from .stage import Stage
from .traffic import Poller, set_counter, some_ports


def heavy_sweeps(stage: Stage, manager: Manager) -> None:
    stage.story.append("heavy sweeps")
    for _ in range(stage.rng.randint(1, 3)):
        manager.sweep()
    manager.settle()


def diagnostics(stage: Stage) -> None:
    stage.story.append("diagnostics")
    name = stage.pick(stage.fabric.switches)
    switch, host = stage.lid(name), stage.lid(stage.pick(stage.other_hosts()))
    route = stage.fabric.route(stage.vantage, name)
    commands = [
        "ibnetdiscover",
        "iblinkinfo",
        "sminfo",
        "ibaddr",
        "dump_fts -n",
        f"ibroute {switch}",
        f"ibroute -M {switch}",
        f"ibtracert {stage.lid(stage.vantage)} {host}",
        f"ibportstate -D {route} 1 query",
        f"smpquery -D switchinfo {route}",
        f"smpquery portinfo {host} 1",
        f"smpquery nodedesc {host}",
        f"smpquery pkeys {host}",
        f"smpquery sl2vl {switch} 1",
        f"smpquery vlarb {switch} 1",
        f"perfquery -a {switch}",
    ]
    for command in stage.rng.sample(commands, 5):
        stage.run(command)


def sa_queries(stage: Stage) -> None:
    """Each has a short answer, since ibsim carries only the first 256 bytes of a table."""
    stage.story.append("SA queries")
    for _ in range(4):
        asker = stage.pick(stage.fabric.hosts) if stage.at_manager else stage.vantage
        host, switch = (
            stage.lid(stage.pick(n)) for n in (stage.other_hosts(), stage.fabric.switches)
        )
        path = f"--src-to-dst {stage.lid(asker)}:{host}"
        queries = [
            path,
            path,
            "-c",
            f"NR {host}",
            f"PIR {switch}/1",
            f"SWIR {switch}",
            f"LR {host}",
        ]
        stage.run(f"saquery {stage.pick(queries)}", asker)


def counter_readings(stage: Stage) -> None:
    ports = some_ports(stage, 4)
    if stage.chance(0.5):
        stage.story.append("old errors that do not rise")
        set_counter(stage, ports[0], "SymbolErrorCounter", stage.rng.randint(1, 40))
        set_counter(stage, ports[1], "LinkDownedCounter", stage.rng.randint(1, 3))
    before = error_counters(stage)
    poller = Poller(stage, ports)
    for reading in range(stage.rng.randint(2, 3)):
        # Any port that carries traffic waits for credits now and then.
        set_counter(stage, ports[2], "PortXmitWait", 50 * reading)
        poller.read()
    confirm(error_counters(stage) == before, "no error counter rose")
    if stage.chance(0.3):
        stage.story.append("counters cleared")
        stage.run(f"perfquery -R {stage.lids[ports[0]]} {ports[0].number}")
        stage.run(f"perfquery {stage.lids[ports[0]]} {ports[0].number}")


def error_counters(stage: Stage) -> list[str]:
    output = stage.observe("ibqueryerrors --skip-sl --suppress PortXmitWait", may_fail=True)
    return re.findall(r"\[\w+ == \d+", output)


def multicast(stage: Stage, manager: Manager) -> None:
    members = groups.some_members(stage)
    groups.join(stage, manager, members)
    if stage.chance(0.5):
        groups.leave(stage, manager, members[0])
    if stage.chance(0.5):
        stage.run("dump_fts -M")


def background(stage: Stage, manager: Manager) -> None:
    """Some routine before a fault, so that the fault is not all there is to see."""
    if stage.at_manager and stage.chance(0.2):
        heavy_sweeps(stage, manager)
    if stage.chance(0.2):
        diagnostics(stage)
    if stage.chance(0.2):
        sa_queries(stage)


def healthy(stage: Stage) -> Expectation:
    stage.record_elsewhere(0.35)
    stage.power_on()
    manager = stage.bring_up(sm_priority=8)
    if stage.chance(0.35):
        stage.story.append("a restart of the manager")
        manager.stop()
        manager = stage.start_manager(stage.manager_host, sm_priority=8)
        manager.wait_for_first_sweep()
        manager.settle()
    standby = None
    if stage.chance(0.35):
        stage.story.append("a standby manager")
        standby = stage.start_manager(stage.second_host, sm_priority=stage.rng.randrange(8))
        standby.wait_for_state("STANDBY")
        manager.settle()
    if not stage.at_manager:
        stage.survey()
    if stage.chance(0.5):
        heavy_sweeps(stage, manager)
    if stage.chance(0.4):
        multicast(stage, manager)
    for activity in stage.rng.sample([diagnostics, sa_queries, counter_readings], 3):
        if stage.chance(0.55):
            activity(stage)
    manager.settle()

    stage.confirm_state(stage.fabric.cables, "Active")
    confirm(all("IB_TIMEOUT" not in m.log() for m in stage.managers), "nothing timed out")
    confirm(manager.state() == "MASTER", "the master stayed")
    confirm(not standby or "Entering MASTER" not in standby.log(), "the standby stayed")
    return Expectation("healthy")
