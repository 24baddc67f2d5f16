"""Finding the secrets that earlier rules let through. It only reads, so a preview and an erasure agree."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...extractors.known_secrets import KnownSecrets, secrets_in
from ...extractors.mask import MASK
from ...extractors.masking.private import private_spans
from ...schema.export_format import Line
from ..store.database import Graph, Row
from .labels import exported_labels
from .masking import masked_node, moved_spans

# A tombstone whose id starts with this has every home mask its own copies of the project.
TOMBSTONE_PREFIX = "secrets_"
_PER_READ = 200
_EXAMPLE_CHARS = 70
_ONLY_FROM = """
MATCH (o:Observation {id: $id})
RETURN [(o)-[:MENTIONS]->(e) WHERE COUNT { (e)<-[:MENTIONS]-(:Observation) } = 1 | e.name] AS names,
  [(a:Assertion)-[:SAID_IN]->(o) WHERE a.span IS NOT NULL AND COUNT { (a)<-[:STATED_BY]-()-[:STATED_BY]->() } = 0
    | [a.text, substring(o.text, a.span[0], a.span[1] - a.span[0])]] AS facts
"""


@dataclass(frozen=True)
class Leak:
    """A record that holds a secret."""

    label: str
    # The value of its label's unique property.
    key: str
    stored: Row
    clean: Row

    @property
    def example(self) -> str:
        """The masked text around the first change."""
        name = next(name for name in ("text", *self.clean) if self.clean.get(name) != self.stored.get(name))
        stored, clean = str(self.stored[name]), str(self.clean[name])
        place = next((n for n, (a, b) in enumerate(zip(stored, clean, strict=False)) if a != b), len(clean))
        return " ".join(clean[max(0, place - _EXAMPLE_CHARS) : place + len(MASK) + _EXAMPLE_CHARS].split())


def record_keys(graph: Graph, project: str) -> Iterator[tuple[str, str]]:
    """The label and key of each record that may hold text."""
    for label, key in exported_labels().items():
        if label not in ("Tombstone", "Session", "Exchange", "Signal"):
            (row,) = graph.read(f"MATCH (n:{label} {{project: $p}}) RETURN collect(n.{key}) AS keys", p=project)
            yield from ((label, each) for each in row["keys"])


def leaks_among(graph: Graph, keys: Iterable[tuple[str, str]], known: KnownSecrets | None = None) -> Iterator[Leak]:
    by_label: dict[str, list[str]] = {}
    for label, key in keys:
        by_label.setdefault(label, []).append(key)
    for label, listed in by_label.items():
        for start in range(0, len(listed), _PER_READ):
            for row in graph.read(reading(label), rows=listed[start : start + _PER_READ]):
                if (clean := masked_node(label, row["stored"], known or KnownSecrets())) != row["stored"]:
                    yield Leak(label, row["key"], row["stored"], clean)


def reading(label: str) -> str:
    return (
        f"UNWIND $rows AS key MATCH (n:{label} {{{exported_labels()[label]}: key}}) RETURN key, properties(n) AS stored"
    )


def secrets_of(leaks: Iterable[Leak]) -> set[str]:
    return {secret for leak in leaks for secret in secrets_in(leak.stored)}


def drawn_from_private(graph: Graph, leaks: Iterable[Leak]) -> set[str]:
    """The facts and names that only a `<private>` span gave. Erasing the span takes them along."""
    found: set[str] = set()
    for leak in leaks:
        if leak.label == "Observation" and private_spans(leak.stored["text"]):
            for row in graph.read(_ONLY_FROM, id=leak.key):
                found.update(name for name in row["names"] if name.lower() not in leak.clean["text"].lower())
                found.update(text for text, said in row["facts"] if said not in leak.clean["text"])
    return found


def find_leaks(graph: Graph, project: str, for_showing: bool = False) -> tuple[list[Leak], KnownSecrets]:
    """Those that only repeat a secret come first: it is known by the others, until they are erased."""
    keys = list(record_keys(graph, project))
    sources = list(leaks_among(graph, keys))
    secrets = secrets_of(sources) | (drawn_from_private(graph, sources) if for_showing else set())
    known, by_rule = KnownSecrets(secrets), {leak.key for leak in sources}
    leaks = list(leaks_among(graph, keys, known)) if secrets else sources
    return sorted(leaks, key=lambda leak: leak.key in by_rule), known


def without_secrets(graph: Graph, projects: Iterable[str], lines: Iterable[Line]) -> Iterator[Line]:
    """The lines of an export. The search comes first, since writes wait while the lines are read."""
    clean: dict[tuple[str, str], Row] = {}
    spans: dict[str, list[int]] = {}
    salt = uuid.uuid4().hex
    for project in projects:
        leaks, known = find_leaks(graph, project, for_showing=True)
        clean |= {(leak.label, leak.key): masked_node(leak.label, leak.stored, known, salt) for leak in leaks}
        spans |= moved_spans(graph.read, [leak.key for leak in leaks if leak.label == "Observation"], known)
    for line in lines:
        if "node" in line:
            properties = line["properties"]
            key = properties[exported_labels()[line["node"]]]
            masked = clean.get((line["node"], key), {}) | (
                {"span": spans[key]} if key in spans and "span" in properties else {}
            )
            line["properties"] = {name: masked.get(name, value) for name, value in properties.items()}
        yield line
