"""The rules of the layout, read from the source."""

import ast
import importlib.metadata
import importlib.util
import re
from collections.abc import Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

from everwhen.schema.version import VERSION

CHECKOUT = Path(__file__).parents[2]
LOWEST_FIRST = ("schema", "extractors", "graph", "api")


def sources(layer: str) -> list[Path]:
    return sorted((CHECKOUT / layer).rglob("*.py"))


def imports(source: str, package: str) -> Iterator[tuple[str, bool]]:
    """Each imported name in full, and whether it was written as a relative one."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((f"{module}.{alias.name}", node.level > 0) for alias in node.names)


def breaches(source: str, package: str) -> list[str]:
    layer = package.split(".")[1]
    above = LOWEST_FIRST[LOWEST_FIRST.index(layer) + 1 :]
    found = []
    for name, relative in imports(source, package):
        top, _, rest = name.partition(".")
        upward = top == "everwhen" and rest.partition(".")[0] in above
        absolute = top in ("everwhen", *LOWEST_FIRST) and not relative
        if upward or absolute or (top == "neo4j" and layer != "graph"):
            found.append(name)
    return found


@pytest.mark.parametrize("layer", LOWEST_FIRST)
def test_imports_are_relative_and_point_down_and_only_graph_has_the_driver(layer):
    found = {}
    for path in sources(layer):
        package = ".".join(("everwhen", *path.parent.relative_to(CHECKOUT).parts))
        found[str(path.relative_to(CHECKOUT))] = breaches(path.read_text(encoding="utf-8"), package)
    assert found
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "line", ["from ..api import app", "from .. import graph", "import everwhen.schema.ids", "def f():\n import neo4j"]
)
def test_the_check_notices_a_breach(line):
    assert breaches(line, "everwhen.extractors")


@pytest.mark.parametrize("layer", LOWEST_FIRST)
def test_every_folder_is_a_package_that_imports_nothing(layer):
    for folder in {path.parent for path in sources(layer)}:
        assert list(imports((folder / "__init__.py").read_text(encoding="utf-8"), "everwhen.a.b.c")) == [], folder


def test_the_version_in_the_code_is_the_installed_one():
    assert importlib.metadata.version("everwhen") == VERSION


def test_no_cypher_sorts_on_a_projection_that_took_its_variables_name():
    """After `RETURN o {.id}` with no alias, `ORDER BY o.at` reads the projection, finds null, and sorts nothing."""
    unaliased = re.compile(r"RETURN (\w+) \{+(?!\.\*)\.(?:(?!RETURN).)*?\}[\s\"f]*ORDER BY \1\.", re.DOTALL)
    assert unaliased.search("RETURN o {{.id,\n text: o.text}} ORDER BY o.at")
    assert not [path.name for path in sources("graph") if unaliased.search(path.read_text())]


@cache
def file_graph() -> dict[str, set[str]]:
    """What each module imports: anywhere in the file, or lazily by a relative name in a table."""
    paths = {
        ".".join(("everwhen", *path.relative_to(CHECKOUT).with_suffix("").parts)): path
        for layer in LOWEST_FIRST
        for path in sources(layer)
    }
    graph = {}
    for module, path in paths.items():
        source, package = path.read_text(encoding="utf-8"), module.rpartition(".")[0]
        names = {name for name, _ in imports(source, package)}
        for lazy in re.findall(r'": "(\.+[a-z_][\w.]*)"', source):
            names.add(importlib.util.resolve_name(lazy, package))
        graph[module] = {each for name in names for each in (name, name.rpartition(".")[0]) if each in paths}
    return graph


def room_of(module: str) -> str:
    """A folder directly in one of the four packages. A file that lies there is a room to itself."""
    return ".".join(module.split(".")[1:3])


def cycle_in(graph: dict[str, set[str]]) -> list[str]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_no_files_import_each_other():
    assert "everwhen.api.hosts.adapters.codex" in file_graph()["everwhen.api.hosts.table"]
    assert cycle_in({"a": {"b"}, "b": {"c"}, "c": {"a"}})
    assert cycle_in(file_graph()) == []


def test_no_rooms_import_each_other():
    rooms: dict[str, set[str]] = {}
    for module, imported in file_graph().items():
        rooms.setdefault(room_of(module), set()).update(set(map(room_of, imported)) - {room_of(module)})
    assert cycle_in(rooms) == []


def test_the_tests_mirror_the_source():
    of_the_whole = {"bench", "faults", "formats", "fuzz", "maintain", "project", "support", "training"}
    folders = {path.parent.relative_to(CHECKOUT / "tests") for path in sources("tests") if path.name != "conftest.py"}
    strays = [
        str(folder)
        for folder in folders
        if not of_the_whole.intersection(folder.parts[:1]) and not (CHECKOUT / folder / "__init__.py").exists()
    ]
    assert strays == []
