"""Edits YAML at the positions that its parser reports. Loading and dumping would reflow the user's file."""

import io
import json
import re
import textwrap
from typing import Any

from ruamel.yaml import YAML as Yaml
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from .base import KeyPath, Unreadable, line_end, line_start, without_lines


class YamlFormat:
    def parse(self, text: str) -> Any:
        try:
            data = _yaml().load(text)
        except MarkedYAMLError as error:
            line = (error.problem_mark or error.context_mark).line + 1
            raise Unreadable(f"not valid YAML at line {line}: {error.problem or error.context}") from None
        except (YAMLError, ValueError) as error:
            raise Unreadable(f"not valid YAML: {error}") from None
        return {} if data is None else data

    def add(self, text: str, container: KeyPath, key: str | None, value: Any) -> str:
        addition = [value] if key is None else {key: value}
        root = _yaml().compose(text)
        if root is None or isinstance(root, ScalarNode):
            return _insert_lines(text, len(text), addition, 0)
        owner, node = _descend(root, container)
        if not node.flow_style:
            first = _children(node)[0][1].start_mark.index
            column = _dash(text, first) - line_start(text, _dash(text, first)) if key is None else _column(node)
            return _insert_lines(text, _end(text, node), addition, column)
        if node.value:
            at = _end(text, _children(node)[-1][2])
            return f"{text[:at]}, {json.dumps(addition, ensure_ascii=False)[1:-1]}{text[at:]}"
        start, end = node.start_mark.index, node.end_mark.index
        if owner is None or any(_descend(root, container[:depth])[1].flow_style for depth in range(len(container))):
            return text[:start] + json.dumps(addition, ensure_ascii=False) + text[end:]
        start = len(text[:start].rstrip(" "))
        return _insert_lines(text[:start] + text[end:], start, addition, owner.start_mark.column + 2)

    def remove(self, text: str, path: KeyPath) -> str:
        owner, parent = _descend(_yaml().compose(text), path[:-1])
        first, node = _descend(parent, path[-1:])
        start = (first or node).start_mark.index
        end = max(_end(text, node), (first or node).end_mark.index if first else start)
        if parent.flow_style:
            if comma := re.match(r"\s*, ?", text[end:]):
                return text[:start] + text[end + comma.end() :]
            return re.sub(r",\s*\Z", "", text[:start]) + text[end:]
        rest = without_lines(text, start if first else _dash(text, start), end)
        if len(parent.value) > 1 or owner is None:
            return rest
        colon = rest.index(":", owner.end_mark.index) + 1
        return rest[:colon] + (" {}" if first else " []") + rest[colon:]


def _yaml() -> Yaml:
    yaml = Yaml(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 100_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _children(node: Any) -> list[tuple[str | int, Any, Any]]:
    """For each child: its key or position, the node that it starts with, and its value."""
    if isinstance(node, MappingNode):
        return [(key.value, key, value) for key, value in node.value]
    return [(index, item, item) for index, item in enumerate(node.value)]


def _descend(node: Any, path: KeyPath) -> tuple[Any, Any]:
    """The node at `path`, after the key that owns it, if one does."""
    owner = None
    for step in path:
        found = [(first, value) for key, first, value in _children(node) if key == step]
        if not found:
            raise Unreadable(f"{step} comes from a merge key")
        owner, node = found[0][0] if isinstance(step, str) else None, found[0][1]
    return owner, node


def _column(mapping: Any) -> int:
    return int(mapping.value[0][0].start_mark.column)


def _dash(text: str, item_start: int) -> int:
    return text.rindex("-", 0, item_start)


def _end(text: str, node: Any) -> int:
    """Where its own text ends. The parser counts the comments after a block as part of it."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return len(text[: node.end_mark.index].rstrip())
    _, first, value = _children(node)[-1]
    if first is not value and (value.value == "" or value.start_mark.index < first.start_mark.index):
        return int(first.end_mark.index)  # No value, or an alias, whose node stands at its anchor.
    return _end(text, value)


def _insert_lines(text: str, after: int, addition: Any, column: int) -> str:
    dumped = io.StringIO()
    _yaml().dump(addition, dumped)
    lines = textwrap.indent(textwrap.dedent(dumped.getvalue()), " " * column)
    at = line_end(text, after)
    if at == line_start(text, at):
        return text[:at] + lines + text[at:]
    return text[:at] + "\n" + lines.rstrip("\n") + text[at:]


YAML = YamlFormat()
