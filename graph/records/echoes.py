"""An agent repeats what it was told. That is no new evidence, or memory would confirm itself in every session."""

from collections.abc import Sequence

from ...extractors.facts.echo import repeats, telling_terms
from ...schema.kinds import FactKind, Role, Trust
from ...schema.rows import AssertionRow
from ..queries.view import USER_PROJECT, stored_project
from ..store.dialect import Dialect
from ..store.search_indexes import scope_token
from .facts.statements import Statement, slot_and_claim
from .write import Write

_MOST_TERMS, _MOST_SIMILAR = 40, 8

_ECHOES_OF = f"""
MATCH (a:Assertion {{project: $project, slot: row.slot}})
WHERE a.claim = row.claim AND a.trust = {Trust.AGENT:d} AND a.role <> 'DOCUMENT' AND a.span IS NOT NULL
  AND a.said_at >= row.said_at
RETURN DISTINCT properties(a) AS assertion
"""


def without_echoes(write: Write, statements: Sequence[Statement]) -> list[Statement]:
    agents = [each for each in statements if _may_echo(each)]
    projects = [write.project, stored_project(write.backend.home.user_id, USER_PROJECT)]
    rows = [
        {"id": each.id, "said_at": each.said_at, "lucene": _lucene(projects, each.draft.text or "")}
        | slot_and_claim(each.draft)
        for each in agents
    ]
    known = {row["id"]: row for row in write.each(rows, _known(write.backend.graph.dialect), projects=projects)}
    kept: list[Statement] = []
    for statement in sorted(statements, key=lambda each: (each.said_at, -each.trust)):
        text, row = statement.draft.text or "", known.get(statement.id)
        if row is None or not (
            row["stated"] or any(repeats(text, other) for other in row["similar"]) or _among(statement, kept)
        ):
            kept.append(statement)
    return kept


def earlier_echoes_of(write: Write, statements: Sequence[Statement]) -> list[AssertionRow]:
    """An import may bring the user's statement after the agent's repeat of it."""
    rows = [{"said_at": each.said_at} | slot_and_claim(each.draft) for each in statements if each.trust > Trust.AGENT]
    return [row["assertion"] for row in write.each(rows, _ECHOES_OF)]


def _known(dialect: Dialect) -> str:
    """The user's word counts even once it is retired: an agent that repeats it later has only read a stale copy."""
    return f"""RETURN row.id AS id, EXISTS {{
      UNWIND $projects AS project MATCH (a:Assertion {{project: project, slot: row.slot}})
      WHERE a.claim = row.claim AND a.said_at <= row.said_at AND a.retracted_at IS NULL AND (a.trust > {Trust.AGENT:d}
        OR EXISTS {{ (a)<-[:STATED_BY]-(f:Fact {{recorded_to: $OPEN}}) WHERE f.valid_to > row.said_at }})
    }} AS stated, COLLECT {{
      {dialect.matching("row.lucene", _MOST_SIMILAR)} MATCH (p)-[:PART_OF]->(f:Fact)
      WHERE f.recorded_to = $OPEN AND f.said_at <= row.said_at AND f.valid_to > row.said_at RETURN f.text
    }} AS similar"""


def _may_echo(statement: Statement) -> bool:
    """A document that says the same, and a finding that the user confirms, do bear a fact out."""
    return statement.trust == Trust.AGENT and statement.role != Role.DOCUMENT and not statement.draws_on


def _among(statement: Statement, earlier: Sequence[Statement]) -> bool:
    """Within one batch. An agent's own return to an earlier value is no echo."""
    place = slot_and_claim(statement.draft)
    in_slot = [(each, other) for each in earlier if (other := slot_and_claim(each.draft))["slot"] == place["slot"]]
    if any(other == place and (each.trust > Trust.AGENT or each is in_slot[-1][0]) for each, other in in_slot):
        return True
    told = (each.draft.text or "" for each in earlier if each.trust > Trust.AGENT)
    return any(repeats(statement.draft.text or "", text) for text in told)


def _lucene(projects: Sequence[str], text: str) -> str:
    """The facts that have all its terms. Terms hold only letters, digits and `-./_+#`, so quotes keep them text."""
    in_projects = " ".join(scope_token("project", project) for project in projects)
    of_kinds = " ".join(scope_token("kind", kind) for kind in FactKind)
    required = " ".join(f'+terms:"{term}"' for term in telling_terms(text)[:_MOST_TERMS])
    return f"+scope:({in_projects})^0 +scope:({of_kinds})^0 {required}"
