"""No manager, two masters, and one master after another."""

from ..errors import confirm
from ..expectation import Expectation, Target
from ..routine import background
from ..simulator import type_into
from ..stage import Stage


def both_managers(stage: Stage) -> list[Target]:
    return [(stage.manager_host, None), (stage.second_host, None)]


def never_started(stage: Stage) -> Expectation:
    stage.record_elsewhere(1)
    stage.power_on()
    stage.survey()
    stage.confirm_state(stage.fabric.cables, "Initialize")
    return Expectation("no_manager")


def stopped(stage: Stage) -> Expectation:
    """The links stay Active, and every port still points to the manager's LID."""
    stage.record_elsewhere(1)
    stage.power_on()
    manager = stage.bring_up()
    if stage.chance(0.5):
        stage.story.append("seen alive first")
        stage.run("sminfo")
        stage.survey()
    manager.stop()
    confirm("failed" in stage.run("sminfo", may_fail=True), "sminfo got no answer")
    stage.run(f"saquery NR {stage.lid(stage.vantage)}", may_fail=True)
    stage.survey()
    return Expectation("no_manager")


def two_masters(stage: Stage) -> Expectation:
    """The second is set to ignore other managers, so it never yields."""
    operator = stage.pick(stage.other_hosts())
    if stage.chance(0.5):
        stage.vantage = operator
    stage.power_on()
    first = stage.bring_up(sm_priority=8, sweep_on_trap="FALSE")
    second = stage.start_manager(stage.second_host, ignore_other_sm="TRUE")
    second.wait_for_first_sweep()
    if stage.at_manager:
        first.ask_for_sweep("heavy")
        first.wait(lambda: "Found remote master SM" in first.log(), "sight of the other master")
    else:
        stage.survey()
    for host in 2 * [stage.manager_host, stage.second_host]:
        confirm(stage.is_master(host, operator), f"{host} is a master")
    return Expectation("several_managers", both_managers(stage))


def failover(stage: Stage) -> Expectation:
    stage.record_elsewhere(1)
    stage.power_on()
    master = stage.bring_up(sm_priority=8)
    standby = stage.start_manager(stage.second_host, polling_retry_number=4)
    standby.wait_for_state("STANDBY")
    master.settle()
    confirm("IB_TIMEOUT" not in standby.log(), "the master answered while it lived")
    confirm("Entering MASTER" not in standby.log(), "the standby waited")
    if stage.chance(0.5):
        stage.story.append("the master crashed")
        master.process.kill()
    else:
        stage.story.append("the master was stopped")
        master.stop()
    standby.wait_for_state("MASTER")
    standby.wait_for_first_sweep()
    standby.settle()
    return Expectation("manager_changed", both_managers(stage))


def handover(stage: Stage) -> Expectation:
    """The operator lowers the master's priority below the standby's.

    A standby that polls a lesser master sends it a trap. ibsim loses the TrapRepress and reports
    no timeout, which stalls that OpenSM for good. So this standby polls only once, early on.
    """
    stage.record_elsewhere(0.5)
    stage.power_on()
    old = stage.bring_up(sm_priority=15)
    if stage.at_manager:
        background(stage, old)
    priority = stage.rng.randint(1, 14)
    new = stage.start_manager(
        stage.second_host, sm_priority=priority, sminfo_polling_timeout=60_000
    )
    new.wait_for_state("STANDBY")
    old.settle()
    type_into(old.process, "priority 0")
    old.wait(lambda: "priority 0 " in stage.observe("sminfo"), "the new priority")
    old.ask_for_sweep("heavy")
    old.wait_for_state("STANDBY")
    new.wait_for_state("MASTER")
    new.wait_for_first_sweep()
    new.settle()
    # An orderly handover harms nothing, so the report may call the fabric healthy.
    return Expectation("manager_changed", both_managers(stage), may_be_note=True)
