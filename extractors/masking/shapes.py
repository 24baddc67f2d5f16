"""How much a word looks like a secret, whatever stands around it. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..mask import MASK, is_placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Spans = Iterator[tuple[int, int]]

# The more a word looks like a secret, the less its surroundings need to say that it is one.
# A placeholder, a path, an address or an expression: it says where the secret is kept.
REFERENCE = 0
# `swordfish`, `4471`, `sha256`: anything might be a password.
PLAIN = 1
# Hexadecimal digits or a UUID, which are ids far more often than keys.
DIGEST = 2
# `hunter2`, `blue-falcon-92`: a password, or the name of a thing.
ODD = 3
# `Tr0ub4dor&3`, `Summer2026!`: hardly anything but a password.
STRANGE = 4
# Sixteen or more characters that a machine drew.
RANDOM = 5

_JUDGED_CHARS = 200
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_FOLDERS = ("./", "../", "~/", ".\\", "/run/", "/etc/", "/home/", "/var/", "/path/", "/tmp/", "/Users/", "/dev/")
_REFERENCE = (
    r"[A-Za-z_][\w.:$-]*+(?:\(\)|[(\[]['\"$]|\([\w.]*+,?$|[(\[<][\w.*]*+[)\]>]$)"  # A call or an index.
    r"|[\w@./\\-]*[\w*]\.(?:[a-z]{1,6}|p12|properties|internal)(?::\d+(?:[:-]\d+)?|#L\d+)?$"  # A file, host or mailbox.
    r"|[A-Za-z]:\\|[\w.@-]*+(?:/[a-z\d_.{}:-]++)++/?$|[A-Z]+(?:_[A-Z]+)+$|[A-Z\d]+(?:_[A-Z\d]+){2,}$"
    r"|[A-Za-z_]\w{0,40}+(?:\.[A-Za-z_]++\d{0,3}+[A-Za-z_]*+)++$|\d{4}-\d\d-\d\d(?:T|$)|[\da-f]{7,40}(?:\.\.|[~^]\d?(?:$|\.))|[a-z_]+=[^=]"
)
_TECHNICAL = (
    r"(?i)(?:sha|md|aes|rsa|ecdsa|ed|x|[hrep]s|utf|base|oauth|auth|argon|pbkdf|pkcs|blake|chacha|secp|hmac|crc|tls|ssl"
    r"|rfc|iso|cve|cwe|nist|fips|ipv|https?|u?int|float|win|arm|amd|python|py|node|java|php|go|neo|log|sqlite|psycopg"
    r"|boto|urllib|gpt|claude|llama|ec|s|k|i|e|v|p|wpa|fido|ntlmv|saml|route|ubuntu|postgres|mysql|redis|django|rails"
    r"|[a-z]{3,5}-sha|iphone|pixel|windows|macos|android|centos|rhel|debian|latin|socks|cp|line|step|pr|issue|port|error|(?:us|eu|ap)-[a-z]+)[-_]?\d[\d.]*+[a-z]{0,2}(?:[-_.][a-z\d]+)*$"
    r"|[~<>+#]?\d[\d.,:+-]*+(?:[a-z]{0,3}|%|-[a-z-]+|chars?|bytes?|bits?|days?|hours?|T[\d:.+-]+Z?)$|1password$|(?:pr|gh|issue|bug)#\d+$|0x[\da-f]{1,16}(?:\?|-0x\w+)?$"
)
# As `Neo4jError`, `BSD-3-Clause` and `fetchUser2` are.
_NUMBERED_NAME = r"[A-Z][A-Za-z]*+-?\d++-?[a-z]?(?:[A-Z][a-z]{2,}+)+|[a-z]{2,}+(?:[A-Z][a-z]{2,}+)+\d"
# An issue, a version, a line, an inner class, an anchor, a glob, or part of an address.
_POINTER = r"[\w-]+(?:[#@]v?\d+|#L\d+(?:-L\d+)?|(?:\$\w++)+|#[A-Za-z][a-z]\w*|\*+|(?:%[\dA-F]{2}[\w-]*+)+)"
_SYMBOLS = "!@#$%^&*?"


def shape_of(word: str) -> int:
    word = word[:_JUDGED_CHARS]
    if is_placeholder(word) or is_address(word):
        return REFERENCE
    if word.isalpha() and (word[1:].islower() or word.isupper() or not word.isascii()):
        return RANDOM if len(word) >= 16 and word.isascii() and _spoken_share(word) == 0 else PLAIN
    if len(word) > 6 and not word.isdigit() and not word.lower().removeprefix("0x").strip("0123456789abcdef-:"):
        return DIGEST if sum(map(str.isalpha, word)) and word.count(":") != 1 else PLAIN
    if re.match(_REFERENCE, word):
        return REFERENCE
    if is_random(word) and not re.fullmatch(r"[\da-f]{8,16}-[A-Z]{3}", word):  # Not a request's id with its site.
        return RANDOM
    if word.count("/") > 1 or (word.count("/") and "." in word):
        return REFERENCE
    if len(word) < 6 or " " in word or not any(map(str.isalpha, word)) or re.match(_TECHNICAL, word.rstrip("!")):
        return PLAIN
    has_digit, has_symbol = any(map(str.isdigit, word)), any(each in _SYMBOLS for each in word.strip("*?!@#&+~"))
    if not has_digit:
        is_mixed = not word[1:].islower() and not word.isupper()
        return STRANGE if has_symbol and (is_mixed or "@" not in word) and word[0].isalpha() else PLAIN
    if has_symbol or word[-1] in "!#*&@":
        return STRANGE
    if re.search(
        r"(?:(?<![A-Za-z])v|[a-z]V)\d|^[A-Z]{2,8}-\d+$|^[A-Za-z]+-\d(?:-[a-z]+)*$|\d\.\d", word
    ):  # A version or a ticket.
        return PLAIN
    if word.islower() or word.isupper():
        return STRANGE if len(re.findall(r"[A-Za-z]\d+(?=[A-Za-z])", word)) > 1 else ODD
    is_name = len(word) > 16 and word.replace("_", "").isalnum() and _spoken_share(word) > 0.6
    if (is_name and not (word[-3:].isdigit() and sum(map(str.isupper, word)) < 3)) or re.fullmatch(
        r"[\da-f]{8,}-[A-Z]+|\d+[KM]?(?:-[A-Za-z]+)+", word
    ):
        return PLAIN
    return ODD if re.fullmatch(_NUMBERED_NAME, word) else STRANGE


def is_address(value: str) -> bool:
    return value.startswith((*_FOLDERS, "arn:", "@/", "@.")) or "://" in value or "${" in value or MASK in value


def is_random(word: str) -> bool:
    """Names are made of pieces that can be spoken. What a machine drew changes its kind of character all the time."""
    word = word[:_JUDGED_CHARS]
    pieces = re.findall(_PIECE, word)
    length = sum(map(len, pieces))
    if length < 16 or len(pieces) * 5 < length or len(set(word)) < 9:
        return False
    runs = re.findall(r"[A-Za-z\d]+", word)
    words = [run for run in runs if run.isdigit() or (run.isalpha() and run[1:].islower())]
    if sum(map(len, words)) * 2 >= length or sum(len(each) > 3 and each.isalpha() for each in words) > 2:
        return False
    numbers = sum(map(str.isdigit, pieces))
    is_choppy = numbers > 0 and len(pieces) * 2.4 >= length
    return is_choppy or _spoken_share(word) < (0.3, 0.45, 0.5, 0.6)[min(numbers, 3)]


def is_unmistakable(word: str) -> bool:
    """Made to satisfy a password rule, as no name is: with a symbol, or with digits in place of letters."""
    if re.fullmatch(r"[a-z]{4,20}\d{2,6}[!#]{1,3}", word):
        return shape_of(word) > ODD
    is_mixed = not word.islower() and not word.isupper() and re.fullmatch(r"(?=.*\d)[A-Za-z\d][\w!@#$%^&*+?-]+", word)
    if not is_mixed or re.fullmatch(_POINTER, word) or shape_of(word) < ODD:
        return False
    if len(word) < 24 and any(map(_is_respelt, re.findall(r"[A-Z]?[a-z\d]+", word))):
        return True
    if word.replace("-", "").isalnum():
        return len(word) < 20 and len(re.findall(r"[A-Za-z]\d\d?(?=[A-Za-z])", word)) > 1 and shape_of(word) > ODD
    is_exclaimed = re.fullmatch(r"[A-Za-z_-]*\d?[A-Za-z_-]*[!?]+", word)
    return any(each in "!@#$%^&*" for each in word.strip("*")) and not is_exclaimed and shape_of(word) > ODD


def _is_respelt(piece: str) -> bool:
    """As `s3cret` and `P4ss` are, where a digit stands for a vowel, and `log4net` and `s3fs` are not."""
    is_respelt = len(piece) > 3 and re.fullmatch(r"(?i)[a-z]{0,5}[^\daeiouy][0134][^\daeiouy][a-z]{0,6}\d*", piece)
    return bool(is_respelt) and not re.match(r"(?i)log4|web3|sqlite3|s3(?!cr)|mp[34]|ipv4|sha1|http[13]|v\d|k3s", piece)


def _spoken_share(word: str) -> float:
    pieces = re.findall(_PIECE, word)
    spoken = (piece for piece in pieces if len(piece) > 2 and re.search("(?i)[aeiouy]", piece))
    length = sum(len(piece) for piece in spoken if not re.search("(?i)[^aeiouy]{5}|q[^ul]|[jxz][^aeiouytpcs]", piece))
    return length / (sum(map(len, pieces)) or 1)


# What people say of a password, and what code puts in its place.
_NO_VALUES = (
    " true false null none nil undefined yes no on off ok required optional bearer basic str string int bool boolean"
    " number bytes any text read write inherit include omit same-origin token password passwd secret key flag option"
    " argument value empty blank a an and or is are to the for in with as at by of from if it its this that these those"
    " there"
    " here not now then too so also only still just what which where when how why who my your our their his her mine"
    " yours one both each all some wrong right correct incorrect invalid valid weak strong short long fine good bad"
    " safe unsafe secure insecure same different new old stale gone lost set unset reset sent kept shown hidden known"
    " unknown given taken written broken stolen forgotten chosen built left put held public private plain plaintext"
    " cleartext clear random unique default mandatory necessary sensitive present absent ready done simple easy hard"
    " complex above below elsewhere somewhere inside out up down back again never always something nothing anything"
    " whatever temporary constant static dynamic local global field input prompt file hash manager policy login auth"
    " authentication change check rotation length strength form page user username admin's via per but because until"
    " after before than can will should must may has have had was were be does do did use see n/a tbd todo varchar"
    " column type email name error failure mismatch instead later first last next we you i they he she whichever ask"
    " check leave needed "
)


def is_no_value(word: str) -> bool:
    return f" {word.lower()} " in _NO_VALUES


def names_a_place(text: str, start: int) -> bool:
    """Whether the word that starts there follows "on", "in" or the like, as a machine or a product does."""
    lead = text[max(0, start - 12) : start].rstrip("`").lower()
    is_chosen = lead.endswith(("agreed on ", "settled on ", "decided on "))
    return lead.endswith((" on ", " in ", " into ", " from ", " at ", " of ", " via ", " under ")) and not is_chosen


def is_said_of_secrets(word: str) -> bool:
    """As in "the password is hashed": a participle, an adverb or an adjective, and no password."""
    word = word.lower().rpartition("-")[2]
    endings = ("ed", "ing", "ly", "able", "ible", "ive", "less", "ful", "ous", "ant", "ent", "al", "ic", "tion", "ory")
    return is_no_value(word) or (word.isalpha() and word.endswith(endings))
