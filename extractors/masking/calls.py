"""Secrets among the arguments of a call, known by what is called. Hooks import this: keep it light."""

from __future__ import annotations

import re

from .shapes import DIGEST, ODD, PLAIN, RANDOM, STRANGE, is_no_value, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

_CALL = r"""(?<![\w.])([\w.]{2,80}+(?:::\w{1,40}+)?)["']?(?:(?: ?[=:] ?(?=[(\[]))?[(\[]|(?<=_auth) (?=["']))"""
_ARGUMENT = (
    r"""\s{0,40}+(?:(?:[bf@]|Some\()?(?P<quote>["'])(?P<literal>[^"'\n]{0,500}+)(?P=quote)(?P<method>\.\w{1,20}\([^()]{0,20}\))?"""
    r"""|\{[^{}]{0,200}+\}|(?:[^,()\[\]"'\n]|\([^()]{0,80}+\)|\[[^\]]{0,40}+\]|"[^"\n]{0,200}+"|'[^'\n]{0,200}+'){1,100}+)"""
    r"(?:\s{0,40}+(?P<end>[,)\]])|(?=[\r\n]|$))"
)
_MOST_ARGUMENTS = 6
_LAST, _AFTER_USER = -1, -2
# How the name of what is called ends, and which argument is the secret.
_CALLEES = (
    (r"(?:get_?connection|mysqli?_connect|pdo|mysqli|sequelize|ftp|plainauth|create_?(?:super)?user)$", 2),
    (r"(?:jwt\.(?:sign|verify|encode|decode)|createhmac|(?:aes|sym)[._](?:en|de)crypt)$", 1),
    (
        r"(?:(?:hmac|aes)\.new|hmac\d+|bcrypt\.\w+|fernet|cookieparser|hash::make|secretkey\w*|password_?hash|hash_?password)$",
        0,
    ),
    (r"(?:set|change|update|with|and|user|check|verify|reset)\w*password$", _LAST),
    (
        r"(?:auth(?:enticate|entication)?|cred(?:s|entials?)|log_?in|sign_?in|\.basic|wifi\.begin|bind(?:_s)?|_pw_set)$",
        _AFTER_USER,
    ),
)
_CONNECTING = r"connect|client|login|signin|auth|crypt|cipher|session|driver|redis|sign|user|create|init|load|open|api"
# One of these is in the name of whatever matters here.
CALLED = (
    *("auth", "cred", "log", "sign", "pass", "crypt", "hmac", "jwt", "key", "conn", "client", "user", "bind", "sql"),
    *("new ", ".new(", "pdo(", "_pw", "ftp(", "wifi", "fernet", "cookie", "hash:", "sequelize", "driver", "redis"),
    *("create", "init", "api"),
)


def in_calls(text: str) -> Spans:
    for call in re.finditer(_CALL, text):
        callee = call[1].lower()
        place = next((place for pattern, place in _CALLEES if re.search(pattern, callee)), None)
        is_made = text[max(0, call.start() - 4) : call.start()] == "new "
        if place is None and not is_made and not re.search(_CONNECTING, callee):
            continue
        arguments = _arguments(text, call.end())
        if place == _AFTER_USER:
            # A list of three is no user and password. After a variable, a plain word more often names a field.
            is_pair = (
                len(arguments) > 1 and arguments[0]["literal"] and (len(arguments) == 2 or not arguments[2]["literal"])
            )
            place = 1 if is_pair else None
        for number, argument in enumerate(arguments):
            is_expected = number == place or (place == _LAST and argument["end"] != ",")
            is_likely = number > 0 and callee.endswith(
                ("connect", "connection", "login", "auth", "url.create", "client")
            )
            if argument["literal"] and _is_secret(argument, number, is_expected, is_likely):
                yield argument.span("literal")


def _arguments(text: str, position: int) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    while len(found) < _MOST_ARGUMENTS and (argument := re.compile(_ARGUMENT).match(text, position)):
        found.append(argument)
        if argument["end"] != ",":
            break
        position = argument.end()
    return found


def _is_secret(argument: re.Match[str], number: int, is_expected: bool, is_likely: bool) -> bool:
    value = argument["literal"]
    shape = shape_of(value)
    if is_expected or argument["method"] == ".toCharArray()":
        is_words = value.replace("_", "").isalpha() and "_" in value
        return shape >= PLAIN and not is_no_value(value) and not is_words and not value.endswith((" ", ":", "."))
    if shape == ODD:
        return is_likely and not value.rpartition("-")[2].isdigit()
    if shape == DIGEST:
        return number > 0 and len(value) in (32, 36)
    return shape == RANDOM or (shape == STRANGE and ":" not in value and (number > 0 or not value.isidentifier()))
