"""From ranked passages to hits: their records, whether they are outdated, and their final order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...extractors.onnx_model import Floats
from ...extractors.terms import terms
from ...schema.branches import is_abandoned
from ...schema.kinds import Lane, Role
from ...schema.rows import FactRow, ObservationRow
from ..queries.branches import not_in_force
from ..queries.exchanges import in_view
from ..queries.provenance import retired_statements
from ..queries.view import View
from ..store.database import Row
from ..upkeep.lives import fact_with_life, observation_with_life
from .asking import AskingPrompts
from .lanes import cosine_from
from .query import Query
from .ranking import WEIGHTS, Scored
from .replies import TURN_CHARS, Turn, answered_by, reply_of

_JUST_BELOW = 0.999
_JUST_ABOVE = 0.001


def _cosine_of(record: str) -> str:
    """Cypher: that of its passage that starts at `row[1]`."""
    cosine = cosine_from("vector.similarity.cosine(p.embedding, $vector)")
    return f"CASE WHEN row[1] IS NOT NULL THEN head([(p)-[:PART_OF]->({record}) WHERE p.start = row[1] | {cosine}]) END"


def _beside(observation: str) -> str:
    """Cypher: map entries for the turns before and after it, as known at `$k`."""

    def passed_over(turn: str) -> str:
        aside = f"coalesce({turn}.author, '') = 'subagent' OR 'summary' IN coalesce({turn}.tags, [])"
        return f"({turn}.recorded_at > $k OR {aside})"

    def nearest(role: Role, link: str, end: str) -> str:
        return f"""CASE WHEN {observation}.role = '{role}' THEN head(COLLECT {{
          MATCH ({observation}) ((){link}(between) WHERE {passed_over("between")})* (){link}(turn)
          WHERE NOT {passed_over("turn")} AND turn.recorded_to > $k AND turn.at < $before
          RETURN turn {{.id, .role, text: {end}(turn.text, {TURN_CHARS + 1})}}
        }}) END"""

    return (
        f"previous: {nearest(Role.USER, '<-[:NEXT_TURN]-', 'right')}, "
        f"following: {nearest(Role.ASSISTANT, '-[:NEXT_TURN]->', 'left')}"
    )


def _exchange_of(observation: str) -> str:
    """Cypher: the id of its exchange, and the later ones on its subject, with whether they left the main line."""
    return f"""head(COLLECT {{
      MATCH (x:Exchange)-[holding:HOLDS]->({observation}) WHERE holding.recorded_at <= $k
      RETURN {{id: x.id, later: COLLECT {{
        MATCH (later)-[link:REVISITS]->(x) WHERE link.recorded_at <= $k AND {in_view("later")}
        RETURN [later.id, EXISTS {{ (later)-[:HOLDS]->({{unlanded: true}}) }}]
      }}}}
    }})"""


_AROUND = f"{{{_beside('o')}}}"
_OBSERVATIONS = f"""COLLECT {{
  UNWIND $observations AS row MATCH (o:Observation {{id: row[0]}})
  RETURN {{
    observation: {observation_with_life("o")},
    cosine: {_cosine_of("o")},
    around: {_AROUND},
    exchange: {_exchange_of("o")},
    spans: CASE WHEN row[2] THEN [(p:Passage)-[:PART_OF]->(o) | [p.start, p.end]] END,
    retired: COLLECT {{
      {retired_statements("o")}
      RETURN {{span: a.span, successors: COLLECT {{
        MATCH (a)<-[:STATED_BY]-(:Fact)<-[link:SUPERSEDES]-(successor) WHERE link.recorded_at <= $k
        UNWIND [successor.id] + [(successor)-[:EVIDENCE]->(source) | source.id] AS id RETURN DISTINCT id
      }}}}
    }}
  }}
}}"""


@dataclass
class Hit:
    id: str
    text: str
    # The score is their sum.
    parts: dict[str, float]
    lanes: set[Lane]
    observation: ObservationRow | None = None
    fact: FactRow | None = None
    cosine: float | None = None
    outdated: bool = False
    # A fact that someone gave as such, and that was not only drawn from an observation.
    stated: bool = False
    # The ids of the facts that replaced what it says, and of their evidence.
    successors: set[str] = field(default_factory=set)
    # The user's answer to what an agent said here, and what a user's short turn here answers.
    reply: Turn | None = None
    reply_to: Turn | None = None
    # The ids of the exchange in which it was last said, and of the later ones on that subject.
    exchange: str | None = None
    revisited_by: Sequence[str] = ()

    def set_beside(self, previous: ObservationRow | None, following: ObservationRow | None) -> None:
        if self.observation and self.observation.get("text"):
            self.reply, self.reply_to = reply_of(self.observation, following), answered_by(self.observation, previous)

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    @property
    def said_at(self) -> int:
        return self.observation["at"] if self.observation else 0

    def scale(self, part: str, factor: float) -> None:
        """Multiply the score, keeping the difference as a part of its own."""
        self.parts[part] = self.parts.get(part, 0) + self.score * (factor - 1)


def load_hits(view: View, ranked: Sequence[Scored], query: Query, vector: Floats | None) -> list[Hit]:
    """With the query's `vector`, those that only the text lane found get a cosine too."""

    def asked(each: Scored) -> list[object]:
        lacks_cosine = vector is not None and Lane.TEXT in each.lanes and each.cosine is None
        return [each.passage.record, each.passage.start if lacks_cosine else None, each.lanes == {Lane.GRAPH}]

    facts = f"""COLLECT {{
      UNWIND $facts AS row MATCH (f:Fact {{id: row[0]}}) WHERE {view.visible("f", or_abandoned=True)}
      WITH row, f, head(COLLECT {{
        MATCH (f)-[link:EVIDENCE]->(source) WHERE link.recorded_at <= $k
        RETURN source ORDER BY source.at, source.id LIMIT 1
      }}) AS o, head(COLLECT {{
        MATCH (f)-[link:EVIDENCE]->(source) WHERE link.recorded_at <= $k
        RETURN source ORDER BY source.at DESC, source.id LIMIT 1
      }}) AS last_said
      RETURN {{
        fact: {fact_with_life("f")},
        cosine: {_cosine_of("f")},
        stated: EXISTS {{ MATCH (f)-[:STATED_BY]->(a) WHERE a.recorded_at <= $k AND coalesce(a.span, a.rule) IS NULL }},
        observation: properties(o),
        around: {_AROUND},
        exchange: {_exchange_of("last_said")}
      }}
    }}"""
    found = view.read(
        f"RETURN {_OBSERVATIONS} + {facts} AS records",
        observations=[asked(each) for each in ranked if not each.passage.is_fact],
        facts=[asked(each) for each in ranked if each.passage.is_fact],
        # A null would be another type, and have the statement planned again.
        vector=[0.0] if vector is None else vector.tolist(),
    )[0]["records"]
    # One that is forgotten meanwhile comes back without its properties.
    records = {record["id"]: row for row in found if (record := row.get("fact") or row["observation"]).get("text")}
    hits = [_hit(each, records[each.passage.record], query) for each in ranked if each.passage.record in records]
    revisits = (each for row in records.values() if row["exchange"] for each in row["exchange"]["later"])
    aside = not_in_force(view, [later for later, is_off_main in revisits if is_off_main])
    for hit in hits:
        hit.revisited_by = [later for later in hit.revisited_by if later not in aside]
    return hits


def _hit(scored: Scored, record: Row, query: Query) -> Hit:
    text = (record.get("fact") or record["observation"])["text"]
    # Reached through the graph alone, no passage matched: show the one with most of the query's terms.
    spans = sorted(record.get("spans") or [(scored.passage.start, scored.passage.end)])
    start, end = max(spans, key=lambda span: coverage(text[span[0] : span[1]], query)) if len(spans) > 1 else spans[0]
    hit = Hit(scored.passage.record, text[start:end], dict(scored.parts), scored.lanes)
    hit.observation, hit.fact = record["observation"], record.get("fact")
    hit.cosine = record["cosine"] if scored.cosine is None else scored.cosine
    hit.set_beside(record["around"]["previous"], record["around"]["following"])
    hit.stated, hit.outdated = record.get("stated", False), is_abandoned(hit.fact or {})
    # A fact that was given as such holds until it is ended.
    if record["exchange"] and not hit.stated:
        hit.exchange, hit.revisited_by = record["exchange"]["id"], [later for later, _ in record["exchange"]["later"]]
    for statement in record.get("retired", ()):
        if statement["span"] is None or (statement["span"][0] < end and start < statement["span"][1]):
            hit.outdated = True
            hit.successors.update(statement["successors"])
    return hit


def coverage(text: str, query: Query) -> float:
    """The share of the query's terms that the text holds."""
    return len(set(terms(text)).intersection(query.terms)) / len(query.terms) if query.terms else 0


def without_asking_prompts(hits: Sequence[Hit], asking: AskingPrompts | None) -> list[Hit]:
    """A fact that was only drawn from such a prompt goes too."""
    said = [(hit, hit.observation) for hit in hits if hit.observation and not hit.stated]
    prompts = asking.among((row["id"], row["role"], row["at"]) for _, row in said) if asking else set()
    gone = {hit.id for hit, row in said if row["id"] in prompts}
    return [hit for hit in hits if hit.id not in gone]


def fold_facts_into_their_sources(hits: Sequence[Hit]) -> list[Hit]:
    """A fact and the passage that it was drawn from say the same, so they share one place: the better of the two."""
    sources = {hit.id: hit for hit in hits if hit.fact is None and not hit.outdated}
    kept = []
    for hit in sorted(hits, key=lambda each: -each.score):
        source = sources.pop(hit.observation["id"], None) if hit.fact and hit.observation else None
        if source is None:
            kept.append(hit)
        else:
            source.fact, source.lanes = hit.fact, source.lanes | hit.lanes
            source.parts["fact"] = max(hit.score - source.score, 0)
    return kept


def sink_outdated(hits: Sequence[Hit]) -> None:
    """Newest first, so that in a chain of replacements each falls below the next."""
    outdated = [hit for hit in hits if hit.outdated]
    for hit in sorted(outdated, key=lambda each: -each.said_at):
        successors = [
            other.score
            for other in hits
            if other is not hit and (other.id in hit.successors or (other.fact and other.fact["id"] in hit.successors))
        ]
        ceiling = min([hit.score * WEIGHTS.outdated, *(score * _JUST_BELOW for score in successors)])
        hit.parts["outdated"] = ceiling - hit.score


def latest_word_first(hits: Sequence[Hit]) -> list[Hit]:
    """Best first. The later exchange rises, because sinking the earlier one could bury the best match under bad ones.

    Oldest first, so that in a chain each rises above the one before.
    """
    for hit in sorted((hit for hit in hits if hit.revisited_by), key=lambda each: each.said_at):
        for exchange in hit.revisited_by:
            later = [other for other in hits if other.exchange == exchange and not other.outdated]
            if later and (best := max(later, key=lambda each: each.score)).score <= hit.score:
                best.parts["latest"] = best.parts.get("latest", 0) + hit.score - best.score + _JUST_ABOVE
    return sorted(hits, key=lambda hit: -hit.score)


def without_duplicates(hits: Sequence[Hit]) -> list[Hit]:
    """What consolidation found to be the same takes one place. The copies stay in the indexes, for filters to find."""
    places: dict[tuple[str, bool], Hit] = {}
    for hit in hits:
        life = _life(hit)
        place = (life.get("original") or hit.id, hit.outdated)
        # The first scored best, but a copy that someone pinned or rated is the one that they expect.
        if place not in places or (life.get("signals") and not _life(places[place])["signals"]):
            places[place] = hit
    return list(places.values())


def _life(hit: Hit) -> dict[str, Any]:
    return hit.observation.get("life", {}) if hit.observation else {}
