"""Keys that nothing announces, known only by being random. Hooks import this: keep it light."""

from __future__ import annotations

import re

from .shapes import DIGEST, STRANGE, is_random, is_unmistakable, names_a_place, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

_LEAST_CHARS = 20
_DIGITS, _SYMBOLS = frozenset("0123456789"), frozenset("!@#$%^&*")
_RUN = r"(?a)(?:(?<![\w+/~\\-])|(?<=\\n))[\w+/~-]{%d,}+={0,2}"
# What is random and no secret: ids with a prefix, hashes, public keys and encoded images.
_PUBLIC = (
    r"(?:toolu|srvtoolu|call|msg|req|resp|ses|prt|rs|fc|run|thread|asst|file|chatcmpl|cus|pi|ch|sub|price|prod|evt|acct"
    r"|in|pm|cs|pk|org|user|proj|dpl|prj|sha\d+|[A-Z]{1,4}(?=_kw))[_-]|AAAA[BCE]|Qm|iVBOR|/9j/|R0lGOD|MD[A-Z]"
)
_SAID_TO_BE_PUBLIC = (
    r"(?i)(?:(?:\b|_)ids?|(?-i:Id|ID)|hash|sha\d*|h1|sum|integrity|checksum|digest|etag|nonce"
    r"|cursor|base64|fingerprint|signature|pub(?:lic)?[ _-]?key|address|commit|version|trace"
    r"|session|request|page_?token)(?: is)?\W{0,6}$"
)
_GETTING_IN = (
    r"(?i)\b(?:log(?:ging|ged|s)? ?(?:in|on)(?:to)?|sign(?:ing|ed)? ?in(?:to)?|get in|echo|root"
    r"|admin|users?(?:name)?|account|sudo|ssh|s?ftp|vpn|wi-?fi|ssid|auth\w*|access|connect\w*"
    r"|protected|(?:en|de)crypt\w*|unlock\w*|keystore|vault|database|db)\b"
)


def unannounced(text: str) -> Spans:
    """Words of both cases and digits. Hexadecimal ones are left, since nearly all are hashes and ids."""
    numbered = [word for word in text.split() if len(word) > 7 and not _DIGITS.isdisjoint(word)]
    mixed = [word for word in numbered if word.lower() != word or not _SYMBOLS.isdisjoint(word)]
    if any(len(word) >= _LEAST_CHARS for word in mixed):
        yield from _random_strings(text)
    if any(not word.isupper() and word.count("/") < 2 for word in mixed):
        for found in re.finditer(r"""(?<![^\s"'`(:=>])[\w!@#$%^&*+?-]{8,64}+(?=[.,;)]?(?:[\s"'`<]|$))""", text):
            word = found[0].rstrip("?")
            if (is_unmistakable(word) or _is_for_getting_in(text, found)) and not re.search(
                _SAID_TO_BE_PUBLIC, _lead(text, found)
            ):
                yield found.start(), found.start() + len(word)


def _is_for_getting_in(text: str, found: re.Match[str]) -> bool:
    """A word such as `Maple-Drift41`, where the talk is of accounts and access though no secret is named."""
    if found[0].isalpha() or (found[0].isidentifier() and not found[0][-2:].isdigit()) or shape_of(found[0]) < STRANGE:
        return False
    if found[0].endswith("*") or "%2" in found[0] or names_a_place(text, found.start()):
        return False
    before, after = text[max(0, found.start() - 70) : found.start()], text[found.end() : found.end() + 40]
    return bool(re.search(_GETTING_IN, before.rpartition("\n\n")[2] + " " + after.partition("\n")[0]))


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
