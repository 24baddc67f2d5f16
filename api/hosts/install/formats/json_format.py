"""Edits JSON, JSONC and JSON5 in the layout that the file already has."""

import json
import re
from dataclasses import dataclass
from typing import Any

from .base import KeyPath, Unreadable, line_end, line_start, without_lines
from .json_tree import Member, Node, parse_tree

_REST_OF_LINE = re.compile(r"(?:[ \t]|/\*.*?\*/|//[^\r\n]*)*", re.DOTALL)


@dataclass(frozen=True)
class JsonFormat:
    # A host that reads plain JSON ignores a file with comments, and would ignore our entry in it too.
    strict: bool

    def parse(self, text: str) -> Any:
        if self.strict and text.strip():
            try:
                json.loads(text)
            except json.JSONDecodeError as error:
                raise Unreadable(f"not valid JSON at line {error.lineno}, column {error.colno}") from None
        root = parse_tree(text)
        return {} if root is None else root.value

    def add(self, text: str, container: KeyPath, key: str | None, value: Any) -> str:
        root = parse_tree(text)
        if root is None:
            before = text if text.endswith("\n") or not text else text + "\n"
            return before + json.dumps({key: value}, indent=2, ensure_ascii=False) + "\n"
        node = _descend(root, container)
        step = _indent_step(text, root)
        if not node.members:
            return _fill(text, node, key, value, step)
        last = node.members[-1]
        indent = text[line_start(text, last.start) : last.start]
        after = last.node.end if last.comma is None else last.comma + 1
        joint, ending = (",", "") if last.comma is None else ("", ",")
        if indent.strip():
            return f"{text[:after]}{joint} {_render(key, value, None, '')}{ending}{text[after:]}"
        # A comment at the end of the line stays beside the entry that it is about.
        remark = _REST_OF_LINE.match(text, after)
        at = remark.end() if remark else after
        entry = _render(key, value, step, indent)
        return f"{text[:after]}{joint}{text[after:at]}\n{indent}{entry}{ending}{text[at:]}"

    def remove(self, text: str, path: KeyPath) -> str:
        root = parse_tree(text)
        assert root is not None
        parent = _descend(root, path[:-1])
        member = _member(parent, path[-1])
        start, end = member.start, member.node.end
        if member.comma is not None:
            text = text[: member.comma] + text[member.comma + 1 :]
        rest = _cut(text, start, end)
        if len(parent.members) == 1:
            inside = rest[parent.start + 1 :].lstrip()
            return rest[: parent.start + 1] + inside if inside[0] in "]}" else rest
        if member.comma is None and (comma := parent.members[-2].comma) is not None:
            return rest[:comma] + rest[comma + 1 :]
        return rest


def _member(node: Node, key: str | int) -> Member:
    """Of repeated keys the last one counts."""
    return next(member for member in reversed(node.members) if member.key == key)


def _descend(node: Node, path: KeyPath) -> Node:
    for key in path:
        node = _member(node, key).node
    return node


def _indent_step(text: str, root: Node) -> str | None:
    """None for a file that is written on one line."""
    if not root.members:
        return "  "
    first = root.members[0].start
    indent = text[line_start(text, first) : first]
    return None if indent.strip() else indent


def _render(key: str | None, value: Any, step: str | None, indent: str) -> str:
    body = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + indent)
    return body if key is None else f"{json.dumps(key)}: {body}"


def _fill(text: str, empty: Node, key: str | None, value: Any, step: str | None) -> str:
    closer = empty.end - 1
    if step is None:
        return text[:closer] + _render(key, value, None, "") + text[closer:]
    line = text[line_start(text, empty.start) : empty.start]
    outer = line[: len(line) - len(line.lstrip())]
    at = len(text[:closer].rstrip())
    tail = "" if "\n" in text[at:closer] else "\n" + outer
    return f"{text[:at]}\n{outer}{step}{_render(key, value, step, outer + step)}{tail}{text[at:]}"


def _cut(text: str, start: int, end: int) -> str:
    before, after = text[line_start(text, start) : start], text[end : line_end(text, end)]
    if not before.strip() and not after.strip():
        return without_lines(text, start, end)
    return text[: start - 1 if before.strip() and before.endswith(" ") else start] + text[end:]


JSON = JsonFormat(strict=True)
JSON5 = JsonFormat(strict=False)
