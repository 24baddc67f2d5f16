"""Neo4j matches nothing for a misspelt label, and export and forget see only the declared ones."""

import ast
import re
from pathlib import Path

from everwhen.graph.store.migrations.declared import declared_classes

GRAPH = Path(__file__).parents[3] / "graph"
_NAMES = r":(!?[A-Z]\w*(?:[|&:]!?[A-Z]\w*)*)"
LABELS = re.compile(rf"(?:\(\w*|\b(?:WHERE|AND|OR|NOT|SET|INDEX) \w+){_NAMES}")
RELATIONSHIPS = re.compile(rf"-\[\w*{_NAMES}")


def named(pattern: re.Pattern, texts: list[str]) -> set[str]:
    return {name for text in texts for found in pattern.findall(text) for name in re.findall(r"\w+", found)}


def strings(but: str = "") -> list[str]:
    paths = (path for path in GRAPH.rglob("*.py") if path.name != but)
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def test_the_cypher_and_the_declarations_name_the_same_labels_and_relationships():
    texts, classes = strings(), declared_classes()
    links = [link for each in classes for link in each.defined_properties(aliases=False, properties=False).values()]
    for pattern, declared in (
        (LABELS, {each.__label__ for each in classes}),
        (RELATIONSHIPS, {link.definition["relation_type"] for link in links}),
    ):
        used = named(pattern, texts)
        assert used - declared == set()
        # A few are put into their statements by name.
        assert declared - used - set(texts) == set()


def test_what_only_some_releases_understand_is_in_the_dialect():
    """`make test-neo4j` is the whole check. This one is quick enough for every change."""
    of_some = re.compile(r"(?:^|\s)(?:FILTER|LET|NEXT|SEARCH|CYPHER \d+)\s|CALL db\.index\.")
    assert [text for text in strings(but="dialect.py") if of_some.search(text)] == []


def test_every_way_of_writing_a_name_is_seen():
    query = ["MATCH (:A)-[link:R|S*0..]->(n:!B&!C {id: $id})<-[:!T]-() WHERE n:D OR n:E RETURN {key: Other}"]
    assert (named(LABELS, query), named(RELATIONSHIPS, query)) == (set("ABCDE"), set("RST"))
