#!/usr/bin/python3
"""Measures the verdict like a classifier, on planted causes and on healthy runs."""
import argparse
import collections
import itertools
import random
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from plants import CAUSES, HEALTHY, capture, draw, grade  # noqa: E402

GRADES = ("right", "missed", "wrong culprit", "false alarm")
LEAST_FOUND, MOST_FALSE_ALARMS = 0.95, 0.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=248, help="half of them are healthy")
    parser.add_argument("--keep", type=Path, help="a folder for the captures that it got wrong")
    parser.add_argument("kinds", nargs="*", help="only these")
    options = parser.parse_args()
    dice = random.Random(options.seed)
    kinds = itertools.cycle(options.kinds) if options.kinds else \
        itertools.chain.from_iterable(zip(itertools.cycle(CAUSES), itertools.cycle(HEALTHY)))
    grades: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for number, kind in zip(range(options.runs), kinds):
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            plant = draw(kind, dice, Path(folder))
            why = capture(plant, Path(folder, "run"))
            given = grade(plant, why)
            grades[kind][given] += 1
            if given != "right":
                print(f"{number} {given}: {plant}\n    {why['verdict']}", file=sys.stderr)
            if given != "right" and options.keep:
                shutil.copytree(folder, options.keep / f"{number}-{kind}")

    print(f"{'kind':18}", *(f"{name:>14}" for name in GRADES))
    for kind in (kind for kind in (*CAUSES, *HEALTHY) if kind in grades):
        print(f"{kind:18}", *(f"{grades[kind][name]:14}" for name in GRADES))
    planted, healthy = (sum((grades[kind] for kind in group), collections.Counter[str]())
                        for group in (CAUSES, HEALTHY))
    print(f"The planted culprit came first in {planted['right']} of {planted.total()} runs; "
          f"{healthy['false alarm']} false alarms in {healthy.total()} healthy runs.")
    return int(planted["right"] < LEAST_FOUND * planted.total() or
               healthy["false alarm"] > MOST_FALSE_ALARMS * healthy.total())


if __name__ == "__main__":
    sys.exit(main())
