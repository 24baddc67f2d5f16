"""Why a file, or one function in it, is as it is: the conversations, commits and records that shaped it."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...extractors.exchanges.pieces import pieces_of
from ...extractors.exchanges.words import subject_terms
from ...extractors.sources.entries import SOME_SUBAGENT
from ...extractors.summaries.wording import shortened
from ...schema.files import path_and_name
from ...schema.kinds import ExchangeKind, FactKind, Role
from ...schema.limits import check_count
from ...schema.rows import ExchangeRow, FactRow
from ...schema.times import DAY, SECOND
from ..queries.exchanges import HELD
from ..queries.names import Names
from ..queries.spellings import file_name, is_in_the_tree
from ..queries.view import View
from ..store.database import Row
from .changes import CHANGES, MENTIONED, deeds_to_symbols, revert_of
from .code import Code, Codes
from .files import File, codes_tied_to
from .ties import symbol_name

_MOST_MENTIONS = 1_000
_QUOTE_CHARS, _READ_CHARS = 300, 6_000
_MOST_FACTS, _MOST_SENTENCES, _NAMED_SYMBOLS = 3, 2, 3
_FEWEST_TERMS_OF_A_REQUEST = 3
_GIVES_A_REASON = re.compile(
    r"(?i)\b(?:because|since|so that|, so|otherwise|instead|rather than|to avoid|reason|cause)\b"
)
_LEADS_IN = re.compile(r"^(?:Now )?(?:[Ll]et me|[Ll]et['’]s|I['’]ll)\b|:\W*$")
_REVERTS = re.compile(r"This reverts commit \w+\.?")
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
_TURNS = f"""
MATCH (x:Exchange {{id: id}}) RETURN id, COLLECT {{
  MATCH (x)-[held:HOLDS]->(o) WHERE o.role <> 'TOOL' AND {HELD} AND NOT 'summary' IN coalesce(o.tags, [])
    AND coalesce(o.author, '') <> '{SOME_SUBAGENT}'
  WITH o ORDER BY o.at, o.position, o.id RETURN o {{.id, .role, .at, text: left(o.text, {_READ_CHARS})}}
}} AS found
"""
_COMMITS = "MATCH (x:Exchange {project: $project, commit: id}) RETURN id, properties(x) AS found"


class Quote(NamedTuple):
    role: str
    text: str
    observation_id: str


@dataclass
class Chapter:
    at: int
    why: str
    # None for a fact that was given with no conversation around it.
    exchange: ExchangeRow | None = None
    facts: list[FactRow] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    reverted_by: ExchangeRow | None = None
    weight: float = 0
    revert: str | None = None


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
        found = [each for each in found if each.revert or any(fact["valid_to"] <= view.valid_at for fact in each.facts)]
    # How it began and how it was left are always part of it.
    for chapter in (*found[:1], *found[-1:]):
        chapter.weight += 2
    kept = {id(each) for each in sorted(found, key=lambda each: (-each.weight, -each.at))[:first]}
    found = [each for each in found if id(each) in kept]
    turns = view.by_id([each.exchange["id"] for each in found if each.exchange], _TURNS)
    undoing = view.by_id([each.revert for each in found if each.revert], _COMMITS)
    for chapter in found:
        chapter.reverted_by = undoing.get(chapter.revert or "")
        if chapter.exchange:
            chapter.quotes = _quotes(chapter, turns.get(chapter.exchange["id"], []), subject.word)
    return found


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
        chapters[home].facts = facts[:_MOST_FACTS]
        chapters[home].weight += 2 + min(len(facts), _MOST_FACTS) / 2


def _quotes(chapter: Chapter, turns: Sequence[Row], word: str) -> list[Quote]:
    """What was asked and what came of it, or what a commit or a record gives as its reason."""
    if turns and turns[0]["role"] == Role.DOCUMENT:
        title, _, body = turns[0]["text"].partition("\n")
        body = _REVERTS.sub("", body.rpartition("\n\nCommit ")[0] if "commit" in (chapter.exchange or ()) else body)
        unwrapped = turns[0] | {"text": re.sub(r"(?<=\S)\n(?=[^\s*-])", " ", body)}
        return [_quote(turns[0], title.lstrip("# ")), *_telling([unwrapped], word, chapter.facts)]
    prompts = [turn for turn in turns if turn["role"] == Role.USER]
    before = [turn for turn in prompts if turn["at"] <= chapter.at]
    end = min((turn["at"] for turn in prompts if turn["at"] > chapter.at), default=math.inf)
    # "Yes, do that" is no request.
    requests = [turn for turn in before if len(subject_terms(turn["text"])) >= _FEWEST_TERMS_OF_A_REQUEST] or before
    start = requests[-1]["at"] if requests else -math.inf
    replies = [turn for turn in turns if turn["role"] == Role.ASSISTANT and start <= turn["at"] < end]
    return [*(_quote(turn, turn["text"]) for turn in requests[-1:]), *_telling(replies[::-1], word, chapter.facts)]


def _telling(turns: Sequence[Row], word: str, facts: Sequence[FactRow]) -> list[Quote]:
    """The sentences that name it or give a reason. Failing those, the opening of the first turn."""
    known, named = [fact["text"][-40:].rstrip(".") for fact in facts], re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    weighed = []
    for turn in turns:
        for place, piece in enumerate(each for each in pieces_of(turn["text"]) if not each.is_code):
            text = turn["text"][piece.start : piece.end]
            if len(subject_terms(text)) <= _FEWEST_TERMS_OF_A_REQUEST or _LEADS_IN.search(text):
                continue
            if not any(each in text for each in known):
                weight = 2 * bool(named.search(text)) + bool(_GIVES_A_REASON.search(text))
                opens = (turn is turns[0]) * (1 + (place == 0)) / 2
                weighed.append((weight + opens, turn["at"], place, _quote(turn, text)))
    # Where any sentence names it, the reasons that others give are mostly for something else.
    least = 2 if any(each[0] >= 2 for each in weighed) else 1
    best = sorted((each for each in weighed if each[0] >= least), key=lambda each: -each[0])[:_MOST_SENTENCES]
    return [quote for *_, quote in sorted(best, key=lambda each: each[1:3])]


def _quote(turn: Row, text: str) -> Quote:
    plain = re.sub(r"\[([^\]\n]+)\]\([^)\s]+\)", r"\1", text).replace("**", "").lstrip("-* ")
    return Quote(turn["role"], shortened(" ".join(plain.split()), _QUOTE_CHARS), turn["id"])
