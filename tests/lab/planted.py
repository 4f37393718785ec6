"""What a run planted, as it is kept beside the captures."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .expectation import Expectation

FILE = "planted.json"


@dataclass
class Planted:
    seed: int
    fault: str
    fabric: str = ""
    manager: str = ""
    vantage: str = ""
    story: list[str] = field(default_factory=list)
    # None if no attempt got as far as confirming the fault.
    expected: Expectation | None = None
    # By node, its GUID and then those of its ports, in hex.
    guids: dict[str, list[str]] = field(default_factory=dict)
    # Why attempts were given up, as the simulator's fault or as that of OpenSM's routes.
    simulator_failures: list[str] = field(default_factory=list)
    unsound_fabrics: list[str] = field(default_factory=list)
    # A failure of `maddump record` is the program's, so it is a miss and is not retried.
    recorder_failure: str = ""

    def save(self, directory: Path) -> None:
        lines = [f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in asdict(self).items()]
        (directory / FILE).write_text("{\n" + ",\n".join(lines) + "\n}\n")

    @staticmethod
    def load(directory: Path) -> "Planted":
        values = json.loads((directory / FILE).read_text())
        expected = values.pop("expected")
        return Planted(**values, expected=expected and Expectation(**expected))
