"""Linking an error to what changed before its command passed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..summaries.wording import shortened
from .moves import COMMIT, EDIT, PROMPT, RUN, Move, move_of
from .signatures import error_lines, same_error

_LINE_CHARS = 200
# Past this many changes, the one that mattered cannot be told from the rest.
_MOST_CHANGES = 12
_MOST_PROMPTS = 1
_REMARK_CHARS = 400


@dataclass(frozen=True)
class FoundFix:
    """The numbers are places among the observations."""

    signature: list[str]
    failure: int
    changes: list[int]
    # What the agent said last before the error went, which is often the diagnosis.
    remark: int | None
    success: int


def find_fixes(observations: Sequence[Mapping[str, Any]]) -> Iterator[FoundFix]:
    """`observations` are those of one agent in one session, in order."""
    moves = [move_of(each) for each in observations]
    failures: dict[str, list[tuple[int, Move]]] = {}
    for place, move in enumerate(moves):
        if move is None or move.kind not in (RUN, COMMIT):
            continue
        if move.failed:
            failures.setdefault(move.check, []).append((place, move))
        elif _has_passed(observations[place]):
            runs = [*failures.pop(move.check, ()), (place, move)]
            for (start, failure), (end, following) in pairwise(runs):
                if failure.errors and not same_error(failure.errors, following.errors):
                    yield from _fix(observations, moves, start, end, place)


def _has_passed(observation: Mapping[str, Any]) -> bool:
    """A pipe hides a failure's status, but not its last words."""
    last_words = observation["text"].removeprefix(f"$ {observation['command']}")
    return observation.get("failed") is False and not ("|" in observation["command"] and error_lines(last_words))


def _fix(
    observations: Sequence[Mapping[str, Any]], moves: Sequence[Move | None], start: int, end: int, success: int
) -> Iterator[FoundFix]:
    failure, following = moves[start], moves[end]
    assert failure and following
    between = [(place, move) for place in range(start + 1, end) if (move := moves[place])]
    changes = [place for place, move in between if move.kind in (EDIT, RUN) and not move.failed]
    if not changes and end == success and following.action != failure.action:
        changes = [success]
    if 0 < len(changes) <= _MOST_CHANGES and sum(move.kind == PROMPT for _, move in between) <= _MOST_PROMPTS:
        said = [place for place in range(start, changes[0]) if observations[place]["role"] == "ASSISTANT"]
        yield FoundFix(failure.errors, start, changes, said[-1] if said else None, success)


def advice_for(day: str, fix: Mapping[str, Any]) -> str:
    """`failure` and `changes` are observations, and `remark` is a text."""
    files = dict.fromkeys(
        file for each in fix["changes"] if not each.get("command") for file in each.get("files") or ()
    )
    commands = dict.fromkeys(shortened(each["command"], _LINE_CHARS) for each in fix["changes"] if each.get("command"))
    deeds = [f"editing {', '.join(files)}"] * bool(files) + [f"running `{command}`" for command in commands]
    host = f" in {fix['failure']['host']}" if fix["failure"].get("host") else ""
    remark = f' The agent said: "{shortened(fix["remark"], _REMARK_CHARS)}"' if fix["remark"] else ""
    return f"On {day}{host} this error went away after {' and '.join(deeds) or 'changes since forgotten'}.{remark}"
