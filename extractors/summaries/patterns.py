"""What recurs across sessions: runs of commands, remedies, failures, and files that change together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, groupby
from typing import NamedTuple

from ...schema.times import SECOND
from .calls import Step, Turn, error_of

LEAST_SESSIONS = 2

_LONGEST_RUN = 4
_LONGEST_PAUSE = 600 * SECOND
_LONGEST_REMEDY = 2
_MOST_RUNS = 30
_MOST_EXAMPLES = 5
_WRITTEN_CHARS = 80
_FILES_PER_SESSION = 15
# A run is told by a longer one that covers this share of its sessions; files pair when they share as many of theirs.
_MOSTLY = 0.6
_VARYING = re.compile(r"\b[0-9a-f]{7,}\b|\d+")


class PatternKind(StrEnum):
    COMMANDS = "COMMANDS"
    REMEDY = "REMEDY"
    FAILURE = "FAILURE"
    FILES = "FILES"
    LESSON = "LESSON"


@dataclass(frozen=True)
class Pattern:
    kind: PatternKind
    # What makes it the same pattern, however its text changes with further examples.
    names: tuple[str, ...]
    text: str
    sessions: int
    # For each of its latest sessions, the turns that show it. `text` draws on no others.
    examples: Sequence[Sequence[Turn]]


class _Done(NamedTuple):
    step: Step
    turn: Turn


# By the names of the steps, and then by session.
_Sightings = dict[tuple[str, ...], dict[str, Sequence[_Done]]]


def patterns_in(sessions: Mapping[str, Sequence[Turn]]) -> list[Pattern]:
    """Those seen in most sessions first. Each session's tool calls are in order."""
    found = [*_runs(sessions), *_remedies(sessions), *_failures(sessions), *_companions(sessions)]
    return sorted(found, key=lambda each: (-each.sessions, -len(each.names), each.names))


def _runs(sessions: Mapping[str, Sequence[Turn]]) -> Iterator[Pattern]:
    seen: _Sightings = defaultdict(dict)
    for key, turns in sessions.items():
        passed = (_Done(step, turn) for turn in turns if not turn.failed for step in turn.steps)
        done = [list(again)[-1] for _, again in groupby(passed, key=lambda each: each.step.name)]
        for start in range(len(done)):
            for end in range(start + 2, min(start + _LONGEST_RUN, len(done)) + 1):
                run = done[start:end]
                names = tuple(each.step.name for each in run)
                if len(set(names)) < len(names) or run[-1].turn.at - run[-2].turn.at > _LONGEST_PAUSE:
                    break
                seen[names][key] = run
    recurring = {names: runs for names, runs in seen.items() if len(runs) >= LEAST_SESSIONS}
    covered = {
        part
        for names, runs in recurring.items()
        for part in (names[1:], names[:-1])
        if len(runs) >= max(_MOSTLY * len(recurring.get(part, ())), min(len(recurring.get(part, ())), 3))
    }
    told: list[frozenset[str]] = []
    for names in sorted(recurring.keys() - covered, key=lambda each: (-len(recurring[each]), each)):
        # The same tools in another order are the same loop of work, and everybody knows how to commit.
        tools = frozenset(name for name in names if not name.startswith("git "))
        if tools and not any(tools <= earlier for earlier in told):
            told.append(tools)
            if len(told) > _MOST_RUNS:
                return
            yield _of_steps(PatternKind.COMMANDS, names, recurring[names])


def _remedies(sessions: Mapping[str, Sequence[Turn]]) -> Iterator[Pattern]:
    """A command failed, a step or two were run, and with no file edited it then passed."""
    seen: _Sightings = defaultdict(dict)
    for key, turns in sessions.items():
        attempt: list[_Done] = []
        for turn in turns:
            if turn.changed_files or (turn.failed and turn.steps):
                attempt = [_Done(turn.steps[0], turn)] if len(turn.steps) == 1 else []
                continue
            for step in turn.steps if attempt else ():
                if step.name != attempt[0].step.name:
                    attempt.append(_Done(step, turn))
                    continue
                if 0 < len(attempt) - 1 <= _LONGEST_REMEDY:
                    seen[tuple(each.step.name for each in attempt)][key] = attempt
                attempt = []
                break
    for names, runs in seen.items():
        if len(runs) >= LEAST_SESSIONS:
            yield _of_steps(PatternKind.REMEDY, names, runs)


def _of_steps(kind: PatternKind, names: tuple[str, ...], runs: Mapping[str, Sequence[_Done]]) -> Pattern:
    latest = sorted(runs.values(), key=lambda run: (-run[0].turn.at, run[0].turn.id))[:_MOST_EXAMPLES]
    first, *rest = (f"`{_usual_form([run[place].step for run in latest])}`" for place in range(len(names)))
    then = ", then ".join(rest)
    text = (
        f"When {first} fails, running {then} has made it pass."
        if kind == PatternKind.REMEDY
        else f"A usual sequence of commands: {first}, then {then}."
    )
    examples = [list({each.turn.id: each.turn for each in run}.values()) for run in latest]
    return Pattern(kind, names, text, len(runs), examples)


def _usual_form(steps: Sequence[Step]) -> str:
    """With its arguments only if they are mostly the same."""
    written, count = Counter(step.written for step in steps).most_common(1)[0]
    usual = (
        count > len(steps) / 2 and len(written) <= _WRITTEN_CHARS and not written.startswith(("git add", "git commit"))
    )
    return written if usual else steps[0].name


def _failures(sessions: Mapping[str, Sequence[Turn]]) -> Iterator[Pattern]:
    seen: dict[tuple[str, ...], dict[str, Turn]] = defaultdict(dict)
    for key, turns in sessions.items():
        for turn in turns:
            if turn.failed and turn.steps and (error := error_of(turn)):
                seen[turn.steps[0].name, _VARYING.sub("#", error)][key] = turn
    for names, failures in seen.items():
        if len(failures) >= LEAST_SESSIONS:
            latest = sorted(failures.values(), key=lambda turn: -turn.at)[:_MOST_EXAMPLES]
            text = f"`{names[0]}` fails with: {error_of(latest[0])}"
            yield Pattern(PatternKind.FAILURE, names, text, len(failures), [[turn] for turn in latest])


def _companions(sessions: Mapping[str, Sequence[Turn]]) -> Iterator[Pattern]:
    alone: Counter[str] = Counter()
    together: dict[tuple[str, ...], list[list[Turn]]] = defaultdict(list)
    for turns in sessions.values():
        counts = Counter(file for turn in turns for file in turn.changed_files)
        last = {file: turn for turn in turns for file in turn.changed_files}
        alone.update(counts.keys())
        for pair in combinations(sorted(file for file, _ in counts.most_common(_FILES_PER_SESSION)), 2):
            together[pair].append([last[file] for file in pair])
    for (one, other), shown in together.items():
        if len(shown) >= max(LEAST_SESSIONS, _MOSTLY * (alone[one] + alone[other] - len(shown))):
            text = f"`{one}` and `{other}` change together."
            latest = sorted(shown, key=lambda turns: -turns[0].at)[:_MOST_EXAMPLES]
            yield Pattern(PatternKind.FILES, (one, other), text, len(shown), latest)
