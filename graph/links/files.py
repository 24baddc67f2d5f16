"""What is known of one file, and which files an error came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...extractors.loops.signatures import signature
from ...schema.names import entity_key
from ...schema.rows import EntityRow, FactRow, ObservationRow
from ..queries.names import Names, Thing
from ..queries.spellings import is_in_the_tree
from ..queries.view import View, believed, holds
from ..work.queries.fixes import list_fixes
from .changes import MENTIONED
from .code import Code, Codes
from .impact import facts_about
from .ties import names_in

_MOST_EXCHANGES, _MOST_FACTS = 100, 300
_MOST_FIXES, _READ_CHARS = 3, 50_000
# Also the facts that were replaced, which are part of a file's story.
_BEGUN = f"f.valid_from <= $v AND {believed('f')} AND coalesce(f.rule, '') <> 'git history'"
_AROUND = f"""
WITH COLLECT {{
  UNWIND $given.ids AS id MATCH (:Entity {{id: id}})<-[link:TOUCHED]-(x) WHERE link.recorded_at <= $k AND x.at < $before
  WITH DISTINCT x RETURN x ORDER BY x.at DESC, x.id LIMIT {_MOST_EXCHANGES}
}} AS exchanges
CALL (exchanges) {{
  UNWIND $given.ids AS id MATCH (:Entity {{id: id}})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) RETURN f, 0 AS rank
  UNION UNWIND exchanges AS x MATCH (x)-[held:HOLDS]->(o) WHERE held.recorded_at <= $k
  UNWIND [each IN o.symbols WHERE split(toLower(each), '#')[0] IN $given.keys | toLower(split(each, '#')[-1])] AS key
  WITH DISTINCT key MATCH (:Entity {{project: $project, key: key}})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact)
  RETURN f, 1 AS rank
  UNION UNWIND exchanges AS x MATCH (x)-[held:HOLDS]->(o)<-[link:EVIDENCE]-(f)
  WHERE held.recorded_at <= $k AND link.recorded_at <= $k RETURN f, 2 AS rank
}}
WITH f, min(rank) AS rank WHERE {_BEGUN}
RETURN f.version_id ORDER BY rank, f.ordinal DESC LIMIT {_MOST_FACTS}
"""
_NAMING = f"UNWIND $ids AS id MATCH (:Entity {{id: id}})<-[m:MENTIONS]-(o) WHERE {MENTIONED}"
_IN_THE_SAME_TURN = f"""
{_NAMING} AND o.role IN ['USER', 'ASSISTANT']
MATCH (o)<-[link:EVIDENCE]-(f) WHERE link.recorded_at <= $k AND {holds("f")}
WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $first RETURN properties(f)
"""
_OBSERVATIONS = f"{_NAMING} WITH DISTINCT o ORDER BY o.at DESC, o.id LIMIT $first RETURN properties(o)"


@dataclass(frozen=True)
class File:
    """A file or a folder. Each part of what is known of it is read when it is asked for."""

    view: View
    names: Names
    given: str

    @classmethod
    def at(cls, view: View, path: str) -> "File":
        parts = path.split("/")
        return cls(view, Names(view).learn(["/".join(parts[:end]) for end in range(1, len(parts) + 1)]), path)

    @property
    def path(self) -> str:
        return thing.name if (thing := self.names(self.given)) else self.given

    @cached_property
    def entities(self) -> list[EntityRow]:
        """Under its whole path first, then as it was otherwise spelt or once called."""
        things = filter(None, (self.names(self.given), *self.names.may_mean(self.path)))
        return [member for thing in things for member in thing.members]

    @cached_property
    def codes(self) -> list[Code]:
        return codes_tied_to(self.view, self.names, self.entities)

    @property
    def ids(self) -> list[str]:
        return [entity["id"] for entity in self.entities]

    def facts(self, first: int, kinds: Sequence[str] | None = None) -> list[FactRow]:
        """Those that name it or are tied to it, and then those from a turn that names it."""
        most = _MOST_FACTS + first if kinds else first
        own = [*facts_about(self.view, self.entities, most), *(code.fact for code in self.codes)]
        own = sorted(filter(self.view.holds, own), key=lambda fact: fact["ordinal"], reverse=True)
        beside = self.view.column(_IN_THE_SAME_TURN, ids=self.ids, first=most)
        return list({f["id"]: f for f in (*own, *beside) if not kinds or f["kind"] in kinds}.values())[:first]

    def folder_facts(self, first: int) -> list[FactRow]:
        parts = self.path.split("/")
        paths = ["/".join(parts[:end]) for end in range(1, len(parts))]
        folders = [member for thing in _things(self.names.learn(paths), paths) for member in thing.members]
        own = [fact["id"] for fact in facts_about(self.view, self.entities, first)]
        return facts_about(self.view, folders, first, own)

    def observations(self, first: int) -> list[ObservationRow]:
        return self.view.column(_OBSERVATIONS, ids=self.ids, first=first)


def codes_tied_to(view: View, names: Names, files: Sequence[EntityRow]) -> list[Code]:
    """Of the facts that are tied to any of these entities, replaced ones included, newest first."""
    keys = {entity["key"] for entity in files}
    versions = view.column(_AROUND, given={"ids": [each["id"] for each in files], "keys": list(keys)}) if keys else []
    found = Codes(view, versions, names).of.values() if versions else ()
    tied = (code for code in found if any(entity_key(tie.path) in keys for tie in code.ties))
    return sorted(tied, key=lambda code: code.fact["ordinal"], reverse=True)


def files_of_error(view: View, error: str, first: int) -> list[File]:
    """The known files that its text names, and then those whose editing made the same error go away before."""
    fixes = list_fixes(view, lines, _MOST_FIXES) if (lines := signature(error)) else []
    edits = (change for fix in fixes for change in fix["changes"] if not change.get("command"))
    paths = [*names_in(error[:_READ_CHARS], "file"), *(path for change in edits for path in change.get("files", ()))]
    names = Names(view).learn((), paths)
    known = dict.fromkeys(thing.name for thing in _things(names, paths) if is_in_the_tree(thing.name))
    return [File(view, names, path) for path in list(known)[:first]]


def _things(names: Names, paths: Sequence[str]) -> list[Thing]:
    return [thing for path in paths if (thing := names(path))]
