"""What ibdmchk, of Debian's ibutils, makes of the routes that OpenSM has dumped."""

import os
import re
import subprocess
from typing import NamedTuple

from .errors import confirm
from .manager import Options
from .simulator import PATIENCE
from .stage import Stage

# With these, OpenSM writes its tables to files after each sweep.
DUMPING: Options = {"log_flags": "0x43", "dump_files_dir": "."}


class Verdict(NamedTuple):
    has_missing_paths: bool
    # None if it gave up at a missing path.
    has_credit_loop: bool | None


def ibdmchk(stage: Stage) -> Verdict:
    """For an LMC of 0. With another, it expects that of switches too, and gives up."""
    files = ["-s", "opensm-subnet.lst", "-f", "opensm.fdbs", "-m", "opensm.mcfdbs"]
    # It crashes once it has printed its result.
    output = subprocess.run(
        ["ibdmchk", *files],
        capture_output=True,
        check=False,
        env=os.environ | {"LD_PRELOAD": ""},
        timeout=PATIENCE,
    ).stdout.decode(errors="replace")
    stage.note(f"$ ibdmchk\n{output}")
    missing = re.search(r"-E- Found \d+ missing paths", output)
    confirm(bool(missing or re.search(r"-I- Scanned:\d+ CA to CA paths", output)), "ibdmchk ran")
    has_loop, has_none = "credit loops in routing" in output, "no credit loops found" in output
    confirm(bool(missing) or has_loop != has_none, "ibdmchk looked for credit loops")
    return Verdict(bool(missing), None if missing else has_loop)
