"""The export file: JSON Lines with a header, each project's nodes and then its links, and a checksum at the end.

docs/export.md describes it. Whatever a release wrote must stay readable here.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .errors import BadInput, StoreTooNew
from .times import OPEN, format_instant, parse_instant

Line = dict[str, Any]

FORMAT = "everwhen-export"
VERSION = 1

_TIME_NAME = re.compile(r"at|until|through|.+_at|(valid|recorded)_(from|to)")
_OPEN_END = "open"
_FIELD_TYPES = {"graph_format": int, "project": str, "node": str, "link": str, "properties": dict, "times": dict}


def header(graph_format: int, known_at: int) -> Line:
    return {"format": FORMAT, "version": VERSION, "graph_format": graph_format, "known_at": format_instant(known_at)}


def readable(properties: Mapping[str, Any]) -> Line:
    """Splits the times off, and writes them in ISO 8601."""
    times = {
        name: _OPEN_END if value == OPEN else format_instant(value)
        for name, value in sorted(properties.items())
        if type(value) is int and _TIME_NAME.fullmatch(name) and (value == OPEN or abs(value) < OPEN // 8)
    }
    others = {name: value for name, value in sorted(properties.items()) if name not in times and name != "project"}
    return {"properties": others, "times": times}


def stored(line: Line) -> dict[str, Any]:
    times = {name: OPEN if text == _OPEN_END else parse_instant(text) for name, text in line["times"].items()}
    return dict(line["properties"]) | times


def encoded(lines: Iterable[Line]) -> Iterator[bytes]:
    """Each line, and then the trailer."""
    checksum, count = hashlib.sha256(), 0
    for line in lines:
        content = json.dumps(line, ensure_ascii=False).encode()
        checksum.update(content + b"\n")
        count += 1
        yield content + b"\n"
    yield json.dumps({"end": FORMAT, "lines": count, "sha256": checksum.hexdigest()}).encode() + b"\n"


def decoded(content: Iterable[bytes]) -> Iterator[Line]:
    """Every line, the trailer last. Damage may show only at the end, so read it all once before acting on any of it.

    A byte order mark, blank lines and other line ends, which come from copying the file, are not damage.
    """
    checksum, count, ended = hashlib.sha256(), 0, False
    for number, raw in enumerate(content, 1):
        if not (raw := raw.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        line = _parsed(raw, number)
        if ended:
            raise _damaged(f"line {number} comes after its end")
        if count == 0:
            _check_header(line)
        ended = line.get("end") == FORMAT
        if ended and (line.get("lines"), line.get("sha256")) != (count, checksum.hexdigest()):
            raise _damaged("its checksum does not match, so it was altered")
        checksum.update(raw + b"\n")
        count += 1
        yield line
    if not ended:
        raise _damaged("its last line is missing, so it was truncated")


def _parsed(raw: bytes, number: int) -> Line:
    try:
        line = json.loads(raw.decode())
    except (ValueError, RecursionError):
        line = None
    if not isinstance(line, dict):
        raise _damaged(f"line {number} is not a JSON object in UTF-8, so it was truncated or altered")
    if wrong := [name for name, kind in _FIELD_TYPES.items() if name in line and not isinstance(line[name], kind)]:
        raise _damaged(f"the {wrong[0]} on line {number} is of the wrong type")
    return line


def _check_header(line: Line) -> None:
    if line.get("format") != FORMAT or not isinstance(line.get("version"), int):
        raise _damaged("its first line is not the header")
    if line["version"] > VERSION:
        raise StoreTooNew(f"This export has format {line['version']}, from a newer everwhen. Upgrade to read it.")


def _damaged(why: str) -> BadInput:
    return BadInput(f"This export is damaged: {why}. Nothing was imported.")
