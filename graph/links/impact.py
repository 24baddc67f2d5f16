"""What hangs on one decision."""

from collections.abc import Sequence

from ...schema.drafts import PROJECT_SUBJECT
from ...schema.kinds import FactKind
from ...schema.rows import EntityRow, ExchangeRow, FactRow
from ...schema.work.tasks import Task
from ..queries.briefing import newest_facts
from ..queries.entities import ENTITY
from ..queries.exchanges import in_view
from ..queries.names import MOST_MENTIONS, Names
from ..queries.view import View, believed, holds
from ..work.queries.tasks import linked_tasks
from .code import Code, Codes

_MEMBERS = f"MATCH (member:Entity) (()-[merge:MERGED_INTO WHERE {believed('merge')}]->())* (e)"
_AFFECTED = f"""
MATCH (:Fact {{version_id: $version}})-[:SUBJECT_OF|OBJECT|ABOUT]-(e:Entity) WHERE e.key <> '{PROJECT_SUBJECT}'
WITH DISTINCT e ORDER BY e.key RETURN {ENTITY} AS entity
"""
_FACTS = f"""
UNWIND $ids AS id MATCH (e:Entity {{id: id}}) {_MEMBERS}
MATCH (member)-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) WHERE {holds("f")} AND NOT f.id IN $leave_out
WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $first RETURN properties(f) AS fact
"""
_DEPENDANTS = f"""
UNWIND $ids AS id MATCH (e:Entity {{id: id}})<-[:OBJECT]-(f:Fact)
WHERE {holds("f")} AND NOT f.negated AND f.predicate_key =~ '(depends on|requires|needs|imports|calls|uses)( [(].*)?'
WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $first RETURN properties(f) AS fact
"""
# The facts that were said later in its exchanges, or in those that came back to them, and the facts about its code.
_NEAR = f"""
CALL () {{
  UNWIND $exchanges AS id MATCH (:Exchange {{id: id}})<-[back:REVISITS*0..1]-(x)-[held:HOLDS]->(o)<-[link:EVIDENCE]-(f)
  WHERE all(each IN back + [held, link] WHERE each.recorded_at <= $k) RETURN f
  UNION UNWIND $ids AS id MATCH (:Entity {{id: id}})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) RETURN f
}}
WITH f WHERE {holds("f")} AND f.valid_from >= $since RETURN f.version_id ORDER BY f.ordinal LIMIT 200
"""
_STATEMENTS = "MATCH (:Fact {id: $id})-[link:STATED_BY]->(a) WHERE link.recorded_at <= $k RETURN a.id"
_REVISITS = f"""
MATCH (:Fact {{version_id: $version}})-[said:EVIDENCE]->()<-[holding:HOLDS]-()<-[back:REVISITS]-(x)
WHERE all(link IN [said, holding, back] WHERE link.recorded_at <= $k) AND {in_view("x")}
WITH DISTINCT x RETURN properties(x) ORDER BY x.at DESC, x.id LIMIT 20
"""
_FARTHEST_STEP = 3


def affected_entities(view: View, fact: FactRow) -> list[EntityRow]:
    """Those that it names, and then the files that it is tied to."""
    codes = Codes(view, [fact["version_id"]])
    named = view.column(_AFFECTED, version=fact["version_id"])
    tied = (codes.names(tie.path) for code in codes.of.values() for tie in code.ties)
    whole = (thing.entity if (thing := codes.names(each["name"])) and thing.is_file else each for each in named)
    return list({each["id"]: each for each in (*whole, *(thing.entity for thing in tied if thing))}.values())


def dependent_facts(view: View, fact: FactRow, first: int) -> list[FactRow]:
    """The facts about what it names, the later ones on its code, and then those on whatever depends on that.

    That two facts both name a hub such as git makes neither rest on the other, unless a triple says so.
    """
    named = view.column(_AFFECTED, version=fact["version_id"])
    names = Names(view, counting=True).learn(entity["name"] for entity in named)
    things = [thing for entity in named if (thing := names(entity["name"]))]
    ends = {fact.get("subject_key"), fact.get("object_key")}
    entities = [
        each for thing in things if thing.key in ends or thing.mentions <= MOST_MENTIONS for each in thing.members
    ]
    direct = facts_about(view, entities, first, [fact["id"]])
    found = {row["id"]: row for row in (*direct, *_later_on_its_code(view, fact))}
    ids = {entity["id"] for entity in entities}
    frontier = {row["subject_id"] for row in found.values() if row.get("object_id") in ids and not row["negated"]}
    for _ in range(_FARTHEST_STEP - 1):
        frontier -= ids
        if len(found) >= first or not frontier:
            break
        ids |= frontier
        further = view.column(_DEPENDANTS, ids=sorted(frontier), first=first)
        found |= {row["id"]: row for row in further if row["id"] != fact["id"]}
        frontier = {row["subject_id"] for row in further}
    return list(found.values())[:first]


def work_resting_on(view: View, fact: FactRow) -> tuple[list[Task], list[ExchangeRow]]:
    """The tasks that rest on it, also once it has been replaced, and the exchanges that came back to it."""
    statements = set(view.column(_STATEMENTS, id=fact["id"]))
    tasks = [task for task in linked_tasks(view)[0] if statements.intersection(task.facts)]
    return tasks, revisits_of(view, fact)


def revisits_of(view: View, fact: FactRow) -> list[ExchangeRow]:
    """Newest first."""
    return view.column(_REVISITS, version=fact["version_id"])


def facts_about(view: View, entities: Sequence[EntityRow], first: int, leave_out: Sequence[str] = ()) -> list[FactRow]:
    """Newest first."""
    return view.column(_FACTS, ids=[entity["id"] for entity in entities], first=first, leave_out=list(leave_out))


def latest_facts(view: View, about: str | None, first: int) -> list[FactRow]:
    if about is not None:
        thing = Names(view).learn([about])(about)
        return facts_about(view, thing.members if thing else (), first)
    rows = newest_facts(view, [kind.value for kind in FactKind], first)
    return sorted(rows, key=lambda row: row["ordinal"], reverse=True)[:first]


def _later_on_its_code(view: View, fact: FactRow) -> list[FactRow]:
    codes = Codes(view, [fact["version_id"]])
    if not ((own := codes.of.get(fact["version_id"])) and own.ties):
        return []
    symbols = [name for tie in own.ties for name in tie.symbols]
    things = map(codes.names.learn(symbols), (*symbols, *(tie.path for tie in own.ties)))
    versions = view.column(
        _NEAR,
        exchanges=[each.exchange for each in own.settings if each.exchange],
        ids=[each for thing in things if thing for each in thing.ids],
        since=fact["valid_from"],
    )
    near = Codes(view, versions, codes.names).of.values()
    return [code.fact for code in near if code.fact["id"] != fact["id"] and _share_code(own, code)]


def _share_code(one: Code, other: Code) -> bool:
    """The same file and, where both are about some of its symbols, one of the same."""
    return any(
        tie.path == rival.path and not (tie.symbols and rival.symbols and set(tie.symbols).isdisjoint(rival.symbols))
        for tie in one.ties
        for rival in other.ties
    )
