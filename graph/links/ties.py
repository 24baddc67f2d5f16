"""Which code a fact is about, given what it names and what was changed around it. Pure.

An exchange touches far more files than any one of its sentences concerns, so the nearest clue alone decides.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...extractors.entities.code_names import code_names
from ...extractors.exchanges.words import subject_terms
from ...extractors.terms import terms
from ...schema.files import path_and_name
from ..queries.spellings import ends_with, is_in_the_tree
from .changes import Commit

NAMED, DEFINED = "The fact names it.", "It defines {}, which the fact names."
BESIDE, DEFINED_BESIDE = "The text around the fact names it.", "It defines {}, which the text around the fact names."
EDITED, COMMITTED = "It was edited in answer to the same prompt.", "The commit that states the fact changed it."
_MOST_FILES = 2
_SUPPORTING = frozenset(terms("test tests spec docs readme changelog md lock sum"))


class Step(NamedTuple):
    """A prompt, an edit or a failed command."""

    id: str
    at: int
    is_prompt: bool
    failed: bool
    files: Sequence[str]
    symbols: Sequence[str]


class Setting(NamedTuple):
    """A turn or a commit message that states a fact."""

    exchange: str | None
    at: int
    # The fact's own paragraph.
    beside: str
    # The files that the whole turn names.
    named: Sequence[str]
    # Those of its exchange.
    steps: Sequence[Step]
    led_to: Sequence[Commit]
    commit: Commit | None

    @property
    def round(self) -> list[Step]:
        """From the last prompt to the next."""
        prompts = [step.at for step in self.steps if step.is_prompt]
        start = max((at for at in prompts if at <= self.at), default=None)
        end = min((at for at in prompts if at > self.at), default=None)
        return [step for step in self.steps if (start is None or step.at >= start) and (end is None or step.at < end)]

    @property
    def changes(self) -> Sequence[Step | Commit]:
        return [self.commit] if self.commit else [step for step in self.round if step.files and not step.failed]


class Tie(NamedTuple):
    path: str
    why: str
    # The functions and types in it that the fact is about.
    symbols: tuple[str, ...] = ()


def symbol_name(written: str) -> str:
    """`client.retry` and `Client::retry` are defined as `retry`."""
    return written.replace("::", ".").rpartition(".")[2]


def names_in(text: str, kind: str) -> list[str]:
    return list(dict.fromkeys(named.mention.name for named in code_names(text) if named.mention.kind == kind))


def files_tied(
    text: str,
    files: Sequence[str],
    symbols: Sequence[str],
    settings: Sequence[Setting],
    homes: Mapping[str, Sequence[str]],
    whole: Callable[[str], str],
) -> list[Tie]:
    """`homes` has the files that define each symbol, and `whole` gives a file's present path."""
    changed: dict[str, list[str]] = {}
    for change in (change for setting in settings for change in setting.changes):
        for path in filter(is_in_the_tree, map(whole, change.files)):
            changed.setdefault(path, [])
        for path, name in map(path_and_name, change.symbols):
            changed.get(whole(path), []).append(name)

    def named(names: Iterable[str], why: str) -> list[Tie]:
        paths = (_among(whole(name), changed) for name in names)
        return [Tie(path, why) for path in paths if is_in_the_tree(path)]

    def defining(names: Iterable[str], why: str) -> list[Tie]:
        ties = []
        for name in map(symbol_name, names):
            paths = [path for path, defined in changed.items() if name in defined]
            paths = _main(paths or list(dict.fromkeys(map(whole, homes.get(name, ())))))
            ties += [Tie(path, why.format(name), (name,)) for path in paths if len(paths) <= _MOST_FILES]
        return ties

    if ties := [*named(files, NAMED), *defining(symbols, DEFINED)]:
        return _joined(ties)
    beside = "\n".join(setting.beside for setting in settings)
    for ties in (named(names_in(beside, "file"), BESIDE), defining(names_in(beside, "symbol"), DEFINED_BESIDE)):
        if 0 < len(ties := _joined(ties)) <= _MOST_FILES:
            return ties
    if changed:
        return _closest(f"{text}\n{beside}", text, changed, COMMITTED if settings[0].commit else EDITED)
    ties = _joined(named((name for setting in settings for name in setting.named), BESIDE))
    return ties if len(ties) == 1 else []


def _among(path: str, changed: Iterable[str]) -> str:
    """Of the several files that a short name fits, the one in hand is meant."""
    fitting = [each for each in changed if ends_with(each, path)]
    return fitting[0] if len(fitting) == 1 else path


def _main(paths: Sequence[str]) -> list[str]:
    """Tests and documents follow a change, unless they are all of it."""
    return [path for path in paths if _SUPPORTING.isdisjoint(terms(path))] or list(paths)


def _closest(paragraph: str, text: str, changed: Mapping[str, Sequence[str]], why: str) -> list[Tie]:
    """The only file, or those whose path and symbols share words with the fact that the others lack."""
    own, around = set(subject_terms(text)), set(subject_terms(paragraph))
    paths = _main(list(changed))
    words = {path: set(terms(" ".join((path.rpartition(".")[0] or path, *changed[path])))) for path in paths}

    def score(path: str) -> float:
        shared = words[path] & around
        return sum((1 if word in own else 0.4) / sum(word in each for each in words.values()) for word in shared)

    best = max(map(score, paths))
    chosen = paths if len(paths) == 1 else [path for path in paths if score(path) >= max(0.75 * best, 1)]

    def symbols(path: str) -> tuple[str, ...]:
        names = dict.fromkeys(changed[path])
        return tuple(
            name for name in names if len(names) == 1 or 2 * len(own & set(terms(name))) >= len(terms(name)) > 0
        )

    return [Tie(path, why, symbols(path)) for path in chosen] if len(chosen) <= _MOST_FILES else []


def _joined(ties: Iterable[Tie]) -> list[Tie]:
    """One for each file."""
    joined: dict[str, Tie] = {}
    for tie in ties:
        first = joined.get(tie.path, tie)
        joined[tie.path] = first._replace(symbols=tuple(dict.fromkeys((*first.symbols, *tie.symbols))))
    return list(joined.values())
