"""Cables that are pulled, flap, run slowly or are never activated, and switches that die."""

import signal

from ..errors import confirm
from ..expectation import Expectation
from ..fabric import SPEEDS, Cable, Rate
from ..manager import Manager
from ..routine import background
from ..stage import Stage


def both_ends(kind: str, cable: Cable) -> Expectation:
    return Expectation(kind, [cable.near, cable.far], "only")


def host_cables(stage: Stage, per_host: int) -> list[Cable]:
    return [
        cable
        for cable in stage.other_cables()
        if not stage.fabric.is_trunk(cable)
        and len(stage.fabric.cables_of(cable.far.node)) == per_host
    ]


def trunks(stage: Stage, with_way_round: bool) -> list[Cable]:
    switches = set(stage.fabric.switches)
    return [
        cable
        for cable in stage.fabric.cables
        if stage.fabric.is_trunk(cable)
        and stage.can_spare([cable])
        and (switches <= stage.reached([cable])) == with_way_round
    ]


def any_cable(stage: Stage) -> Cable:
    """One that no switch depends on."""
    if stage.chance(0.5):
        return stage.pick(trunks(stage, with_way_round=True))
    return stage.pick(host_cables(stage, 1) + host_cables(stage, 2))


def change(stage: Stage, manager: Manager, command: str, cables: list[Cable], state: str) -> None:
    """Gives the simulator a command, and lets the vantage see what came of it."""
    before = len(manager.sweeps())
    stage.console(command)
    manager.settle()
    confirm("H" in manager.sweeps()[before:], "OpenSM swept the change")
    stage.confirm_state(cables, state)
    if not stage.at_manager:
        stage.survey()


def outage(stage: Stage, cables: list[Cable], take_down: str, put_back: str) -> None:
    stage.record_elsewhere(0.3)
    stage.power_on()
    manager = stage.bring_up()
    background(stage, manager)
    if not stage.at_manager:
        stage.survey()
    change(stage, manager, take_down, cables, "Down")
    if stage.chance(0.4):
        stage.story.append("put back")
        change(stage, manager, put_back, cables, "Active")


def pull(stage: Stage, cable: Cable) -> Expectation:
    outage(stage, [cable], f"Unlink {cable.near}", f"ReLink {cable.near}")
    return both_ends("link_down", cable)


def host_cable_pulled(stage: Stage) -> Expectation:
    return pull(stage, stage.pick(host_cables(stage, 1)))


def one_of_two_ports_pulled(stage: Stage) -> Expectation:
    return pull(stage, stage.pick(host_cables(stage, 2)))


def trunk_pulled(stage: Stage) -> Expectation:
    return pull(stage, stage.pick(trunks(stage, with_way_round=True)))


def only_trunk_pulled(stage: Stage) -> Expectation:
    return pull(stage, stage.pick(trunks(stage, with_way_round=False)))


def switch_dies(stage: Stage) -> Expectation:
    def cables_in_sight(switch: str) -> list[Cable]:
        cables = stage.fabric.cables_of(switch)
        reached = stage.reached(cables)
        return [
            cable
            for cable in cables
            if stage.fabric.is_trunk(cable) and reached & {cable.near.node, cable.far.node}
        ]

    # From outside, a switch that hangs by one cable dies exactly as that cable is pulled.
    switch = stage.pick(
        [
            switch
            for switch in stage.fabric.switches
            if stage.can_spare(stage.fabric.cables_of(switch)) and len(cables_in_sight(switch)) > 1
        ]
    )
    # Unlike Unlink, Clear first takes the switch's LID, so that it sends no traps as it dies.
    outage(stage, cables_in_sight(switch), f'Clear "{switch}"', f'ReLink "{switch}"')
    return Expectation("switch_down", [(switch, None)], "first")


def link_flaps(stage: Stage) -> Expectation:
    cable = any_cable(stage)
    flaps, quick = stage.rng.randint(3, 5), stage.chance(0.35)
    stage.power_on()
    manager = stage.bring_up()
    background(stage, manager)
    stage.story.append(f"{flaps} flaps{', each over before the sweep' * quick}")
    for _ in range(flaps):
        if quick:
            # Held still, OpenSM finds the link in Initialize and never sees it Down.
            manager.process.send_signal(signal.SIGSTOP)
            stage.console(f"Unlink {cable.near}")
            stage.confirm_state([cable], "Down")
            stage.console(f"ReLink {cable.near}")
            manager.process.send_signal(signal.SIGCONT)
            manager.settle()
            stage.confirm_state([cable], "Active")
        else:
            change(stage, manager, f"Unlink {cable.near}", [cable], "Down")
            change(stage, manager, f"ReLink {cable.near}", [cable], "Active")
    return both_ends("flapping_link", cable)


def degrade(stage: Stage, cable: Cable, rate: Rate) -> Expectation:
    stage.story.append(f"{rate} among {stage.fabric.rates[cable.near]}")
    # Both ends enable less, since a Set makes ibsim run the link at the best that one enables.
    for end in cable:
        stage.fabric.rates[end] = rate
    stage.record_elsewhere(0.5)
    stage.power_on()
    background(stage, stage.bring_up())
    if not stage.at_manager:
        stage.survey()
    links = stage.links()
    confirm(all(links[end].rate == rate for end in cable), f"{cable.near} runs at {rate}")
    return both_ends("degraded_link", cable)


def cable_among_equals(stage: Stage) -> Cable:
    """One with at least three others of its tier, which show what it should do."""
    is_trunk = stage.chance(0.5)
    tier = [cable for cable in stage.other_cables() if stage.fabric.is_trunk(cable) == is_trunk]
    return stage.pick(tier if len(tier) > 3 else [])


def narrow_link(stage: Stage) -> Expectation:
    cable = cable_among_equals(stage)
    return degrade(stage, cable, Rate(1, stage.fabric.rates[cable.near].speed))


def slow_link(stage: Stage) -> Expectation:
    cable, speeds = cable_among_equals(stage), list(SPEEDS)
    slower = speeds[: speeds.index(stage.fabric.rates[cable.near].speed)]
    return degrade(stage, cable, Rate(4, stage.pick(slower)))


def link_left_inactive(stage: Stage) -> Expectation:
    """A cable is plugged in under a manager that no longer sweeps."""
    cable = any_cable(stage)
    armed = stage.fabric.is_trunk(cable) and stage.chance(0.4)
    stage.record_elsewhere(0.6)
    stage.power_on()
    stage.console(f"Unlink {cable.near}")
    stage.bring_up(sweep_on_trap="FALSE")
    stage.console(f"ReLink {cable.near}")
    if armed:
        stage.story.append("left in Armed")
        for end in cable:
            route = stage.fabric.route(stage.manager_host, end.node)
            stage.observe(f"ibportstate -D {route} {end.number} arm")
    # Twice, since one sight of Initialize may be of a link that is just coming up.
    stage.survey()
    stage.run("sminfo")
    stage.survey()
    stage.confirm_state([cable], "Armed" if armed else "Initialize")
    return both_ends("link_not_active", cable)
