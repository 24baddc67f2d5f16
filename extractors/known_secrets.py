"""Secrets that were seen in one record, masked wherever else they stand: in a reply, an excerpt or an entity's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .mask import MASK
from .masking.commands import prints_secrets
from .masking.private import without_private_spans
from .redact import is_distinctive, masked, redact
from .redact_record import IDENTIFYING, is_said, redacted, redacted_field

# A plain word is known only after the words that gave it away. This stands between the two.
_AFTER = "\0"
_WORD = re.compile(r"[A-Za-z0-9]+")


class KnownSecrets:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # By their first word, with its place, so that a text is read once however many there are.
        self._by_word: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
        for lead, _, secret in (each.rpartition(_AFTER) for each in secrets):
            if word := _WORD.search(lead + secret):
                self._by_word[word[0].lower()].append((word.start(), (lead + secret).lower(), len(lead)))

    def mask(self, name: str, text: str) -> str:
        """A field by today's rules, and without these secrets."""
        if name in IDENTIFYING:
            return text
        return self.without(redacted_field(name, text) if is_said(name, text) else text)

    def without(self, text: str) -> str:
        return masked(text, self._spans(text)) if self._by_word else text

    def moved_span(self, span: Sequence[int], text: str, clean: str) -> list[int]:
        """Where a sentence of `text` stands in `clean`, its masked form. In doubt it is all of it."""
        start, end = span
        sentence = self.mask("text", text[start:end])
        place = clean.find(sentence, max(0, min(start, start + len(clean) - len(text))))
        place = clean.find(sentence) if place < 0 else place
        return [place, place + len(sentence)] if place >= 0 else [0, len(clean)]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        for word in _WORD.finditer(text):
            for offset, secret, kept in self._by_word.get(word[0].lower(), ()):
                start = word.start() - offset
                end = start + len(secret)
                if start >= 0 and text[start:end].lower() == secret and not _WORD.match(text, end, end + 1):
                    yield start + kept, end


def secrets_in(record: dict[str, Any]) -> set[str]:
    """Those that can be known again elsewhere. What is merely doubtful in a program's output, such as an id, cannot."""
    found: set[str] = set()

    def note(name: str, text: str) -> str:
        if is_said(name, text):
            text = without_private_spans(text)
            is_printed = text.startswith("$ ") and "\nFailed: " not in text and prints_secrets(text.rpartition("\n")[0])
            found.update(_replaced(text, redacted_field(name, text) if is_printed else redact(text)))
        return text

    if redacted(record, note).get("value") == record.get("value"):
        return set(filter(is_distinctive, found))
    lead = record.get("text", "").rpartition(record["value"])[0]
    return set(filter(is_distinctive, {*found, record["value"]})) | (
        {lead + _AFTER + record["value"]} if lead else set()
    )


def _replaced(text: str, clean: str) -> Iterator[str]:
    """What stood in the place of each mask."""
    first, *pieces = clean.split(MASK)
    start = len(first)
    for number, piece in enumerate(pieces, 1):
        end = len(text) - len(piece) if number == len(pieces) else text.find(piece, start + 1)
        if end < start:
            return
        yield text[start:end]
        start = end + len(piece)
