"""A search whose answer is its sources: sessions and documents, each as deep as the budget allows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...extractors.summaries.layers import document_abstract, document_overview
from ...graph.database import Row
from ...graph.queries.view import View
from ...graph.recall.answer import answer
from ...graph.recall.hits import Hit
from ...graph.recall.question import Question
from ...graph.upkeep.episodes import Episode, episodes, full_text
from ...schema.kinds import Role
from .ask import Ask
from .layering import Shown, Source, TextFormat, lay_out

_TOKENS_PER_HIT = 150
_LEAST_HITS, _MOST_HITS = 10, 100
_MOST_SESSIONS = 12


@dataclass(frozen=True)
class Layered:
    text: str
    shown: Sequence[Shown]
    degraded: bool


def layered(ask: Ask, query: str, budget_tokens: int, form: TextFormat) -> Layered:
    limit = min(max(budget_tokens // _TOKENS_PER_HIT, _LEAST_HITS), _MOST_HITS)
    question = Question(ask.project, query, ask.also, limit, ask.valid_at, ask.known_at, zone=ask.runtime.zone)
    found = answer(ask.runtime.backend, question)
    keys = list(dict.fromkeys(filter(None, map(_session_of, found.hits))))[:_MOST_SESSIONS]
    summarised = episodes(found.view, keys) if keys and not found.degraded else {}
    sessions = {key: _session(ask, found.view, episode) for key, episode in summarised.items()}
    matches = []
    for hit in found.hits:
        stale = "(no longer holds) " if hit.outdated else ""
        if (key := _session_of(hit)) in sessions and key and hit.observation:
            matches.append((sessions[key], f"{hit.observation['role'].lower()}: {stale}{hit.text}"))
        else:
            matches.append((_record(ask, _matched(hit), stale), hit.text))
    return Layered(*lay_out(matches, budget_tokens, form), found.degraded)


def _matched(hit: Hit) -> Row:
    return hit.fact if hit.fact and hit.id == hit.fact["id"] else hit.observation or {}


def _session_of(hit: Hit) -> tuple[str, str] | None:
    """Facts, documents and scratch notes stand alone, even inside a session."""
    record = _matched(hit)
    if "kind" in record or record["role"] == Role.DOCUMENT or "expires_at" in record or not record.get("session"):
        return None
    return record["project"], record["session"]


def _session(ask: Ask, view: View, episode: Episode) -> Source:
    session = episode.session
    return Source(
        session["id"],
        f"Session with {session['host']}" if session["host"] else "Session",
        ask.day(episode.digest.started_at),
        episode.abstract,
        lambda: episode.overview,
        lambda: full_text(view, session["id"]),
        episode.chars + episode.turns,
    )


def _record(ask: Ask, record: Row, stale: str) -> Source:
    text = record["text"]
    title = record.get("title") or (record.get("kind") or record["role"]).capitalize()
    return Source(
        record["id"],
        stale + title,
        ask.day(record["valid_from"] if "kind" in record else record["at"]),
        document_abstract(text),
        lambda: document_overview(text),
        lambda: text,
        len(text),
    )
