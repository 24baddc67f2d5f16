"""`make bench ARGS="..."`: runs the suites, prints each figure beside its target, and keeps them as JSON."""

import argparse
import importlib
import json
import pkgutil
import shutil
import sys
import time
import tomllib
import traceback
from dataclasses import asdict
from pathlib import Path

from support.data import CHECKOUT

from . import suites
from .harness import Bench, Skip

_SUITES = [found.name for found in pkgutil.iter_modules(suites.__path__) if not found.name.startswith("_")]
# Those whose small samples together take under five minutes.
_QUICK = ("retrieval", "extraction", "speed", "startup")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(_SUITES)}")
    parser.add_argument("--data", type=Path, default=CHECKOUT.parent / "shared" / "data", help="the evaluation data")
    parser.add_argument("--peers", type=Path, help="a folder with the JSON line that each peer's speed run printed")
    parser.add_argument("--quick", action="store_true", help=f"small samples, by default of {', '.join(_QUICK)}")
    parser.add_argument("--settings", type=Path, help="a settings file for the retrieval stores, to try another model")
    parser.add_argument(
        "--resume", action="store_true", help="keep the last run's stores, and skip its finished suites"
    )
    parser.add_argument("--folder", type=Path, default=CHECKOUT / "build" / "bench", help="for stores and results")
    given = parser.parse_args()
    for name in set(given.suites) - set(_SUITES):
        parser.error(f"there is no suite {name!r}")
    return given


def main() -> int:
    given = arguments()
    folder = given.folder.resolve() / ("quick" if given.quick else "full")
    if not given.resume:
        shutil.rmtree(folder, ignore_errors=True)
    (folder / "results").mkdir(parents=True, exist_ok=True)
    settings = tomllib.loads(given.settings.read_text(encoding="utf-8")) if given.settings else None
    bench, failed = Bench(given.data.resolve(), folder, given.quick, given.peers, settings), False
    try:
        for name in given.suites or (_QUICK if given.quick else _SUITES):
            result = folder / "results" / f"{name}.json"
            print(name, flush=True)
            bench.figures = []
            if result.exists() and not given.suites:
                for figure in json.loads(result.read_text()):
                    bench.report(**figure)
                continue
            started = time.monotonic()
            try:
                importlib.import_module(f"{suites.__name__}.{name}").run(bench)
            except Skip as reason:
                print(f"  skipped: {reason}")
            except Exception:
                traceback.print_exc()
                failed = True
            else:
                result.write_text(json.dumps([asdict(figure) for figure in bench.figures], indent=1))
                print(f"  ({time.monotonic() - started:.0f} s)")
    finally:
        bench.close()
    return int(failed)


sys.exit(main())
