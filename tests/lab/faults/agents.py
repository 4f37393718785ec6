"""Nodes that stop answering."""

import re

from ..errors import confirm
from ..expectation import Expectation
from ..routine import background
from ..stage import Stage

ATTRIBUTES = {
    "everything": 0,
    "NodeDescription": 0x10,
    "NodeInfo": 0x11,
    "SwitchInfo": 0x12,
    "PortInfo": 0x15,
    "P_KeyTable": 0x16,
    "LinearForwardingTable": 0x19,
}


def go_silent(stage: Stage, node: str, drops_all: bool) -> Expectation:
    stage.record_elsewhere(0.35)
    from_start = stage.chance(0.35)
    # Only what the vantage is sure to ask for. OpenSM asks for some things just once.
    asked = ["NodeInfo", "PortInfo"]
    if from_start or not stage.at_manager:
        asked.append("NodeDescription")
    if from_start and stage.at_manager:
        asked.append("P_KeyTable")
    if stage.fabric.nodes[node].is_switch:
        asked.append("SwitchInfo")
        if from_start and stage.at_manager:
            asked.append("LinearForwardingTable")
    dropped = "everything" if drops_all else stage.pick(asked)
    stage.story.append(f"drops {dropped}{' from the start' * from_start}")
    fault = f'Error "{node}" 100 {ATTRIBUTES[dropped]}'

    stage.power_on()
    if from_start and stage.at_manager:
        stage.console(fault)
        manager = stage.start_manager(stage.manager_host)
        manager.wait_for_first_sweep()
    else:
        manager = stage.bring_up()
        if not from_start:
            background(stage, manager)
            if not stage.at_manager:
                stage.survey()
        stage.console(fault)

    # A second look, so that the loss is never just the last thing in the capture.
    if stage.at_manager:
        manager.sweep()
        manager.sweep()
        lost = re.search(r"ERR 3113: .*IB_TIMEOUT", manager.log())
    else:
        output = stage.survey(may_fail=True) + stage.survey(may_fail=True)
        lost = re.search(r"bad status 110", output)
    confirm(bool(lost), f"requests to {node} timed out")
    leading_to_it = [peer for _, peer in stage.fabric.links_of(node)]
    return Expectation("unanswered", [(node, None)], stand_ins=[*leading_to_it])


def distant_switch(stage: Stage) -> str:
    fabric = stage.fabric
    return stage.pick([s for s in fabric.switches if stage.can_spare(fabric.cables_of(s))])


def host_silent(stage: Stage) -> Expectation:
    return go_silent(stage, stage.pick(stage.other_hosts()), drops_all=True)


def host_drops_attribute(stage: Stage) -> Expectation:
    return go_silent(stage, stage.pick(stage.other_hosts()), drops_all=False)


def switch_silent(stage: Stage) -> Expectation:
    return go_silent(stage, distant_switch(stage), drops_all=True)


def switch_drops_attribute(stage: Stage) -> Expectation:
    return go_silent(stage, distant_switch(stage), drops_all=False)
