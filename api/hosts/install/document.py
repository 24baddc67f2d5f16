"""A configuration file under edit. Each change is checked by parsing the result, and can be taken back exactly."""

import copy
from typing import Any

from .formats.base import Format, KeyPath, Unreadable

ABSENT: Any = object()
# Where, how many characters were put in, and the text that they replaced.
Splice = tuple[int, int, str]


class Document:
    def __init__(self, text: str, format: Format) -> None:
        self.text = text
        self.splices: list[Splice] = []
        self._format = format
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
        self._data = self._parse(self._body())
        if not isinstance(self._data, dict):
            raise Unreadable("its top level is not a mapping")

    def get(self, path: KeyPath) -> Any:
        return _lookup(self._data, path)

    def missing(self, path: KeyPath) -> list[KeyPath]:
        """The path and those of its ancestors that do not exist, outermost first."""
        return [path[:depth] for depth in range(1, len(path) + 1) if self.get(path[:depth]) is ABSENT]

    def put(self, path: KeyPath, value: Any) -> None:
        if self.get(path) is not ABSENT:
            self.remove(path)
        while (parent := self.get(path[:-1])) is ABSENT or parent is None:
            path, value = path[:-1], {path[-1]: value}
            if parent is None:
                self.remove(path)
        if not isinstance(parent, dict):
            raise Unreadable(f"{dotted(path[:-1])} is not a mapping")
        expected = copy.deepcopy(self._data)
        _lookup(expected, path[:-1])[path[-1]] = value
        self._accept(self._format.add(self._body(), path[:-1], str(path[-1]), value), expected, path)

    def append(self, path: KeyPath, value: Any) -> None:
        items = self.get(path)
        if items is ABSENT or items is None:
            return self.put(path, [value])
        if not isinstance(items, list):
            raise Unreadable(f"{dotted(path)} is not a list")
        expected = copy.deepcopy(self._data)
        _lookup(expected, path).append(value)
        return self._accept(self._format.add(self._body(), path, None, value), expected, path)

    def remove(self, path: KeyPath) -> None:
        expected = copy.deepcopy(self._data)
        del _lookup(expected, path[:-1])[path[-1]]
        body = self._format.remove(self._body(), path)
        if len(path) > 1 and _lookup(expected, path[:-1]) == {} and _lookup(self._parse(body), path[:-1]) is ABSENT:
            del _lookup(expected, path[:-2])[path[-2]]  # A TOML table that only its child's header implied.
        self._accept(body, expected, path)

    def _body(self) -> str:
        body = self.text[len(self._mark) :]
        return body.replace("\r\n", "\n") if self._crlf else body

    def _parse(self, body: str) -> Any:
        try:
            data = self._format.parse(body)
            # YAML aliases share objects, and an edit that leaks through one must show as a difference.
            return _unshared(data)
        except RecursionError:
            raise Unreadable("it is nested too deeply") from None

    def _accept(self, body: str, expected: Any, path: KeyPath) -> None:
        try:
            as_meant = self._parse(body) == expected
        except Unreadable:
            as_meant = False
        if not as_meant:
            raise Unreadable(f"{dotted(path)} is written in a form that cannot be edited safely")
        text = self._mark + (body.replace("\n", "\r\n") if self._crlf else body)
        self.splices.append(_splice(self.text, text))
        self.text, self._data = text, expected


def taken_back(text: str, splices: list[Splice]) -> str:
    for at, length, replaced in reversed(splices):
        text = text[:at] + replaced + text[at + length :]
    return text


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def _splice(old: str, new: str) -> Splice:
    head = _common_length(old, new)
    tail = _common_length(old[head:][::-1], new[head:][::-1])
    return head, len(new) - head - tail, old[head : len(old) - tail]


def _common_length(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _lookup(data: Any, path: KeyPath) -> Any:
    for key in path:
        if isinstance(data, dict):
            data = data.get(key, ABSENT)
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return ABSENT
    return data


def _unshared(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _unshared(value) for key, value in data.items()}
    return [_unshared(item) for item in data] if isinstance(data, list) else data
