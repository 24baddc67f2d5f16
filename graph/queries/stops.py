"""Where conversations stopped. The brief, `rehydrate` and automatic checkpoints all tell it from here."""

from collections.abc import Sequence
from dataclasses import asdict

from ...extractors.summaries.calls import Turn
from ...extractors.summaries.stop import stop_of
from ...schema.branches import is_abandoned, note_of
from ..store.database import Row
from .branches import STAMP, standing
from .provenance import retired_statements
from .view import View

_PROMPTS = 20
_REPLIES = 3
_TURN_CHARS = 6_000
# Cypher: the id of the exchange that holds `o`. It is null in an older store that is still being cut.
EXCHANGE_OF_TURN = "head([(x:Exchange)-[held:HOLDS WHERE held.recorded_at <= $k]->(o) | x.id])"
_SAID = "o.project = $project AND o.recorded_at <= $k AND o.recorded_to > $k AND o.expires_at IS NULL"


def _last(turns: str, most: int) -> str:
    return f"""COLLECT {{
  MATCH (o:Observation) WHERE {_SAID} AND o.session = session AND o.at <= until AND {turns}
  WITH o ORDER BY o.at DESC, o.position DESC LIMIT {most}
  RETURN o {{.id, .role, .at, .position, .host, stamp: {STAMP}, text: left(o.text, {_TURN_CHARS}),
    exchange: {EXCHANGE_OF_TURN}}}
}}"""


# A reply with an author is a subagent's.
_STOPS = f"""
RETURN {_last("o.role = 'USER'", _PROMPTS)} + {_last("o.role = 'ASSISTANT' AND o.author IS NULL", _REPLIES)} AS turns,
COLLECT {{
  MATCH (:Session {{project: $project, key: session}})-[:HAS]->(o:Observation) {retired_statements("o")}
  RETURN {{name: coalesce(a.object, a.value), said_in: o.id}}
}} AS retired
"""


def last_stop(view: View) -> Row | None:
    """Of the latest session in which the user spoke, unless its branch was abandoned."""
    rows = view.read(
        f"MATCH (o:Observation) WHERE {_SAID} AND o.at < $before AND o.role = 'USER' AND o.session IS NOT NULL "
        f"WITH o ORDER BY o.project DESC, o.at DESC LIMIT 1 WITH o.session AS session, $before - 1 AS until {_STOPS}",
    )
    if not rows:
        return None
    last = max(rows[0]["turns"], key=lambda turn: (turn["at"], turn["position"]))
    (where,) = standing(view, [last["stamp"]])
    return None if is_abandoned(where) else _stop(rows[0]) | {"branch_note": note_of(where)}


def stops(view: View, moments: Sequence[tuple[str, int]]) -> list[Row]:
    """One for each session and time. Its `asked`, `answered` and `left` lines have a `text`, a `source` and an `at`."""
    rows = view.read(
        f"UNWIND $moments AS moment WITH moment[0] AS session, moment[1] AS until {_STOPS}, session, until",
        moments=[list(each) for each in moments],
    )
    found = {(row["session"], row["until"]): _stop(row) for row in rows}
    return [found[each] for each in moments]


def _stop(row: Row) -> Row:
    said = sorted(row["turns"], key=lambda turn: (turn["at"], turn["position"]))
    turns = [Turn(each["id"], each["role"], each["text"], each["at"], exchange=each["exchange"]) for each in said]
    retired = row["retired"]
    stop = stop_of(turns, {each["said_in"] for each in retired}, {each["name"] for each in retired if each["name"]})
    return asdict(stop) | {name: said[-1][name] if said else None for name in ("at", "host")}
