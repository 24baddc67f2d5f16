"""Names in prose, by their capitals: people, places, works, organisations."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from ...schema.drafts import Mention
from .spans import Named

_CAPITAL = "[" + "".join(letter for letter in map(chr, range(0x2000)) if letter.isupper()) + "]"
_WORD = rf"(?:(?:{_CAPITAL}|St|Dr|Mr|Mrs|Jr|Sr|Mt)\.(?= ?{_CAPITAL})|(?:[dl]['’]|al-|el-)?{_CAPITAL}[\w-]*(?:['’]\w+)?)"
_LINK = r"(?:of the|of|the|de la|de|du|da|di|del|della|des|van der|van|von|der|zu|la|le|bin|ibn|y|&|upon)"
# Titles of works have more small words than other names: "A Night at the Opera".
_LOOSE_LINK = r"(?:(?:and|in|on|for|to|at|from|with)(?: the| a)?|a)"
_RUN = re.compile(rf"(?<![\w.'’/@#-]){_WORD}(?:(?: (?:{_LINK} |{_LOOSE_LINK} )?|(?<=\.)){_WORD}){{0,11}}")
_LOOSE_BREAK = re.compile(rf" {_LOOSE_LINK} |['’]s ")
_RANK = (
    "(?:King|Queen|Emperor|Empress|Prince|Princess|Duke|Duchess|Count|Countess|Earl|Baron|Baroness|Viscount|Marquess"
    "|Margrave|Landgrave|Elector|Lord|Lady|Sir|Pope|President|Senator|Governor|General|Professor|Dr\\.?|Mrs?\\.?)"
)
_AFTER_RANK = re.compile(rf"(?:\S+ ){{0,2}}?{_RANK} (?={_CAPITAL}\S* )(?!Of )")
# "Maurice, Prince of Orange", "Gaby: A True Story" and "Salem, Oregon" are each one name.
_SECOND_HALF = re.compile(
    rf"(?:, (?:\d+\w\w )?(?={_RANK} )|: ){_WORD}(?: (?:{_LINK} )?{_WORD}){{0,7}}"
    rf"|, {_WORD}(?: {_WORD})?(?=[.;)?]|, [a-z]|$)"
)
_SMALL_WORD = re.compile(rf"{_LINK}|{_LOOSE_LINK}")
_POSSESSIVE = re.compile(r"['’](?:s|m|re|ve|ll|d|t)$")
_SENTENCE_START = re.compile(r"(?:^|[\n.!?:;|>*#•—–-]|\d\))[\s\"“'(\[*_]*$")
_DETERMINER = re.compile(r"\b(?:the|a|an|this|that|each|every|one|our|new|no) $", re.IGNORECASE)
_DOUBLED = re.compile(r"(.)\1$")
_INFLECTION = re.compile(r"(?:s|es|d|ed|ing|ly)$")


@cache
def common_words() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("common_words.txt").read_text("utf-8").split())


def is_common(word: str) -> bool:
    word, common = word.lower(), common_words()
    if _POSSESSIVE.sub("", word) in common or word.endswith(("n't", "n’t")):
        return True
    stem = _INFLECTION.sub("", word)
    return len(stem) > 2 and stem != word and not common.isdisjoint((stem, f"{stem}e", _DOUBLED.sub(r"\1", stem)))


def proper_names(text: str, edited: bool) -> Iterator[Named]:
    """In `edited` prose capitals can be trusted. In chat they also mark headings, emphasis and classes."""
    for run in _RUN.finditer(text):
        start = run.start()
        parts = _LOOSE_BREAK.split(run.group())
        if edited and len(parts) > 1 and not (_opens_sentence(text, start) and is_common(parts[0])):
            yield from _name(text, start, run.group(), edited)
        if edited and (second := _SECOND_HALF.match(text, run.end())) and not is_common(parts[-1]):
            yield from _name(text, run.end() - len(parts[-1]), parts[-1] + second.group(), edited)
        for part in parts:
            start = text.index(part, start)
            yield from _name(text, start, part, edited)
            if edited and (rank := _AFTER_RANK.match(part)):
                yield from _name(text, start + rank.end(), part[rank.end() :], edited)
            start += len(part)


def _opens_sentence(text: str, start: int) -> bool:
    return _SENTENCE_START.search(text, max(0, start - 8), start) is not None


def _name(text: str, start: int, written: str, edited: bool) -> Iterator[Named]:
    words = _POSSESSIVE.sub("", written).rstrip("-").split(" ")
    opening = _opens_sentence(text, start)
    if opening and is_common(words[0]) and not (edited and _is_title(words)):
        while words and (opening or _SMALL_WORD.fullmatch(words[0])):
            start, opening = start + len(words.pop(0)) + 1, False
    name = " ".join(words)
    capitalised = [word for word in words if not _SMALL_WORD.fullmatch(word)]
    if len(name) < 3 or (all(map(is_common, capitalised)) and (not edited or len(capitalised) < 2)):
        return
    if len(words) == 1 and opening and not (edited and start == 0):
        return
    if not edited and (name.isupper() or _DETERMINER.search(text[max(0, start - 7) : start]) or is_common(words[-1])):
        return
    yield Named(start, start + len(name), Mention(name))


def _is_title(words: list[str]) -> bool:
    return len(words) > 1 and words[0] in ("The", "New", "A") and words[1][:1].isupper()
