"""Keeps a second reading of old observations from bringing back what was forgotten."""

from collections.abc import Iterable, Sequence

from ...schema.drafts import Findings, FoundFact
from ...schema.ids import derived_id, digest
from ...schema.names import entity_key
from ...schema.rows import ObservationRow
from .facts.statements import slot_and_claim
from .write import Write


def withhold(write: Write, entity_keys: Iterable[str], claims: Iterable[str]) -> None:
    digests = sorted({*map(_of_name, entity_keys), *map(digest, claims)})
    write.each(
        [[derived_id("held", write.project, each, str(write.recorded_at)), each] for each in digests],
        "MERGE (w:Withheld {id: row[0]}) SET w.project = $project, w.digest = row[1], w.recorded_at = $now",
    )


def without_withheld(
    write: Write, found: Sequence[tuple[ObservationRow, Findings]]
) -> list[tuple[ObservationRow, Findings]]:
    asked = {_of_name(mention.name) for _, findings in found for mention in findings.mentions}
    asked.update(each for _, findings in found for fact in findings.facts for each in _of_fact(fact))
    rows = write.each(
        sorted(asked),
        "MATCH (w:Withheld {project: $project, digest: row}) RETURN row AS digest, max(w.recorded_at) AS at",
    )
    kept = []
    for observation, findings in found:
        barred = {row["digest"] for row in rows if row["at"] > observation["recorded_at"]}
        mentions = [mention for mention in findings.mentions if _of_name(mention.name) not in barred]
        kept.append((observation, Findings(mentions, [f for f in findings.facts if barred.isdisjoint(_of_fact(f))])))
    return kept


def _of_name(name: str) -> str:
    return digest("entity", entity_key(name))


def _of_fact(fact: FoundFact) -> list[str]:
    names = (fact.draft.subject, fact.draft.object, *fact.draft.about)
    return [digest(slot_and_claim(fact.draft)["claim"]), *(_of_name(name) for name in names if name)]
