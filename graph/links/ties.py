"""Which code a fact is about, given what it names and what was changed around it. Pure.

An exchange touches far more files than any one of its sentences concerns, so the nearest clue alone decides.
"""

import math
import re
from collections import Counter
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
EDITED, COMMITTED = "It was edited when the fact came up.", "The commit that states the fact changed it."
EDITED_NEXT = "It was edited next, and shares words with the fact."
_MOST_FILES = 2
# Among more files than this, one shared word is chance.
_MANY_FILES = 12
_FEWEST_TERMS_FOR_A_GUESS = 6
_ASIDE = re.compile(r"\([^()]*\)")
_TEST = "test"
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
        return self._round_at(self.at)

    @property
    def changes(self) -> Sequence[Step | Commit]:
        """Those of its round. What was only discussed is carried out in the next round that changes anything."""
        if self.commit:
            return [self.commit]
        edits = [step for step in self.steps if step.files and not step.failed]
        later = next((self._round_at(step.at) for step in edits if step.at > self.at), [])
        return [step for step in self.round if step in edits] or [step for step in later if step in edits]

    def _round_at(self, moment: int) -> list[Step]:
        prompts = [step.at for step in self.steps if step.is_prompt]
        start = max((at for at in prompts if at <= moment), default=-math.inf)
        end = min((at for at in prompts if at > moment), default=math.inf)
        return [step for step in self.steps if start <= step.at < end]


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
    is_known: Callable[[str], bool],
) -> list[Tie]:
    """`homes` has the files that define each symbol, and `whole` gives a file's present path.

    A path that `is_known` was given by a tool call or a commit. Others in a text are often another project's.
    """
    changed: dict[str, list[str]] = {}
    effort: Counter[str] = Counter()
    for change in (change for setting in settings for change in setting.changes):
        for path in filter(is_in_the_tree, map(whole, change.files)):
            changed.setdefault(path, [])
            effort[path] += 1
        for path, name in map(path_and_name, change.symbols):
            changed.get(whole(path), []).append(name)
            effort[whole(path)] += 1

    def named(names: Iterable[str], why: str) -> list[Tie]:
        paths = (_among(whole(name), changed) for name in names)
        return [Tie(path, why) for path in paths if is_in_the_tree(path) and (why == NAMED or is_known(path))]

    def defining(names: Iterable[str], why: str) -> list[Tie]:
        ties = []
        for name in map(symbol_name, names):
            paths = [path for path, defined in changed.items() if name in defined]
            paths = _main(paths or list(dict.fromkeys(map(whole, homes.get(name, ())))))
            ties += [Tie(path, why.format(name), (name,)) for path in paths if len(paths) <= _MOST_FILES]
        return ties

    # What stands in brackets is mostly an example.
    outside = [name for name in files if name in _ASIDE.sub("", text)]
    if ties := [*named(outside or files, NAMED), *defining(symbols, DEFINED)]:
        return _joined(ties)
    beside = "\n".join(setting.beside for setting in settings)
    for ties in (named(names_in(beside, "file"), BESIDE), defining(names_in(beside, "symbol"), DEFINED_BESIDE)):
        if 0 < len(ties := _joined(tie for tie in ties if not _is_supporting(tie.path))) <= _MOST_FILES:
            return ties
    if changed:
        is_own = any(change in setting.round for setting in settings for change in setting.changes)
        # A short sentence says too little to choose among files by, or to be tied to what came later.
        is_guess = not settings[0].commit and (not is_own or len(_main(list(changed))) > 1)
        if is_guess and len(set(subject_terms(text))) < _FEWEST_TERMS_FOR_A_GUESS:
            return []
        why = COMMITTED if settings[0].commit else EDITED if is_own else EDITED_NEXT
        return _closest(f"{text}\n{beside}", text, changed, effort, why)
    ties = _joined(named((name for setting in settings for name in setting.named), BESIDE))
    return ties if len(ties) == 1 else []


def _among(path: str, changed: Iterable[str]) -> str:
    """Of the several files that a short name fits, the one in hand is meant."""
    fitting = [each for each in changed if ends_with(each, path)]
    return fitting[0] if len(fitting) == 1 else path


def _main(paths: Sequence[str]) -> list[str]:
    """Tests and documents follow a change, unless they are all of it."""
    return [path for path in paths if not _is_supporting(path)] or list(paths)


def _is_supporting(path: str) -> bool:
    return not _SUPPORTING.isdisjoint(terms(path))


def _closest(
    paragraph: str, text: str, changed: Mapping[str, Sequence[str]], effort: Counter[str], why: str
) -> list[Tie]:
    """Those whose path and symbols share words with the fact that the others lack, or else where most work went."""
    own, around = set(subject_terms(text)), set(subject_terms(paragraph))
    # A sentence about a test is about the tests that were changed.
    tests = [path for path in changed if _TEST in own and _TEST in terms(path)]
    paths = tests or _main(list(changed))
    words = {path: set(terms(" ".join((path.rpartition(".")[0] or path, *changed[path])))) for path in paths}

    def score(path: str) -> float:
        shared = words[path] & around
        return sum((1 if word in own else 0.4) / sum(word in each for each in words.values()) for word in shared)

    least = max(max(map(score, paths)), 1 if len(paths) <= _MANY_FILES and why != EDITED_NEXT else 1.2)
    chosen = [path for path in paths if score(path) >= least]
    if len(chosen) > 1 or not (chosen or why == EDITED_NEXT):
        chosen = [path for path in chosen or paths if 2 * effort[path] >= sum(effort[each] for each in chosen or paths)]

    def symbols(path: str) -> tuple[str, ...]:
        names = dict.fromkeys(changed[path])
        return tuple(
            name for name in names if len(names) == 1 or 2 * len(own & set(terms(name))) >= len(terms(name)) > 0
        )

    return [Tie(path, why, symbols(path)) for path in chosen]


def _joined(ties: Iterable[Tie]) -> list[Tie]:
    """One for each file."""
    joined: dict[str, Tie] = {}
    for tie in ties:
        first = joined.get(tie.path, tie)
        joined[tie.path] = first._replace(symbols=tuple(dict.fromkeys((*first.symbols, *tie.symbols))))
    return list(joined.values())
