"""What names stand for. A file is one thing under every spelling and former path, as an entity is under its aliases.

This is worked out when it is read, so it has both clocks and nothing is stored.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...schema.files import DELETED, FILE_STATUS, RENAMED_TO
from ...schema.names import entity_key
from ...schema.rows import EntityRow, FactRow
from ..store.database import Row
from .entities import ENTITY
from .spellings import ends_with, file_name, has_a_file_name, meant_by
from .view import View, believed, holds, in_force

# An entity with more than these says little about what two records that name it have in common.
MOST_MENTIONS, MOST_FACTS_ABOUT = 50, 30
_MOST_ROUNDS = 12


def _counted(link: str, test: str, most: int) -> str:
    """Cypher: how many such links `e` had, counting no further than just past `most`."""
    return f"COUNT {{ MATCH (e)<-[link:{link}]-(n) WHERE {test} RETURN 1 LIMIT {most + 1} }}"


_BY_GIT = f"f.host = 'git' AND NOT f.negated AND {holds('f')} AND {in_force('f')}"
_ENTITIES = f"""
UNWIND $given.asked AS asked
CALL (asked) {{
  UNWIND $projects AS project MATCH (e:Entity {{project: project, key: asked[0]}}) RETURN e
  UNION WITH '/' + asked[0] AS ending WHERE asked[1]
  MATCH (e:Entity) USING TEXT INDEX e:Entity(key) WHERE e.key ENDS WITH ending AND e.project IN $projects RETURN e
}}
WITH asked, e WHERE e.recorded_at <= $k
WITH asked, collect(e) AS found UNWIND found AS e
RETURN {ENTITY} AS entity,
  [(e)-[link:MERGED_INTO]->(other) WHERE {believed("link")} | other.key] AS merged_into,
  [(e)<-[link:MERGED_INTO]-(other) WHERE {believed("link")} | other.key] + CASE WHEN asked[1]
    THEN [(e)<-[:OBJECT]-(f) WHERE f.predicate_key = '{RENAMED_TO}' AND {_BY_GIT} | f.subject_key] ELSE []
  END AS former,
  CASE WHEN asked[1] THEN head(COLLECT {{
    MATCH (e)-[:SUBJECT_OF]->(f) WHERE {_BY_GIT}
      AND (f.predicate_key = '{RENAMED_TO}' OR f.predicate_key = '{FILE_STATUS}' AND f.value = '{DELETED}')
    RETURN properties(f) ORDER BY f.ordinal DESC
  }}) END AS departure,
  CASE WHEN size(found) > 1 OR asked[1] AND NOT $counting THEN EXISTS {{
    MATCH (e)<-[link:MENTIONS]-(o) WHERE link.recorded_at <= $k AND any(file IN o.files WHERE toLower(file) = e.key)
  }} END AS is_listed,
  CASE WHEN $counting THEN [
    {_counted("MENTIONS", "link.recorded_at <= $k", MOST_MENTIONS)},
    {_counted("ABOUT", f"n:Fact AND {holds('n')}", MOST_FACTS_ABOUT)},
    COUNT {{ (e)-[:SUBJECT_OF|OBJECT]-() }}
  ] ELSE [0, 0, 0] END AS counts
"""


@dataclass(frozen=True)
class Thing:
    # Under its present, whole name.
    entity: EntityRow
    # All the entities that stand for it, itself first.
    members: tuple[EntityRow, ...]
    is_file: bool
    mentions: int = 0
    facts_about: int = 0
    # Whatever the view's time.
    triples: int = 0

    @property
    def key(self) -> str:
        return self.entity["key"]

    @property
    def name(self) -> str:
        return self.entity["name"]

    @property
    def ids(self) -> list[str]:
        return [member["id"] for member in self.members]


class Names:
    """It keeps what it has read. Only with `counting` do things have their counts."""

    def __init__(self, view: View, counting: bool = False) -> None:
        self._view, self._counting = view, counting
        self._asked: set[tuple[str, bool]] = set()
        self._rows: dict[str, dict[str, Row]] = defaultdict(dict)
        self._by_file_name: dict[str, list[str]] = {}
        self._next: dict[str, str] = {}
        self._things: dict[str, Thing] = {}

    def learn(self, names: Iterable[str], files: Iterable[str] = ()) -> "Names":
        """`files` are known to be files, whatever their shape."""
        wanted = {*map(_question, map(entity_key, names)), *((file_name(entity_key(each)), True) for each in files)}
        if not (wanted := wanted - self._asked):
            return self
        for _ in range(_MOST_ROUNDS):
            self._asked |= wanted
            rows = self._view.read(_ENTITIES, given={"asked": sorted(map(list, wanted))}, counting=self._counting)
            for row in rows:
                self._rows[row["entity"]["key"]][row["entity"]["project"]] = row
            wanted = {_question(key) for row in rows for key in _leads(row)}
            wanted |= {(file_name(row["entity"]["key"]), True) for row in rows if row["entity"]["kind"] == "file"}
            if not (wanted := wanted - self._asked):
                break
        self._join()
        return self

    def __call__(self, name: str) -> Thing | None:
        """A path need not have been written down in just this way."""
        key = entity_key(name)
        return self._things.get(key) or self._things.get(self._meant(key, self._spellings(key)))

    def known(self, key: str) -> Thing | None:
        return self._things.get(key)

    def is_listed(self, path: str) -> bool:
        """Whether a tool call or a commit gave it, under any of its names."""
        thing = self(path)
        return thing is not None and any(self._is_listed(each["key"]) for each in thing.members)

    def departure(self, name: str) -> FactRow | None:
        """The deletion that it ended in, or else the last renaming, if that left this name behind."""
        key = entity_key(name)
        key = key if key in self._rows else self._meant(key, self._spellings(key))
        found = [each for step in self._chain(key) if step in self._rows and (each := self._row(step)["departure"])]
        is_still_so_called = found and "object_id" in found[-1] and ends_with(found[-1]["object_key"], key)
        return found[-1] if found and not is_still_so_called else None

    def may_mean(self, path: str) -> list[Thing]:
        """The shorter spellings that fit this path and others too."""
        key = entity_key(path)
        found = (self._things[each] for each in self._spellings(key) if each != key and ends_with(key, each))
        return [
            each for each in found if ends_with(key, each.key) and not self._is_listed(each.key) and each.key != key
        ]

    def _row(self, key: str) -> Row:
        rows = self._rows[key]
        return rows.get(self._view.project) or next(iter(rows.values()))

    def _is_file(self, key: str) -> bool:
        kind = self._row(key)["entity"]["kind"]
        return kind == "file" or (kind is None and has_a_file_name(key))

    def _is_listed(self, key: str) -> bool:
        row = self._row(key)
        return bool(row["is_listed"] or row["departure"])

    def _spellings(self, key: str) -> list[str]:
        return self._by_file_name.get(file_name(key), [])

    def _meant(self, key: str, spellings: list[str]) -> str:
        return meant_by(key, spellings, spellings if len(spellings) == 1 else set(filter(self._is_listed, spellings)))

    def _chain(self, key: str) -> list[str]:
        chain = [key]
        while (following := self._next.get(chain[-1])) and following not in chain and following in self._rows:
            chain.append(following)
        return chain

    def _join(self) -> None:
        self._by_file_name = defaultdict(list)
        for key in filter(self._is_file, sorted(self._rows)):
            self._by_file_name[file_name(key)].append(key)
        for spellings in self._by_file_name.values():
            listed = set(filter(self._is_listed, spellings))
            self._next |= {key: meant_by(key, spellings, listed) for key in spellings}
        for key in self._rows:
            row = self._row(key)
            if following := next(iter(row["merged_into"]), None) or _renamed_to(row):
                self._next[key] = following
        members = defaultdict(list)
        for key in sorted(self._rows):
            members[self._chain(key)[-1]].append(key)
        for last, keys in members.items():
            own = self._row(last)
            rows = [own, *(row for key in keys for row in self._rows[key].values() if row is not own)]
            counts = map(sum, zip(*(row["counts"] for row in rows), strict=True))
            thing = Thing(own["entity"], tuple(row["entity"] for row in rows), self._is_file(last), *counts)
            self._things |= dict.fromkeys(keys, thing)


def member_ids(view: View, name: str) -> list[str]:
    thing = Names(view).learn([name])(name)
    return thing.ids if thing else []


def things_named(view: View, keys: Sequence[str]) -> dict[str, Thing]:
    names = Names(view).learn(keys)
    return {key: thing for key in keys if (thing := names(key))}


def _question(key: str) -> tuple[str, bool]:
    """What to look up, and whether paths that end in it are wanted too."""
    return (file_name(key), True) if has_a_file_name(key) else (key, False)


def _leads(row: Row) -> Iterator[str]:
    yield from (*row["merged_into"], *row["former"])
    if renamed_to := _renamed_to(row):
        yield renamed_to


def _renamed_to(row: Row) -> str | None:
    return row["departure"]["object_key"] if "object_id" in (row["departure"] or ()) else None
