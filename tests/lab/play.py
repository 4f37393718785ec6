"""Plays one seed. This module is the program that `maddump record` runs."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from random import Random

from . import routine
from .errors import NoPlace, SimulatorFailed, UnsoundRoutes
from .expectation import Expectation
from .faults import addresses, agents, counters, links, managers, multicast, routing
from .planted import Planted
from .shapes import draw_fabric
from .stage import Stage

Fault = Callable[[Stage], Expectation]

# How often each is drawn.
SHARES: dict[Fault, int] = {
    routine.healthy: 28,
    links.host_cable_pulled: 4,
    links.one_of_two_ports_pulled: 4,
    links.trunk_pulled: 4,
    links.only_trunk_pulled: 3,
    links.switch_dies: 7,
    links.link_flaps: 6,
    links.narrow_link: 3,
    links.slow_link: 3,
    links.link_left_inactive: 4,
    agents.host_silent: 2,
    agents.host_drops_attribute: 3,
    agents.switch_silent: 2,
    agents.switch_drops_attribute: 3,
    managers.never_started: 2,
    managers.stopped: 2,
    managers.two_masters: 3,
    managers.failover: 3,
    managers.handover: 3,
    counters.errors_rise: 4,
    counters.errors_saturated: 2,
    counters.waits_for_credits: 2,
    addresses.limited_members: 3,
    addresses.duplicate_lid: 2,
    addresses.duplicate_guid: 1,
    routing.entry_deleted: 3,
    routing.route_loops: 2,
    routing.credit_loop: 3,
    routing.one_uplink_for_all: 2,
    routing.as_ibdmchk_says: 0,
    multicast.member_left_out: 2,
    multicast.tree_loops: 2,
}

# These leave their mark on the fabric, so a scan that comes afterwards must find them too.
STANDING: set[Fault] = {
    routine.healthy,
    links.narrow_link,
    links.slow_link,
    links.link_left_inactive,
    agents.host_silent,
    agents.host_drops_attribute,
    agents.switch_silent,
    agents.switch_drops_attribute,
    managers.never_started,
    managers.stopped,
    managers.two_masters,
    counters.errors_saturated,
    addresses.duplicate_lid,
    addresses.duplicate_guid,
    routing.entry_deleted,
    routing.route_loops,
    routing.credit_loop,
    routing.one_uplink_for_all,
    routing.as_ibdmchk_says,
    multicast.member_left_out,
    multicast.tree_loops,
}
FAULTS = {fault.__name__: fault for fault in SHARES}


def draw_fault(seed: int) -> str:
    return Random(f"fault {seed}").choices(list(FAULTS), list(SHARES.values()))[0]


def play(planted: Planted) -> None:
    """Fills in `planted`. A repeat draws the same fabric, unless that had unsound routes."""
    for draw in count():
        rng = Random(f"fabric {planted.seed} {len(planted.unsound_fabrics)} {draw}")
        stage = Stage(rng, draw_fabric(rng))
        try:
            fault = FAULTS[planted.fault]
            expected = fault(stage)
            if fault in STANDING:
                stage.scan()
            planted.expected = expected
        except NoPlace:
            continue
        except SimulatorFailed as error:
            planted.simulator_failures.append(str(error))
        except UnsoundRoutes as error:
            planted.unsound_fabrics.append(f"{stage.fabric}: {error}")
        finally:
            stage.close()
        fabric = stage.fabric
        planted.fabric, planted.story = str(fabric), stage.story
        planted.manager, planted.vantage = stage.manager_host, stage.vantage
        planted.guids = {node: [f"{g:#018x}" for g in fabric.guids(node)] for node in fabric.nodes}
        return


if __name__ == "__main__":
    run = Planted.load(Path())
    play(run)
    run.save(Path())
