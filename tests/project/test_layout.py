"""The rules of the layout, read from the source."""

import ast
import importlib.metadata
import importlib.util
import re
from collections.abc import Iterator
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
