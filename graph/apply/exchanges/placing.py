"""Giving each observation its exchange. It never moves afterwards, so earlier `knownAt` answers stand."""

from collections import Counter
from collections.abc import Sequence

from ....extractors.exchanges.cutting import Lately, opens_a_subject
from ....schema.ids import derived_id
from ....schema.kinds import ExchangeKind
from ....schema.times import OPEN
from ...database import Row
from ..write import Write
from .links import link_commits, link_touched
from .revisits import link_revisits, renew_gists

_KINDS_BY_TAG = {"commit": ExchangeKind.COMMIT, "decision-record": ExchangeKind.DECISION_RECORD}
# Cypher for `takes_part`.
TAKES_PART = f"(o.session IS NOT NULL OR o.role = 'DOCUMENT' AND any(tag IN o.tags WHERE tag IN {list(_KINDS_BY_TAG)}))"

_NEIGHBOURS = """
MATCH (o:Observation {id: row})
OPTIONAL MATCH (before)-[:NEXT]->(o) OPTIONAL MATCH (under_way:Exchange)-[:HOLDS]->(before)
WITH o, before, under_way ORDER BY o.at, o.position, o.id
RETURN o {.id, .at, .role, .session, .tags, .source, .command} AS observation, before.id AS before,
  before.at AS before_at, under_way.id AS under_way,
  EXISTS { (o)-[:NEXT]->()<-[:HOLDS]-(under_way) } AS within,
  COUNT { (under_way)-[:HOLDS]->(:Observation {role: 'USER'}) } AS prompts
"""
# The last three turns and the last prompt, with the best cosine between any of them and the new prompt.
_LATELY = """
MATCH (o:Observation {id: row})
WITH o, COLLECT {
  MATCH path = (turn)-[:NEXT_TURN*1..3]->(o) RETURN turn ORDER BY length(path) DESC
} AS last, COLLECT {
  MATCH (turn:Observation) WHERE turn.project = $project AND turn.session = o.session AND turn.at < o.at
    AND turn.role = 'USER'
  RETURN turn ORDER BY turn.project DESC, turn.session DESC, turn.at DESC LIMIT 1
} AS asked
WITH o, asked + last AS turns
RETURN o.id AS id, left(o.text, 6000) AS text, [turn IN turns | right(turn.text, 6000)] AS turns, head(COLLECT {
  MATCH (own:Passage {start: 0})-[:PART_OF]->(o) UNWIND turns AS turn MATCH (p:Passage)-[:PART_OF]->(turn)
  RETURN 2 * max(vector.similarity.cosine(own.embedding, p.embedding)) - 1
}) AS cosine
"""
_CREATE = """
CREATE (x:Exchange {project: $project, recorded_at: $now}) SET x += row
WITH x MATCH (s:Session {project: $project, key: x.session}) CREATE (s)-[:HAS]->(x)
"""
_HOLD = "MATCH (o:Observation {id: row[0]}), (x:Exchange {id: row[1]}) CREATE (x)-[:HOLDS {recorded_at: $now}]->(o)"


def takes_part(observation: Row) -> bool:
    """Other documents, and notes outside a session, stand alone."""
    return _kind_of(observation) is not None


def place_later(write: Write) -> None:
    """Leaves it to the applier's idle time to place whatever in the project has no exchange."""
    write.run("MATCH (p:Project {name: $project}) SET p.placing_from = $start", start=-OPEN)


def place_in_exchanges(write: Write, observation_ids: Sequence[str]) -> None:
    """They are linked into their sessions already, and have their passages and mentions."""
    rows = write.each(observation_ids, _NEIGHBOURS)
    may_open = [row for row in rows if row["observation"]["role"] == "USER" and row["before"] and not row["within"]]
    lately = {row["id"]: row for row in write.each([row["observation"]["id"] for row in may_open], _LATELY)}
    prompts = Counter({row["under_way"]: row["prompts"] for row in rows})
    placed: dict[str, str] = {}
    created = []
    for row in rows:
        observation = row["observation"]
        exchange = row["under_way"] or placed.get(row["before"])
        if exchange and (said := lately.get(observation["id"])):
            so_far = Lately(said["turns"], prompts[exchange], row["before_at"])
            if opens_a_subject(said["text"], observation["at"], so_far, said["cosine"]):
                exchange = None
        if exchange is None:
            created.append(_opened_by(write, observation))
            exchange = created[-1]["id"]
        placed[observation["id"]] = exchange
        prompts[exchange] += observation["role"] == "USER"
    write.each(created, _CREATE)
    write.each(list(placed.items()), _HOLD)

    observations = [row["observation"] for row in rows]
    link_touched(write, list(placed))
    committing = [each["id"] for each in observations if "commit" in (each["command"] or "")]
    link_commits(write, [each["id"] for each in created if each["commit"]], committing)
    link_revisits(write, renew_gists(write, {placed[each["id"]] for each in observations if each["role"] != "TOOL"}))


def _kind_of(observation: Row) -> ExchangeKind | None:
    if observation.get("session") is not None:
        return ExchangeKind.CONVERSATION
    tags = (observation.get("tags") or ()) if observation["role"] == "DOCUMENT" else ()
    return next((_KINDS_BY_TAG[tag] for tag in tags if tag in _KINDS_BY_TAG), None)


def _opened_by(write: Write, observation: Row) -> Row:
    kind = _kind_of(observation)
    return {
        # The time keeps the id unique when a merge cuts the same turns again.
        "id": derived_id("exc", observation["id"], str(write.recorded_at)),
        "kind": kind,
        "session": observation["session"],
        "at": observation["at"],
        "commit": (observation["source"] or "").removeprefix("git:") if kind == ExchangeKind.COMMIT else None,
    }
