"""The lab's own tests, which need no simulator. `python3 -m unittest lab.test_lab`, in tests/."""

import unittest
from itertools import product
from pathlib import Path

from . import pcap
from .crc import with_checksums
from .errors import UnsoundRoutes
from .expectation import Expectation, Target
from .fabric import Fabric, Node, Port, Rate
from .judge import judge_report
from .planted import Planted
from .routes import check_routes
from .score import Score
from .wire import HEADERS_LEN, wire_form

CORPUS = Path(__file__).parents[2] / "corpus"
GUIDS = {"leaf": ["0x0002c90000000010"], "host": ["0x0002c90000000020", "0x0002c90000000021"]}
SEES_BOTH = bytes.fromhex("0002c90000000010 0002c90000000021")
ENDS: list[Target] = [("leaf", 3), ("host", 1)]


def is_right(
    expected: Expectation,
    *findings: tuple[str, list[Target]],
    severity: str = "error",
    capture: bytes = SEES_BOTH,
) -> bool:
    listed = [
        {
            "kind": kind,
            "severity": severity,
            "title": "",
            "targets": [{"name": name, "address": None, "port": port} for name, port in targets],
        }
        for kind, targets in findings
    ]
    checks = [{"kind": "no_route", "outcome": "no_data"}]
    report = {"findings": listed, "checks": checks, "healthy": not findings or severity == "note"}
    return judge_report(expected, GUIDS, report, capture) is None


class Judge(unittest.TestCase):
    def test_a_link_must_lead_with_both_its_ends_and_no_other(self) -> None:
        link = Expectation("link_down", ENDS, "only")
        self.assertTrue(is_right(link, ("link_down", ENDS[::-1]), ("trap", [])))
        self.assertTrue(is_right(link, ("link_down", [ENDS[0], (GUIDS["host"][0], 1)])))
        self.assertFalse(is_right(link))
        self.assertFalse(is_right(link, ("trap", []), ("link_down", ENDS)))
        self.assertFalse(is_right(link, ("port_fell", ENDS)))
        self.assertFalse(is_right(link, ("link_down", ENDS[:1])))
        self.assertFalse(is_right(link, ("link_down", [ENDS[0], ("host", 2)])))
        self.assertFalse(is_right(link, ("link_down", [*ENDS, ("leaf", 4)])))
        self.assertFalse(is_right(link, ("link_down", ENDS), severity="note"))

    def test_a_dead_switch_is_the_first_target(self) -> None:
        switch = Expectation("switch_down", [("leaf", None)], "first")
        self.assertTrue(is_right(switch, ("switch_down", ENDS)))
        self.assertFalse(is_right(switch, ("switch_down", ENDS[::-1])))

    def test_a_port_stands_in_only_for_a_node_that_is_never_identified(self) -> None:
        silent = Expectation("unanswered", [("host", None)], stand_ins=[("leaf", 3)])
        self.assertTrue(is_right(silent, ("unanswered", [("leaf", 3)]), capture=b""))
        self.assertFalse(is_right(silent, ("unanswered", [("leaf", 4)]), capture=b""))
        self.assertFalse(is_right(silent, ("unanswered", [("leaf", 3)])))

    def test_a_healthy_run_may_have_notes_only(self) -> None:
        healthy = Expectation("healthy")
        self.assertTrue(is_right(healthy, ("trap", []), severity="note"))
        self.assertFalse(is_right(healthy, ("trap", []), severity="warning"))

    def test_a_check_with_no_data_agrees_with_nothing(self) -> None:
        self.assertFalse(is_right(Expectation("healthy", outcomes={"no_route": "passed"})))
        self.assertTrue(is_right(Expectation("healthy", outcomes={"no_route": "no_data"})))


class Threshold(unittest.TestCase):
    def passes(self, misses: int, healthy: str | None = None, lost: bool = False) -> bool:
        score = Score()
        for seed in range(100):
            run = Planted(seed, "", expected=Expectation("link_down"))
            score.add(run, {"recorded": None, "wire": "trap" if seed < misses else None})
        run = Planted(100, "", expected=None if lost else Expectation("healthy"))
        score.add(run, {"recorded": healthy, "wire": None})
        return score.passes()

    def test_each_form_must_reach_it_with_no_false_alarm_and_no_lost_seed(self) -> None:
        self.assertTrue(self.passes(2))
        self.assertFalse(self.passes(3))
        self.assertFalse(self.passes(0, healthy="trap"))
        self.assertFalse(self.passes(0, lost=True))


class Wire(unittest.TestCase):
    recording = tuple(pcap.read((CORPUS / "opensm/sweep.pcap").read_bytes()))

    def test_checksums_are_those_of_the_corpus(self) -> None:
        self.assertEqual(len(self.recording), 626)
        for packet in self.recording:
            self.assertEqual(with_checksums(packet.data[:-6]), packet.data)

    def test_a_sweep_loses_its_local_smps_and_gains_pointers_and_whole_tids(self) -> None:
        wire = pcap.read(pcap.write(wire_form(self.recording)))
        mads = [packet.data[HEADERS_LEN:] for packet in wire]
        self.assertEqual(len(mads), sum(p.data[HEADERS_LEN + 7] > 0 for p in self.recording))
        self.assertLess(len(mads), len(self.recording))
        self.assertEqual({mad[6] for mad in mads}, {1})
        requests, responses = ({m[8:16] for m in mads if m[3] >> 7 == bit} for bit in (0, 1))
        self.assertEqual(requests, responses)
        self.assertNotIn(bytes(4), {tid[:4] for tid in requests})


class Routes(unittest.TestCase):
    def test_a_ring_that_is_routed_one_way_round_has_a_credit_loop(self) -> None:
        fabric, rate = Fabric(), Rate(4, "QDR")
        for n in range(3):
            fabric.nodes |= {f"s{n}": Node(n, True), f"h{n}": Node(10 + n, False)}
            fabric.connect(f"s{n}", f"h{n}", rate)
        for n in range(3):
            fabric.connect(f"s{n}", f"s{(n + 1) % 3}", rate)
        lids = {Port(f"h{n}", 1): n + 1 for n in range(3)}
        tables = {n: {n + 1: 1} for n in range(3)}
        others = [(n, goal) for n, goal in product(range(3), repeat=2) if n != goal]
        exits = {(a.node, b.node): a.number for c in fabric.cables for a, b in (c, c[::-1])}

        with self.assertRaisesRegex(UnsoundRoutes, "no route"):
            check_routes(fabric, lids, tables)
        for n, goal in others:
            tables[n][goal + 1] = exits[f"s{n}", f"s{goal}"]
        check_routes(fabric, lids, tables)
        for n, goal in others:
            tables[n][goal + 1] = exits[f"s{n}", f"s{(n + 1) % 3}"]
        with self.assertRaisesRegex(UnsoundRoutes, "credit loop"):
            check_routes(fabric, lids, tables)
