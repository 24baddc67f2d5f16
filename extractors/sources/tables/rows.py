"""The rows of a CSV, TSV or JSON Lines file, each with its line and its cells by field."""

import contextlib
import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ....schema.errors import BadInput

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 30
_NAME_CHARS = 100
# Each line after a stray quotation mark would otherwise be read on to the end of the file.
_LINES_PER_RECORD = 200
_ARRAY = re.compile(r"\s*\[\s*(?=\{)")
_LINE_END = re.compile(r"\r\n?|\n")
_NEXT_VALUE = re.compile(r"[^\s,]")
_NAMES = {
    "subject": "subject subj entity head s",
    "predicate": "predicate pred relation relationship rel property attribute p",
    "object": "object obj tail target o",
    "value": "value",
    "text": "text fact statement sentence",
    "valid_from": "validfrom from start startdate starttime since begin validat validsince effectivefrom date",
    "valid_to": "validto to end enddate endtime until validuntil invalidat effectiveto",
    "kind": "kind",
    "negated": "negated",
    "exclusive": "exclusive",
    "reason": "reason rationale why",
    "tags": "tags tag labels",
    "confidence": "confidence",
    "weight": "weight",
    "supersedes": "supersedes",
    "key": "key",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
_VAGUE = frozenset({"date", "from", "to", "s", "p", "o", "entity", "target"})


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str] = field(default_factory=dict)
    # The columns that fill no field.
    unused: tuple[str, ...] = ()
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Header:
    index: int
    separator: str
    names: list[str]
    fields: list[str | None]


def _is_json(text: str) -> bool:
    return bool(_ARRAY.match(text)) or any(line.lstrip().startswith("{") for line in text.lstrip().split("\n", 3)[:3])


def fields_named(text: str) -> list[str | None]:
    """The fields of the header or of the first records, for telling a table of facts from other files."""
    if _is_json(text):
        return [name for row in islice(_json_rows(text), _LINES_ABOVE_HEADER) for name in row.cells]
    header = _header(_LINE_END.split(text, _LINES_ABOVE_HEADER))
    return header.fields if header else []


def read_rows(text: str) -> Iterator[Row]:
    if _is_json(text):
        return _json_rows(text)
    lines = _LINE_END.split(text)
    header = _header(lines)
    if header is None:
        raise BadInput(
            "no header row was found. Name the columns subject, predicate and object (or value), or name one text."
        )
    if twice := [name for name in header.fields if name and header.fields.count(name) > 1]:
        names = [name for name, filled in zip(header.names, header.fields, strict=True) if filled == twice[0]]
        raise BadInput(f"the columns {' and '.join(map(repr, names))} mean the same. Rename or remove one.")
    return _delimited_rows(lines, header)


def _header(lines: Sequence[str]) -> Header | None:
    candidates = []
    for index, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for separator in _SEPARATORS:
            names = next(_reader([line[:10_000].replace("\0", "")], separator, strict=False), [])
            if describes_facts(fields := fields_of(names)):
                candidates.append(Header(index, separator, names, fields))
    # A title above the table may happen to be "Fact".
    return max(candidates, key=lambda each: (has_triple(each.fields), len(set(each.fields) - {None})), default=None)


def _reader(lines: Iterator[str] | list[str], separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _delimited_rows(lines: Sequence[str], header: Header) -> Iterator[Row]:
    index = header.index + 1
    while index < len(lines):
        line = index + 1
        try:
            cells, index = _record_at(lines, index, header.separator)
        except csv.Error as error:
            index += 1
            yield Row(line, problem=f"a quotation mark is not closed, or a cell is too long ({error}).")
            continue
        cells = [cell.strip() for cell in cells]
        if (
            not any(cells)
            or fields_of(cells) == header.fields
            or (cells[0].startswith(("#", "```")) and not any(cells[1:]))
        ):
            continue
        if any(cells[len(header.names) :]):
            count = f"{len(cells)} cells under {len(header.names)} columns"
            yield Row(line, problem=f"the row has {count}. Put a cell that holds {header.separator!r} in quotes.")
        else:
            yield _row(line, header.names, header.fields, cells)


def _record_at(lines: Sequence[str], start: int, separator: str) -> tuple[list[str], int]:
    """The cells of the record that starts at this line, and where the next starts. A stray quote costs one line."""
    end = start

    def following() -> Iterator[str]:
        nonlocal end
        while end < min(len(lines), start + _LINES_PER_RECORD):
            end += 1
            yield lines[end - 1] + "\n"

    try:
        return next(_reader(following(), separator, strict=True), []), end
    except csv.Error:
        if separator == "\t":  # Most tab-separated files do not quote at all.
            return lines[start].split("\t"), start + 1
        if lines[start].count('"') % 2:
            raise
        return next(_reader([lines[start]], separator, strict=False)), start + 1


def _json_texts(whole: str) -> Iterator[tuple[int, str]]:
    """Each record's line and text. Those of an array may span lines; from a fault on, it is read line by line."""
    at, line, counted = 0, 1, 0
    if opening := _ARRAY.match(whole):
        at = opening.end()
        with contextlib.suppress(ValueError, RecursionError):
            while whole.startswith("{", at):
                end = json.JSONDecoder().raw_decode(whole, at)[1]
                line, counted = line + whole.count("\n", counted, at), at
                yield line, whole[at:end]
                at = following.start() if (following := _NEXT_VALUE.search(whole, end)) else len(whole)
    yield from enumerate(whole[at:].split("\n"), line + whole.count("\n", counted, at))


def _json_rows(whole: str) -> Iterator[Row]:
    for line, text in _json_texts(whole):
        text = text.strip().removesuffix(",")
        if text in ("", "[", "]") or text.startswith(("#", "//", "```")):
            continue
        try:
            # Numbers stay as written: version 3.10 is not 3.1.
            record = json.loads(text, parse_float=str, parse_int=str, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            yield Row(line, problem=f"the line is not JSON ({getattr(error, 'msg', 'it is nested too deeply')}).")
            continue
        if not isinstance(record, dict):
            yield Row(line, problem="the line is not a JSON object.")
            continue
        fields = fields_of(record)
        nested = [
            name
            for (name, value), filled in zip(record.items(), fields, strict=True)
            if filled and any(map(_is_nested, value if filled == "tags" and isinstance(value, list) else [value]))
        ]
        if nested:
            yield Row(line, problem=f"{nested[0]!r} holds a list or an object. Give one plain value.")
        else:
            yield _row(line, list(record), fields, [_cell(value) for value in record.values()])


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def _cell(value: object) -> str:
    """Only a column that fills no field can hold an object or a list of lists, and its text is never used."""
    if isinstance(value, dict):
        return "{}"
    if isinstance(value, list):
        return ",".join("[]" if _is_nested(each) else _cell(each) for each in value)
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)


def _row(line: int, names: Sequence[str], fields: Sequence[str | None], cells: Sequence[str]) -> Row:
    filled = [(name, field, cell) for name, field, cell in zip(names, fields, cells, strict=False) if cell]
    unused = tuple(name.strip() or "(unnamed)" for name, field, _ in filled if not field)
    return Row(line, {field: cell for _, field, cell in filled if field}, unused)


def fields_of(names: Iterable[str]) -> list[str | None]:
    """The field that each column fills. A vague name, such as `date`, gives way to an exact one beside it."""
    plain = [re.sub(r"\(.*\)|[\W_]", "", name[:_NAME_CHARS].casefold()) for name in names]
    exact = {_FIELD_OF.get(name) for name in plain if name not in _VAGUE}
    return [None if name in _VAGUE and _FIELD_OF[name] in exact else _FIELD_OF.get(name) for name in plain]


def has_triple(fields: Iterable[str | None]) -> bool:
    given = set(fields)
    return {"subject", "predicate"} <= given and bool({"object", "value"} & given)


def describes_facts(fields: Iterable[str | None]) -> bool:
    given = set(fields)
    return has_triple(given) or "text" in given
