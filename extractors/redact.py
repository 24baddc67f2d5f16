"""Masking secrets. Hooks import this module, so a rule is loaded and its pattern compiled only when a substring test
says that it may apply. Every rule takes linear time, and redacting twice changes nothing more.
"""

from __future__ import annotations

from ..schema.ids import is_id
from .mask import MASK
from .masking.calls import CALLED, in_calls
from .masking.commands import on_command_lines
from .masking.entropy import doubtful_words, unannounced
from .masking.forms import in_known_places
from .masking.lists import LISTED, in_argument_lists
from .masking.names import names_in
from .masking.providers import announced
from .masking.shapes import DIGEST, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from .masking.shapes import Spans

_MOST_REPEATED = 20


def redact(text: str) -> str:
    """The text with secrets masked, `<private>` spans dropped, and lone surrogates replaced."""
    return _redacted(text, secret_spans)


def redact_name(name: str) -> str:
    """For a key, an id or a path, which is often random and must stay what it is."""
    return _redacted(name, _spans_in_name)


def redact_output(output: str) -> str:
    """For what a program printed. Nobody chose to say it, so whatever could be a secret is masked too."""
    return _redacted(output, lambda text: [*secret_spans(text), *doubtful_words(text)])


def secret_spans(text: str) -> list[tuple[int, int]]:
    """They may overlap, and are in no order."""
    lower = _lower(text)
    spans = [*announced(text), *in_known_places(text, lower), *on_command_lines(text, lower), *unannounced(text)]
    if ("(" in text or "[" in text) and ('"' in text or "'" in text) and any(sign in lower for sign in CALLED):
        spans += in_calls(text)
    if any(sign in text for sign in LISTED):
        spans += in_argument_lists(text, _spans_in_command)
    if names := names_in(text, lower):
        from .masking.assignments import assigned
        from .masking.nearby import nearby
        from .masking.prose import stated
        from .masking.tables import under_headings

        spans += (*assigned(text, names), *stated(text, names), *under_headings(text))
        # What agents are told ends with an id of ours, whatever words stand near it.
        spans += (span for span in nearby(text, names) if not _is_own_id(text[slice(*span)]))
    return spans + list(_repetitions(text, spans))


def _is_own_id(word: str) -> bool:
    return word.startswith(("fact_", "obs_", "exc_")) and is_id(word)


def _spans_in_command(line: str) -> Spans:
    yield from on_command_lines(line, _lower(line))
    # Without an option, it is as likely a list of the names of fields.
    if " -" in line or " set " in line:
        yield from _spans_in_name(line)


def _spans_in_name(name: str) -> Spans:
    yield from announced(name)
    if "://" in name:
        yield from in_known_places(name, _lower(name))
    if "=" in name or " " in name:
        from .masking.assignments import assigned

        yield from assigned(name, names_in(name, _lower(name)))


def _lower(text: str) -> str:
    """Just as long: one letter grows in lower case."""
    return text.replace("İ", "I").lower()


def is_distinctive(secret: str) -> bool:
    """Whether the same characters are the same secret wherever they stand, which `postgres` is not."""
    return shape_of(secret) >= DIGEST and len(secret) > 6


def _repetitions(text: str, spans: list[tuple[int, int]]) -> Spans:
    for secret in list(dict.fromkeys(text[start:end] for start, end in spans))[:_MOST_REPEATED]:
        place = text.find(secret) if is_distinctive(secret) else -1
        while place >= 0:
            yield place, place + len(secret)
            place = text.find(secret, place + len(secret))


def _redacted(text: str, find: Callable[[str], Iterable[tuple[int, int]]]) -> str:
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    # A mask can complete the shape of another secret, so go on until nothing changes.
    for _ in range(6):
        before = text
        if "<private" in text.lower():
            from .masking.private import without_private_spans

            text = without_private_spans(text)
        text = masked(text, find(text))
        if text == before:
            break
    return text


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept += (text[position:start], MASK)
        position = max(position, end)
    return "".join(kept) + text[position:]
