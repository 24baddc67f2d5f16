"""What a benchmark is given. Each module in `suites` exports `run(bench)`, and goes through the public API."""

import contextlib
import gzip
import json
import os
import secrets
import shutil
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from everwhen.graph.server.installation import private_address
from everwhen.graph.server.ports import kept_port
from everwhen.graph.store.address import Neo4jAddress
from everwhen.schema.settings import Outages
from support.homes import ScratchHome, Settings

TRIVIAL_CYPHER = '{ cypher(query: "RETURN 1") { rows } }'
# In place of the patience that tests give a scratch home.
_DEFAULTS = {"outages": {"notice_seconds": Outages().notice_seconds}}


class Skip(Exception):
    """The suite cannot run here, for the reason given."""


@dataclass
class Figure:
    name: str
    value: float
    unit: str = ""
    sample: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        target = ""
        if self.at_least is not None:
            target = f"target >= {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
        elif self.at_most is not None:
            target = f"target <= {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
        return f"  {self.name:<64} {self.value:>9.2f} {self.unit:<6} {target:<24} {self.sample}".rstrip()


class Bench:
    def __init__(
        self, data: Path, folder: Path, quick: bool, peers: Path | None = None, settings: Settings | None = None
    ) -> None:
        self._data = data
        self.folder = folder
        # Use small samples.
        self.quick = quick
        self.peers = peers
        self.settings = settings
        self.figures: list[Figure] = []
        # Imports that run in this process read these variables too. A benchmark's server is its own.
        os.environ["EVERWHEN_NEO4J_PRIVATE_URI"] = os.environ.get("EVERWHEN_NEO4J_URI", "")

    def data(self, *parts: str) -> Path:
        path = self._data.joinpath(*parts)
        if not path.exists():
            raise Skip(f"{path} is not there")
        return path

    @cached_property
    def home(self) -> ScratchHome:
        """A running home, shared by the suites and kept for `--resume`."""
        return ScratchHome(self._subfolder("store"), _given_neo4j(), self.settings).up()

    @property
    def neo4j(self) -> Neo4jAddress:
        """The server behind `home`."""
        return _given_neo4j() or private_address(self.home.home, kept_port(self.home.home, "bolt"))

    @property
    def client(self):
        return self.home.client

    def project(self, name: str) -> str:
        """The same when resuming, so that keyed writes are not repeated; new in each fresh run."""
        marker = self._subfolder("store") / "run"
        if not marker.exists():
            marker.write_text(secrets.token_hex(3))
        return f"{name}-{marker.read_text()}"

    def new_project(self, name: str) -> str:
        return f"{name}-{secrets.token_hex(4)}"

    def git_sync(self) -> str:
        """The project that holds the git-sync sessions. It is shared, so do not change it."""
        project = self.project("git-sync")
        loaded = self.home.folder / f"{project}.loaded"
        if not loaded.exists():
            self.home.cli("import", self.data("transcripts", "git-sync"), "--project", project)
            loaded.touch()
        return project

    @contextlib.contextmanager
    def private_home(self, name: str, settings=None, keep: bool = False) -> Iterator[ScratchHome]:
        """A home with its own Neo4j, not started. It is empty unless `keep` is set and an earlier run left it."""
        if not keep:
            shutil.rmtree(self.folder / name, ignore_errors=True)
        scratch = ScratchHome(self._subfolder(name), settings=_DEFAULTS | (settings or {}))
        try:
            yield scratch
        finally:
            scratch.down()

    def report(self, name: str, value: float, unit: str = "", sample: str = "", *, at_least=None, at_most=None) -> None:
        self.figures.append(Figure(name, float(value), unit, sample, at_least, at_most))
        print(self.figures[-1], flush=True)

    def close(self) -> None:
        if home := self.__dict__.pop("home", None):
            home.down()

    def _subfolder(self, name: str) -> Path:
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name


def _given_neo4j() -> Neo4jAddress | None:
    given = os.environ.get
    if not given("EVERWHEN_NEO4J_URI"):
        return None
    user, database = (given(f"EVERWHEN_NEO4J_{key}", "neo4j") for key in ("USER", "DATABASE"))
    return Neo4jAddress(
        given("EVERWHEN_NEO4J_URI"), user, given("EVERWHEN_NEO4J_PASSWORD", ""), database, managed=False
    )


def json_lines(path: Path) -> list:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def median_ms(call: Callable[[], object], runs: int = 50, warm_up: int = 20) -> float:
    return statistics.median([milliseconds(call) for _ in range(warm_up + runs)][warm_up:])


def percentile(values: Iterable[float], rank: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]


def trivial_cypher_ms(client) -> float:
    """The yardstick for reads through the API."""
    return median_ms(lambda: client.execute(TRIVIAL_CYPHER), runs=100, warm_up=100)


def batched(items: Iterable, size: int = 500) -> Iterator[list]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch
