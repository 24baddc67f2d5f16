"""Fitting sources into a budget, each at the depth that it earns. Pure."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from ...extractors.fence import defuse
from ...extractors.tokens import count_tokens

# Abstracts come first, and leave the rest for what matched.
_ABSTRACT_SHARE = 0.25
# No text is denser than this, so a longer one need not be loaded to know that it will not fit.
_MOST_CHARS_PER_TOKEN = 5


class Layer(StrEnum):
    ABSTRACT = "ABSTRACT"
    PASSAGES = "PASSAGES"
    OVERVIEW = "OVERVIEW"
    FULL = "FULL"


class TextFormat(StrEnum):
    MARKDOWN = "MARKDOWN"
    TEXT = "TEXT"
    JSON = "JSON"


@dataclass(frozen=True, eq=False)
class Source:
    """A session, a document, a lone observation or a fact."""

    id: str
    title: str
    day: str
    abstract: str
    overview: Callable[[], str]
    full: Callable[[], str]
    full_chars: int


@dataclass(frozen=True)
class Shown:
    source: Source
    layer: Layer
    text: str
    # What matched the query, and is not in `text`.
    passages: tuple[str, ...] = ()


@dataclass
class _Page:
    form: TextFormat
    room: int
    shown: dict[Source, Shown] = field(default_factory=dict)
    costs: dict[Source, int] = field(default_factory=dict)

    def put(self, entry: Shown, allowance: float = float("inf")) -> bool:
        """In place of what its source shows so far, if that fits."""
        # Two more for the comma or the empty line that follows it.
        cost = count_tokens(_written(entry, self.form)) + 2
        added = cost - self.costs.get(entry.source, 0)
        if added > min(self.room, allowance):
            return False
        self.shown[entry.source], self.costs[entry.source] = entry, cost
        self.room -= added
        return True


def lay_out(matches: Sequence[tuple[Source, str]], budget_tokens: int, form: TextFormat) -> tuple[str, list[Shown]]:
    """`matches` are the passages that a search found, best first, each with its source."""
    sources = list(dict.fromkeys(source for source, _ in matches))
    page = _Page(form, budget_tokens - (count_tokens("[\n\n]") if form == TextFormat.JSON else 0))
    kept_back = page.room * (1 - _ABSTRACT_SHARE)
    for source in sources:
        if source.abstract and not page.put(_abstract(source), page.room - kept_back if page.shown else page.room):
            break
    for source, passage in matches:
        entry = page.shown.get(source, Shown(source, Layer.PASSAGES, ""))
        if entry.layer == Layer.FULL:
            continue
        if len(passage) >= source.full_chars:
            page.put(Shown(source, Layer.FULL, passage))
        elif passage not in entry.text and passage not in entry.passages:
            page.put(replace(entry, layer=Layer.PASSAGES, passages=(*entry.passages, passage)))
    for source in sources:
        _deepen(page, source)
    shown = [page.shown[source] for source in sources if source in page.shown]
    entries = [_written(entry, form) for entry in shown]
    if form == TextFormat.JSON and entries:
        return "[\n" + ",\n".join(entries) + "\n]", shown
    return "\n\n".join(entries), shown


def _abstract(source: Source) -> Shown:
    whole = len(source.abstract) == source.full_chars and source.abstract == source.full()
    return Shown(source, Layer.FULL if whole else Layer.ABSTRACT, source.abstract)


def _deepen(page: _Page, source: Source) -> None:
    entry = page.shown.get(source)
    if entry is None:
        if source.abstract:
            page.put(_abstract(source))
    elif entry.layer != Layer.FULL:
        may_fit = source.full_chars <= (page.room + page.costs[source]) * _MOST_CHARS_PER_TOKEN
        if not (may_fit and page.put(Shown(source, Layer.FULL, source.full()))) and (overview := source.overview()):
            rest = tuple(passage for passage in entry.passages if passage not in overview)
            page.put(Shown(source, Layer.OVERVIEW, overview, rest))


def _written(entry: Shown, form: TextFormat) -> str:
    source, layer = entry.source, entry.layer.lower()
    title = " ".join(source.title.split())
    if form == TextFormat.JSON:
        described = {"id": source.id, "title": title, "date": source.day, "layer": layer}
        return defuse(json.dumps(described | {"text": entry.text, "passages": entry.passages}, ensure_ascii=False))
    # Every stored line is set off, so that none can pose as the heading of another source.
    heading, mark = (f"## {title}", ">") if form == TextFormat.MARKDOWN else (title, " ")
    blocks = [
        "\n".join(f"{mark} {line}" for line in block.splitlines() if line.strip())
        for block in (entry.text, *entry.passages)
        if block.strip()
    ]
    return defuse(f"{heading} [{source.day}, {layer}, {source.id}]\n" + "\n\n".join(blocks))
