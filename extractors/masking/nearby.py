"""Words that look like secrets, a little before or after a secret's name, in prose or code. Hooks import this."""

from __future__ import annotations

import re

from .names import HINTS, LOGINS, MAYBE, NOT_A_SECRET, PASSWORD, Name
from .shapes import DIGEST, ODD, RANDOM, STRANGE, names_a_place, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

_WORD = r"""(?:(?<![^\s"'`(\[<>,;|=*:/\u2010-\uffff])|(?<=\\n))[^\s"'`()\[\]{}<>,;|\\\u2010-\uffff]{6,4000}+"""
_AFTER_CHARS, _BEFORE_CHARS, _CLOSE_CHARS = 140, 70, 60
_NEVER = RANDOM + 1
# What a word must follow, to be handed over and not merely mentioned.
_HANDED = (
    r"(?i)(?:\b(?:is|was|are|it's|its|to|use|using|try|tried|with|now|be|and|or|not|enter|typed?|one|then|said|me)"
    r"""|[:=/|,({—–→>?-])[\s"'`*]{0,12}$"""
)
_SECOND_OF_PAIR = (
    r"""(?:\w["'`]?(?: ?/ ?|:|", |', )|(?:^ |\b(?:are|is|as|with) )[`"']?[\w@.-]+[`"']? (?:and|with) )["'`]?$"""
)
_CALLED = r"""(?i)["'`*]{0,2} \(?(?:that's|this is|as|is|was|for|at|into|in|a) (?:[\w'-]{1,20} ){0,3}$"""


def nearby(text: str, names: list[Name]) -> Spans:
    """Each stretch of text is read once, and each word is judged by the few names around it."""
    done = 0
    for place, name in enumerate(names):
        last = min(name.end + _AFTER_CHARS, names[place + 1].start if place + 1 < len(names) else len(text))
        for found in re.compile(_WORD).finditer(text, max(done, name.start - _BEFORE_CHARS), last + 400):
            if found.start() > last:
                break
            done = found.end()
            if span := _judged(text, found, names[max(0, place - 2) : place + 2]):
                yield span


def _judged(text: str, found: re.Match[str], names: list[Name]) -> tuple[int, int] | None:
    word = found[0].rstrip(".:?*").lstrip("*")
    if (word.isalpha() and word[1:].islower()) or "://" in word or word.startswith("//"):
        return None
    # Of `admin:hunter2`, `admin/hunter2` and `x=hunter2`, the last part.
    if joined := re.match(r"(?:[\w./@&-]{1,80}+[:=](?!=|$))+|[a-z][a-z\d]{1,12}/(?=[^/]+$)", word):
        word = word[joined.end() :] if joined[0][-1] != "/" or len(word) < 32 else word
    if len(word) < 6 or word[0] in "-$#@." or (shape := shape_of(word)) < DIGEST:
        return None
    start = found.start() + found[0].rindex(word)
    end = start + len(word)
    if (text[end : end + 1] in ("(", "[", "{", "<") and shape < RANDOM) or (shape == DIGEST and len(word) < 20):
        return None
    if text.startswith(" = ", end) or (names_a_place(text, start) and shape in (ODD, STRANGE)):
        return None
    is_near = (shape >= _least_shape(text, start, end, name, shape == DIGEST) for name in names)
    return (start, end) if any(is_near) else None


def _least_shape(text: str, start: int, end: int, name: Name, is_digest: bool) -> int:
    if end <= name.start <= end + _BEFORE_CHARS and not re.search(NOT_A_SECRET, text[max(0, start - 12) : start]):
        least = _before_name(text[end : name.start], name)
        # A name with a number in it may be a password, and is no key.
        return STRANGE if least == DIGEST and not is_digest and name.strength != PASSWORD else least
    if not name.end <= start <= name.end + _AFTER_CHARS or name.text == "PASS":
        return _NEVER
    between = text[name.end : start]
    if between.count("\n") > 3 or re.search(NOT_A_SECRET, between[-24:]):
        return _NEVER
    if name.word == "pin":  # More often a verb, and its value is a number.
        return RANDOM
    is_next = not between.strip(" \t\"'`*(]")
    is_close = is_next or (len(between) < _CLOSE_CHARS and bool(re.search(_HANDED, between[-24:])))
    if is_digest:
        is_keyish = name.strength > MAYBE or name.word in ("token", "key", "pat", "bearer")
        is_keyish |= name.word in ("login", "auth") and bool(re.fullmatch(r"(?: init)?(?: -\w)?[ =]", between))
        # After `key` alone, a hash or a UUID more often looks something up.
        is_ambiguous = name.word == "key" and name.strength == MAYBE and not name.text.isalpha()
        return DIGEST if is_keyish and is_close and not is_ambiguous and "ref:" not in between else _NEVER
    if name.strength == PASSWORD or name.word in LOGINS:
        return _after_login(between, name) if name.word in LOGINS else _after_password(between)
    if is_next and (name.strength > MAYBE or name.word in ("pass", "code")):
        return ODD
    is_sure = name.strength > MAYBE or name.word in (*HINTS, "secrets", "code")
    is_literal = between[-1:] in ("'", '"') and "\n" not in between and len(between) < _CLOSE_CHARS
    if is_literal and (name.strength > MAYBE or name.word in ("pass", "token")):
        return ODD
    if is_close and (name.word in ("secrets", "code") or (name.strength > MAYBE and between.rstrip().endswith(":"))):
        return ODD
    return STRANGE if (is_close and is_sure) or ("\n" not in between and len(between) < _CLOSE_CHARS) else RANDOM


def _after_password(between: str) -> int:
    if between.count("\n") > 1 or between.endswith(('code("', "code('")):
        return RANDOM
    is_handed = not between.strip(" \t\n\"'`*(]") or re.search(_HANDED, between[-24:])
    return ODD if is_handed or ("\n" not in between and ". " not in between and between[-1] != "`") else STRANGE


def _after_login(between: str, name: Name) -> int:
    """A name with a number in it counts only as the second of a pair."""
    if " " in name.word and between[:1] in "\"'":  # The end of a message.
        return RANDOM
    if len(between) < _CLOSE_CHARS and "\n" not in between and re.search(_SECOND_OF_PAIR, between):
        return STRANGE if name.word == "username" else ODD
    if name.word.startswith("cred") and between[-1:] in ("'", '"') and "\n" not in between:
        return ODD
    return STRANGE if name.word != "username" or "\n" in between else RANDOM


def _before_name(between: str, name: Name) -> int:
    """As in "use ... as the password"."""
    is_keyish = name.strength > MAYBE or name.word in ("token", "key")
    if re.match(_CALLED, between) and name.text.isalpha():
        is_placed = between.split()[0] in ("in", "for", "at") and name.strength != PASSWORD
        is_for_access = is_keyish or name.word == "authorization"
        return DIGEST if is_keyish and not is_placed else STRANGE if is_for_access else RANDOM
    if name.strength == MAYBE or "\n" in between:
        return RANDOM
    is_literal = between[:1] in "\"'" and len(between) < 30 and ":" not in between
    return DIGEST if name.strength == PASSWORD and is_literal else STRANGE
