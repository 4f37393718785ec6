"""Reads what infiniband-diags print."""

import re
from typing import NamedTuple

from .fabric import Port, Rate

LINK = re.compile(
    r'^0x\w+ " *(?P<node>[^"]*)" +(?P<lid>\d+) +(?P<port>\d+)\[ *\] ==\( *'
    r"(?:(?P<width>\d+)X +(?P<gbps>\d+)[\d.]* Gbps +)?(?P<state>\w+)/",
    re.MULTILINE,
)
SPEED_OF_GBPS = {"2": "SDR", "5": "DDR", "10": "QDR", "14": "FDR", "25": "EDR", "53": "HDR"}


class Link(NamedTuple):
    lid: int
    state: str
    rate: Rate | None


def links(iblinkinfo: str) -> dict[Port, Link]:
    return {
        Port(line["node"], int(line["port"])): Link(
            int(line["lid"]),
            line["state"],
            Rate(int(line["width"]), SPEED_OF_GBPS[line["gbps"]]) if line["width"] else None,
        )
        for line in LINK.finditer(iblinkinfo)
    }


def fields(dump: str) -> dict[str, str]:
    """The `Name:....value` lines of smpquery and perfquery."""
    return dict(re.findall(r"^(\w+):\.*(.*)$", dump, re.MULTILINE))


def forwarding_tables(dump_fts: str) -> dict[int, dict[int, int]]:
    """By switch GUID, the exit port for each LID."""
    tables = {}
    for table in dump_fts.split("Unicast lids")[1:]:
        guid = int(re.findall(r"guid (0x\w+)", table)[0], 16)
        rows = re.findall(r"^(0x\w{4}) (\d{3})", table, re.MULTILINE)
        tables[guid] = {int(lid, 16): int(port) for lid, port in rows}
    return tables
