"""Error counters that rise or are stuck, and ports that wait for credits."""

from ..errors import confirm
from ..expectation import Expectation
from ..routine import background
from ..stage import Stage
from ..traffic import Poller, counter, set_counter, some_ports

# LinkDownedCounter is left out, since a report may fairly call its rise a link that fell.
MAXIMA = {
    "SymbolErrorCounter": 0xFFFF,
    "LinkErrorRecoveryCounter": 0xFF,
    "PortRcvErrors": 0xFFFF,
    "PortRcvRemotePhysicalErrors": 0xFFFF,
    "PortXmitDiscards": 0xFFFF,
    "LocalLinkIntegrityErrors": 0xF,
    "ExcessiveBufferOverrunErrors": 0xF,
}


def read_twice(stage: Stage, kind: str, name: str, values: tuple[int, int]) -> Expectation:
    port, peer = stage.rng.sample(stage.pick(stage.other_cables()), 2)
    stage.record_elsewhere(0.7)
    stage.power_on()
    background(stage, stage.bring_up())
    stage.story.append(f"{name} {values[0]}, then {values[1]}")
    set_counter(stage, port, name, values[0])
    poller = Poller(stage, [port, *some_ports(stage, 3)])
    for value in values:
        set_counter(stage, port, name, value)
        poller.read()
        confirm(counter(stage, port, name) == value, f"{name} of {port} is {value}")
    return Expectation(kind, [port], "only", tolerated=[peer])


def errors_rise(stage: Stage) -> Expectation:
    name = stage.pick(list(MAXIMA))
    first = stage.pick([0, stage.rng.randint(1, 5)])
    second = stage.rng.randint(first + 3, min(MAXIMA[name] - 1, 900))
    return read_twice(stage, "counter_rose", name, (first, second))


def errors_saturated(stage: Stage) -> Expectation:
    name = stage.pick(list(MAXIMA))
    return read_twice(stage, "counter_saturated", name, (MAXIMA[name], MAXIMA[name]))


def waits_for_credits(stage: Stage) -> Expectation:
    first = stage.pick([0, stage.rng.randint(1, 10_000)])
    second = stage.rng.randint(200_000_000, 2_000_000_000)
    return read_twice(stage, "congestion", "PortXmitWait", (first, second))
