"""Holds a report against what was planted."""

import json
import subprocess
from pathlib import Path
from typing import Any

from .expectation import Expectation, Target, describe
from .planted import Planted

Json = dict[str, Any]

TIME_LIMIT = 120
ALARMS = "error", "warning"


def judge(planted: Planted, capture: Path, maddump: Path) -> str | None:
    """What the program said if that is wrong, and None if it is right."""
    assert planted.expected
    if planted.recorder_failure:
        return planted.recorder_failure
    command = [str(maddump), "report", "-T", "json", str(capture)]
    try:
        output = subprocess.run(command, capture_output=True, check=True, timeout=TIME_LIMIT)
        report = json.loads(output.stdout)
    except (subprocess.SubprocessError, ValueError) as error:
        return f"no report: {error}"
    return judge_report(planted.expected, planted.guids, report, capture.read_bytes())


def judge_report(
    expected: Expectation, guids: dict[str, list[str]], report: Json, capture: bytes
) -> str | None:
    findings = report["findings"]
    for check in report["checks"]:
        if expected.outcomes.get(check["kind"], check["outcome"]) != check["outcome"]:
            return f"{check['kind']} ended as {check['outcome']}"
    if expected.kind == "healthy":
        alarms = [f"{f['kind']} ({f['title']})" for f in findings if f["severity"] in ALARMS]
        return "; ".join(alarms) or (None if report["healthy"] else "not called healthy")
    if not findings:
        return "no finding"

    first = findings[0]
    names = {guid: node for node, own in guids.items() for guid in own}
    # An address names nobody, and is taken only so that a miss can show it.
    given = [(str(t["name"] or t["address"]), t["port"]) for t in first["targets"]]
    named = [(names.get(name, name), port) for name, port in given]
    unseen = {
        node
        for node, _ in expected.targets
        if not any(bytes.fromhex(guid[2:]) in capture for guid in guids[node])
    }
    is_alarm = first["severity"] in ALARMS and not report["healthy"]
    if (
        first["kind"] == expected.kind
        and (is_alarm or expected.may_be_note)
        and names_the_targets(expected, named, unseen)
    ):
        return None
    more = f" and {len(named) - 4} more" if len(named) > 4 else ""
    return f"{first['severity']} {describe(first['kind'], named[:4])}{more}"


def names_the_targets(expected: Expectation, named: list[Target], unseen: set[str]) -> bool:
    """`unseen` are the nodes that the capture never identifies, such as a sniffer's own host."""

    def is_named(target: Target) -> bool:
        return any(fits(one, target) for one in named)

    def is_accounted_for(target: Target) -> bool:
        if is_named(target):
            return True
        stand_ins = expected.stand_ins
        return target[0] in unseen and (not stand_ins or any(map(is_named, stand_ins)))

    match expected.rule:
        case "first":
            return bool(named) and fits(named[0], expected.targets[0])
        case "any":
            return any(map(is_named, expected.targets))
        case "all":
            return all(map(is_accounted_for, expected.targets))
        case "only":
            allowed = expected.targets + expected.tolerated
            innocent = [one for one in named if not any(fits(one, a) for a in allowed)]
            return all(map(is_named, expected.targets)) and not innocent


def fits(named: Target, target: Target) -> bool:
    return named[0] == target[0] and target[1] in (None, named[1])
