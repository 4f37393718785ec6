"""Adds up the runs."""

from collections import Counter
from dataclasses import dataclass, field

from .planted import Planted
from .trial import FORMS

# In each form, this many faults in a hundred must lead their report.
THRESHOLD = 98


@dataclass
class Score:
    runs: Counter[str] = field(default_factory=Counter)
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
        self.runs[run.expected.kind] += 1
        for form, got in misses.items():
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
            100 * faults(right) >= THRESHOLD * faults(self.runs)
            and right["healthy"] == self.runs["healthy"]
            for right in self.right.values()
        )

    def table(self) -> str:
        columns = [self.runs, *self.right.values()]
        rows = [["kind", "runs", *FORMS]]
        for kind in sorted(self.runs.keys() - {"healthy"}):
            rows.append([kind, *(str(column[kind]) for column in columns)])
        rows.append(["all faults", *(str(faults(column)) for column in columns)])
        if total := faults(self.runs):
            rows.append(["", "", *(f"{faults(right) / total:.1%}" for right in columns[1:])])
        rows.append(["healthy", *(str(column["healthy"]) for column in columns)])
        lines = [f"{row[0]:<20}" + "".join(f"{cell:>10}" for cell in row[1:]) for row in rows]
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
