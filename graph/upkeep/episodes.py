"""Sessions as summaries. They are drawn from the observations when read, so they follow both clocks and `forget`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ...extractors.summaries.calls import Turn
from ...extractors.summaries.layers import session_abstract, session_overview
from ...extractors.summaries.session import Digest, Line, digest_of
from ...extractors.summaries.wording import shortened
from ...schema.kinds import FactKind
from ...schema.limits import OBSERVATION_BYTES
from ..queries.stops import EXCHANGE_OF_TURN
from ..queries.view import View, believed, holds
from ..store.database import Row

# Cypher: the observation `o` is part of the view's past. Scratch notes leave no trace in what is derived.
HAPPENED = "o.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before AND o.expires_at IS NULL"

_KEPT_DIGESTS = 1_000
_READ_CHARS = 6_000
_DECISION_CHARS = 240
_MOST_DECISIONS = 40

_STATE = f"""
UNWIND $sessions AS row MATCH (s:Session {{project: row[0], key: row[1]}})
CALL (s) {{
  MATCH (s)-[:HAS]->(o:Observation) WHERE {HAPPENED}
  RETURN count(o) AS count, sum(size(o.text)) AS chars, max(o.recorded_at) AS recorded_at,
    count({EXCHANGE_OF_TURN}) AS placed
}}
WITH * WHERE count > 0
RETURN s {{.id, .project, .key, .host}} AS session, count, chars, recorded_at, placed, COLLECT {{
  MATCH (s)-[:HAS]->(o:Observation)<-[link:EVIDENCE]-(f:Fact)
  WHERE {HAPPENED} AND link.recorded_at <= $k AND {believed("f")} AND f.kind IN $kinds AND f.session = s.key
  WITH f.id AS id, min(f.text) AS text, min(o.at) AS at, max(f.trust) AS trust, max({holds("f")}) AS holds
  RETURN [text, id, at, NOT holds] ORDER BY holds DESC, trust DESC, at DESC, id LIMIT {_MOST_DECISIONS}
}} AS decided, head(COLLECT {{
  MATCH (written:Summary {{kind: 'SESSION'}})-[:SUMMARISES]->(s) WHERE {believed("written")} AND written.turns = count
  RETURN written.text
}}) AS written, head(COLLECT {{
  MATCH (t:Tombstone) WHERE t.recorded_at IS NOT NULL RETURN t.recorded_at ORDER BY t.recorded_at DESC LIMIT 1
}}) AS forgot_at
"""
_TURNS = f"""
MATCH (:Session {{id: $id}})-[:HAS]->(o:Observation) WHERE {HAPPENED} WITH o ORDER BY o.at, o.position, o.id
RETURN collect([
  o.id, o.role, left(o.text, $chars), o.at, o.session, o.tool, o.command, o.files, o.failed, {EXCHANGE_OF_TURN}
]) AS turns
"""


@dataclass(frozen=True)
class Episode:
    # The session's id, project, key and host.
    session: Row
    digest: Digest
    turns: int
    chars: int
    # A language model's abstract, if one was written for just these turns.
    written: str | None

    @property
    def abstract(self) -> str:
        return self.written or session_abstract(self.digest)

    @property
    def overview(self) -> str:
        return session_overview(self.digest)


@dataclass(frozen=True)
class _Reading:
    """Views in which a session has the same `state` share its digest. Any forgetting, on any machine, changes that."""

    session_id: str
    state: tuple[object, ...]
    view: View = field(compare=False)


def episodes(view: View, sessions: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Episode]:
    """By project and key. A session with nothing in the view is left out."""
    kinds = [kind for kind in FactKind if kind != FactKind.FACT]
    rows = view.read(_STATE, sessions=[list(each) for each in sessions], kinds=kinds)
    found = {}
    for row in rows:
        session = row["session"]
        state = tuple(row[name] for name in ("count", "chars", "recorded_at", "placed", "forgot_at"))
        if digest := _digest(_Reading(session["id"], state, view)):
            decided = [Line(shortened(text, _DECISION_CHARS), *rest) for text, *rest in row["decided"]]
            episode = Episode(session, replace(digest, decided=decided), row["count"], row["chars"], row["written"])
            found[session["project"], session["key"]] = episode
    return found


def turns_of(view: View, session_id: str, most_chars: int = _READ_CHARS) -> list[Turn]:
    rows = view.read(_TURNS, id=session_id, chars=most_chars)
    return [Turn(*row) for row in rows[0]["turns"]]


def full_text(view: View, session_id: str) -> str:
    return "\n\n".join(f"{turn.role.lower()}: {turn.text}" for turn in turns_of(view, session_id, OBSERVATION_BYTES))


@lru_cache(_KEPT_DIGESTS)
def _digest(reading: _Reading) -> Digest | None:
    turns = turns_of(reading.view, reading.session_id)
    return digest_of(turns) if turns else None
