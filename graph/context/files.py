"""What is worth knowing on first touching a file: the rules about it, its reverts, and why it is as it is."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...extractors.exchanges.words import opens_with_an_answer, picks_from_a_list, proposes, subject_terms
from ...extractors.globs import covers
from ...schema.kinds import ExchangeKind
from ...schema.rows import FactRow
from ..queries.material import Library, Reader, Source, deserves_a_line, paths_of
from .host_files import is_loaded_by
from .telling import Chosen, Selection, is_focused, message_of

_MOST_FOLDERS = 8
_MOST_SOURCES = 3
# A commit or a conversation about many files is about none of them.
_MOST_FILES = 4
_FEWEST_TERMS_OF_A_RULING = 4
_LONGEST_RULING_CHARS = 800
_FEWEST_TERMS_OF_A_REASON = 8
# Without its folder such a name could be any of a dozen files.
_COMMON_NAME = re.compile(r"(?i)(?:index|main|mod|lib|__\w+__|readme|types?|utils?|page|route|conftest|package)\.\w+")
_FILE_NAME = re.compile(r"\b[\w-]{2,}\.(?:py|go|rs|[jt]sx?|rb|java|kt|swift|c|cpp|cs|php|sql|sh|md|ya?ml|toml)\b")
_REVERTS = re.compile(r"\b[Rr]everts commit [0-9a-f]{7}")


def for_file(library: Library, path: str, reader: Reader, symbols: Sequence[str] = ()) -> Selection:
    """`symbols` are names that the file defines."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")][-_MOST_FOLDERS:]
    # `a/util.py` in a text is not `b/util.py`, but a bare `retry.py` may be either.
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    names = [*(tail for tail in tails if tail == tails[0] or not _COMMON_NAME.fullmatch(tail)), *symbols]
    selection = for_names(library, names, reader, tails[:1])
    rules = [each for each in library.path_rules() if paths_of(each) and covers(paths_of(each), path)]
    own = [each for each in selection.facts if not paths_of(each)]
    return selection._replace(facts=[*own, *(each for each in rules if _is_worth_telling(each, reader))])


def for_names(library: Library, names: Sequence[str], reader: Reader, paths: Sequence[str] = ()) -> Selection:
    """A commit counts only if it changed one of the `paths`, where there are any."""
    if not names:
        return Selection()
    ids, facts = library.naming(names)
    named = re.compile(rf"(?<![\w/\\.-])(?:\./)?(?:{'|'.join(map(re.escape, names))})(?![\w-])", re.IGNORECASE)
    sources = library.sources([each for each in ids if each not in reader.told], {}) if ids else []
    weighed = [(_weight(each, named, paths), each) for each in sources if not is_loaded_by(reader.host, each.origin)]
    best = sorted((each for each in weighed if each[0]), key=lambda each: (-each[0], -each[1].at))[:_MOST_SOURCES]
    chosen = [Chosen(each, weight * 0.8**place) for place, (weight, each) in enumerate(best)]
    known = {*reader.told, *(each.id for _, each in best)}
    if later := [each for found in chosen[:1] for each in found.source.later[:2] if each not in known]:
        chosen += [Chosen(each, 1) for each in library.sources(later, {}) if is_focused(each)]
    return Selection([fact for fact in facts if _is_worth_telling(fact, reader)], chosen, facts_share=1)


def _weight(source: Source, named: re.Pattern[str], paths: Sequence[str]) -> float:
    if source.kind == ExchangeKind.DECISION_RECORD:
        return 0.8
    if source.kind == ExchangeKind.COMMIT:
        message = message_of(source)
        changed = not paths or any(f"/{path}".endswith(f"/{file}") for path in paths for file in source.files)
        if changed and _REVERTS.search(message):
            return 1
        explains = len(set(subject_terms(message.partition("\n")[2]))) >= _FEWEST_TERMS_OF_A_REASON
        is_about_it = named.search(message) or len(source.files) <= _MOST_FILES
        return 0.8 if changed and explains and is_about_it and not source.reverted else 0
    said = "\n".join(turn.text for turn in source.turns)
    is_about_it = bool(named.search(said)) and len(set(_FILE_NAME.findall(said))) <= _MOST_FILES
    return 0.8 if is_focused(source) and is_about_it and _has_a_ruling(source) else 0


def _has_a_ruling(source: Source) -> bool:
    """Whether the user settled what the agent had proposed or done. Without that, talk decided nothing."""
    return any(
        (before.role, turn.role) == ("ASSISTANT", "USER")
        and len(turn.text) <= _LONGEST_RULING_CHARS
        and not turn.text.rstrip().endswith(("?", "？"))
        and (opens_with_an_answer(turn.text) or proposes(before.text[-300:]))
        and (picks_from_a_list(turn.text) or len(subject_terms(turn.text)) >= _FEWEST_TERMS_OF_A_RULING)
        for before, turn in pairwise(source.turns)
    )


def _is_worth_telling(fact: FactRow, reader: Reader) -> bool:
    """Git's own facts only repeat the commits."""
    in_view = reader.sees(fact.get("session"), fact["said_at"]) or is_loaded_by(reader.host, fact.get("source"))
    return deserves_a_line(fact) and not (in_view or fact.get("host") == "git")
