"""Command sequences and remedies that recur become procedural facts, with the tool calls as their evidence."""

from collections.abc import Sequence

from ....extractors.summaries.patterns import Pattern, PatternKind, patterns_in
from ....schema.drafts import FactDraft
from ....schema.ids import derived_id, digest
from ....schema.kinds import FactKind, Role, Tier, Trust
from ...queries.view import View
from ...records.facts.endings import retract_assertions
from ...records.facts.slots import refresh_slots
from ...records.facts.statements import Statement, record_statements
from ...records.keys import key_digest
from ...records.write import Write
from ...store.database import Row
from ..habits import recent_calls

RULE = "recurring-commands"

_LEAST_SESSIONS = {PatternKind.COMMANDS: 3, PatternKind.REMEDY: 2}
_MOST_OF_A_KIND = 5

# One that the user ended, retracted or forgot stays away. One that was undone comes back only on request.
_UNKNOWN = """
UNWIND $keys AS key WITH key WHERE NOT EXISTS { (:Tombstone {project: $project, key_digest: key[1]}) }
AND NOT EXISTS { MATCH (a:Assertion {project: $project, key: key[0]}) WHERE NOT $redo OR a.undone IS NULL }
RETURN key[0] AS key
"""


def _key(pattern: Pattern) -> str:
    return f"procedure:{digest(pattern.kind, *pattern.names)}"


def _digested(keys: Sequence[str]) -> list[tuple[str, str]]:
    return [(key, key_digest("Assertion", key)) for key in keys]


def new_procedures(view: View, redo: bool) -> list[Row]:
    found = patterns_in(recent_calls(view))
    best = {
        _key(pattern): pattern
        for kind, least in _LEAST_SESSIONS.items()
        for pattern in [each for each in found if each.kind == kind and each.sessions >= least][:_MOST_OF_A_KIND]
    }
    unknown = [row["key"] for row in view.read(_UNKNOWN, keys=_digested(list(best)), redo=redo)]
    return [
        {
            "key": key,
            "text": best[key].text,
            "examples": [
                {"session": turns[0].session, "at": turns[-1].at, "ids": [turn.id for turn in turns]}
                for turns in best[key].examples
            ],
        }
        for key in unknown
    ]


def record_procedures(write: Write, run: str, procedures: Sequence[Row]) -> int:
    """One statement for each example, said in all its calls, so that forgetting any of them takes the statement."""
    keys = _digested([each["key"] for each in procedures])
    unknown = {row["key"] for row in write.run(_UNKNOWN, keys=keys, redo=True)} if keys else set()
    statements: list[Statement] = []
    sources = []
    for procedure in (each for each in procedures if each["key"] in unknown):
        for example in procedure["examples"]:
            draft = FactDraft(
                procedure["text"],
                kind=FactKind.LESSON,
                tier=Tier.PROCEDURAL,
                rule=RULE,
                key=procedure["key"],
                session=example["session"],
                evidence=example["ids"][0],
            )
            statement_id = derived_id("fact", run, procedure["key"], example["session"])
            statements.append(Statement(statement_id, draft, example["at"], len(statements), Trust.AGENT, Role.TOOL))
            sources.append([statement_id, example["ids"][1:]])
    record_statements(write, statements)
    write.each(
        sources,
        "MATCH (a:Assertion {id: row[0]}) SET a.found_in = $run WITH a, row UNWIND row[1] AS id "
        "MATCH (o:Observation {id: id}) CREATE (a)-[:SAID_IN]->(o) WITH a, o "
        "MATCH (f:Fact {recorded_to: $OPEN})-[:STATED_BY]->(a) "
        "MERGE (f)-[e:EVIDENCE]->(o) ON CREATE SET e.recorded_at = $now",
        run=run,
    )
    return len(unknown)


def retract_procedures(write: Write, run: str) -> None:
    rows = write.run(
        "MATCH (a:Assertion {project: $project, found_in: $run}) WHERE a.slot IS NOT NULL AND a.retracted_at IS NULL "
        "SET a.undone = true RETURN properties(a) AS assertion",
        run=run,
    )
    refresh_slots(write, retract_assertions(write, [row["assertion"] for row in rows]))
