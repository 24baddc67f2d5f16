"""Feeds each parser changed samples for a given time, and reports every crash and hang."""

import argparse
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

from .cases import case, finding
from .parsers import CHECKOUT, PARSERS

FAMILIES = list(dict.fromkeys(parser.family for parser in PARSERS.values()))


def fuzz(name: str, seconds: float, first: int, long_share: float) -> int:
    found: set[str] = set()
    number, end = first, time.monotonic() + seconds
    while number == first or time.monotonic() < end:
        sample = case(name, number, long_share)
        if (problem := finding(name, sample)) and problem not in found:
            found.add(problem)
            folder = CHECKOUT / "build" / "fuzz" / f"{name}-{number}"
            for file, content in sample.items():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                (folder / file).write_bytes(content)
            print(f"  {problem}, with {folder.relative_to(CHECKOUT)}", flush=True)
        number += 1
    print(f"{PARSERS[name].family}/{name}: {number - first:,} cases, {len(found)} findings", flush=True)
    return len(found)


def main() -> None:
    options = argparse.ArgumentParser(prog="make fuzz", description=__doc__)
    options.add_argument("names", nargs="*", help=f"Families ({', '.join(FAMILIES)}) or parsers ({', '.join(PARSERS)})")
    options.add_argument("--seconds", type=float, default=600, help="For each parser. 0 runs one case.")
    options.add_argument("--first", type=int, default=0, help="The number of the first case, which is its seed")
    options.add_argument("--long", type=float, default=0.03, help="The share of cases that look for slow patterns")
    given = options.parse_args()
    if unknown := set(given.names) - {*FAMILIES, *PARSERS}:
        options.error(f"there is no {unknown.pop()}")
    names = [name for name, parser in PARSERS.items() if not given.names or {name, parser.family} & {*given.names}]
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, EVERWHEN_HOME=str(Path(home, "everwhen")))
        sys.exit(bool(sum(fuzz(name, given.seconds, given.first, given.long) for name in names)))


main()
