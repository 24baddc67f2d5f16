"""The rows that can still be read in a damaged SQLite file, by its documented format.

SQLite itself reaches a row only through the pages above it, and gives up at the first that is missing.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import BinaryIO

Value = int | float | str | bytes | None

# The outbox never sets another, and the file's header may be among what is lost.
_PAGE = 4_096
_TABLE_LEAF = 0x0D
_MOST_LOCAL, _LEAST_LOCAL = _PAGE - 35, (_PAGE - 12) * 32 // 255 - 23
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_LOG_HEADER, _FRAME_HEADER = 32, 24

# For each page's number, the file and the offset of its latest version.
_Places = dict[int, tuple[BinaryIO, int]]


def readable_rows(path: str) -> Iterator[tuple[int, list[Value]]]:
    """The rowid and the values of each whole row, of any table, with the write-ahead log applied."""
    with ExitStack() as stack:
        places: _Places = {}
        with suppress(FileNotFoundError):
            file = stack.enter_context(open(path, "rb"))
            places |= {at // _PAGE + 1: (file, at) for at in range(0, os.path.getsize(path), _PAGE)}
        with suppress(FileNotFoundError):
            places |= _committed_frames(stack.enter_context(open(path + "-wal", "rb")))
        for number in sorted(places.keys() - {1}):
            yield from _rows_on(_page(places, number), places)


def _committed_frames(log: BinaryIO) -> _Places:
    """Frames with another salt are left from before the last checkpoint."""
    salt = log.read(_LOG_HEADER)[16:24]
    committed: _Places = {}
    begun: _Places = {}
    while len(frame := log.read(_FRAME_HEADER + _PAGE)) == _FRAME_HEADER + _PAGE and frame[8:16] == salt:
        number, pages_after_commit = struct.unpack_from(">II", frame)
        begun[number] = (log, log.tell() - _PAGE)
        if pages_after_commit:
            committed |= begun
            begun = {}
    return committed


def _page(places: _Places, number: int) -> bytes:
    file, offset = places[number]
    file.seek(offset)
    try:
        return file.read(_PAGE)
    except OSError:  # A bad sector costs only its own page.
        return b""


def _rows_on(page: bytes, places: _Places) -> Iterator[tuple[int, list[Value]]]:
    if not page or page[0] != _TABLE_LEAF:
        return
    for cell in range(min(int.from_bytes(page[3:5]), _PAGE // 6)):
        try:
            size, at = _varint(page, int.from_bytes(page[8 + 2 * cell : 10 + 2 * cell]))
            rowid, at = _varint(page, at)
            values = _values(_payload(page, at, size, places))
        except (LookupError, ValueError, struct.error):
            continue
        yield rowid, values


def _payload(page: bytes, at: int, size: int, places: _Places) -> bytes:
    if size <= _MOST_LOCAL:
        return page[at : at + size]
    local = _LEAST_LOCAL + (size - _LEAST_LOCAL) % (_PAGE - 4)
    local = local if local <= _MOST_LOCAL else _LEAST_LOCAL
    payload, following = bytearray(page[at : at + local]), page[at + local : at + local + 4]
    seen: set[bytes] = set()
    while len(payload) < size:
        if following in seen:
            raise ValueError("The overflow pages form a ring.")
        seen.add(following)
        overflow = _page(places, int.from_bytes(following))
        payload += overflow[4:]
        following = overflow[:4] if len(overflow) == _PAGE else b""
    return bytes(payload[:size])


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values: list[Value] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else (*_INTEGER_BYTES, 8, 0, 0)[kind]
        values.append(_value(kind, record[start : start + size]))
        start += size
    if start != len(record):
        raise ValueError("The record is not as long as it says.")
    return values


def _value(kind: int, content: bytes) -> Value:
    if kind >= 12:
        return content.decode() if kind % 2 else content
    if kind == 7:
        return float(struct.unpack(">d", content)[0])
    return {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(content, signed=True))


def _varint(content: bytes, at: int) -> tuple[int, int]:
    """Its value and where it ends. None in an outbox takes the ninth byte that the format allows."""
    value = 0
    for place in range(at, at + 8):
        value = value << 7 | content[place] & 0x7F
        if content[place] < 0x80:
            return value, place + 1
    raise ValueError("The number is too large.")
