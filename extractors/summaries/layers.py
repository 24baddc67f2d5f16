"""The two short layers of a session or a document: its abstract and its overview."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ...schema.forgotten import MARK
from ..tokens import count_tokens
from .salience import Salience
from .session import Digest, Line
from .settled import settled_sentences
from .wording import fitting, within_tokens

ABSTRACT_TOKENS = 100
OVERVIEW_TOKENS = 2_000

_LEAD_TOKENS = 45
_LEAST_PART_TOKENS = 12
_OVERVIEW_FILES = 15
_READ_CHARS = 200_000
_FRONT_MATTER = re.compile(r"\A---\r?\n.{0,4000}?\n---\r?\n", re.DOTALL)
_HEADING_OR_CODE = re.compile(r"^(```|~~~).*?^\1|^(#{1,6} +[^\n]+)", re.MULTILINE | re.DOTALL)


def parts_of(digest: Digest) -> dict[str, Sequence[Line]]:
    return {
        "Asked": digest.asked,
        "Said": digest.said,
        "Decided": digest.decided,
        "Changed": digest.changed,
        "Failed": digest.failed,
        "Left": digest.left,
    }


def session_abstract(digest: Digest) -> str:
    """The best line of each part, as far as they fit."""
    best = {
        name: next((line.text for line in lines if not line.outdated), "") for name, lines in parts_of(digest).items()
    }
    best["Changed"] = best["Changed"] or ", ".join(digest.files[:3])
    pieces: dict[str, str] = {}
    room = ABSTRACT_TOKENS
    for name in ("Asked", "Said", "Changed", "Decided", "Left", "Failed"):
        if best[name] and room >= _LEAST_PART_TOKENS:
            whole = f"{name}: {best[name]}"
            piece = within_tokens(whole, min(room, _LEAD_TOKENS))
            # Half a sentence is worth its place only while little else has been said.
            if piece == whole or len(pieces) < 2:
                pieces[name] = piece
                room -= count_tokens(piece) + 1
    return "\n".join(pieces[name] for name in best if name in pieces)


def session_overview(digest: Digest) -> str:
    """The parts take turns at the room, and each is then put in order of time."""
    parts = {name: lines for name, lines in parts_of(digest).items() if lines}
    files = fitting(
        [f"Files: {', '.join(digest.files[:_OVERVIEW_FILES])}"] if digest.files else [], OVERVIEW_TOKENS // 4
    )
    room = OVERVIEW_TOKENS - sum(count_tokens(line) + 1 for line in (*files, *(f"{name}:" for name in parts)))
    in_turns = [line for row in zip_longest(*parts.values()) for line in row if line]
    kept = set(fitting(map(_bullet, in_turns), room))
    written = []
    for name, lines in parts.items():
        chosen = [bullet for line in sorted(lines, key=lambda each: each.at) if (bullet := _bullet(line)) in kept]
        kept.difference_update(chosen)
        written += [f"{name}:", *dict.fromkeys(chosen)] if chosen else []
    return "\n".join(written + files)


def _bullet(line: Line) -> str:
    return f"- {line.text}" + (" (no longer holds)" if line.outdated else "")


def shorter_text(text: str, most_tokens: int, *, headings: bool) -> str:
    """The text itself if it fits. Else its opening, each section's best sentence, and so on, in their own order."""
    if len(text) <= most_tokens * 8 and count_tokens(text) <= most_tokens:
        return text
    text = _FRONT_MATTER.sub("", text[:_READ_CHARS]) or text
    sections = list(_sections(text))
    salience = Salience(sentence for _, found in sections for _, sentence in found)
    ranked = [sorted(found, key=lambda each: -salience.of(each[1])) for _, found in sections]
    opening = next((found[:1] for _, found in sections if found), [])
    if headings:
        titles = [heading for heading, _ in sections if heading]
        titles = titles[: len(fitting((title for _, title in titles), most_tokens // 3))]
        wanted = [*opening, *titles, *(each for row in zip_longest(*ranked) for each in row if each)]
    else:
        wanted = [*opening, *sorted((each for found in ranked for each in found), key=lambda e: -salience.of(e[1]))]
    chosen: dict[str, int] = {}
    room = most_tokens
    for place, line in wanted:
        if room < _LEAST_PART_TOKENS:
            break
        if line not in chosen and (cost := count_tokens(line) + 1) <= room:
            chosen[line] = place
            room -= cost
    # Code, logs and tables have no sentences.
    return "\n".join(sorted(chosen, key=chosen.__getitem__)) or within_tokens(text, most_tokens)


def document_abstract(text: str) -> str:
    return shorter_text(text, ABSTRACT_TOKENS, headings=False)


def document_overview(text: str) -> str:
    return shorter_text(text, OVERVIEW_TOKENS, headings=True)


def _sections(text: str) -> Iterator[tuple[tuple[int, str] | None, list[tuple[int, str]]]]:
    """Each heading and the sentences under it, all with their places in the text."""
    headings = [(found.start(), found[2].strip()) for found in _HEADING_OR_CODE.finditer(text) if found[2]]
    starts = [0, *(place for place, _ in headings)]
    for heading, start, end in zip([None, *headings], starts, [*starts[1:], len(text)], strict=True):
        body = start + (len(heading[1]) if heading else 0)
        found = settled_sentences(text[body:end])
        yield heading, [(body + each.start, each.text) for each in found if MARK not in each.text]
