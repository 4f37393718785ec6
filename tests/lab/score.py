"""Adds up the runs."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter

from .planted import Planted
from .trial import FORMS

# In each form, this many faults in a hundred must lead their report.
THRESHOLD = 98


@dataclass
class Score:
    # By form, and then by kind.
    runs: dict[str, Counter[str]] = field(default_factory=lambda: {f: Counter() for f in FORMS})
    right: dict[str, Counter[str]] = field(default_factory=lambda: {f: Counter() for f in FORMS})
    simulator_failures: int = 0
    unsound_fabrics: int = 0
    lost_seeds: int = 0

    def add(self, run: Planted, misses: dict[str, str | None]) -> list[str]:
        """Gives a line for each thing that went wrong."""
        self.simulator_failures += len(run.simulator_failures)
        self.unsound_fabrics += len(run.unsound_fabrics)
        lines = [f"retry seed {run.seed}: {why}" for why in run.simulator_failures]
        lines += [f"redraw seed {run.seed}: {why}" for why in run.unsound_fabrics]
        if not run.expected:
            self.lost_seeds += 1
            return [*lines, f"lost seed {run.seed}: {run.fault} never ran to its end"]
        for form, got in misses.items():
            self.runs[form][run.expected.kind] += 1
            if got is None:
                self.right[form][run.expected.kind] += 1
            else:
                scene = f"{run.fabric}; {', '.join([run.fault, *run.story])}"
                lines.append(
                    f"miss seed {run.seed}, {form}: {scene}; expected {run.expected}; got {got}"
                )
        return lines

    def passes(self) -> bool:
        return not self.lost_seeds and all(
            100 * faults(right) >= THRESHOLD * faults(self.runs[form])
            and right["healthy"] == self.runs[form]["healthy"]
            for form, right in self.right.items()
        )

    def table(self) -> str:
        def row(title: str, count: Callable[[Counter[str]], int]) -> list[str]:
            return [title, *(f"{count(self.right[f])} of {count(self.runs[f])}" for f in FORMS)]

        kinds = sorted(self.runs["recorded"].keys() - {"healthy"})
        rows = [
            ["kind", *FORMS],
            *(row(kind, itemgetter(kind)) for kind in kinds),
            row("all faults", faults),
            row("healthy", itemgetter("healthy")),
        ]
        lines = [f"{row[0]:<20}" + "".join(f"{cell:>14}" for cell in row[1:]) for row in rows]
        return "\n".join(
            [
                *lines,
                "",
                f"Attempts repeated because the simulator failed: {self.simulator_failures}",
                f"Fabrics drawn again for unsound routes: {self.unsound_fabrics}",
                f"Seeds that never ran to their end: {self.lost_seeds}",
            ]
        )


def faults(by_kind: Counter[str]) -> int:
    return by_kind.total() - by_kind["healthy"]
