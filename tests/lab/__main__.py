"""Plants faults in simulated fabrics and scores `maddump report` on them."""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .judge import judge
from .planted import FILE, Planted
from .play import FAULTS, STANDING, draw_fault
from .score import Score
from .trial import FORMS, LabBroken, record


def seed_list(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        first, dash, last = part.partition("-")
        span = range(int(first), int(last if dash else first) + 1)
        if not span:
            raise argparse.ArgumentTypeError(f"{part} runs backwards")
        seeds += span
    return sorted(set(seeds))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/lab/run", description=__doc__)
    add = parser.add_argument
    add("--seeds", type=seed_list, metavar="LIST", help="such as 7,20-29")
    add("--jobs", type=int, default=2, metavar="N", help="runs at a time (default: 2)")
    add("--maddump", default="maddump", metavar="PATH", help="the program, if not on the PATH")
    add("--fault", choices=FAULTS, metavar="NAME", help="plant this, whatever the seed would draw")
    kept = parser.add_mutually_exclusive_group().add_argument
    kept("--keep", type=Path, metavar="DIR", help="keep each run's captures and logs in DIR/SEED")
    kept("--rescore", type=Path, metavar="DIR", help="score kept runs, with no simulator")
    arguments = parser.parse_args()

    if arguments.jobs < 1:
        parser.error("--jobs is at least 1")
    if not (maddump := shutil.which(arguments.maddump)):
        parser.error(f"{arguments.maddump} not found: install it, or name it with --maddump")
    arguments.maddump = Path(maddump).absolute()
    if arguments.rescore:
        found = [file.parent.name for file in arguments.rescore.glob(f"*/{FILE}")]
        seeds = sorted(int(name) for name in found if name.isdigit())
        arguments.seeds = arguments.seeds or seeds
        if not seeds or not set(arguments.seeds) <= set(seeds):
            parser.error(f"{arguments.rescore} does not hold those runs")
        return arguments
    if not arguments.seeds:
        parser.error("give --seeds or --rescore")
    for program in "ibsim", "ibsim-run", "opensm", "iblinkinfo", "ibdmchk", "cc":
        if not shutil.which(program):
            parser.error(f"{program} not found: docs/lab.md says what to install")
    for seed in arguments.seeds:
        if arguments.keep and (arguments.keep / str(seed)).exists():
            parser.error(f"{arguments.keep} already holds seed {seed}")
    return arguments


def main() -> int:
    os.environ["PATH"] += ":/usr/sbin"
    arguments = parse_arguments()

    def run_seed(seed: int) -> tuple[Planted, dict[str, str | None]]:
        with tempfile.TemporaryDirectory(prefix="maddump-lab-") as scratch:
            directory = Path(arguments.rescore or arguments.keep or scratch, str(seed))
            if not arguments.rescore:
                fault = arguments.fault or draw_fault(seed)
                record(Planted(seed, fault), arguments.maddump, directory)
            run = Planted.load(directory)
            is_standing = FAULTS[run.fault] in STANDING
            forms = [form for form in FORMS if run.expected and (form != "scan" or is_standing)]
            return run, {f: judge(run, directory / FORMS[f], arguments.maddump) for f in forms}

    score = Score()
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for run, misses in pool.map(run_seed, arguments.seeds):
            for line in score.add(run, misses):
                print(line, flush=True)
    except LabBroken as error:
        print(f"the lab could not play {error}", file=sys.stderr)
        return 2
    finally:
        # Runs under way go on to their end, where they clean up.
        pool.shutdown(cancel_futures=True)
    print(f"\n{score.table()}")
    return 0 if score.passes() else 1


sys.exit(main())
