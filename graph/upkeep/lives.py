"""A record's life: what its weight is worked out from. Its Cypher joins other statements, sparing a round trip."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ...schema import weight
from ...schema.kinds import Trust
from ...schema.rows import FactRow
from ...schema.settings import Upkeep
from ..home import Home
from ..queries.view import View, believed
from ..settings import load
from ..store.database import Row


def _signals(ids: str) -> str:
    return (
        f"COLLECT {{ UNWIND {ids} AS named MATCH (signal:Signal {{record: named}}) WHERE signal.recorded_at <= $k "
        "WITH DISTINCT signal RETURN [signal.kind, signal.score, signal.at] "
        "ORDER BY signal.recorded_at, signal.position }"
    )


def observation_with_life(o: str) -> str:
    """Cypher: its properties and `life`."""
    original = f"head([({o})-[twin:DUPLICATE_OF WHERE {believed('twin')}]->(original) | original.id])"
    return f"{o} {{.*, life: {{signals: {_signals(f'[{o}.id]')}, original: {original}}}}}"


def fact_with_life(f: str) -> str:
    """Cypher: its properties and `life`. Signals are also sought under its statements' ids, which merges keep."""
    stated = f"({f})-[stated:STATED_BY WHERE stated.recorded_at <= $k]->(saying)"
    return (
        f"{f} {{.*, life: {{signals: {_signals(f'[{f}.id] + [{stated} | saying.id]')}, "
        f"sayings: [{stated} | [coalesce(saying.session, saying.source), "
        "saying.said_at, saying.trust, saying.weight]], "
        f"corrects: EXISTS {{ ({f})-[replacing:SUPERSEDES WHERE replacing.recorded_at <= $k]->() }}}}}}"
    )


def with_lives(view: View, keys: Sequence[str]) -> dict[str, Row]:
    """Observations by their ids, and facts by those of their versions."""
    rows = view.read(
        f"UNWIND $keys AS key MATCH (o:Observation {{id: key}}) RETURN key, {observation_with_life('o')} AS record "
        f"UNION ALL UNWIND $keys AS key MATCH (f:Fact {{version_id: key}}) RETURN key, {fact_with_life('f')} AS record",
        keys=list(keys),
    )
    return {row["key"]: row["record"] for row in rows}


@cache
def _settings_at(path: str) -> Upkeep:
    return load(Home(path), Upkeep)


def upkeep_settings(home: Home) -> Upkeep:
    """Read once, since every recall needs them."""
    return _settings_at(home.path)


def standing_of(home: Home, view: View, record: Mapping[str, Any]) -> weight.Standing:
    """Of a row that has its `life`."""
    life = record["life"]
    if "sayings" in life:
        start = weight.starting_weight(record["trust"], life["corrects"])
        sayings = [weight.Saying(*each) for each in life["sayings"]]
    else:
        start, sayings = weight.NORMAL, []
    said_at = record["said_at"] if "said_at" in record else record["at"]
    return weight.standing(
        start,
        sayings or [weight.Saying(None, said_at, Trust.USER, record.get("weight"))],
        [weight.Signal(*each) for each in life["signals"]],
        view.valid_at,
        upkeep_settings(home).decay_per_day,
    )


def pinned_records(view: View) -> list[Any]:
    """The pinned facts that hold and the pinned observations, with their lives, the last pinned first."""
    rows = view.read(
        "MATCH (s:Signal) WHERE s.project IN $projects AND s.kind = 'PIN' AND s.recorded_at <= $k "
        "WITH s.record AS id, max(s.recorded_at) AS at CALL (id) { "
        "  MATCH (o:Observation {id: id}) WHERE o.recorded_to > $k AND coalesce(o.expires_at, $OPEN) > $v "
        f"  AND o.at < $before RETURN {observation_with_life('o')} AS record "
        "  UNION ALL CALL (id) { MATCH (f:Fact {id: id}) RETURN f "
        "    UNION MATCH (:Assertion {id: id})<-[:STATED_BY]-(f:Fact) RETURN f } "
        f"  WITH f WHERE {view.visible('f')} RETURN {fact_with_life('f')} AS record "
        "} RETURN record ORDER BY at DESC, id",
    )
    records = {row["record"]["id"]: row["record"] for row in rows}
    return [each for each in records.values() if weight.is_pinned(weight.Signal(*s) for s in each["life"]["signals"])]


def last_signals(view: View, doing: weight.SignalKind, undoing: weight.SignalKind) -> dict[str, int]:
    """The records for which it was done and not undone since, each with its time."""
    rows = view.read(
        "MATCH (s:Signal) WHERE s.project IN $projects AND s.recorded_at <= $k AND s.kind IN [$doing, $undoing] "
        "WITH s ORDER BY s.recorded_at, s.position WITH s.record AS id, last(collect(s)) AS s WHERE s.kind = $doing "
        "RETURN id, s.at AS at",
        doing=doing,
        undoing=undoing,
    )
    return {row["id"]: row["at"] for row in rows}


def kept_records(view: View) -> dict[str, int]:
    return last_signals(view, weight.SignalKind.KEEP, weight.SignalKind.UNKEEP)


def strengths(home: Home, view: View, facts: Sequence[FactRow]) -> dict[str, float]:
    """Each fact's weight after decay, by its id, in one read."""
    lives = with_lives(view, [fact["version_id"] for fact in facts]) if facts else {}
    return {row["id"]: standing_of(home, view, row).strength for row in lives.values()}
