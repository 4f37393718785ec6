"""What the report must say of a run."""

from dataclasses import dataclass, field
from typing import Literal

# A node's name, and its port if that must be named too.
Target = tuple[str, int | None]


@dataclass
class Expectation:
    # That of the first finding, or "healthy".
    kind: str
    targets: list[Target] = field(default_factory=list)
    # The finding names `all` the targets, `only` them, `any` of them, or the one target `first`.
    rule: Literal["all", "only", "any", "first"] = "all"
    # What `only` also lets pass.
    tolerated: list[Target] = field(default_factory=list)
    # One of these does in place of a target whose GUID is nowhere in the capture.
    stand_ins: list[Target] = field(default_factory=list)
    may_be_note: bool = False
    # How these checks must end.
    outcomes: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return describe(self.kind, self.targets)


def describe(kind: str, targets: list[Target]) -> str:
    names = [name if port is None else f"{name}[{port}]" for name, port in targets]
    return f"{kind} at {', '.join(names)}" if names else kind
