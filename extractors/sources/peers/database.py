"""Another tool's SQLite file, which is opened read-only."""

import sqlite3

from ....schema.errors import BadInput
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
        return (
            [dict(row) for row in self._connection.execute(f"SELECT {chosen} FROM {_quoted(table)}")] if columns else []
        )

    def count(self, table: str) -> int:
        return (
            int(self._connection.execute(f"SELECT count(*) FROM {_quoted(table)}").fetchone()[0])
            if table in self._names
            else 0
        )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
