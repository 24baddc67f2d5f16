"""A search whose answer is its sources: the facts and excerpts of `context`, however poorly they match."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...extractors.fence import CLOSING, OPENING, defuse
from ...extractors.tokens import count_tokens
from ...schema.branches import note_of
from ..queries.material import READ_CHARS, Reader
from .ask import Ask
from .compose import selected
from .lines import fact_parts, one_line
from .prompts import for_prompt
from .telling import Chosen, Excerpt, Selection, Told, tell


class Layer(StrEnum):
    ABSTRACT = "ABSTRACT"
    PASSAGES = "PASSAGES"
    OVERVIEW = "OVERVIEW"
    FULL = "FULL"


class TextFormat(StrEnum):
    MARKDOWN = "MARKDOWN"
    TEXT = "TEXT"
    JSON = "JSON"


@dataclass(frozen=True)
class Shown:
    id: str
    title: str
    day: str
    layer: Layer
    lines: Sequence[str]


@dataclass(frozen=True)
class Layered:
    text: str
    shown: Sequence[Shown]
    degraded: bool


def layered(ask: Ask, query: str, budget_tokens: int, form: TextFormat) -> Layered:
    any_language = ask.backend.models.reads_any_language
    selection, degraded = selected(
        ask, lambda library: for_prompt(library, query, Reader(), any_language=any_language, gated=False)
    )
    # What is told has a fence, and other headings.
    room = budget_tokens + count_tokens(OPENING + CLOSING)
    while True:
        told = tell(selection, Reader(project=ask.project), ask.backend.zone, room)
        shown = list(_shown(ask, selection, told))
        text = _written(shown, form)
        if (excess := count_tokens(text) - budget_tokens) <= 0:
            return Layered(text, shown, degraded)
        # In small steps, since a source that drops out frees its heading too.
        spent = count_tokens(told.text)
        room = spent - min(excess, spent // 10)


def _shown(ask: Ask, selection: Selection, told: Told) -> Iterator[Shown]:
    for fact in told.facts:
        text = one_line(fact_parts(fact, ask.backend.zone, ask.project)[0], note_of(fact))
        yield Shown(fact["id"], fact["kind"].capitalize(), ask.day(fact["valid_from"]), Layer.FULL, [text])
    excerpts = {each.source.id: each for each in told.excerpts}
    for chosen in selection.chosen:
        if excerpt := excerpts.get(chosen.source.id):
            source = excerpt.source
            title = one_line(source.title or source.kind.replace("_", " ").capitalize())
            yield Shown(source.shown_id, title, ask.day(source.at), _layer(chosen, excerpt), excerpt.lines)


def _layer(chosen: Chosen, excerpt: Excerpt) -> Layer:
    turns = excerpt.source.turns
    # A longer turn may not have been read to its end.
    whole = [" ".join(turn.text.split()) for turn in turns if len(turn.text) < READ_CHARS]
    if len(whole) == len(turns) and whole == [quote.text for quote in excerpt.quotes]:
        return Layer.FULL
    if chosen.matched:
        return Layer.PASSAGES
    return Layer.OVERVIEW if len(excerpt.lines) > 1 else Layer.ABSTRACT


def _written(shown: Sequence[Shown], form: TextFormat) -> str:
    if form == TextFormat.JSON:
        return "[\n" + ",\n".join(map(_as_json, shown)) + "\n]" if shown else ""
    # Every stored line is set off, so that none can pose as the heading of another source.
    heading, mark = ("## ", "\n> ") if form == TextFormat.MARKDOWN else ("", "\n  ")
    return "\n\n".join(
        mark.join([f"{heading}{each.title} [{each.day}, {each.layer.lower()}, {each.id}]", *each.lines])
        for each in shown
    )


def _as_json(shown: Shown) -> str:
    described = {"id": shown.id, "title": shown.title, "date": shown.day, "layer": shown.layer.lower()}
    return defuse(json.dumps(described | {"text": "\n".join(shown.lines), "passages": []}, ensure_ascii=False))
