"""Matching patterns against what was said, without looking inside code and quotations."""

import re
from functools import cache, lru_cache

from ..entities.proper_names import common_words, is_common

_VERBATIM = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|“[^”\n]+”|(?<!\w)'[^'\n]+'(?!\w)|https?://[^\s)]*[^\s).,;:!?]")
_ASIDE = re.compile(r"(?<![\w\]])\([^()\n]*\)")
# Before these, "site's" is no possessive.
_AFTER_IS = r"(?:on|in|at|now|not|no longer|using|running|gone|\w+ed (?:on|in|by|with|to))"
_SPELLINGS = [
    (re.compile(rf"(?<![\w'/.-])(?:{short})(?![\w/-])", re.IGNORECASE), full)
    for short, full in {
        "w/": "with",
        "w/o": "without",
        "bc|b/c|cuz|coz|'cause": "because",
        "thru": "through",
        "can'?t|cannot": "can not",
        "won'?t": "will not",
        "(do|does|did|is|are|was|were|has|have|should|would|could|must)n'?t": r"\1 not",
        "(we|they|you)'re": r"\1 are",
        "i'?m": "I am",
        "(we|i|they|you)'?ve": r"\1 have",
        "(we|i|they|you|it)'ll": r"\1 will",
        "(we|i|they|you|it)'d": r"\1 would",
        "(it|that|there|here|what)'s(?! been)": r"\1 is",
        rf"(?!let's)(\w+)'s(?= {_AFTER_IS}(?: |$))": r"\1 is",
        r"(\w+)'s(?= been )": r"\1 has",
        "thats": "that is",
        "let'?s": "let us",
        "gonna": "going to",
        "wanna": "want to",
    }.items()
]
_ANY_SPELLING = re.compile("|".join(short.pattern for short, _ in _SPELLINGS), re.IGNORECASE)
_IRREGULAR = {
    "built": "build", "done": "do", "does": "do", "goes": "go", "has": "have", "having": "have", "kept": "keep",
    "made": "make", "sent": "send", "written": "write", "held": "hold", "using": "use", "used": "use", "ran": "run",
    "is": "be", "are": "be", "doing": "do", "going": "go", "driven": "drive", "drawn": "draw",
    "shown": "show", "caught": "catch", "taken": "take",
}  # fmt: skip
_PARTICIPLES = {
    "build": "built", "do": "done", "keep": "kept", "make": "made", "send": "sent", "write": "written", "hold": "held",
    "drive": "driven", "run": "run", "read": "read", "ship": "shipped", "log": "logged", "pin": "pinned",
    "format": "formatted", "wrap": "wrapped", "emit": "emitted",
}  # fmt: skip
_NOT_PLURAL = re.compile(r"(?:ss|us|is|os|ics|news|series)$")


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Line breaks and the indentation after them are only layout. Other spaces count."""
    return re.compile(re.sub(r"\n\s*", "", source), re.IGNORECASE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=512)
def masked(text: str, asides: bool = False) -> str:
    """The same length, with each piece of code or quotation turned into one meaningless word."""
    text = _VERBATIM.sub(lambda found: "_" * len(found.group()), text)
    return _ASIDE.sub(lambda found: "_" * len(found.group()), text) if asides else text


def parts(shape: re.Pattern[str], text: str) -> dict[str, str] | None:
    """The named groups, if the whole text has this shape."""
    match = shape.fullmatch(masked(text))
    if match is None:
        return None
    return {name: text[slice(*match.span(name))] if found else "" for name, found in match.groupdict().items()}


def without(shape: re.Pattern[str], text: str, replacement: str = " ") -> str:
    for match in reversed(list(shape.finditer(masked(text)))):
        text = text[: match.start()] + replacement + text[match.end() :]
    return " ".join(text.split())


def says(shape: re.Pattern[str], text: str) -> bool:
    return shape.search(masked(text)) is not None


def plain(text: str) -> str:
    """Without asides, and with contractions and chat spellings written out."""
    text = without(_ASIDE, text.replace("’", "'"))
    if says(_ANY_SPELLING, text):
        for short, full in _SPELLINGS:
            for match in reversed(list(short.finditer(masked(text)))):
                text = text[: match.start()] + match.expand(full) + text[match.end() :]
    return text.replace(" now: ", " now ").strip(" .!,;:")


def singular(noun: str) -> str:
    if len(noun) < 3 or not noun.endswith("s") or _NOT_PLURAL.search(noun):
        return noun
    if noun.endswith("ies") and len(noun) > 4 and not noun.endswith("okies"):
        return noun[:-3] + "y"
    return noun[:-2] if re.search(r"(?:[^a]ch|[et]ach|sh|ss|x)es$", noun) else noun[:-1]


def base_form(verb: str, known: frozenset[str] = frozenset()) -> str:
    verb = verb.lower()
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    stem = re.sub(r"(?<=\w\w)(?:ed|ing)$", "", re.sub(r"ied$", "y", verb))
    if stem == verb or verb in known or verb.endswith("eed"):
        return singular(verb)
    undoubled = re.sub(r"([bgmnprt])\1$", r"\1", stem)
    listed = (form for form in (f"{stem}e", stem, undoubled) if form in known or form in common_words())
    return next(listed, f"{stem}e" if re.search(r"(?:[^aeiou][aiou][dkstz]|[^n]g|rg|[cvu])$", stem) else undoubled)


def third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if re.search(r"(?:ch|sh|s|x|o)$", verb) else "s")


def participle_of(verb: str) -> str:
    return _PARTICIPLES.get(verb) or re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def as_sentence(text: str) -> str:
    text = " ".join(text.split()).rstrip(" ,;:—–-")
    first = re.split(r"[ '’]", text)[0]
    if (
        first.isalpha()
        and first.islower()
        and (first in ("i", "don") or is_common(first) or singular(first) in common_words())
    ):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."
