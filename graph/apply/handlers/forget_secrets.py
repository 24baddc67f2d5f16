"""Erasing the secrets that a project holds, in history too, and keeping the rest of each text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from ....extractors.known_secrets import KnownSecrets
from ....extractors.masking.private import private_spans
from ....schema import bodies
from ....schema.bodies import Events
from ....schema.ids import digest
from ....schema.rows import AssertionRow, ObservationRow
from ...records.doomed import Doomed
from ...records.exchanges.mending import exchanges_holding, mend_exchanges
from ...records.facts.targets import require_changeable
from ...records.merges import ASSERTIONS_NAMING
from ...records.passages import index_facts, index_observations, passages_of
from ...records.write import Write
from ...store.backend import Backend
from ...transfer.labels import exported_labels
from ...transfer.leaks import TOMBSTONE_PREFIX, Leak, find_leaks, reading
from ...transfer.masking import masked_node, moved_spans
from ..forgetting.doomed import add_statements_in_cuts
from ..forgetting.erase import bury, erase

_RECORDS_PER_PASS = 200


@dataclass(frozen=True)
class Prepared:
    leaks: list[Leak]
    known: KnownSecrets


def prepare(backend: Backend, events: Events[bodies.Sent]) -> Prepared:
    return Prepared(*find_leaks(backend.graph, events[0].project))


def apply(write: Write, events: Events[bodies.Sent]) -> None:
    """Each pass reads its records again, so it may be repeated, and loses nothing that was written meanwhile."""
    prepared: Prepared = write.prepared
    stated = [cast(AssertionRow, leak.stored) for leak in prepared.leaks if leak.label == "Assertion"]
    require_changeable(stated, events[0].body.get("reviewer", False))
    # What cannot be kept goes first, while its facts can still be found by the names that they have.
    _erase_whole(write, _still_leaking(write, [each for each in prepared.leaks if _must_go(each)], prepared.known))
    left: list[Leak] = []
    for start in range(0, len(prepared.leaks), _RECORDS_PER_PASS):
        if left := _still_leaking(write, prepared.leaks[start : start + _RECORDS_PER_PASS], prepared.known):
            write.unfinished = start + _RECORDS_PER_PASS < len(prepared.leaks)
            break
    _rewrite(write, left, prepared.known)
    if prepared.leaks:
        tombstone = {"id": TOMBSTONE_PREFIX + digest(events[0].id, str(write.recorded_at))}
        bury(write, "", [tombstone], [leak.key for leak in left if leak.label == "Observation"])


def _must_go(leak: Leak) -> bool:
    return leak.label == "Entity" or (leak.label == "Observation" and bool(private_spans(leak.stored["text"])))


def _still_leaking(write: Write, leaks: Sequence[Leak], known: KnownSecrets) -> list[Leak]:
    found = []
    for label in dict.fromkeys(leak.label for leak in leaks):
        for row in write.run(reading(label), rows=[leak.key for leak in leaks if leak.label == label]):
            if (clean := masked_node(label, row["stored"], known)) != row["stored"]:
                found.append(Leak(label, row["key"], row["stored"], clean))
    return found


def _erase_whole(write: Write, leaks: Sequence[Leak]) -> None:
    """An entity that is named after a secret, and a `<private>` span, go as in `forget`, with their facts."""
    doomed = Doomed()
    for leak in leaks:
        if leak.label == "Entity":
            key = leak.stored.get("canonical") or leak.stored["key"]
            doomed.entity_keys.add(key)
            doomed.add_assertions([row["assertion"] for row in write.run(ASSERTIONS_NAMING, key=key)])
        elif spans := private_spans(leak.stored["text"]):
            doomed.cuts[leak.key], doomed.texts[leak.key] = [span[:2] for span in spans], leak.stored["text"]
    if doomed.entity_keys or doomed.cuts:
        add_statements_in_cuts(write.run, doomed)
        erase(write, doomed)


def _rewrite(write: Write, leaks: Sequence[Leak], known: KnownSecrets) -> None:
    observations = [cast(ObservationRow, leak.clean) for leak in leaks if leak.label == "Observation"]
    ids = [each["id"] for each in observations]
    spans = moved_spans(write.run, ids, known)
    for label in dict.fromkeys(leak.label for leak in leaks):
        write.each(
            [[leak.key, leak.clean] for leak in leaks if leak.label == label],
            f"MATCH (n:{label} {{{exported_labels()[label]}: row[0]}}) SET n = row[1] "
            "WITH n MATCH (p:Passage)-[:PART_OF]->(n) DETACH DELETE p",
        )
    write.each(list(spans.items()), "MATCH (a:Assertion {id: row[0]}) SET a.span = row[1]")
    index_observations(write, observations, {each["id"]: passages_of(each) for each in observations})
    index_facts(write, [leak.clean for leak in leaks if leak.label == "Fact"])
    mend_exchanges(write, exchanges_holding(write, ids))
