"""Masking the value in `DB_PASSWORD=...`, `"apiKey": "..."` and `--token ...` while leaving code such as
`token = next(tokens)` alone. Hooks import this, and string methods cost them less than compiling patterns.
"""

from __future__ import annotations

import re

from .mask import MASK, is_placeholder

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_MAX_NAME_CHARS = 80
_JUDGED_CHARS = 120
_ASSIGNMENT = (
    r"(?i)(pass(?:w(?:or)?d|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth)(?:_?\d{1,2})?"
    r"(\\?[\"']?\]?(?:: ?str(?:ing)?)?[ \t]{0,40}(?::=|=>|\?=|=(?!=)|:(?!:))[ \t]{0,40}|[ >])"
)
_QUOTED = r"""(\\?["'`])((?:(?!\1)(?:\\.|[^\n\\])){1,4000}+)\1"""
_BARE = r"""(?:[^\s"'`\\&;,<]++|[&;,<](?![\w.-]{1,40}=|[\s&;/"']|$))++"""
_BLOCK = r"[|>][+-]?\r?\n( {1,80}+)(\S.*(?:\n\1.*)*)"

_PASSWORDS = ("pass", "passwd", "password", "passphrase", "pwd")
_SECRET_KEYS = (
    *("api", "access", "secret", "private", "signing", "encryption", "master", "license", "licence", "auth"),
    *("account", "app", "client", "service", "session", "subscription", "admin", "role", "shared", "deploy", "hmac"),
)
_PLAIN_KEYS = ("public", "primary", "foreign", "cache", "sort", "partition", "idempotency", "storage", "object")
_NOT_SECRETS = frozenset(
    {"true", "false", "null", "none", "nil", "undefined", "yes", "no", "on", "off", "required", "optional", "bearer"}
    | {"str", "string", "int", "bool", "boolean", "number", "bytes", "any", "text", "read", "write", "inherit"}
    | {"include", "omit", "same-origin", "basic", "token", "password", "secret", "redacted"}
    | {"flag", "option", "argument", "and", "or", "is", "to", "the", "for", "in", "with", "as", "empty"}
)


def mask_assignments(text: str) -> str:
    if "=" not in text and ":" not in text and "--" not in text and "</" not in text:
        return text
    kept: list[str] = []
    position = 0
    for match in re.finditer(_ASSIGNMENT, text):
        if match.start() >= position and (span := _secret_span(text, match)):
            kept += (text[position : span[0]], MASK)
            position = span[1]
    return "".join(kept) + text[position:]


def _secret_span(text: str, match: re.Match[str]) -> tuple[int, int] | None:
    before = text[max(0, match.start() - _MAX_NAME_CHARS) : match.start()]
    lead = before.rstrip(_NAME_CHARACTERS)
    name, sign = before[len(lead) :] + match[1], match[2].strip("\\\"'] \t")
    if (not sign and not name.startswith("--")) or (sign == ">" and not lead.endswith("<")):
        return None
    sure = _names_a_secret(name, match[1])
    if sure is None:
        return None
    start = match.end()
    if text.startswith(('"', "'", "`", '\\"', "\\'"), start):
        quoted = re.compile(_QUOTED).match(text, start)
        if quoted is None or (lead.endswith(quoted[1]) and match[2][0] not in "\\\"'"):  # As in "Password: " + x.
            return None
        return quoted.span(2) if _is_secret_literal(quoted[2], name, sure) else None
    if sign == ":" and text.startswith(("|", ">"), start):
        block = re.compile(_BLOCK).match(text, start)
        return block.span(2) if block and sure and block[2] != MASK else None
    bare = re.compile(_BARE).match(text, start, start + _JUDGED_CHARS)
    if bare is None or is_placeholder(bare[0]):
        return None
    value = bare[0].rstrip(")]}.,:")
    # In a shell or a settings file a bare word is text. In code it is a variable.
    rest = text[bare.end() : bare.end() + 2]
    alone_on_line = lead.rstrip(" \t-")[-1:] in ("", "\n") and (rest[:1] in "\r\n" or rest == " #") and value == bare[0]
    as_text = sign in (">", "") or (
        match[2] == "=" and (name.isupper() or name[0] == "-" or lead[-1:] in ("?", "&", ";"))
    )
    # In a call, an argument follows a bracket or a comma, and one follows it.
    in_prose = (
        lead[-1:] == " " and lead.rstrip()[-1:] not in ("", "(", ",") and bare[0][-1] not in ")," and rest[:1] != ","
    )
    as_text = as_text or (match[2] == "=" and in_prose)
    as_text = as_text or (alone_on_line and match[2] in ("=", ": ") and (name.isupper() or name.islower()))
    if not _is_secret_word(value, name, sure, as_text):
        return None
    whole = re.compile(_BARE).match(text, start) or bare
    return start, start + len(whole[0].rstrip(")]}.,:"))


def _names_a_secret(name: str, last_word: str) -> bool | None:
    """True for `DB_PASSWORD`; False for `token`, which needs a value that looks random; None for `monkey`."""
    word, stem = last_word.lower(), name[: -len(last_word)]
    apart = not stem or not stem[-1].isalpha() or (last_word[0].isupper() and stem[-1].islower())
    qualifier = stem.lower().rstrip("_.-")
    if word.startswith("key"):
        if qualifier.endswith(_SECRET_KEYS):
            return True
        return False if apart and name.isupper() and qualifier and not qualifier.endswith(_PLAIN_KEYS) else None
    if word in ("pass", "pwd", "auth"):
        if not apart or name in ("PWD", "PASS") or qualifier.endswith(("first", "second", "last", "render", "no")):
            return None
        return word != "auth" and (bool(qualifier) or word == "pwd")
    if word == "token":
        return bool(qualifier) and (name.isupper() or qualifier.endswith((*_SECRET_KEYS, "refresh", "bearer", "bot")))
    return not word.startswith("credential")


def _is_secret_literal(value: str, name: str, sure: bool) -> bool:
    if len(value) < 4 and not value.isalnum():
        return False
    if is_placeholder(value) or value.lower() in _NOT_SECRETS or value != value.strip() or _is_reference(value):
        return False
    if " " in value:
        return sure and name.lower().endswith((*_PASSWORDS, "secret")) and not value.endswith((".", "?", ":"))
    return sure or _looks_random(value) or (name.lower() == "token" and len(value) > 11 and not value.isidentifier())


def _is_secret_word(value: str, name: str, sure: bool, as_text: bool) -> bool:
    if not value or is_placeholder(value) or value.lower() in _NOT_SECRETS or _is_reference(value):
        return False
    if as_text and sure and name.isupper() and "." not in value and value[0] not in "[{(<":
        return True
    if value[0] in "-*&[{(<>=" or re.match(r"[A-Za-z_$!][\w.:?!$-]*+[(\[{<]", value):
        return False
    parts = value.replace("?.", ".").replace("->", ".").rstrip("!?").split(".")
    if all(part.isidentifier() for part in parts) and not _looks_random(max(parts, key=len)):
        is_variable = len(parts) > 1 or value.lower().replace("_", "").endswith((*_PASSWORDS, "secret", "token", "key"))
        if as_text and name.isupper():
            return sure and parts[0] not in ("process", "os", "env", "settings", "config")
        return sure and not is_variable and (as_text or (len(value) > 5 and value[-1].isdigit()))
    if value.isdigit():
        return sure and name.lower().endswith(_PASSWORDS) and len(value) > 3 and not name.lower().endswith("pass")
    if sure and not as_text:
        return len(value) > 5 and not value.replace("-", "").replace("/", "").isalpha()
    return sure or _looks_random(value)


def _is_reference(value: str) -> bool:
    """A path, an address or a variable's name says where the secret is kept."""
    if value.startswith(("./", "../", "~/", "/run/", "/etc/", "/home/", "/var/", "/path/", "/tmp/", "/Users/", "arn:")):
        return True
    return "://" in value or "${" in value or ("_" in value and value.isupper() and value.replace("_", "").isalpha())


def _looks_random(value: str) -> bool:
    kinds = [0 if each.isdigit() else 1 if each.isupper() else 2 for each in value[:200] if each.isalnum()]
    changes = sum(map(int.__ne__, kinds, kinds[1:]))
    return len(kinds) >= 8 and 0 in kinds and len(set(kinds)) > 1 and (kinds.count(0) > 2 or changes * 2 > len(kinds))
