"""The code behind facts: their files, symbols, commits and errors. It follows from stored links, on both clocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...extractors.exchanges.words import has_terminal_output
from ...extractors.loops.signatures import error_lines
from ...extractors.sources.entries import SOME_SUBAGENT
from ...schema.kinds import FactKind, Role
from ...schema.rows import EntityRow, FactRow, ObservationRow
from ...schema.times import SECOND
from ..queries.entities import ENTITY
from ..queries.exchanges import HELD
from ..queries.names import Names
from ..queries.spellings import has_a_file_name
from ..queries.view import View
from ..store.database import Row
from .changes import CHANGES, Commit, Deed, commit_row, deeds_to_symbols, next_commits
from .ties import Setting, Step, Tie, files_tied, names_in, symbol_name

_BESIDE_CHARS = 400
_MOST_SETTINGS = 4
# They outlast the work in which they came up, so only what they name counts.
STANDING_KINDS = (FactKind.RULE, FactKind.PREFERENCE)

_FACTS = f"""
UNWIND $given.ids AS id MATCH (f:Fact {{version_id: id}})
WHERE f.project = $project AND coalesce(f.rule, '') <> 'git history'
RETURN properties(f) AS fact, COLLECT {{
  MATCH (f)-[:SUBJECT_OF|OBJECT|ABOUT]-(e:Entity) WITH DISTINCT e RETURN {ENTITY} ORDER BY e.key
}} AS named, COLLECT {{
  MATCH (f)-[link:STATED_BY]->(a) WHERE link.recorded_at <= $k RETURN a.said_at ORDER BY a.said_at DESC
}}[0] AS last_said, COLLECT {{
  MATCH (f)-[link:EVIDENCE]->(o) WHERE link.recorded_at <= $k AND o.at < $before
  WITH DISTINCT f, o ORDER BY o.at, o.id LIMIT {_MOST_SETTINGS}
  WITH o, head([(f)-[by:STATED_BY]->(a)-[:SAID_IN]->(o) WHERE by.recorded_at <= $k | a.span]) AS span
  RETURN o {{.at, .title, exchange: head([(x)-[held:HOLDS]->(o) WHERE held.recorded_at <= $k | x.id]),
    before: right(left(o.text, coalesce(span[0], 0)), {_BESIDE_CHARS}),
    after: CASE WHEN span IS NULL THEN '' ELSE substring(o.text, span[1], {_BESIDE_CHARS}) END,
    named: [(o)-[m:MENTIONS]->(e) WHERE m.recorded_at <= $k AND e.kind = 'file' AND o.role <> 'DOCUMENT' | e.name]}}
}} AS said
"""
_EXCHANGES = f"""
MATCH (own:Exchange {{id: id}}) RETURN id, [COLLECT {{
  MATCH (own)-[held:HOLDS]->(o) WHERE own.commit IS NULL AND {HELD} AND ({CHANGES} OR o.failed AND o.command IS NOT NULL
    OR o.role = 'USER' AND coalesce(o.author, '') <> '{SOME_SUBAGENT}')
  RETURN [o.id, o.at, o.role = 'USER', coalesce(o.failed, false), coalesce(o.files, []), coalesce(o.symbols, [])]
  ORDER BY o.at, o.position
}}, COLLECT {{
  MATCH (own)-[led:LED_TO*0..1]->(x)-[held:HOLDS]->(o)
  WHERE x.commit IS NOT NULL AND all(link IN led WHERE link.recorded_at <= $k) AND {HELD}
  RETURN {commit_row("x")} ORDER BY x.at, x.id
}}] AS found
"""
_TROUBLE = """
MATCH (o:Observation {id: id}) RETURN id, [properties(o), COLLECT {
  MATCH (o)<-[:FIXES]-(fix)-[:CHANGED]->(edit) WHERE fix.recorded_at <= $k UNWIND edit.files AS file RETURN file
}] AS found
"""


@dataclass
class Code:
    fact: FactRow
    named: Sequence[EntityRow]
    last_said: int
    settings: Sequence[Setting]
    ties: list[Tie] = field(default_factory=list)
    # Those that stated it or carried it out.
    commits: list[Commit] = field(default_factory=list)

    @property
    def named_files(self) -> list[str]:
        return [e["name"] for e in self.named if e["kind"] == "file" or (not e["kind"] and has_a_file_name(e["name"]))]

    @property
    def named_symbols(self) -> list[str]:
        return [symbol_name(each["name"]) for each in self.named if each["kind"] in ("symbol", "error", None)]

    @property
    def clues(self) -> Sequence[Setting]:
        is_standing = self.fact["kind"] in STANDING_KINDS
        return [each for each in self.settings if each.commit or not is_standing]


class Codes:
    """The `Code` of several facts, by version, from a handful of reads."""

    def __init__(self, view: View, version_ids: Sequence[str], names: Names | None = None) -> None:
        self.names = names or Names(view)
        rows = view.read(_FACTS, given={"ids": list(version_ids)})
        exchange_ids = sorted({said["exchange"] for row in rows for said in row["said"] if said["exchange"]})
        exchanges = work_in(view, exchange_ids)
        self.of = {
            row["fact"]["version_id"]: Code(
                row["fact"], row["named"], row["last_said"], [_setting(said, exchanges) for said in row["said"]]
            )
            for row in rows
        }
        codes = list(self.of.values())
        self.deeds = deeds_to_symbols(view, sorted({name for code in codes for name in _symbols(code)}))
        defining = (deed.path for deeds in self.deeds.values() for deed in deeds)
        self.names.learn((), {*defining, *(path for code in codes for path in _paths(code))})
        homes = {name: _homes(deeds) for name, deeds in self.deeds.items()}
        for code in codes:
            text = f"{code.fact['text']} {code.fact.get('reason', '')}"
            code.ties = files_tied(
                text, code.named_files, code.named_symbols, code.clues, homes, self.whole, self.names.is_listed
            )
        self._find_commits(view, codes)

    def whole(self, path: str) -> str:
        return thing.name if (thing := self.names(path)) else path

    def _find_commits(self, view: View, codes: Sequence[Code]) -> None:
        """Where the agent did not commit its edits itself, they went into the next commit of those files."""
        uncommitted = []
        for code in codes:
            tied = {tie.path for tie in code.ties}
            for setting in code.clues:
                if setting.commit:
                    code.commits.append(setting.commit)
                elif edits := [each for each in setting.changes if tied.intersection(map(self.whole, each.files))]:
                    # Git keeps whole seconds.
                    since = edits[0].at - SECOND
                    made = (c for c in setting.led_to if c.at >= since and tied.intersection(map(self.whole, c.files)))
                    if commit := next(made, None):
                        code.commits.append(commit)
                    else:
                        uncommitted.append((code, (since, [file for each in edits for file in each.files])))
        for (code, _), found in zip(uncommitted, next_commits(view, [each for _, each in uncommitted]), strict=True):
            code.commits += [found] if found else []
        for code in codes:
            code.commits = list({commit.sha: commit for commit in code.commits}.values())


def work_in(view: View, exchange_ids: Sequence[str]) -> dict[str, list[list[Any]]]:
    """The steps of each exchange, and its commits."""
    return view.by_id(exchange_ids, _EXCHANGES) if exchange_ids else {}


def code_of(view: View, version_ids: Sequence[str]) -> dict[str, Code]:
    return Codes(view, version_ids).of


def errors_behind(view: View, code: Code) -> list[ObservationRow]:
    """The error that its prompt pasted, and the last failure before it that it explains or that its files fixed."""
    rounds = [[s for s in each.round if s.at <= each.at and (s.failed or s.is_prompt)] for each in code.clues]
    found = view.by_id([step.id for steps in rounds for step in steps], _TROUBLE) if any(rounds) else {}
    names = Names(view).learn((), (tie.path for tie in code.ties))
    tied = {each["name"] for tie in code.ties if (file := names(tie.path)) for each in file.members}
    errors: dict[str, ObservationRow] = {}
    for steps in rounds:
        telling = [found[step.id] for step in steps if step.id in found and error_lines(found[step.id][0]["text"])]
        pasted = [said for said, _ in telling if said["role"] == Role.USER and has_terminal_output(said["text"])]
        failures = [
            call
            for call, fixed_by in telling
            if call["role"] == Role.TOOL and (tied.intersection(fixed_by) or code.fact["kind"] == FactKind.LESSON)
        ]
        errors |= {each["id"]: each for each in (*pasted, *failures[-1:])}
    return list(errors.values())


def _setting(said: Row, exchanges: Mapping[str, list[list[Any]]]) -> Setting:
    steps, made = exchanges.get(said["exchange"], ([], []))
    commits = [Commit(*each) for each in made]
    own = next((each for each in commits if each.id == said["exchange"]), None)
    # A commit's lines are wrapped. In a reply each is a paragraph or an item.
    gap = "\n\n" if own else "\n"
    beside = f"{said['before'].rpartition(gap)[2]} {said['after'].partition(gap)[0]}"
    beside += f"\n{said['title']}" if own else ""
    return Setting(said["exchange"], said["at"], beside, sorted(said["named"]), [Step(*s) for s in steps], commits, own)


def _symbols(code: Code) -> Iterator[str]:
    yield from code.named_symbols
    for setting in code.clues:
        yield from map(symbol_name, names_in(setting.beside, "symbol"))


def _paths(code: Code) -> Iterator[str]:
    yield from code.named_files
    for setting in code.clues:
        yield from (*names_in(setting.beside, "file"), *setting.named)
        yield from (path for change in (*setting.changes, *setting.led_to) for path in change.files)


def _homes(deeds: Sequence[Deed]) -> list[str]:
    """The files that have a symbol now or, if none has, those that had it."""
    last = {deed.path: deed.verb for deed in deeds}
    return [path for path, verb in last.items() if verb != "removed"] or list(last)
