"""What holds when: one slot's assertions in, its versions out. docs/time.md states the rules.

The slot's boundaries cut valid time into segments, and a set of segments is an integer with one bit each,
so that a slot of a thousand assertions costs a thousand steps and not a million.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from .branches import BranchState, Line
from .kinds import Trust
from .times import OPEN

Interval = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Assertion:
    """One statement that was recorded and not retracted. Intervals are half-open."""

    id: str
    object: str
    start: int
    end: int = OPEN
    negated: bool = False
    exclusive: bool = False
    start_stated: bool = True
    said_at: int = 0
    position: int = 0
    trust: int = Trust.USER
    # Where it was ended. It does not hold there, but still contradicts.
    gaps: tuple[Interval, ...] = ()
    # Its defaulted start was corrected up to here by "we dropped it in March". Until then it contradicts nothing.
    withdrawn_until: int = -OPEN
    # The rest is for `branching`. The branch that it was said on, and where each other branch has ended it.
    line: Line | None = None
    ended_on: tuple[tuple[Line, int, int], ...] = ()
    # Its start before a landing moved that. It orders those that land together.
    first_start: int = OPEN
    # The ids of those that it was said in place of, which do not contradict it.
    overrules: frozenset[str] = frozenset()

    @property
    def fact(self) -> tuple[str, bool]:
        return self.object, self.negated

    @property
    def said(self) -> tuple[int, int, str]:
        return self.said_at, self.position, self.id

    @property
    def order(self) -> tuple[int, int, int, int, str]:
        return self.start, self.first_start, *self.said


@dataclass(frozen=True, slots=True)
class Version:
    """An unbroken stretch in which a fact holds. The first of `support` holds from its start."""

    start: int
    end: int
    support: tuple[Assertion, ...]
    # Unless it has landed, it holds only on these branches.
    state: BranchState = BranchState.LANDED
    branches: tuple[str, ...] = ()
    # The branches on which it does not hold, from and to when.
    retired_on: tuple[tuple[str, int, int], ...] = ()


def clashes(later: Assertion, earlier: Assertion) -> bool:
    """Whether the two cannot both be true, whoever said them."""
    if later.object == earlier.object:
        return later.negated != earlier.negated
    return later.exclusive and not later.negated and not earlier.negated


def contradicts(later: Assertion, earlier: Assertion) -> bool:
    outranks = earlier.trust != Trust.APPROVED and later.trust >= earlier.trust
    return outranks and later.id not in earlier.overrules and clashes(later, earlier)


def holding(assertions: Sequence[Assertion]) -> dict[str, list[Interval]]:
    """The intervals in which each assertion holds, by id."""
    segments = Segments(assertions)
    rivals = {Trust.AGENT.value: _Rivals(), Trust.USER.value: _Rivals()}
    stated = [assertion for assertion in assertions if assertion.start_stated]
    held = {}
    passed: list[tuple[Assertion, int]] = []
    for assertion in sorted(assertions, key=lambda each: each.order, reverse=True):
        standing = segments.of(_effective_start(assertion, stated), assertion.end)
        lost = rivals[assertion.trust].against(assertion) if assertion.trust in rivals else 0
        if lost and assertion.overrules:
            lost = reduce(or_, (bits for other, bits in passed if contradicts(other, assertion)), 0)
        passed.append((assertion, standing))
        for gap in assertion.gaps:
            lost |= segments.of(*gap)
        held[assertion.id] = list(segments.intervals(standing & ~lost))
        for trust, later in rivals.items():
            if assertion.trust >= trust:
                later.add(assertion, standing)
    return held


def versions(assertions: Sequence[Assertion]) -> list[Version]:
    held = holding(assertions)
    pieces: dict[tuple[str, bool], list[tuple[Interval, Assertion]]] = defaultdict(list)
    for assertion in assertions:
        pieces[assertion.fact].extend((interval, assertion) for interval in held[assertion.id])
    found = [version for of_fact in pieces.values() for version in _joined(of_fact)]
    return sorted(found, key=lambda version: (version.start, version.support[0].order))


def _effective_start(assertion: Assertion, stated: Sequence[Assertion]) -> int:
    """A defaulted start is a guess, and gives way for as long as a later "B, since March" covers it."""
    if assertion.start_stated:
        return assertion.start
    corrections = (
        other.end
        for other in stated
        if other.start <= assertion.start < other.end and other.said > assertion.said and contradicts(other, assertion)
    )
    return max(assertion.start, assertion.withdrawn_until, *corrections)


def _joined(pieces: list[tuple[Interval, Assertion]]) -> Iterator[Version]:
    support: dict[str, Assertion] = {}
    first = last = 0
    for (start, end), assertion in sorted(pieces, key=lambda piece: (piece[0][0], piece[1].order)):
        if support and start > last:
            yield Version(first, last, tuple(support.values()))
            support = {}
        first, last = (first, max(last, end)) if support else (start, end)
        support[assertion.id] = assertion
    if support:
        yield Version(first, last, tuple(support.values()))


class Segments:
    def __init__(self, assertions: Sequence[Assertion]) -> None:
        intervals = [(each.start, each.end) for each in assertions] + [gap for each in assertions for gap in each.gaps]
        intervals += [(each.start, each.withdrawn_until) for each in assertions]
        intervals += [(-OPEN, each.line.until) for each in assertions if each.line]
        intervals += [(at, line.until) for each in assertions for line, *ends in each.ended_on for at in ends]
        self._bounds = sorted({-OPEN, OPEN, *(bound for interval in intervals for bound in interval)})

    def of(self, start: int, end: int) -> int:
        if start >= end:
            return 0
        return (1 << bisect_left(self._bounds, end)) - (1 << bisect_left(self._bounds, start))

    def first_of(self, start: int) -> int:
        return 1 << bisect_left(self._bounds, start)

    def union(self, intervals: Iterable[Interval]) -> int:
        bits = 0
        for interval in intervals:
            bits |= self.of(*interval)
        return bits

    def intervals(self, bits: int) -> Iterator[Interval]:
        while bits:
            lowest = bits & -bits
            carried = bits + lowest  # The carry clears the lowest run of ones and sets the bit after it.
            yield self._bounds[lowest.bit_length() - 1], self._bounds[(carried & -carried).bit_length() - 1]
            bits &= carried


class _Rivals:
    """The segments covered by the assertions added so far, arranged to answer `clashes` for all of them at once."""

    def __init__(self) -> None:
        self._by_fact: dict[tuple[str, bool], int] = defaultdict(int)
        self._exclusive_by_object: dict[str, int] = defaultdict(int)
        self._exclusive = 0
        self._several_exclusive_objects = 0

    def add(self, assertion: Assertion, bits: int) -> None:
        self._by_fact[assertion.fact] |= bits
        if assertion.exclusive and not assertion.negated:
            self._several_exclusive_objects |= bits & self._exclusive_other_than(assertion.object)
            self._exclusive_by_object[assertion.object] |= bits
            self._exclusive |= bits

    def against(self, assertion: Assertion) -> int:
        opposite = self._by_fact[assertion.object, not assertion.negated]
        return opposite if assertion.negated else opposite | self._exclusive_other_than(assertion.object)

    def _exclusive_other_than(self, object_: str) -> int:
        return self._several_exclusive_objects | (self._exclusive & ~self._exclusive_by_object[object_])
