"""Why a file, or one function in it, is as it is: the conversations, commits and records that shaped it."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...schema.files import path_and_name
from ...schema.kinds import ExchangeKind, FactKind
from ...schema.limits import check_count
from ...schema.rows import FactRow
from ...schema.times import DAY, SECOND
from ..queries.exchanges import HELD
from ..queries.names import Names
from ..queries.spellings import file_name, is_in_the_tree
from ..queries.view import View
from ..store.database import Row
from .changes import CHANGES, MENTIONED, deeds_to_symbols, revert_of
from .chapters import Chapter, most_telling, taken_back
from .code import Code, Codes
from .files import File, codes_tied_to
from .ties import symbol_name
from .troubles import troubles_of

_MOST_MENTIONS = 1_000
_WEIGHED_FACTS, _NAMED_SYMBOLS = 3, 3
_OF_FOLDER = """
MATCH (e:Entity) WHERE e.project = $project AND e.key STARTS WITH $prefix AND e.kind = 'file' AND e.recorded_at <= $k
WITH e ORDER BY e.key LIMIT 2000 RETURN e {.id, .key, .name, .project}
"""
_NAMING_FACTS = """
UNWIND $ids AS id MATCH (:Entity {id: id})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact)
WHERE f.valid_from <= $v AND f.recorded_from <= $k AND f.recorded_to > $k
WITH DISTINCT f RETURN f.version_id ORDER BY f.ordinal DESC LIMIT 50
"""
_SIGNS = f"""
WITH COLLECT {{
  MATCH (x:Exchange)<-[:REVERTS]-() WHERE $undone AND x.project = $project AND x.commit IS NOT NULL RETURN x.at
}} AS reverted
CALL (reverted) {{
  UNWIND $given.ids AS id MATCH (e:Entity {{id: id}})<-[m:MENTIONS]-(o) WHERE {MENTIONED}
    AND ({CHANGES} OR o.role <> 'TOOL' AND NOT 'summary' IN coalesce(o.tags, []))
    AND (NOT $undone OR any(at IN reverted WHERE at - {DAY} <= o.at <= at + {SECOND}))
  WITH o, collect(e.id) AS named ORDER BY o.at DESC, o.id LIMIT {_MOST_MENTIONS} RETURN o, named
  UNION UNWIND $given.commits AS sha MATCH (x:Exchange)-[held:HOLDS]->(o)
  WHERE x.project = $project AND x.commit STARTS WITH sha AND {HELD} RETURN o, [] AS named
}}
MATCH (x:Exchange)-[held:HOLDS]->(o) WHERE held.recorded_at <= $k
WITH x, o, named ORDER BY o.at, o.position, o.id
WITH x, collect(o {{.id, .at, .files, .symbols, .removed, .rewritten, named, changes: {CHANGES}}}) AS signs
RETURN properties(x) AS exchange, signs, {revert_of("x")} AS revert, COLLECT {{
  MATCH (x)-[link:LED_TO]->(made) WHERE link.recorded_at <= $k RETURN made.id
}} AS led_to
"""


@dataclass
class _Subject:
    keys: set[str]
    ids: list[str]
    # Those of the symbol's own name.
    symbol_ids: list[str]
    symbol: str | None
    commits: Sequence[str]
    codes: list[Code]
    # What a sentence calls it.
    word: str

    def names_of(self, sign: Row, verb: str) -> list[str]:
        listed = map(path_and_name, sign[verb] or ())
        return [name for path, name in listed if path.casefold() in self.keys and self.symbol in (None, name)]


def story(
    view: View, path: str | None, symbol: str | None, commits: Sequence[str], undone: bool, first: int
) -> list[Chapter]:
    """The `first` most telling chapters, oldest first. With `commits`, only those count as having changed it."""
    check_count("first", first)
    subject = _subject(view, path, symbol and symbol_name(symbol), commits)
    rows = view.read(_SIGNS, given={"ids": subject.ids + subject.symbol_ids, "commits": list(commits)}, undone=undone)
    made = {row["exchange"]["id"]: row for row in rows if "commit" in row["exchange"] and _chapter(row, subject, {})}
    chapters = {row["exchange"]["id"]: chapter for row in rows if (chapter := _chapter(row, subject, made))}
    for row in rows:
        reverts = [each["revert"] for each in _commits_of(row, made)]
        if reverts and all(reverts) and row["exchange"]["id"] in chapters:
            chapters[row["exchange"]["id"]].revert = reverts[-1][0]
    _add_facts(chapters, subject.codes)
    found = sorted(chapters.values(), key=lambda each: (each.at, each.why))
    if undone:
        found = taken_back(view, found)
    # How it began and how it was left are always part of it.
    for chapter in (*found[:1], *found[-1:]):
        chapter.weight += 2
    failed_only = _add_troubles(view, chapters, subject)
    named = re.compile(rf"(?<!\w){re.escape(subject.word)}(?!\w)")
    return most_telling(view, found if undone else found + failed_only, first, lambda text: bool(named.search(text)))


def _subject(view: View, path: str | None, symbol: str | None, commits: Sequence[str]) -> _Subject:
    names = Names(view).learn([symbol] if symbol else [])
    named = names(symbol) if symbol else None
    # A plain word such as `run` mostly means something else.
    symbol_ids = named.ids if named and (path is None or named.entity.get("kind") == "symbol") else []
    homes = dict.fromkeys(deed.path for deed in deeds_to_symbols(view, [symbol]).get(symbol, ())) if symbol else {}
    files = [File.at(view, each) for each in ([path] if path else list(homes)[-_NAMED_SYMBOLS:])]
    entities = [entity for file in files for entity in file.entities]
    if path and not symbol:
        entities += view.column(_OF_FOLDER, prefix="" if path == "." else f"{path.casefold()}/")
    keys, ids = {entity["key"] for entity in entities}, [entity["id"] for entity in entities]
    codes = codes_tied_to(view, names, entities)
    if symbol:
        codes = [code for code in codes if any(symbol in tie.symbols for tie in code.ties)]
    elif commits:
        codes = [code for code in codes if any(each.sha.startswith(tuple(commits)) for each in code.commits)]
    if versions := view.column(_NAMING_FACTS, ids=symbol_ids if symbol or commits else ids):
        codes += Codes(view, versions, names).of.values()
    codes = list({code.fact["version_id"]: code for code in codes}.values())
    word = symbol or file_name(files[0].path if files else "")
    return _Subject(keys, ids, symbol_ids, symbol, commits, codes, word)


def _chapter(row: Row, subject: _Subject, made: Mapping[str, Row]) -> Chapter | None:
    """`made` are the commits that changed it."""
    exchange, is_narrowed = row["exchange"], bool(subject.symbol or subject.commits)
    is_commit = exchange["kind"] == ExchangeKind.COMMIT
    edits = [s for s in row["signs"] if s["changes"] and any(f.casefold() in subject.keys for f in s["files"])]
    if subject.commits and is_commit:
        edits = row["signs"][:1] if exchange["commit"].startswith(tuple(subject.commits)) else []
    elif is_narrowed:
        own = [
            s for s in edits if subject.symbol and (subject.names_of(s, "symbols") or subject.names_of(s, "removed"))
        ]
        # An edit inside a function often does not say which. The commit does.
        edits = own or (edits if any(each in made for each in row["led_to"]) else [])
    wanted = set(subject.symbol_ids if is_narrowed else subject.ids)
    talk = [sign for sign in row["signs"] if wanted.intersection(sign["named"]) and not sign["changes"]]
    if edits:
        widest = max(len(sign["files"] or ()) for sign in edits)
        weight = 1 + (2 / math.sqrt(widest or 1) if is_commit else min(len(edits), 6) / 3) + 2 * bool(row["revert"])
        revert = row["revert"] and row["revert"][0]
        return Chapter(edits[0]["at"], _deed(edits, subject, is_commit), exchange, weight=weight, revert=revert)
    if talk and not is_commit:
        is_record = exchange["kind"] == ExchangeKind.DECISION_RECORD
        why = f"{'Names' if is_record else 'Discussed'} {subject.word}."
        return Chapter(talk[0]["at"], why, exchange, weight=4 if is_record else min(len(talk), 5) / 4)
    return None


def _commits_of(row: Row, made: Mapping[str, Row]) -> list[Row]:
    """Those of `made` that a conversation led to or, if it committed nothing itself, the next after its edits."""
    edited_at = [sign["at"] for sign in row["signs"] if sign["changes"]]
    if row["led_to"] or "commit" in row["exchange"] or not edited_at:
        return [made[each] for each in row["led_to"] if each in made]
    later = (each for each in made.values() if -SECOND <= each["exchange"]["at"] - edited_at[-1] <= DAY)
    return sorted(later, key=lambda each: each["exchange"]["at"])[:1]


def _deed(edits: Sequence[Row], subject: _Subject, is_commit: bool) -> str:
    verbs = {"rewritten": "Rewrote", "symbols": "Changed" if is_commit else "Edited", "removed": "Removed"}
    for verb, word in verbs.items():
        if names := list(dict.fromkeys(name for edit in edits for name in subject.names_of(edit, verb))):
            more = f" and {len(names) - _NAMED_SYMBOLS} more" if names[_NAMED_SYMBOLS:] else ""
            return f"{word} {', '.join(names[:_NAMED_SYMBOLS])}{more}."
    listed = (file for edit in edits for file in edit["files"] or () if file.casefold() in subject.keys)
    files = list(dict.fromkeys(filter(is_in_the_tree, listed)))
    is_rewritten = any(file in (edit["rewritten"] or ()) for edit in edits for file in files)
    return f"{verbs['rewritten' if is_rewritten else 'symbols']} {', '.join(files[:_NAMED_SYMBOLS]) or subject.word}."


def _add_facts(chapters: dict[str, Chapter], codes: Sequence[Code]) -> None:
    told: dict[str, list[FactRow]] = defaultdict(list)
    for code in sorted(codes, key=lambda each: (each.fact["kind"] == FactKind.FACT, each.fact["ordinal"])):
        fact = code.fact
        if home := next((each.exchange for each in code.settings if each.exchange in chapters), None):
            told[home].append(fact)
        else:
            chapters[fact["version_id"]] = Chapter(fact["valid_from"], "Stated.", facts=[fact], weight=3)
    for home, facts in told.items():
        chapters[home].facts = facts
        chapters[home].weight += 2 + min(len(facts), _WEIGHED_FACTS) / 2


def _add_troubles(view: View, chapters: Mapping[str, Chapter], subject: _Subject) -> list[Chapter]:
    """Returns a chapter for each exchange that has nothing of it but an error, unless it is only some lines."""
    added: dict[str, Chapter] = {}
    for exchange, trouble in troubles_of(view, subject.ids + subject.symbol_ids, subject.keys, subject.symbol):
        if chapter := chapters.get(exchange["id"]):
            chapter.troubles.append(trouble)
        elif subject.symbol or not subject.commits:
            failed = Chapter(trouble.failure["at"], f"Failed: {trouble.lines[0]}", exchange)
            added.setdefault(exchange["id"], failed).troubles.append(trouble)
    return list(added.values())
