"""Fixtures that every test can use. They run real processes against a real Neo4j."""

import os
import re
import secrets
import subprocess
from collections.abc import Callable, Iterator, Mapping

import pytest

from everwhen.api.client import Client
from everwhen.api.reviewer import AGENT_VARIABLES
from everwhen.graph.home import Home
from everwhen.graph.server.managed import ManagedNeo4j
from everwhen.graph.store.address import Neo4jAddress
from support.homes import JAVA_OPTIONS, SHORT_LIVED, ScratchHome, Settings
from support.memory import memory  # noqa: F401
from support.servers import shared_neo4j
from support.shop import shop  # noqa: F401

_GIVEN_ENVIRONMENT = dict(os.environ)
_LEADING_TO_NEO4J = {"neo4j", "make_home", "make_module_home"}
# These take minutes, on servers of their own. They start first, so that the workers end together.
_LONGEST_FILES = {"test_faults.py", "test_own_server.py", "test_private_store.py", "test_managed_neo4j.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    """A test needs Neo4j if any of its fixtures does. One that starts a server by itself carries the mark itself."""
    for item in items:
        if _LEADING_TO_NEO4J.intersection(item.fixturenames):
            item.add_marker(pytest.mark.neo4j)
    items.sort(key=lambda item: item.path.name not in _LONGEST_FILES)


@pytest.fixture(scope="session", autouse=True)
def _quick_tier_starts_no_server(pytestconfig: pytest.Config) -> Iterator[None]:
    def refuse(*_: object) -> None:
        pytest.fail("This test starts a server. Give it `pytest.mark.neo4j`.")

    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("markexpr") == "not neo4j":
            patch.setattr(ScratchHome, "up", refuse)
            patch.setattr(ManagedNeo4j, "start", refuse)
        yield


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_real_home(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    cache = Home().cache
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("EVERWHEN_") or name in AGENT_VARIABLES]:
            patch.delenv(name)
        patch.setenv("EVERWHEN_CACHE", cache)
        patch.setenv(JAVA_OPTIONS, SHORT_LIVED)
        patch.setenv("EVERWHEN_HOME", str(tmp_path_factory.mktemp("default-home")))
        yield


@pytest.fixture(scope="session")
def neo4j(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Neo4jAddress]:
    with shared_neo4j(tmp_path_factory.mktemp("neo4j"), _GIVEN_ENVIRONMENT) as address:
        yield address


@pytest.fixture(scope="session")
def daemon(neo4j: Neo4jAddress, tmp_path_factory: pytest.TempPathFactory) -> Iterator[ScratchHome]:
    """One daemon for the whole run. Keep to your own `project`, and use `make_home` for anything that stops it."""
    scratch = ScratchHome(tmp_path_factory.mktemp("daemon"), neo4j)
    try:
        yield scratch.up()
    finally:
        scratch.down()


@pytest.fixture(scope="session")
def client(daemon: ScratchHome) -> Client:
    return daemon.client


@pytest.fixture(scope="session")
def cli(daemon: ScratchHome) -> Callable[..., subprocess.CompletedProcess[str]]:
    """`cli("recall", "text", "--project", project)` runs the installed command, and asserts success unless told."""
    return daemon.cli


@pytest.fixture
def project(request: pytest.FixtureRequest) -> str:
    return f"{re.sub(r'[^a-z0-9]+', '-', request.node.name.lower())[:30].strip('-')}-{secrets.token_hex(4)}"


def _home_factory(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Callable[..., ScratchHome]:
    """`make_home()` is on the shared Neo4j, `make_home(private=True)` on one of its own. `.up()` starts either."""

    def make(
        private: bool = False, settings: Settings | None = None, env: Mapping[str, str] | None = None
    ) -> ScratchHome:
        address = None if private else request.getfixturevalue("neo4j")
        scratch = ScratchHome(tmp_path_factory.mktemp("scratch"), address, settings, env)
        request.addfinalizer(scratch.down)
        return scratch

    return make


make_home = pytest.fixture(_home_factory, name="make_home")
make_module_home = pytest.fixture(_home_factory, name="make_module_home", scope="module")
