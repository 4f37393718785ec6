"""ibsim and the programs that run on it, in the current directory."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from .errors import SimulatorFailed
from .fabric import Fabric

# Seconds. ibsim reports a lost request at once, so only a hang ever waits this long.
PATIENCE = 20

Process = subprocess.Popen[bytes]


@cache
def client_library() -> str:
    """Debian's ibsim-run knows it, but would lose it when LD_PRELOAD is already set."""
    script = Path(shutil.which("ibsim-run") or "ibsim-run").read_text()
    return str(re.findall(r"^sim_so=(.*)$", script, re.MULTILINE)[0])


def wait_until(done: Callable[[], object], what: str, process: Process) -> None:
    deadline = time.monotonic() + PATIENCE
    while not done():
        if process.poll() is not None:
            raise SimulatorFailed(f"status {process.returncode} while waiting for {what}")
        if time.monotonic() > deadline:
            raise SimulatorFailed(f"gave up waiting for {what}")
        time.sleep(0.005)


def type_into(process: Process, line: str) -> None:
    assert process.stdin
    try:
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()
    except BrokenPipeError as error:
        raise SimulatorFailed(f"nobody read {line!r}") from error


class Simulator:
    def __init__(self, fabric: Fabric) -> None:
        self.log = Path("ibsim.log")
        self.commands = 0
        self.clients: list[Process] = []
        Path("fabric.net").write_text(fabric.topology_file())
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                ["ibsim", "-s", "fabric.net"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | {"LD_PRELOAD": ""},
            )
        self.console()

    def console(self, *commands: str) -> None:
        """Returns once they are done: ibsim echoes a comment after what came before it."""
        self.commands += 1
        mark = f"# done {self.commands}."
        type_into(self.process, "\n".join([*commands, mark]))
        wait_until(lambda: mark.encode() in self.log.read_bytes(), "ibsim", self.process)

    def start(self, host: str, command: list[str], recorded: bool, output: int) -> Process:
        """This process runs under `maddump record`, so its LD_PRELOAD names the recorder."""
        recorder = os.environ.get("LD_PRELOAD", "") if recorded else ""
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            close_fds=False,
            env=os.environ | {"SIM_HOST": host, "LD_PRELOAD": f"{recorder} {client_library()}"},
        )
        # Recorded programs are the first to be ended, so that they never see the others go.
        self.clients.insert(0 if recorded else len(self.clients), process)
        return process

    def close(self) -> None:
        for process in [*self.clients, self.process]:
            process.kill()
            process.wait()
