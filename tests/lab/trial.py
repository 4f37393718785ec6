"""Records one seed, trying again where the simulator fails."""

import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from . import pcap
from .planted import Planted
from .stage import SCAN
from .wire import wire_form

FORMS = {"recorded": "recorded.pcap", "wire": "wire.pcap", "scan": SCAN}
ATTEMPTS = 5
# Seconds for a whole attempt. Each step within it has a shorter limit of its own.
TIME_LIMIT = 180


class LabBroken(Exception):
    """The lab's own code failed, or the recorder never ran it."""


def record(planted: Planted, maddump: Path, out: Path) -> None:
    """Leaves in `out` each form of the capture, the logs and what was planted."""
    out.mkdir(parents=True)
    for attempt in range(1, ATTEMPTS + 1):
        with tempfile.TemporaryDirectory(prefix="maddump-lab-") as name:
            work = Path(name)
            planted = attempt_in(work, planted, maddump)
            # The logs of an attempt that failed are kept too, to show why.
            logs = out if planted.expected else out / f"attempt-{attempt}"
            logs.mkdir(exist_ok=True)
            for file in work.iterdir():
                if file.suffix in (".log", ".net", ".conf", ".pcap"):
                    shutil.move(file, logs)
        if planted.expected:
            try:
                packets = pcap.read((out / FORMS["recorded"]).read_bytes())
                (out / FORMS["wire"]).write_bytes(pcap.write(wire_form(packets)))
            except (OSError, ValueError, LookupError, struct.error) as error:
                planted.recorder_failure = f"the recording cannot be read: {error}"
            break
    planted.save(out)


def attempt_in(work: Path, planted: Planted, maddump: Path) -> Planted:
    planted.save(work)
    play = [sys.executable, "-m", "lab.play"]
    with (work / "record.log").open("wb") as log:
        recorder = subprocess.Popen(
            [str(maddump), "record", "-w", FORMS["recorded"], "--", *play],
            cwd=work,
            env=os.environ | {"IBSIM_SOCKNAME": work.name, "MADDUMP": str(maddump)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        status = recorder.wait(TIME_LIMIT)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        # The group holds only what this attempt started.
        with suppress(ProcessLookupError):
            os.killpg(recorder.pid, signal.SIGKILL)
        recorder.wait()

    result = Planted.load(work)
    if result.expected:
        if status != 0:
            result.recorder_failure = f"record {'hung' if status is None else f'gave {status}'}"
    elif status is None:
        result.simulator_failures.append("the attempt ran out of time")
    elif result == planted:
        raise LabBroken(f"seed {planted.seed}:\n{(work / 'record.log').read_text()}")
    return result
