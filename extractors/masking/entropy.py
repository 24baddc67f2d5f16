"""Keys that nothing announces, known only by being random. Hooks import this: keep it light."""

from __future__ import annotations

import re

from .shapes import DIGEST, STRANGE, is_random, is_unmistakable, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

_LEAST_CHARS = 20
_DIGITS = frozenset("0123456789")
_RUN = r"(?a)(?:(?<![\w+/~\\-])|(?<=\\n))[\w+/~-]{%d,}+={0,2}"
# What is random and no secret: ids with a prefix, hashes, public keys and encoded images.
_PUBLIC = (
    r"(?:toolu|srvtoolu|call|msg|req|resp|ses|prt|rs|fc|run|thread|asst|file|chatcmpl|cus|pi|ch|sub|price|prod|evt|acct"
    r"|in|pm|cs|pk|org|user|proj|dpl|prj|sha\d+|[A-Z]{1,4}(?=_kw))[_-]|AAAA[BCE]|Qm|iVBOR|/9j/|R0lGOD|MD[A-Z]"
)
_SAID_TO_BE_PUBLIC = (
    r"(?i)(?:(?:\b|_)ids?|(?-i:Id|ID)|hash|sha\d*|h1|sum|integrity|checksum|digest|etag|nonce|cursor|base64|fingerprint|signature"
    r"|pub(?:lic)?[ _-]?key|address|commit|version|trace|session|request|page_?token)(?: is)?\W{0,6}$"
)


def unannounced(text: str) -> Spans:
    """Words of both cases and digits. Hexadecimal ones are left, since nearly all are hashes and ids."""
    words = [word for word in text.split() if len(word) > 7 and not word.islower() and not word.isalpha()]
    mixed = [word for word in words if not _DIGITS.isdisjoint(word)]
    if any(len(word) >= _LEAST_CHARS for word in mixed):
        yield from _random_strings(text)
    if any(not word.isupper() and "/" not in word for word in mixed):
        for found in re.finditer(r"""(?<![^\s"'`(:=>])[\w!@#$%^&*+?-]{8,64}+(?=[.,;)]?(?:[\s"'`<]|$))""", text):
            word = found[0].rstrip("?")
            if is_unmistakable(word) and not re.search(_SAID_TO_BE_PUBLIC, _lead(text, found)):
                yield found.start(), found.start() + len(word)


def _random_strings(text: str) -> Spans:
    for found in re.finditer(_RUN % _LEAST_CHARS, text):
        word = found[0]
        has_all_kinds = not word.islower() and not word.isupper() and any(map(str.isdigit, word[:200]))
        if has_all_kinds and _is_unexplained(text, found) and _has_long_random_part(word):
            yield found.span()


def doubtful_words(text: str) -> Spans:
    """For what a program printed, which nobody chose to say: all that could be a key or a password."""
    is_of_git = "fatal: " in text or "refs/" in text
    for found in re.finditer(r"""(?<!\\)\b[^\s"'`()\[\]{}<>,;|:=\\]{8,}+={0,2}""", text):
        word = found[0].rstrip(".")
        if word.isalpha() and word[1:].islower():
            continue
        shape = shape_of(word)
        if shape == DIGEST:
            is_hash = (len(word) == 40 and is_of_git) or re.search(r"(?i)(?:commit|sha\d*)\W+$", _lead(text, found))
            is_doubtful = len(word) >= 20 and not is_hash
        else:
            is_doubtful = shape > STRANGE or (shape == STRANGE and _is_no_name(word))
        if is_doubtful:
            yield found.start(), found.start() + len(word)


def _is_no_name(word: str) -> bool:
    """Errors are full of names such as `Int32Array` and `left-pad@1.3`, which must stay."""
    if "/" in word or "." in word or "_" in word or not any(map(str.isdigit, word)):
        return False
    return any(each in "!#$%^&*@" for each in word[1:]) or len(re.findall(r"[A-Z]?[a-z]+|[A-Z]|\d+", word)) * 3 > len(
        word
    )


def _lead(text: str, found: re.Match[str]) -> str:
    return text[max(0, found.start() - 30) : found.start()]


def _is_unexplained(text: str, found: re.Match[str]) -> bool:
    lead, after = _lead(text, found), text[found.end() : found.end() + 2]
    in_address = found[0].startswith("//") or re.search(r"\w\.$|[?&]\w+=$|#$", lead) or re.match(r"\.\w", after)
    return not (in_address or re.match(_PUBLIC, found[0]) or re.search(_SAID_TO_BE_PUBLIC, lead))


def _has_long_random_part(word: str) -> bool:
    """A path or a dated name has random parts too, but short ones between words."""
    parts = re.split(r"[/_-]", word[:200])
    if sum(part.isalpha() and len(part) > 2 and part[1:].islower() for part in parts) > (1 if "/" in word else 2):
        return False
    return is_random(word) and any(len(part) >= 10 and shape_of(part) != DIGEST for part in parts)
