"""How much a memory matters, worked out from its history each time that it is read. Nothing here is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from .kinds import Trust
from .times import DAY

LEAST, NORMAL, MOST = 0.1, 1.0, 5.0
_TAUGHT, _CORRECTED = 1.25, 2.0
_PER_OCCASION = 0.25
# A score of 1 multiplies by this, 0 divides by it, and 0.5 changes nothing.
_FEEDBACK_STEP = 2.0
_NEUTRAL_SCORE = 0.5
_SLOWING_PER_OPENING, _MOST_SLOWING = 0.5, 4.0


class SignalKind(StrEnum):
    FEEDBACK = "FEEDBACK"
    PIN = "PIN"
    UNPIN = "UNPIN"
    OPEN = "OPEN"
    # A person has looked at a fact and vouches for it.
    KEEP = "KEEP"
    UNKEEP = "UNKEEP"
    # A person's verdict on something that an agent was told.
    WRONG = "WRONG"
    UNHELPFUL = "UNHELPFUL"
    UNMARK = "UNMARK"


class Signal(NamedTuple):
    kind: str
    score: float | None
    at: int


class Saying(NamedTuple):
    """One time that it was stated. `origin` is its session or else its source."""

    origin: str | None
    at: int
    trust: int
    weight: float | None


@dataclass(frozen=True)
class Standing:
    weight: float
    # From 0 to 1: what is left after the days since `confirmed_at`.
    decay: float
    confirmed_at: int
    occasions: int
    pinned: bool
    kept: bool = False

    @property
    def strength(self) -> float:
        return max(self.weight * self.decay, LEAST)


def starting_weight(trust: int, corrects: bool) -> float:
    """Of a fact whose writer gave none."""
    return NORMAL if trust == Trust.AGENT else _CORRECTED if corrects else _TAUGHT


def is_pinned(signals: Iterable[Signal]) -> bool:
    turns = [each.kind for each in signals if each.kind in (SignalKind.PIN, SignalKind.UNPIN)]
    return turns[-1:] == [SignalKind.PIN]


def kept_at(signals: Iterable[Signal]) -> int | None:
    turns = [each for each in signals if each.kind in (SignalKind.KEEP, SignalKind.UNKEEP)]
    return turns[-1].at if turns and turns[-1].kind == SignalKind.KEEP else None


def standing(
    start: float, sayings: Sequence[Saying], signals: Sequence[Signal], now: int, decay_per_day: float
) -> Standing:
    """`signals` are in the order of recording. There is at least one saying."""
    in_order = sorted(sayings, key=lambda each: each.at)
    # What an agent repeats, it may have been told by us.
    independent = [in_order[0], *(each for each in in_order[1:] if each.trust != Trust.AGENT)]
    occasions = len({each.origin or each.at // DAY for each in independent})
    given = [each.weight for each in in_order if each.weight is not None]
    weight = _within_range((given[-1] if given else start) + _PER_OCCASION * (occasions - 1))
    confirmed_at, pinned, openings = independent[-1].at, is_pinned(signals), 0
    for signal in signals:
        if signal.score is not None:
            weight = _within_range(weight * _FEEDBACK_STEP ** (2 * (signal.score - _NEUTRAL_SCORE)))
            if signal.score > _NEUTRAL_SCORE:
                confirmed_at = max(confirmed_at, signal.at)
        elif signal.kind == SignalKind.OPEN:
            openings += 1
    if (kept := kept_at(signals)) is not None:
        weight, confirmed_at = _within_range(weight * _FEEDBACK_STEP), max(confirmed_at, kept)
    lasting = pinned or any(each.trust == Trust.APPROVED for each in sayings)
    days = 0 if lasting else max(now - confirmed_at, 0) // DAY
    slowing = min(1 + _SLOWING_PER_OPENING * openings, _MOST_SLOWING)
    return Standing(weight, decay_per_day ** (days / slowing), confirmed_at, occasions, pinned, kept is not None)


def _within_range(weight: float) -> float:
    return min(max(weight, LEAST), MOST)
