"""Stored records as today's rules would have them: for an export, and for erasing the secrets of earlier releases."""

from collections.abc import Callable, Mapping, Sequence

from ...extractors.known_secrets import KnownSecrets
from ...extractors.redact_record import redacted
from ...schema.claims import value_key
from ...schema.ids import digest
from ...schema.names import entity_key
from ..store.database import Row

_ENTITY_NAMES = ("name", "subject", "object", "about")
_ENTITY_KEYS = ("canonical", "subject_key", "object_key")
_SPANS = """
UNWIND $ids AS id MATCH (a:Assertion)-[:SAID_IN]->(o:Observation {id: id}) WHERE a.span IS NOT NULL
RETURN o.text AS text, collect([a.id, a.span]) AS spans
"""


def masked_node(label: str, properties: Row, known: KnownSecrets, salt: str = "") -> Row:
    """Entities whose names are masked must still differ, so each gets a mark that `salt` makes useless elsewhere."""

    def mask(name: str, text: str) -> str:
        is_key = name in _ENTITY_KEYS or (name == "key" and label == "Entity")
        if not is_key and name not in _ENTITY_NAMES:
            return known.mask(name, text)
        clean = known.without(text)
        marked = f"{clean}#{digest(salt, entity_key(text))[:8]}"
        return text if clean == text else entity_key(marked) if is_key else marked

    clean: Row = redacted(properties, mask)
    if clean.get("value") != properties.get("value") and "object_key" in clean:
        clean["object_key"] = value_key(clean["value"])
    return clean


def moved_spans(
    run: Callable[..., list[Row]], observation_ids: Sequence[str], known: KnownSecrets
) -> Mapping[str, list[int]]:
    """Where each extracted fact will stand once its observation is masked."""
    spans: dict[str, list[int]] = {}
    for row in run(_SPANS, ids=list(observation_ids)) if observation_ids else ():
        text, clean = row["text"], known.mask("text", row["text"])
        spans |= {assertion: known.moved_span(span, text, clean) for assertion, span in row["spans"]}
    return spans
