"""Completes the turns of a large import that were stored as text alone: their mentions, facts and exchanges."""

from collections.abc import Sequence

from ....schema import bodies
from ....schema.bodies import Events
from ....schema.times import OPEN
from ...records.doomed import Doomed
from ...records.exchanges.placing import place_in_exchanges
from ...records.findings import as_prose, find_in_observations
from ...records.withheld import without_withheld
from ...records.write import Write
from ...store.backend import Backend
from .observe import record_findings
from .reextract import FindingsByText

_AWAITING = "MATCH (o:Observation {id: row}) WHERE o.project = $project AND o.awaits_reading"
_TAKE = f"{_AWAITING} REMOVE o.awaits_reading SET o.read_at = $now RETURN properties(o) AS o"
_WITH_A_PHRASE = """
MATCH (o:Observation {awaits_reading: true}) WHERE o.project = $project AND o.role <> 'TOOL'
WITH o, toLower(o.text) AS text WHERE any(phrase IN $phrases WHERE text CONTAINS phrase)
RETURN o.id AS id ORDER BY o.position LIMIT 50
"""
# `placed_at` has every machine copy the project into its fallback afresh.
_NOTE_THE_END = """
MATCH (p:Project {name: $project}) WHERE NOT EXISTS { (:Observation {awaits_reading: true, project: $project}) }
SET p.placed_at = $now
"""


def prepare(backend: Backend, events: Events[bodies.Reextract]) -> FindingsByText:
    project, ids = events[0].project, events[0].body["observations"]
    rows = backend.graph.read(f"UNWIND $ids AS row {_AWAITING} RETURN properties(o) AS o", ids=ids, project=project)
    found = find_in_observations(backend, project, [as_prose(row["o"]) for row in rows])
    return {(row["o"]["id"], row["o"]["text"]): findings for row, findings in zip(rows, found, strict=True)}


def apply(write: Write, events: Events[bodies.Reextract]) -> None:
    _read(write, events[0].body["observations"], write.prepared)


def read_what_may_repeat(write: Write, doomed: Doomed) -> bool:
    """Reads some turns early, since only a turn that was read loses its sentence with a fact. False if none is left."""
    said = [each.get("object") or each["text"] for each in doomed.assertions.values()]
    said += (doomed.texts[turn][start:end] for turn, spans in doomed.cuts.items() for start, end in spans)
    phrases = sorted({each.lower().rstrip(" .!") for each in said})
    if rows := write.run(_WITH_A_PHRASE, phrases=phrases) if phrases else []:
        _read(write, [row["id"] for row in rows], {})
    return bool(rows)


def _read(write: Write, ids: Sequence[str], prepared: FindingsByText) -> None:
    rows = write.each(ids, _TAKE)
    turns = [row["o"] for row in rows]
    standing = [turn for turn in turns if turn["recorded_to"] == OPEN]
    # A secret may have been erased from one since it was prepared.
    found = [
        prepared.get((turn["id"], turn["text"]))
        or find_in_observations(write.backend, write.project, [as_prose(turn)])[0]
        for turn in standing
    ]
    record_findings(write, without_withheld(write, list(zip(standing, found, strict=True))))
    place_in_exchanges(write, [turn["id"] for turn in turns])
    write.run(_NOTE_THE_END)
