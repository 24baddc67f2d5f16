"""Parses JSON5, and so JSON with or without comments, into values that know where they stand in the text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NoReturn

from .base import Unreadable, line_start

_BLANK = re.compile(r"(?:[\s\ufeff]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_STRING = re.compile(r""""(?:[^"\\\n]++|\\\r\n|\\.)*+"|'(?:[^'\\\n]++|\\\r\n|\\.)*+'""", re.DOTALL)
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_LITERAL = re.compile(r"true|false|null|[+-]?(?:Infinity|NaN|0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)")
_ESCAPE = re.compile(r"\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|\r\n|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


@dataclass(slots=True)
class Node:
    start: int
    end: int
    value: Any
    members: list["Member"] = field(default_factory=list)


@dataclass(slots=True)
class Member:
    """A key with its value, or a list's item. `comma` is where the comma after it stands."""

    key: str | int
    start: int
    node: Node
    comma: int | None


def parse_tree(text: str) -> Node | None:
    """None if the text is only blanks and comments."""
    at = _skip(text, 0)
    if at == len(text):
        return None
    root = _value(text, at)
    if (at := _skip(text, root.end)) < len(text):
        _fail(text, at, "the end of the file")
    return root


def _skip(text: str, at: int) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at


def _fail(text: str, at: int, expected: str) -> NoReturn:
    line = text.count("\n", 0, at) + 1
    raise Unreadable(f"expected {expected} at line {line}, column {at - line_start(text, at) + 1}")


def _value(text: str, at: int) -> Node:
    if text.startswith(("{", "["), at):
        return _container(text, at)
    if string := _STRING.match(text, at):
        return Node(at, string.end(), _unquote(string[0]))
    if literal := _LITERAL.match(text, at):
        return Node(at, literal.end(), _literal(literal[0]))
    _fail(text, at, "a value")


def _container(text: str, start: int) -> Node:
    closer = "}" if text[start] == "{" else "]"
    members: list[Member] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if members and members[-1].comma is None:
            _fail(text, at, f"a comma or {closer}")
        key, value_at = _key(text, at) if closer == "}" else (len(members), at)
        node = _value(text, value_at)
        after = _skip(text, node.end)
        comma = after if text.startswith(",", after) else None
        members.append(Member(key, at, node, comma))
        at = after if comma is None else _skip(text, comma + 1)
    value = {m.key: m.node.value for m in members} if closer == "}" else [m.node.value for m in members]
    return Node(start, at + 1, value, members)


def _key(text: str, at: int) -> tuple[str, int]:
    found = _STRING.match(text, at) or _NAME.match(text, at) or _fail(text, at, "a key")
    colon = _skip(text, found.end())
    if not text.startswith(":", colon):
        _fail(text, colon, "a colon")
    return _unquote(found[0]) if found[0][0] in "'\"" else found[0], _skip(text, colon + 1)


def _unquote(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    units = _ESCAPE.sub(lambda escape: _unescape(escape[1]), quoted[1:-1])
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _unescape(escape: str) -> str:
    return chr(int(escape[1:], 16)) if len(escape) > 2 else _ESCAPED.get(escape, escape)


def _literal(word: str) -> Any:
    if "NaN" in word:
        return word  # As a float it would differ from itself, and edits are checked by comparing.
    try:
        return json.loads(word)
    except ValueError:
        return int(word, 16) if "x" in word.lower() else float(word)
