"""Another tool's files, in SQLite or JSON. They are only read, and damage is refused by name."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from ....schema.errors import BadInput
from ..source import Source
from .store import Record


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        # One snapshot for all the tables, since the tool may be running.
        connection.execute("BEGIN")
        verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict != "ok":
            raise BadInput(f"The database is damaged ({' '.join(verdict.split())[:200]}).")
        self._names = {row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def rows(self, table: str, *needed: str) -> list[Record]:
        """Empty for a table that is absent, unless columns of it are `needed`."""
        columns = [row[0] for row in self._connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        if missing := [name for name in needed if name not in columns]:
            raise BadInput(
                f"Its table {table} has no column {missing[0]}, so it is of a version that everwhen does not know."
            )
        chosen = ", ".join(_quoted(name) for name in columns if name != "embedding")
        rows = self._connection.execute(f"SELECT {chosen} FROM {_quoted(table)}") if columns else ()
        return [dict(row) for row in rows]

    def count(self, table: str) -> int:
        query = f"SELECT count(*) FROM {_quoted(table)}"
        return int(self._connection.execute(query).fetchone()[0]) if table in self._names else 0


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def loaded(text: object, what: str) -> Any:
    try:
        return json.loads(text, strict=False) if isinstance(text, str | bytes) and text else None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{what} is not valid JSON ({error}).") from None


def objects_in(source: Source) -> Iterator[Record]:
    """The records of a JSON Lines file, even where several have run together on one line."""
    decoder = json.JSONDecoder(strict=False)
    for number, line in enumerate(source.text().split("\n"), 1):
        at = 0
        while (at := _next_mark(line, at)) < len(line):
            try:
                record, at = decoder.raw_decode(line, at)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise BadInput(f"Line {number} of {source.name} is not a JSON object. Mend or remove that line.")
            yield record


def _next_mark(line: str, at: int) -> int:
    # Some writers put the two characters of an escaped line break between records.
    while at < len(line) and (line[at] in " \t\ufeff" or line.startswith("\\n", at)):
        at += 2 if line[at] == "\\" else 1
    return at
