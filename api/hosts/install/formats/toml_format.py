"""Edits TOML. A table of ours goes at the end of the file; tomlkit handles files where it cannot stand there."""

import re
import tomllib
from typing import Any

import tomlkit

from .base import KeyPath, Unreadable


class TomlFormat:
    def parse(self, text: str) -> Any:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise Unreadable(f"not valid TOML: {error}") from None

    def add(self, text: str, container: KeyPath, key: str | None, value: Any) -> str:
        if key is not None and isinstance(value, dict):
            gap = "\n" if text.endswith("\n") else "\n\n" if text else ""
            appended = text + gap + _table((*container, key), value)
            try:
                tomllib.loads(appended)
                return appended
            except tomllib.TOMLDecodeError:
                pass  # The container is an inline table, which a header cannot extend.
        document = tomlkit.parse(text)
        if key is None:
            _descend(document, container).append(_inline(value))
        else:
            _descend(document, container)[key] = _inline(value)
        return tomlkit.dumps(document)

    def remove(self, text: str, path: KeyPath) -> str:
        # tomlkit would also drop the comments that lead up to the next table.
        name = r"\s*\.\s*".join(f"[\"']?{re.escape(str(key))}[\"']?" for key in path)
        table = rf"(?m)(?:^\r?\n)?^[ \t]*\[\s*{name}\s*(?:\.[^\]\n]*)?\].*\n?(?:(?:\s*#.*\n)*\s*[^\[#\s].*\n?)*"
        rest, tables = re.subn(table, "", text)
        if tables:
            return rest
        document = tomlkit.parse(text)
        del _descend(document, path[:-1])[path[-1]]
        return tomlkit.dumps(document)


def _descend(node: Any, path: KeyPath) -> Any:
    for key in path:
        node = node[key]
    return node


def _table(path: KeyPath, value: dict[str, Any]) -> str:
    if len(value) == 1 and isinstance(only := next(iter(value.values())), dict):
        return _table((*path, *value), only)
    header = ".".join(tomlkit.key(str(key)).as_string() for key in path)
    lines = (f"{tomlkit.key(key).as_string()} = {_inline(item).as_string()}\n" for key, item in value.items())
    return f"[{header}]\n{''.join(lines)}"


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


TOML = TomlFormat()
