"""A slot's timeline when some of it was said on branches. docs/branches.md states the rules.

The main line and each branch have a timeline of their own. At its landing a branch's assertions enter the main one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from . import timeline
from .branches import BranchState, Line
from .timeline import Assertion, Interval, Segments, Version, clashes, contradicts
from .times import OPEN

Fact = tuple[str, bool]


def versions(assertions: Sequence[Assertion]) -> list[Version]:
    if not _has_branches(assertions):
        return timeline.versions(assertions)
    return sorted(_Slot(assertions).versions(), key=lambda version: (version.start, version.support[0].order))


def holding(assertions: Sequence[Assertion]) -> dict[str, list[Interval]]:
    """The intervals in which each assertion holds, on whichever line."""
    if not _has_branches(assertions):
        return timeline.holding(assertions)
    slot = _Slot(assertions)
    return {each.id: list(slot.segments.intervals(slot.anywhere(each))) for each in assertions}


def revived(before: Sequence[Assertion], after: Sequence[Assertion]) -> dict[str, list[Interval]]:
    """Where each assertion of `after` holds although it did not among `before`."""
    segments = Segments([*before, *after])
    held_before = holding(before)
    gained = {
        assertion_id: segments.union(intervals) & ~segments.union(held_before[assertion_id])
        for assertion_id, intervals in holding(after).items()
    }
    return {assertion_id: list(segments.intervals(bits)) for assertion_id, bits in gained.items() if bits}


def takes_effect(at: int, line: Line | None, on: Line | None) -> int:
    """When something of one line, dated `at`, reaches what was said on another. OPEN if it has not."""
    return at if line is None or line == on else max(at, line.landed_at)


def _has_branches(assertions: Sequence[Assertion]) -> bool:
    return any(each.line or each.ended_on for each in assertions)


class _Slot:
    """Sets of instants are `Segments`' integers."""

    def __init__(self, assertions: Sequence[Assertion]) -> None:
        self.segments = Segments(assertions)
        self._by_fact: dict[Fact, list[Assertion]] = defaultdict(list)
        by_line: dict[Line, list[Assertion]] = {line: [] for each in assertions for line, *_ in each.ended_on}
        for each in assertions:
            self._by_fact[each.fact].append(each)
            if each.line:
                by_line.setdefault(each.line, []).append(each)
        self._main = [each for each in assertions if not each.line]
        self._on_main = self._held(self._main)
        # What each branch says that the main line did not say already, and where that holds on the branch.
        self._changes: dict[Line, list[Assertion]] = {}
        self._on_branch: dict[str, int] = {}
        for line in sorted(by_line, key=lambda line: (line.landed_at, line)):
            self._add(line, by_line[line])

    def anywhere(self, assertion: Assertion) -> int:
        if assertion.line and assertion.id not in self._on_branch:  # A repeat is evidence, and no more.
            return self.segments.of(assertion.start, assertion.end) & self._fact_on_main(assertion.fact)
        return self._on_main.get(assertion.id, 0) | self._on_branch.get(assertion.id, 0)

    def versions(self) -> Iterator[Version]:
        for fact, said in self._by_fact.items():
            on_main = self._fact_on_main(fact)
            anywhere = {each.id: self.anywhere(each) for each in said}
            retired = {line: self._retired_on(line, fact) for line in self._changes}
            for (state, names), bits in {(BranchState.LANDED, ()): on_main, **self._unlanded(said, on_main)}.items():
                for start, end in self.segments.intervals(bits):
                    within = self.segments.of(start, end)
                    support = [each for each in said if anywhere[each.id] & within]
                    support.sort(key=lambda each: (*self._claim_to_lead(each, within, names), each.order))
                    retirements = (
                        (line.name, *span)
                        for line in retired
                        for span in self.segments.intervals(retired[line] & within)
                    )
                    yield Version(start, end, tuple(support), state, names, tuple(sorted(retirements)))

    def _add(self, line: Line, said: Sequence[Assertion]) -> None:
        stances = {(each.fact, each.exclusive): each for each in said}.values()
        ended = {each.fact for each in self._main if any(line == ending for ending, *_ in each.ended_on)}
        on_main = {fact: self._fact_on_main(fact) for fact in {each.fact for each in said} - ended}
        changes = self._changes[line] = [
            each
            for each in said
            if not on_main.get(each.fact, 0) & self.segments.first_of(each.start)
            or any(clashes(other, each) for other in stances)
        ]
        before_landing = self.segments.of(-OPEN, line.landed_at)
        self._on_branch |= {name: bits & before_landing for name, bits in self._held(changes).items()}
        if landed := [each for each in changes if each.end > line.landed_at]:
            self._main += [replace(each, start=max(each.start, line.until), first_start=each.start) for each in landed]
            self._on_main = self._held(self._main)

    def _held(self, assertions: Sequence[Assertion]) -> dict[str, int]:
        return {name: self.segments.union(spans) for name, spans in timeline.holding(assertions).items()}

    def _fact_on_main(self, fact: Fact) -> int:
        return _union(self._on_main.get(each.id, 0) for each in self._by_fact[fact])

    def _unlanded(self, said: Sequence[Assertion], taken: int) -> dict[tuple[BranchState, tuple[str, ...]], int]:
        """Where the fact holds only on branches, by their state and their names."""
        found: dict[BranchState, dict[str, int]] = {state: defaultdict(int) for state in BranchState}
        for each in said:
            if each.line:
                bits, while_open = self._on_branch.get(each.id, 0), self.segments.of(-OPEN, each.line.until)
                found[BranchState.OPEN][each.line.name] |= bits & while_open
                found[each.line.fate][each.line.name] |= bits & ~while_open
        labelled: dict[tuple[BranchState, tuple[str, ...]], int] = {}
        for state, by_name in found.items():
            parts: dict[tuple[str, ...], int] = {(): _union(iter(by_name.values())) & ~taken}
            taken |= parts[()]
            for name, bits in sorted(by_name.items()):
                split = (
                    pair
                    for names, part in parts.items()
                    for pair in (((*names, name), part & bits), (names, part & ~bits))
                )
                parts = {names: part for names, part in split if part}
            labelled |= {(state, names): part for names, part in parts.items() if part}
        return labelled

    def _retired_on(self, line: Line, fact: Fact) -> int:
        """Where the fact holds on the main line, and not on this branch."""
        rivals = [each for each in self._changes[line] if each.fact != fact]
        left = _union(self._on_branch[each.id] for each in self._changes[line] if each.fact == fact)
        for said in self._by_fact[fact]:
            if held := self._on_main.get(said.id):
                spans = [(each.start, each.end) for each in rivals if contradicts(each, said)]
                spans += [(start, end) for ending, start, end in said.ended_on if ending == line]
                left |= held & ~self.segments.union(spans)
        return self._fact_on_main(fact) & ~left & self.segments.of(-OPEN, line.until)

    def _claim_to_lead(self, assertion: Assertion, within: int, names: Sequence[str]) -> tuple[bool, int]:
        """The earliest that holds on the version's own line leads it."""
        on_its_branch = self._on_branch.get(assertion.id, 0) if assertion.line and assertion.line.name in names else 0
        bits = within & (on_its_branch if names else self._on_main.get(assertion.id, 0))
        return not bits, bits & -bits


def _union(sets: Iterator[int]) -> int:
    bits = 0
    for each in sets:
        bits |= each
    return bits
