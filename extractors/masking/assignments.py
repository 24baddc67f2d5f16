"""The value in `DB_PASSWORD=...`, `"apiKey": "..."`, `--token ...` and `ENV SECRET ...`, but not in code such as
`token = next(tokens)`. Hooks import this: keep it light.
"""

from __future__ import annotations

import re

from ..mask import MASK, is_placeholder
from .names import HINTS, MAYBE, PASSWORD, SECRET, Name
from .shapes import DIGEST, ODD, PLAIN, RANDOM, STRANGE, is_address, is_no_value, is_said_of_secrets, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .shapes import Spans

    Span = tuple[int, int] | None

_JUDGED_CHARS = 120
# What closes the name, its type, and the sign. Last come the forms without a sign: a call, an element, a space.
_SIGN = (
    r"""\\?["'`]?\]?\)?(?:\[\d{0,4}\])?(?:(?:: ?[\w&\[\]<>'?]{2,30}+(?: str)?| (?i:as )?(?i:string))"""
    r"""(?= ?= ?\w?["'`]))?[ \t]{0,40}"""
    r"""(:=|=>|<-|\?=|\|\||\?\?|\?:(?= ["'])|(?<=\) )or(?= ["'])|===?(?= ?["'])|=(?!=)|:-(?=\w)|:(?!:))[ \t]{0,40}"""
    r"""(?:\(\s{1,40}(?=["']))?|(\(|\\?["'], ?|(?: \w+="[^"<>]{0,200}+"){0,3}["']?>(?:<!\[CDATA\[)?|["']?[ \t]{1,40})"""
)
_QUOTED = r"""(?:[bruNL@]|\[\]byte\(|[\w:.]{3,30}\((?=["']))?(\\?["'`]|\"\"\")((?:(?!\1)(?:\\.|[^\n\\])){1,4000}+)\1"""
_BARE = r"""(?:[^\s"'`\\&;,<]++|[&;,<](?![\w.-]{1,40}=|[\s&;/"']|$))++"""
_BLOCK = r"[|>][+-]?\r?\n( {1,80}+)(\S.*(?:\n\1.*)*)"
# The name is itself a value, and the secret follows under a word such as `value`.
_PAIRED = (
    r"""(?i)[^\n]{0,60}?(?:\n[^\n]{0,80}?){0,3}?(?:(?<![\w-])(?:(?:parameter)?value|default)\\?["']?[ \t]{0,9}[:=>] ?"""
    r"""|<string>| (?:--value|--body|-b|--secret-string|--data|--plaintext)[ =])(?:[ \t]{0,9})"""
)
_PAIRING = r"""(?i)(?:(?:name|key|id)\\?["']?[ \t]{0,9}[:=> ] ?|variable |set |create )\\?["']?[\w/]{0,40}$"""
_HANDED = (
    r"(?i)[^\n;]{0,50}?(?:\.(?:fill|type|send_?keys|equals|setvalue|tobe)\(|\b(?:default|value|with|fallback) ?[=:] ?)"
    r"""(?=["'])| = ["'][\w.@-]{1,60}["'], (?=["'])"""
)
# Words after which a name and a space set something.
_SETTERS = (
    *("env", "arg", "set", "setx", "setenv", "#define", "-x", "-gx", "-ux", "config", "--global", "--secret"),
    *("env:set", "put", "add"),
)
_WRAPPERS = ("crypt", "hash", "byte", "secret", "string", "md5", "sha", "some", "password")
_FILLERS = ("fill(", "type(", "put(", "set(", "append(", "property(", "option(", "add(", "string(")


def assigned(text: str, names: list[Name]) -> Spans:
    done = 0
    for name in names:
        if name.end >= done and (span := _after_sign(text, name) or _paired(text, name) or _handed(text, name)):
            done = span[1]
            yield span


def _after_sign(text: str, name: Name) -> Span:
    may_follow = name.word not in HINTS and text[name.end : name.end + 1] in "\\\"'`])[:=?>( \t"
    if not may_follow or not (link := re.compile(_SIGN).match(text, name.end)):
        return None
    lead, start = text[max(0, name.start - 80) : name.start], link.end()
    sign = link[1] or (">" if ">" in link[2] else link[2].strip("\\\"' \t")[:1])
    is_verdict = name.text == "PASS" and sign == ":"
    if is_verdict or (sign == ">" and not lead.endswith(("<", '"', ":"))):
        return None
    if sign == "" and not name.text.startswith("-"):
        return _after_space(text, name, lead, start)
    if quoted := re.compile(_QUOTED).match(text, start):
        if lead.endswith(quoted[1]) and link[0][0] not in "\\\"'`":  # As in "Password: " + x.
            return None
        return _literal(quoted, name, sign, lead)
    if sign in ("(", ",", "||", "??", "?:", "or"):
        return None
    if sign == ":" and text.startswith(("|", ">"), start):
        block = re.compile(_BLOCK).match(text, start)
        return block.span(2) if block and name.strength > MAYBE and block[2] != MASK else None
    return _bare(text, name, start, lambda rest: _is_text(name, link[0], sign, lead, rest))


def _literal(quoted: re.Match[str], name: Name, sign: str, lead: str) -> Span:
    """An argument may as well be the name of a field or an encoding, or the text of a prompt."""
    wrapper = quoted[0].partition(quoted[1])[0].lower()
    is_wrapped = len(wrapper) > 1
    is_prompt = " " in quoted[2] and (is_wrapped or sign in ("(", ","))
    if is_prompt or any(each in wrapper for each in ("get", "env", "code(")):
        return None
    is_text = _takes_secret(name, sign, lead) and (not is_wrapped or any(each in wrapper for each in _WRAPPERS))
    return quoted.span(2) if is_secret_value(quoted[2], name, is_text) else None


def _takes_secret(name: Name, sign: str, lead: str) -> bool:
    """As `setPassword("x")` and `define("PASSWORD", "x")` do, and `["password", "email"]` does not."""
    if sign == "(":
        callee = name.text.lower()
        return callee.rpartition(".")[2].startswith(("set", "with", "equals")) or callee.endswith(".password")
    if sign != "," or name.text.startswith("--"):
        return True
    is_filled = name.text.isupper() or any(each in lead[-16:].lower() for each in _FILLERS)
    return is_filled and lead.rstrip("\\\"'#").endswith("(")


def _is_text(name: Name, link: str, sign: str, lead: str, rest: str) -> bool:
    """In a shell or a settings file a bare word is text. In code it is a variable."""
    if sign in (">", "", ":-") or (link == ":" and lead.endswith("${")):
        return True
    if link == "=":
        # In a call, an argument follows a bracket or a comma, and one follows it.
        in_prose = lead[-1:] == " " and lead.rstrip()[-1:] not in ("", "(", ",") and rest[:1] not in (")", ",")
        if in_prose or name.text.isupper() or name.text[0] == "-" or lead[-1:] in ("?", "&", ";", ",", '"', "'", "="):
            return True
    line = lead.rpartition("\n")[2].rstrip(" \t-+#")
    # A viewer or a search puts the line's number before it.
    is_numbered = line.rstrip(":→|")[-1:].isdigit() and line[-1] in ":→|"
    starts_line = (line in ("", "export") or is_numbered) and not name.text.startswith(("self.", "this."))
    return starts_line and (rest[:1] in "\r\n" or rest in (" #", " ;"))


def _after_space(text: str, name: Name, lead: str, start: int) -> Span:
    """As in `ENV DB_PASSWORD x`, `requirepass x`, `login bob password x` and `PASSWORD 'x'`."""
    if name.strength == MAYBE:
        return None
    earlier = lead.rpartition("\n")[2].lower().split()
    if text[start : start + 1] in "\"'" and (quoted := re.compile(_QUOTED).match(text, start)):
        return quoted.span(2) if is_secret_value(quoted[2], name, name.strength == PASSWORD or not earlier) else None
    is_setting = not name.text.isalpha() or name.text.isupper() or name.word not in ("password", "secret", "passwords")
    is_set = bool(earlier) and earlier[-1] in _SETTERS and is_setting
    is_set |= name.text == "password" and any(word in ("nmcli", "mysqladmin") for word in earlier)
    is_login = name.word == "password" and earlier[-2:-1] in (["login"], ["user"], ["username"], ["machine"])
    is_login = is_login and (earlier[-1] in ("admin", "user") or not is_no_value(earlier[-1]))
    if not (is_set or is_login or (not earlier and not name.text.istitle())):
        return None
    span = _bare(text, name, start, lambda rest: is_set or is_login or rest[:1] in "\r\n;")
    return None if span and is_said_of_secrets(text[slice(*span)]) else span


def _paired(text: str, name: Name) -> Span:
    """As in `name: DB_PASSWORD` over `value: x`, and `--name db-password --value x`."""
    if name.strength == MAYBE and not name.text.isupper():
        return None
    lead = text[max(0, name.start - 60) : name.start]
    may_pair = any(word in lead.lower() for word in ("name", "key", "id", "variable", "set", "create"))
    is_paired = text.startswith(":\n ", name.end) or (may_pair and re.search(_PAIRING, lead))
    link = is_paired and re.compile(_PAIRED).match(text, name.end)
    if not link or re.search(r"""(?i)\n\W*(?:name|key|variable)\b|\n[^\n]*:\n|valueFrom|[}/]>?,?\s*\n""", link[0]):
        return None
    if quoted := re.compile(_QUOTED).match(text, link.end()):
        return quoted.span(2) if is_secret_value(quoted[2], name, is_text=True) else None
    return _bare(text, name, link.end(), lambda rest: True)


def _handed(text: str, name: Name) -> Span:
    """As in `getByLabel("Password").fill("x")` and `add_argument("--password", default="x")`."""
    link = name.strength > MAYBE and re.compile(_HANDED).match(text, name.end)
    if link and (quoted := re.compile(_QUOTED).match(text, link.end())) and " " not in quoted[2]:
        return quoted.span(2) if is_secret_value(quoted[2], name, is_text=True) else None
    return None


def _bare(text: str, name: Name, start: int, is_text: Callable[[str], bool]) -> Span:
    bare = re.compile(_BARE).match(text, start, start + _JUDGED_CHARS)
    if bare is None or is_placeholder(bare[0]):
        return None
    value = bare[0].rstrip(")]}.,:")
    as_text = is_text(text[start + len(value) : start + len(value) + 2])
    if not value or value[0] in "[{(<>=" or value.startswith(("--", "**", "id=", "type=", "-$")):
        return None
    before = text[name.start - 1 : name.start]
    is_option = before in ("?", "&") or name.text[0] == "-"
    is_variable_set = as_text and "." not in value and (name.text.isupper() or is_option)
    if not is_variable_set and _is_code(value, as_text):
        return None
    is_sentence = name.text.istitle() and text[start - 2] == ":" and is_said_of_secrets(value)
    if is_sentence or not is_secret_value(value, name, as_text):
        return None
    # As in `--env "PASSWORD=two words"`.
    is_inside_quotes = before in ("'", '"') and name.text.isupper() and text[start - 1] == "="
    if is_inside_quotes and (rest := re.compile(rf"[^=\n{before}]{{1,200}}+(?={before})").match(text, start)):
        return rest.span()
    whole = re.compile(_BARE).match(text, start) or bare
    return start, start + len(whole[0].rstrip(")]}.,:"))


def _is_code(value: str, as_text: bool) -> bool:
    if shape_of(value) == RANDOM:
        return False
    if re.match(r"[A-Za-z_$!][\w.:?!$-]*+[(\[{<]|[-*&!@:][A-Za-z_.-]+$", value):
        return True
    parts = value.replace("?.", ".").replace("->", ".").replace("::", ".").rstrip("!?").split(".")
    if not all(part.isidentifier() for part in parts) or shape_of(value) >= STRANGE:
        return False
    if len(parts) > 1:
        return not (as_text and parts[-1][-1].isdigit())
    return value.lower().replace("_", "").endswith(("password", "passwd", "pwd", "pass", "secret", "token", "key"))


def is_secret_value(value: str, name: Name, is_text: bool) -> bool:
    """`is_text` says that the value is written out, so that a plain word is no variable."""
    if is_placeholder(value) or is_no_value(value) or value != value.strip() or is_address(value):
        return False
    # A constant that holds its own name: `EXPIRED_TOKEN = "expired_token"`.
    if value.lower().replace("_", "").replace("-", "") == name.text.lower().replace("_", "").replace("-", ""):
        return False
    is_constant = "_" in value and value.isupper() and value.replace("_", "").isalpha()
    if is_constant or (len(value) < 4 and not value.isalnum()):
        return False
    if " " in value:
        is_phrase = name.strength == PASSWORD or name.word in ("secret", "mnemonic")
        is_sentence = value.endswith((".", "?", ":")) or (name.word in value.lower() and value[0].isupper())
        return is_phrase and is_text and not is_sentence
    if value.isdigit():
        is_pin = name.word in ("pin", "otp") and is_text
        return len(value) > 3 and (is_pin or name.strength == PASSWORD or (name.strength == SECRET and len(value) > 7))
    shape = shape_of(value)
    if name.word in ("auth", "creds", "credentials") and name.strength > MAYBE:
        is_pair = ":" in value or (value.count("/") == 1 and not value.endswith(".json"))
        return shape >= DIGEST or is_pair
    if name.strength > MAYBE:
        return is_text or shape >= DIGEST
    if name.word == "login" and shape == DIGEST:
        return len(value) >= 32
    if name.word in ("key", "keys", "seed", "license", "licence", "login", "cookie"):
        is_setting = name.text.isupper() and name.word == "key" and len(name.text) > 3
        is_setting |= name.text.isupper() and name.word in ("keys", "license", "licence")
        return shape == RANDOM or (is_setting and shape >= DIGEST) or (shape == DIGEST and _is_key_long(value, name))
    if name.word in ("token", "pass") and is_text and shape == PLAIN and name.text.lower() == name.word:
        return name.text in ("pass", "PASS") or (len(value) > 11 and not value.isidentifier())
    return shape > ODD or (shape >= DIGEST and (len(value) > 11 or name.word != "token"))


def _is_key_long(value: str, name: Name) -> bool:
    return name.word == "key" and len(value) >= 32 and "-" not in value
