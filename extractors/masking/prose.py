"""Secrets that a sentence states: "the password for staging is ...". Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..mask import is_placeholder
from .names import LOGINS, MAYBE, NOT_A_SECRET, PASSWORD, Name
from .shapes import DIGEST, ODD, RANDOM, REFERENCE, STRANGE, is_address, is_no_value, is_said_of_secrets, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

# Whose it is, and then what introduces it: a verb, a colon or a cell's border, with any emphasis and line breaks.
_LINK = (
    r"""(?i)[*_`"']{0,3}(?:\.{3,40}+|</\w{1,8}>)?"""
    r"""(?P<whose>(?:'s been|'s value|,)?(?: {1,3}[\w@(\[`'"][\w@./'`"()\]*-]{0,40}+,?){0,12}?)"""
    r"(?P<sign>(?:(?:'s| (?:is|was|are|be|to|as|becomes|remains|equals|reads|ist|lautet|es|est|é|è|är|er|это)\b"
    r"| [-–—=]>?(?= )| ?(?:[:：→](?:</\w{1,8}>)?|\|(?!\|)|\s{0,12}<t?d\w?>)| ?[是为は는은])[*_]{0,2}"
    r"(?: (?:now|still|just|simply|actually|literally|currently|always|probably|set|changed|reset|this|here|below"
    r"|follows|either|something like)\b){0,2}){1,3})\s{0,12}(?:```\w{0,9}\s{1,9})?"
)
_VALUE = (
    r"""(?P<quote>["'`]|\*\*?)(?P<quoted>[^\n]{3,200}?)(?P=quote)(?!\w)|[“‘«„「](?P<curly>[^\n”’»“」]{3,200})"""
    r"|(?:(?!</)[!-~À-ɏ]){3,4000}"
)
_CLAUSE_END = (
    r"(?i)[ \t]{0,9}(?:$|[\r\n|(—–。，]|- )|[.,;!)]|</"
    r"| (?:and|but|for|if|on|so|btw|now|please|in case|yesterday|today|earlier|last|this"
    r"|until|though|lol|in the|from|since|again|with|as|when|at)\b"
)
_PHRASE = r"[a-z]{2,12}(?:[ -][a-z]{2,12}){2,23}(?![\w-])"
_CHANGING = r"(?i)\b(?:set|reset|chang|updat|rotat|switch|mak|default|hardcod)\w*\b[^.\n]{0,60}$"
# "The password for staging is ..." is about the password; "the password field is ..." is not.
_WHOSE = (
    *("for", "of", "on", "to", "in", "at", "from", "i", "we", "you", "they", "has", "have", "should", "will", "got"),
    *("'s", ",", "here", "there", "phrase", "itself", "value", "now", "für", "de", "del", "du", "do", "da", "voor"),
    *("для", "от"),
)
_GAP = r"""["*:]{0,3}(?:,? (?:type|enter|use|put|try|just use) | |[ \r]{0,4}\n\s{0,12})"""
_USING = r"(?i)\b(?:with|using|(?:user|login)(?:name)? \S+ and) (?:the )?$"
_IS_THE = (
    r"""(?:(?P<quote>["'`])|^|[.!?] |\n| (?=[a-z]+-[a-z]+-))(?P<word>[A-Za-z-]{4,40}+)"""
    r"""(?(quote)["'`])(?: is| as|(?(quote) [—–-]| is)) (?:the|my|our) $"""
)
_PAIR = (
    r"""(?i)(?: (?:for|on|to)(?: [\w.-]{1,30}){1,3})?[*]{0,2}(?::[*]{0,2}| is| are) [`"']?(?P<user>[\w.@-]{2,60}+)"""
    r"""(?:[`"']? / [`"']?|:|(?<=admin)/|(?<=root)/)(?P<secret>[^\s`"'/:,]{4,100}?)(?=[.,]?(?:[\s`"']|$))"""
)
_LONGEST_WORD = 200
_PHRASES = ("passphrase", "mnemonic", "seed")


def stated(text: str, names: list[Name]) -> Spans:
    done = 0
    for name in names:
        if name.start < done:
            continue
        if name.strength == PASSWORD:
            yield from _beside(text, name)
        elif name.word in LOGINS and (pair := re.compile(_PAIR).match(text, name.end)):
            is_user = pair["user"].lower() in ("admin", "user") or not is_no_value(pair["user"])
            if (
                is_user
                and not is_address(pair["secret"])
                and not is_no_value(pair["secret"])
                and not is_placeholder(pair["secret"])
            ):
                yield pair.span("secret")
        link = re.compile(_LINK).match(text, name.end)
        value = link and re.compile(_VALUE).match(text, link.end())
        if not link or not value or re.search(NOT_A_SECRET, link["whose"]):
            continue
        # A long run without spaces is no sentence, and is not read again for each name in it.
        done = value.end() if len(value[0]) > _LONGEST_WORD else done
        is_direct = not link["whose"] or link["whose"].split()[0].lower() in _WHOSE or link["whose"][1:2] in ("(", "[")
        if link["sign"] in (" to", " as"):
            is_direct &= bool(re.search(_CHANGING, text[max(0, name.start - 60) : name.start] + link["whose"]))
        if value["quote"] or value["curly"]:
            start, end = value.span("quoted" if value["quote"] else "curly")
        else:
            start, end = value.start(), value.start() + len(value[0].rstrip(".,;:)\"'`*|"))
        if text[start:end].lower().startswith(("basic ", "bearer ")):
            continue
        if is_direct and (phrase_end := _end_of_phrase(text, start, name)):
            yield start, phrase_end
        elif _looks_the_part(text[start:end], name, is_direct) or (
            is_direct and _is_said(text, name, link) and _is_plain_password(text, start, end, start > link.end(), name)
        ):
            yield start, end


def _beside(text: str, name: Name) -> Spans:
    """With no verb between: "log in with password x", a heading over a value, and "x is the password"."""
    lead = text[max(0, name.start - 100) : name.start]
    if (gap := re.compile(_GAP).match(text, name.end)) and (value := re.compile(_VALUE).match(text, gap.end())):
        is_quoted = value["quoted"] is not None
        start, end = (
            value.span("quoted") if is_quoted else (value.start(), value.start() + len(value[0].rstrip(".,;)")))
        )
        if "\n" in gap[0]:
            heading = lead.rpartition("\n")[2]
            is_heading = not heading.strip("#*\"' ") or (heading.startswith(("#", "**")) and heading.count(" ") < 4)
            is_given = is_heading and (is_quoted or shape_of(text[start:end]) >= ODD)
        else:
            is_used = name.text.isalpha() and (text[start:end].isdigit() or bool(re.search(_USING, lead)))
            is_given = is_quoted or (gap[0] == " " and is_used)
        if is_given and " " not in text[start:end] and _is_plain_password(text, start, end, is_quoted, name):
            yield start, end
    if lead.endswith((" the ", " my ", " our ")) and (found := re.search(_IS_THE, lead)):
        start, end = (name.start - len(lead) + each for each in found.span("word"))
        if not is_said_of_secrets(found["word"]) and (
            found["quote"] or found["word"].islower() or len(found["word"]) > 6
        ):
            yield start, end


def _end_of_phrase(text: str, start: int, name: Name) -> int | None:
    """Of a run of words that makes no sentence."""
    found = (name.strength == PASSWORD or name.word in _PHRASES) and re.compile(_PHRASE).match(text, start)
    if not found:
        return None
    words = found[0].replace("-", " ").split()
    if name.word in ("mnemonic", "seed"):
        return found.end() if len(words) >= 12 and not {"the", "a", "is", "of", "to"} & set(words) else None
    if "-" in found[0].partition(" ")[0]:
        words = found[0].partition(" ")[0].split("-")
    count = next((place for place, word in enumerate(words) if is_no_value(word) and word != "correct"), len(words))
    end = start + len(" ".join(words[:count]))
    is_long = count >= (3 if name.word == "passphrase" or "-" in text[start:end] else 4)
    is_value = is_long and (words[0] == "correct" or not is_said_of_secrets(words[0]))
    return end if is_value and re.compile(_CLAUSE_END).match(text, end) else None


def _looks_the_part(value: str, name: Name, is_direct: bool) -> bool:
    shape = shape_of(value) if len(value) > 2 and value[1] not in "'\"" and value[0] != "-" else REFERENCE
    if shape < RANDOM and any(mark in value for mark in "(=<[:'\""):
        return False
    if value.replace("-", "").replace(" ", "").isdigit():
        return (
            is_direct and len(value) > 3 and (name.strength == PASSWORD or name.word in ("pin", "otp", "code", "codes"))
        )
    if name.strength > MAYBE:
        return shape >= (DIGEST if is_direct else STRANGE)
    if not is_direct or name.text == "PASS":
        return shape == RANDOM
    if name.word in ("key", "license", "licence"):
        return shape >= STRANGE or (shape == DIGEST and len(value) >= 32)
    if name.word in ("token", "pat", "salt", "pepper", "cookie", "otp", "totp"):
        return shape >= STRANGE or (shape >= DIGEST and len(value) > 11)
    return shape >= (DIGEST if name.word in ("pass", "code", "codes") else RANDOM)


def _is_said(text: str, name: Name, link: re.Match[str]) -> bool:
    """A bare colon or arrow may as well be code, which `assignments` judges."""
    if link["whose"] or "*" in link[0] or "<" in link[0] or link["sign"].strip() not in (":", "=", "=>", "->", "|"):
        return True
    line = text[max(0, name.start - 80) : name.start].rpartition("\n")[2]
    in_sentence = line[-1:] == " " and line.rstrip(" ,")[-1:].isalnum() and not any(mark in line for mark in "({=")
    return name.text.isalpha() and (name.text.istitle() or in_sentence)


def _is_plain_password(text: str, start: int, end: int, is_quoted: bool, name: Name) -> bool:
    value = text[start:end]
    if len(value) < 3 or shape_of(value) == REFERENCE:
        return False
    if name.strength == PASSWORD and shape_of(value) >= DIGEST:
        return value[1] not in "'\"" and value[0] != "-" and "=" not in value and ":" not in value
    if "_" in value:
        return False
    if name.strength != PASSWORD:
        is_chain = value.count("-") > 1 and value.islower() and " " not in value and not is_said_of_secrets(value)
        # "The secret is patience", but "the shared secret is swordfish".
        is_chosen = (
            name.word == "secret"
            and name.strength > MAYBE
            and text[max(0, name.start - 4) : name.start].lower() != "the "
        )
        if not is_chosen:
            return name.strength > MAYBE and (is_chain or (is_quoted and text[start - 1] != "`" and value.isalpha()))
    if is_quoted:
        is_label = " " in value and name.word in value.lower()
        return not (is_label or is_no_value(value) or value.isupper()) and value[0].isalnum()
    word = value.rstrip("!?")
    is_word = word.replace("-", "").isalpha() or word.isdigit() or (word.isalnum() and len(word) < 6)
    is_term = (word.isupper() and len(word) < 6) or (word.isdigit() and len(word) < 4)
    return is_word and not is_term and not is_said_of_secrets(word) and bool(re.compile(_CLAUSE_END).match(text, end))
