"""The material for context, read from the fallback. A hook does this itself when the daemon gives no answer."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

from ...extractors.exchanges.bearing import WELL_READ_PASSAGES, Match
from ...extractors.terms import terms as terms_of
from ...schema.branches import is_abandoned, is_in_force, note_of, retired_on
from ...schema.files import PATH_TAG, UNTOLD_TAGS
from ...schema.kinds import ExchangeKind
from ...schema.rows import FactRow
from ...schema.times import OPEN
from ..queries.material import (
    DEPTH,
    DOCUMENT,
    MOST_COUNTED,
    MOST_NAMING,
    MOST_PATH_RULES,
    MOST_TURNS,
    NOTE,
    READ_CHARS,
    Found,
    Passage,
    Reader,
    Retired,
    Said,
    Source,
)

FILE_NAME = "fallback.sqlite"
PASSAGE = re.compile(r"\S.{0,1399}(?=\s|$)|\S{1,1400}", re.DOTALL)
# With an exchange's id, in `links`: it leads to the observations of those that revisit it.
REVISITING = "revisiting:"

_Row = dict[str, Any]
_SPOKEN = "project IN (SELECT value FROM json_each(?)) AND NOT is_tool"
_MATCHING = f"FROM words CROSS JOIN docs ON number = words.rowid WHERE words MATCH ? AND {_SPOKEN}"
_LINKED = f"SELECT row FROM links JOIN docs ON doc = number WHERE id = ? AND {_SPOKEN}"


class Copied:
    """A `Library` that knows only the present, and matches only words.

    `current` gives what to show for a fact's row, if it holds. By default the row's own times decide.
    """

    def __init__(
        self,
        sql: sqlite3.Connection,
        projects: Sequence[str],
        now: int,
        branch: str | None,
        current: Callable[[_Row], _Row | None] | None = None,
    ) -> None:
        self._sql, self._projects, self._now = sql, json.dumps(list(projects)), now
        self._branch = branch
        self._current = current or self._within_its_times

    def search(self, prompt: str, terms: Sequence[str], reader: Reader, by_meaning: bool) -> Found:
        passages = [each for row, said in self._best(terms, DEPTH) for each in self._passages(row, said, set(terms))]
        elsewhere = "AND (session IS NULL OR session IS NOT ?) LIMIT ?"
        count = f"SELECT count(*) FROM (SELECT 1 {_MATCHING} {elsewhere})"
        counts = {term: self._count(count, f'"{term}"', self._projects, reader.session, MOST_COUNTED) for term in terms}
        size = f"SELECT count(*) FROM (SELECT 1 FROM docs WHERE {_SPOKEN} {elsewhere})"
        return Found(passages, counts, self._count(size, self._projects, reader.session, WELL_READ_PASSAGES))

    def sources(self, ids: Sequence[str], reach: Mapping[str, int]) -> list[Source]:
        return [self._source(each, rows[-MOST_TURNS:], reach) for each in ids if (rows := self._held(each))]

    def naming(self, names: Sequence[str]) -> tuple[list[str], list[FactRow]]:
        # A path is one term, and its file's name alone is another.
        spellings = (each for name in names for each in (name, name.rpartition("/")[2]))
        whole = sorted({found[-1] for each in spellings if (found := terms_of(each))})
        named = re.compile(rf"(?<![\w/\\.-])(?:{'|'.join(map(re.escape, names))})(?![\w-])", re.IGNORECASE)
        rows = [row for row, _ in self._best(whole, DEPTH) if named.search(row["text"])]
        said = sorted((row for row in rows if "version_id" not in row), key=lambda row: -row["at"])
        sources = list(dict.fromkeys(row["exchange"] for row in said if row.get("exchange")))
        return sources[:MOST_NAMING], [cast(FactRow, row) for row in rows if "version_id" in row][:MOST_NAMING]

    def path_rules(self) -> list[FactRow]:
        query = f"SELECT row FROM docs WHERE {_SPOKEN} AND is_fact = 1 AND instr(row, ?) ORDER BY at DESC LIMIT ?"
        stored = self._sql.execute(query, (self._projects, f'"{PATH_TAG}', MOST_PATH_RULES)).fetchall()
        return [cast(FactRow, row) for (each,) in stored if (row := self._current(json.loads(each)))]

    def _best(self, terms: Sequence[str], most: int) -> Iterator[tuple[_Row, list[str]]]:
        """Each row that holds, with its terms."""
        query = (
            f"SELECT row, terms FROM (SELECT number {_MATCHING} ORDER BY bm25(words), at DESC LIMIT ?) "
            "CROSS JOIN docs USING (number) CROSS JOIN words ON words.rowid = number"
        )
        phrases = " OR ".join(f'"{term}"' for term in terms)
        for stored, said in self._sql.execute(query, (phrases, self._projects, most)).fetchall() if terms else ():
            if row := self._shown(json.loads(stored)):
                yield row, said.split()

    def _passages(self, row: _Row, said: list[str], wanted: set[str]) -> Iterator[Passage]:
        """Terms are stored for a whole text, and each passage is given its share of them."""
        text, is_fact = row["text"], "version_id" in row
        source = row["id"] if is_fact else row.get("exchange") or row["id"]
        for start, end in (found.span() for found in PASSAGE.finditer(text)):
            own = said[start * len(said) // len(text) : -(-end * len(said) // len(text))]
            if not wanted.isdisjoint(own):
                when = row["said_at" if is_fact else "at"]
                match = Match(source, row["id"], start, end, own)
                fact = cast(FactRow, row) if is_fact else None
                yield Passage(match, row["role"], row.get("session"), when, row.get("source"), fact)

    def _held(self, source_id: str) -> list[_Row]:
        rows = [row for row in self._linked(source_id) if source_id in (row["id"], row.get("exchange"))]
        shown = (row for row in rows if "version_id" not in row and self._shown(row))
        return sorted(shown, key=lambda row: (row["at"], row.get("position", 0)))

    def _source(self, source_id: str, rows: Sequence[_Row], reach: Mapping[str, int]) -> Source:
        first = rows[0]
        alone = DOCUMENT if first["role"] == "DOCUMENT" else NOTE
        later = {row["exchange"]: row["at"] for row in self._linked(REVISITING + source_id)}
        later |= {each: at for row in rows for each, at in row.get("later", ())}
        return Source(
            source_id,
            first.get("exchange_kind") or (ExchangeKind.CONVERSATION if first.get("session") else alone),
            first.get("session"),
            first.get("host"),
            first.get("source"),
            [self._said(row, reach.get(row["id"], READ_CHARS)) for row in rows],
            first.get("files") or (),
            "reverted" in first.get("tags", ()),
            sorted(filter(self._is_in_force, later), key=lambda each: -later[each]),
            title=first.get("title"),
            project=first["project"],
            branch_notes=list(dict.fromkeys(filter(None, map(note_of, rows)))),
            is_in_force=is_in_force(rows[-1], self._branch),
        )

    def _is_in_force(self, exchange: str) -> bool:
        return all(is_in_force(row, self._branch) for row in self._held(exchange)[-1:])

    def _said(self, row: _Row, most_chars: int) -> Said:
        retired = [
            Retired(span, name)
            for statement, span, name in row.get("stated", ())
            if not any(self._current(fact) for fact in self._linked(statement) if "version_id" in fact)
        ]
        return Said(row["id"], row["role"], row.get("author"), row["text"][:most_chars], row["at"], retired)

    def _shown(self, row: _Row) -> _Row | None:
        if "version_id" in row:
            return self._current(row)
        is_untold = row.get("awaits_reading") or not set(row.get("tags", ())).isdisjoint(UNTOLD_TAGS)
        return None if is_untold or (row.get("expires_at") or OPEN) <= self._now else row

    def _within_its_times(self, fact: _Row) -> _Row | None:
        if is_abandoned(fact) or self._branch in retired_on(fact, self._now):
            return None
        return fact if fact["valid_from"] <= self._now < min(fact["valid_to"], fact.get("ended_at", OPEN)) else None

    def _linked(self, link: str) -> list[_Row]:
        return [json.loads(row) for (row,) in self._sql.execute(_LINKED, (link, self._projects)).fetchall()]

    def _count(self, query: str, *parameters: object) -> int:
        return int(self._sql.execute(query, parameters).fetchone()[0])
