"""Reading a query: its best terms, and the author, period and names that it mentions."""

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from ...extractors.terms import STOP_WORDS, terms
from ...schema.errors import BadInput
from ...schema.names import entity_key
from ...schema.times import from_datetime

_MOST_TERMS = 64
# The ends of a long text say most about what is wanted.
_MOST_CHARS = 20_000
_MOST_NAME_WORDS = 8
_MOST_WORDS_FOR_NAMES = 60

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_MONTH = "|".join(_MONTHS)
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_WORDED_DATE = re.compile(
    rf"\b(?:(?:{_DAY} (?:of )?)?({_MONTH})\.?(?: {_DAY})?,? ?|(?:in|during|of) )((?:19|20)\d\d)\b", re.IGNORECASE
)
_ISO_DATE = re.compile(r"\b((?:19|20)\d\d)-(\d\d)(?:-(\d\d))?\b")
# "How do I" asks for a method, which anyone may have given, and "did I" for what the user said.
_PAST = r"(?:\w+(?<!e)ed|was|had|said|told)"
_OF_THE_USER = re.compile(
    rf"\b(?:(?:did|was|have|had) I|(?:did|does|was|has) the user|(?:I|the user) {_PAST}|my)\b", re.IGNORECASE
)
_AS_A_SOURCE = re.compile(r"(?:\b(?:according to|(?:said|written|authored|committed) by) |@)$", re.IGNORECASE)
_SPEAKING = re.compile(
    r"(?:says?|said|tells?|told|asks?|asked|wrote|thinks?|thought|(?:mention|suggest|want)(?:s|ed)?|"
    r"(?:decide|propose)[sd]?)\b",
    re.IGNORECASE,
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\W{0,8}$")
_TITLE_WORD = re.compile(r"[A-Z][a-z]")
_WORD_EDGES = "\"'`“”‘’()[]{}<>,;:?!"
_POSSESSIVE = re.compile(r"['’]s$")


@dataclass(frozen=True)
class Query:
    # Without the names of the authors that it asks about, which would otherwise match all that they said.
    text: str
    terms: tuple[str, ...]
    authors: frozenset[str]
    # It names no author, and asks what the user said or did.
    of_the_user: bool
    period: tuple[int, int] | None
    # Entity keys that it may name, with the places of their first and last word.
    names: dict[str, tuple[int, int]]


def read_query(text: str, known_authors: Sequence[str], zone: tzinfo | None) -> Query:
    if len(text) > _MOST_CHARS:
        text = f"{text[: _MOST_CHARS // 2]} {text[-_MOST_CHARS // 2 :]}"
    named, rest = _take_authors(text, known_authors)
    if not terms(rest):
        rest = text
    of_the_user = not named and _OF_THE_USER.search(text) is not None
    return Query(rest, _best_terms(rest), named, of_the_user, _period(text, zone), _names(rest))


def _best_terms(text: str) -> tuple[str, ...]:
    """Without statistics at hand, long and seldom repeated terms are the likeliest to be rare."""
    counts = Counter(terms(text))
    return tuple(sorted(counts, key=lambda term: (counts[term] > 3, -len(term)))[:_MOST_TERMS])


def _take_authors(text: str, known_authors: Sequence[str]) -> tuple[frozenset[str], str]:
    named, folded = set(), text.casefold()
    for author in sorted(known_authors, key=len, reverse=True):
        if len(author) > 1 and author.casefold() in folded:
            # Not as part of a path or an identifier.
            pattern = rf"(?<![\w/\\.-])({re.escape(author)})(['’]s)?(?![\w/\\]|[.-]\w) ?"
            for found in reversed(list(re.finditer(pattern, text, re.IGNORECASE))):
                if _names_a_person(found, author):
                    named.add(author)
                    text = text[: found.start()] + text[found.end() :]
    return frozenset(named), text


def _names_a_person(found: re.Match[str], author: str) -> bool:
    """Authors are also called root, admin or Mark. Where the sentence leaves a doubt, it is a word like any other."""
    written, before, after = found[1], found.string[: found.start()], found.string[found.end() :]
    is_capitalised = written == author and not written.islower()
    if written.casefold() in STOP_WORDS and not is_capitalised:
        return False
    if " " in author or _AS_A_SOURCE.search(before[-20:]) or _SPEAKING.match(after):
        return True
    # A capital proves nothing at the start of a sentence, or in a title.
    return is_capitalised and bool(found[2] or not (_SENTENCE_START.search(before) or _TITLE_WORD.match(after)))


def _period(text: str, zone: tzinfo | None) -> tuple[int, int] | None:
    if iso := _ISO_DATE.search(text):
        year, month, day = int(iso[1]), int(iso[2]), int(iso[3] or 0)
    elif worded := _WORDED_DATE.search(text):
        year, month, day = int(worded[4]), _MONTHS.get((worded[2] or "").lower(), 0), int(worded[1] or worded[3] or 0)
    else:
        return None
    try:
        start = datetime(year, month or 1, day or 1, tzinfo=zone)
        days = 1 if day else calendar.monthrange(year, month)[1] if month else 365 + calendar.isleap(year)
        return from_datetime(start, zone), from_datetime(start + timedelta(days=days), zone)
    except (ValueError, BadInput):
        return None


def _names(text: str) -> dict[str, tuple[int, int]]:
    words = text.split()[:_MOST_WORDS_FOR_NAMES]
    names = {}
    for first in range(len(words)):
        for last in range(first, min(first + _MOST_NAME_WORDS, len(words))):
            phrase = _POSSESSIVE.sub("", " ".join(words[first : last + 1]).strip(_WORD_EDGES).rstrip("."))
            key = entity_key(phrase)
            if (
                key
                and key.rpartition(" ")[2] not in STOP_WORDS
                and (phrase[0].isupper() or key.split()[0] not in STOP_WORDS)
            ):
                names[key] = (first, last)
    return names
