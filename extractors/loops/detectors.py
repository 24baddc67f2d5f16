"""Three ways in which an agent goes in circles, as seen in a captured session. Hooks import this: keep it light."""

from __future__ import annotations

from itertools import pairwise

from .moves import COMMIT, EDIT, LOOK, PROMPT, RUN, WAIT, Move
from .signatures import same_error

BLIND_RETRY = "blind retry"
PHANTOM_PROGRESS = "phantom progress"
PIVOT_EXHAUSTION = "pivot exhaustion"

WARNINGS = {
    BLIND_RETRY: "Blind retry: this action failed before, and nothing was changed in between. "
    "Read the error, and change something before trying again.",
    PHANTOM_PROGRESS: "Phantom progress: the last three results are nearly identical. "
    "What is being changed does not reach the cause, so check the assumption behind it.",
    PIVOT_EXHAUSTION: "Pivot exhaustion: the approach has changed twice and nothing has passed. "
    "Gather evidence on the cause, or ask the user, before trying another.",
}
# How far back a detector looks.
WINDOW = 150


def detect(moves: list[Move]) -> tuple[str, str] | None:
    """The detector that the last move sets off, and a mark that is the same for all of one episode."""
    last = moves[-1]
    if not last.failed or last.kind == WAIT:
        return None
    moves = moves[-WINDOW:]
    if _is_blind_retry(moves):
        return BLIND_RETRY, last.action
    attempts = _failed_attempts(moves) if last.kind == RUN and last.errors else []
    if _changes_of_approach(moves, attempts) >= 2:
        return PIVOT_EXHAUSTION, last.errors[0]
    if len(attempts) >= 3 and all(moves[each].errors == last.errors for each in attempts[-3:]):
        return PHANTOM_PROGRESS, last.errors[0]
    return None


def _is_blind_retry(moves: list[Move]) -> bool:
    last = moves[-1]
    for earlier in reversed(moves[:-1]):
        if earlier.action == last.action:
            # Another error means that something did change, such as the permissions that the host gave it.
            return earlier.failed and (earlier.outcome == last.outcome or last.errors == earlier.errors != [])
        # Reading a file is what an edit that failed asks for, and a command that failed may have done part of its work.
        if last.kind == EDIT or (earlier.kind != LOOK and not (earlier.kind == EDIT and earlier.failed)):
            return False
    return False


def _failed_attempts(moves: list[Move]) -> list[int]:
    """Where the last move's error has come since the last prompt, commit, or other result of its command."""
    last, places = moves[-1], []
    for place in reversed(range(len(moves))):
        move = moves[place]
        if move.kind == RUN and move.failed and same_error(move.errors, last.errors):
            places.append(place)
        elif move.kind in (PROMPT, COMMIT) or move.check == last.check:
            break
    return places[::-1]


def _changes_of_approach(moves: list[Move], attempts: list[int]) -> int:
    """An approach is the files edited before an attempt. It is a new one if none of them was tried before."""
    tried: set[str] = set()
    approaches = 0
    for start, end in pairwise(attempts):
        files = {file for move in moves[start:end] if not move.failed for file in move.files}
        approaches += bool(files) and not files & tried
        tried |= files
    return approaches - 1
