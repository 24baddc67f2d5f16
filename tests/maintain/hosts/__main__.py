"""Run each real host against a scripted model, one at a time. It needs npm with Node 24, and Linux or macOS."""

import argparse
import os
import secrets
import shutil
import sys
import tempfile
from pathlib import Path

from everwhen.api.project import default_project
from support.homes import ScratchHome
from support.servers import shared_neo4j

from .catalogue import CHECKOUT, HOSTS
from .model import ScriptedModel
from .sandbox import HostFailed, Sandbox, fetch
from .trial import try_host


def passes(name: str, packages: Path, scratch: ScratchHome, model: ScriptedModel) -> bool:
    host, version = HOSTS[name], ""
    try:
        programs, remote = fetch(host, packages), f"hosts/{name}-{secrets.token_hex(4)}"
        box = Sandbox(host, programs, scratch.folder / name, scratch, model.url, remote)
        version = box.version()
        faults = try_host(box, model, scratch.client, default_project(str(box.repository), scratch.home))
        problems = [f"not true: {claim}" for claim in faults]
    except HostFailed as error:
        problems = [str(error)]
    print(f"{name:<20}{version:<12}{'FAILED' if problems else 'passed'}", *problems, sep="\n    ", flush=True)
    return not problems


def main() -> None:
    parser = argparse.ArgumentParser(prog="make hosts", description=__doc__)
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=f"Default: {', '.join(HOSTS)}.")
    parser.add_argument("--packages", type=Path, default=CHECKOUT / "build" / "hosts", help="Where hosts are kept.")
    parser.add_argument("--keep", action="store_true", help="Keep the scratch homes even if every host passes.")
    given = parser.parse_args()
    if unknown := set(given.hosts) - set(HOSTS):
        parser.error(f"There is no host {', '.join(unknown)}. Choose from {', '.join(HOSTS)}.")
    if not shutil.which("npm"):
        parser.error("npm is not on PATH.")
    # Far from the checkout, whose instruction files a host would find above it.
    folder = Path(os.path.realpath(tempfile.mkdtemp(prefix="hosts-")))
    with shared_neo4j(folder / "neo4j") as neo4j, ScriptedModel() as model:
        scratch = ScratchHome(folder, neo4j)
        try:
            scratch.up()
            results = [passes(name, given.packages.resolve(), scratch, model) for name in given.hosts or HOSTS]
        finally:
            scratch.down()
            model.shutdown()
    print(f"{sum(results)} of {len(results)} passed.")
    if all(results) and not given.keep:
        shutil.rmtree(folder, ignore_errors=True)
    else:
        print(f"Each host's output, its requests and what was stored are in {folder}.")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
