"""Giving each observation its exchange. It never moves afterwards, so earlier `knownAt` answers stand."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ....extractors.exchanges.cutting import Lately, opens_a_subject
from ....schema.ids import derived_id
from ....schema.kinds import ExchangeKind, Role
from ....schema.rows import ObservationRow
from ....schema.times import OPEN
from ...store.database import Row
from ..write import Write
from .links import commit_named, link_commits, link_touched, may_commit
from .revisits import link_revisits, renew_gists

_KINDS_BY_TAG = {"commit": ExchangeKind.COMMIT, "decision-record": ExchangeKind.DECISION_RECORD}
# Cypher for `takes_part`.
TAKES_PART = f"(o.session IS NOT NULL OR o.role = 'DOCUMENT' AND any(tag IN o.tags WHERE tag IN {list(_KINDS_BY_TAG)}))"

# `awaited_by` is for what comes late: the exchange that holds the reply to it, or the turns on both sides of it.
_NEIGHBOURS = """
MATCH (o:Observation {id: row})
OPTIONAL MATCH (before)-[:NEXT]->(o) OPTIONAL MATCH (under_way:Exchange)-[:HOLDS]->(before)
WITH o, before, under_way ORDER BY o.at, o.position, o.id
RETURN o {.id, .at, .role, .session, .tags, .source, .command} AS observation, before.id AS before,
  before.at AS before_at, under_way.id AS under_way,
  COUNT { (under_way)-[:HOLDS]->() } AS steps,
  head(COLLECT {
    MATCH (o)-[:NEXT|NEXT_TURN]->(after)<-[:HOLDS]-(x) WHERE after.role <> 'USER' OR x = under_way
    RETURN x.id ORDER BY after.at
  }) AS awaited_by,
  head(COLLECT { MATCH (x:Exchange {project: $project, source: o.source}) RETURN x.id }) AS of_its_source,
  EXISTS { MATCH (p:Project {name: $project}) WHERE p.placing_from <= before.at } AS backfill_is_behind
"""
# The last prompt and the last three turns, each with its best cosine to the new prompt.
_LATELY = """
MATCH (o:Observation {id: row})
WITH o, COLLECT {
  MATCH path = (turn)-[:NEXT_TURN*1..3]->(o) RETURN turn ORDER BY length(path) DESC
} AS last, COLLECT {
  MATCH (turn:Observation) WHERE turn.project = $project AND turn.session = o.session AND turn.at < o.at
    AND turn.role = 'USER'
  RETURN turn ORDER BY turn.project DESC, turn.session DESC, turn.at DESC LIMIT 1
} AS asked, head(COLLECT { MATCH (own:Passage)-[:PART_OF]->(o) RETURN own ORDER BY own.start LIMIT 1 }) AS own
RETURN o.id AS id, left(o.text, 6000) AS text, COLLECT {
  UNWIND asked + last AS turn
  RETURN turn {.id, text: right(turn.text, 6000), exchange: head([(x)-[:HOLDS]->(turn) | x.id]), cosine: head(COLLECT {
    MATCH (p:Passage)-[:PART_OF]->(turn) WITH 2 * vector.similarity.cosine(own.embedding, p.embedding) - 1 AS cosine
    WHERE cosine IS NOT NULL RETURN cosine ORDER BY cosine DESC
  })}
} AS turns
"""
_CREATE = """
CREATE (x:Exchange {project: $project, recorded_at: $now}) SET x += row
WITH x MATCH (s:Session {project: $project, key: x.session}) CREATE (s)-[:HAS]->(x)
"""
_HOLD = "MATCH (o:Observation {id: row[0]}), (x:Exchange {id: row[1]}) CREATE (x)-[:HOLDS {recorded_at: $now}]->(o)"


def takes_part(observation: ObservationRow) -> bool:
    """Other documents, and notes outside a session, stand alone."""
    return _kind_of(observation) is not None


def place_later(write: Write) -> None:
    """Leaves it to the applier's idle time to place whatever in the project has no exchange."""
    write.run("MATCH (p:Project {name: $project}) SET p.placing_from = $start", start=-OPEN)


def place_in_exchanges(write: Write, observation_ids: Sequence[str]) -> None:
    """They are linked into their sessions already, and have their passages and mentions."""
    rows = write.each(observation_ids, _NEIGHBOURS)
    placed, created = _choose(write, rows)
    write.each(created, _CREATE)
    write.each(list(placed.items()), _HOLD)

    observations = [row["observation"] for row in rows if row["observation"]["id"] in placed]
    link_touched(write, list(placed))
    link_commits(
        write,
        [each["id"] for each in observations if _kind_of(each) == ExchangeKind.COMMIT],
        [each["id"] for each in observations if may_commit(each["command"])],
    )
    spoken_in = {placed[each["id"]] for each in observations if each["role"] != Role.TOOL}
    link_revisits(write, renew_gists(write, spoken_in))


def _choose(write: Write, rows: Sequence[Row]) -> tuple[dict[str, str], list[Row]]:
    """The exchange of each observation, and those of them that are new."""
    may_open = [row for row in rows if row["observation"]["role"] == Role.USER and row["before"]]
    lately = {row["id"]: row for row in write.each([row["observation"]["id"] for row in may_open], _LATELY)}
    steps = Counter({row["under_way"]: row["steps"] for row in rows})
    placed: dict[str, str] = {}
    created: list[Row] = []
    by_source: dict[str | None, str] = {}
    for row in rows:
        observation = row["observation"]
        exchange = row["under_way"] or placed.get(row["before"])
        if observation["session"] is None:
            # The parts and versions of a document share one, so that its id and its links outlast an edit.
            exchange = row["of_its_source"] or by_source.get(observation["source"])
        elif exchange is None and row["backfill_is_behind"]:
            continue
        elif row["awaited_by"] and (exchange is None or observation["role"] == Role.USER):
            exchange = row["awaited_by"]
        elif exchange and (said := lately.get(observation["id"])):
            exchange = None if _leaves(exchange, row, said, placed, steps[exchange]) else exchange
        if exchange is None:
            created.append(_opened_by(write, observation))
            exchange = created[-1]["id"]
            if source := created[-1]["source"]:
                by_source[source] = exchange
        placed[observation["id"]] = exchange
        steps[exchange] += 1
    return placed, created


def _leaves(exchange: str, row: Row, said: Row, placed: Mapping[str, str], steps: int) -> bool:
    """Turns from before the exchange do not count: going back to their subject is a change too."""
    turns = [turn for turn in said["turns"] if (turn["exchange"] or placed.get(turn["id"])) == exchange]
    cosine = max((turn["cosine"] for turn in turns if turn["cosine"] is not None), default=None)
    so_far = Lately([turn["text"] for turn in turns], steps, row["before_at"])
    return opens_a_subject(said["text"], row["observation"]["at"], so_far, cosine)


def _kind_of(observation: ObservationRow) -> ExchangeKind | None:
    if observation.get("session") is not None:
        return ExchangeKind.CONVERSATION
    tags = (observation.get("tags") or ()) if observation["role"] == Role.DOCUMENT else ()
    return next((_KINDS_BY_TAG[tag] for tag in tags if tag in _KINDS_BY_TAG), None)


def _opened_by(write: Write, observation: ObservationRow) -> Row:
    kind = _kind_of(observation)
    return {
        # The time keeps the id unique when a merge cuts the same turns again.
        "id": derived_id("exc", observation["id"], str(write.recorded_at)),
        "kind": kind,
        "session": observation["session"],
        "at": observation["at"],
        "source": None if kind == ExchangeKind.CONVERSATION else observation["source"],
        "commit": commit_named(observation["source"]) if kind == ExchangeKind.COMMIT else None,
    }
