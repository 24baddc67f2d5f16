"""The rules of docs/time.md and docs/branches.md, followed at one instant at a time. It shares no product code."""

import random
from dataclasses import dataclass, field, replace
from typing import NamedTuple

FOREVER = float("inf")


@dataclass
class Said:
    subject: str
    predicate: str
    object: str
    negated: bool
    exclusive: bool
    start: int
    stated: bool
    end: float
    said: int
    position: int
    recorded: int = 0
    retracted: float = FOREVER
    # Each is (from when, known since): it was superseded.
    cuts: list = field(default_factory=list)
    branch: str | None = None
    first_start: float = FOREVER
    # The positions of those that it superseded though they start no earlier.
    overrules: set = field(default_factory=set)

    @property
    def fact(self):
        return self.subject, self.predicate, self.object, self.negated


def contradicts(one, other):
    return one.position not in other.overrules and clashes(one, other)


def clashes(one, other):
    if (one.subject, one.predicate) != (other.subject, other.predicate):
        return False
    if one.object == other.object:
        return one.negated != other.negated
    return one.exclusive and not one.negated and not other.negated


@dataclass
class End:
    fact: tuple
    at: int
    known: int
    branch: str | None = None
    said: int = 0
    # It names the fact, and is not only inferred from other words.
    named: bool = True
    by: int | None = None

    def covers(self, said):
        return self.fact == said.fact and self.by not in said.overrules


def rules(taken, v):
    """Steps 1 to 3."""
    taken = [a for a in taken if a.start <= v < a.end]
    taken = [
        a
        for a in taken
        if a.stated
        or not any(
            b.stated and b.start <= a.start and (b.said, b.position) > (a.said, a.position) and contradicts(b, a)
            for b in taken
        )
    ]
    taken.sort(key=lambda a: (a.start, a.first_start, a.said, a.position))
    return [a for index, a in enumerate(taken) if not any(contradicts(b, a) for b in taken[index + 1 :])]


@dataclass
class Model:
    """Recorded times are step numbers."""

    assertions: list = field(default_factory=list)
    ends: list = field(default_factory=list)
    # Each is (when, known since, branch, state).
    outcomes: list = field(default_factory=list)

    def say(self, said, step, supersedes=None):
        if supersedes:
            self.ends.append(End(supersedes, said.start, step, said.branch, said.said, by=said.position))
            for earlier in self.assertions:
                if earlier.fact == supersedes and earlier.start >= said.start and said.branch in (None, earlier.branch):
                    earlier.cuts.append((said.start, step))
                    said.overrules.add(earlier.position)
        said.recorded = step
        self.assertions.append(said)

    def end(self, fact, at, step):
        self.ends.append(End(fact, at, step))

    def retract(self, fact, step):
        for said in self.assertions:
            if said.fact == fact:
                said.retracted = min(said.retracted, step)

    def settle(self, branch, state, at, step):
        self.outcomes.append((at, step, branch, state))

    def holding(self, v, k, branch=None):
        return set(self.shown(v, k, branch))

    def shown(self, v, k, branch=None, or_abandoned=False):
        """Each fact with None if it holds on the main line, or else its state and its branches."""
        known = Known(self, k)
        on_main = known.on_main(v, known.lines)
        found = {a.fact: None for a in on_main if not known.is_retired(a.fact, on_main, branch, v)}
        for state in ("OPEN", "UNKNOWN", *(["ABANDONED"] if or_abandoned else [])):
            here = [
                (a.fact, line.name)
                for line in known.lines
                if (line.state if v >= line.until else "OPEN") == state
                for a in known.on_branch(line, v)
                if a.fact not in found and a.fact not in {each.fact for each in on_main}
            ]
            found |= {fact: (state, sorted({name for other, name in here if other == fact})) for fact, _ in here}
        return found


class Life(NamedTuple):
    name: str
    until: float = FOREVER
    state: str = "OPEN"

    @property
    def landed(self):
        return self.until if self.state == "LANDED" else FOREVER


class Known:
    """The rules of docs/branches.md, over what was known at one step."""

    def __init__(self, model, k):
        self.k, self.outcomes = k, [each for each in model.outcomes if each[1] <= k]
        self.said = [a for a in model.assertions if a.recorded <= k < a.retracted]
        self.first_starts = {a.position: a.start for a in self.said}
        self.ends = [each for each in model.ends if each.known <= k]
        lines = {self.line(each) for each in (*self.said, *self.ends) if each.branch}
        self.lines, self.changes = sorted(lines, key=lambda line: (line.landed, line)), {}
        for place, line in enumerate(self.lines):
            own = [a for a in self.said if self.line(a) == line]
            self.changes[line] = [
                a
                for a in own
                if any(clashes(b, a) for b in own)
                or any(end.covers(a) and self.line(end) == line for end in self.ends)
                or a.fact not in {each.fact for each in self.on_main(a.start, self.lines[:place])}
            ]

    def line(self, said):
        after = [
            (at, -step, state) for at, step, name, state in self.outcomes if name == said.branch and said.said <= at
        ]
        return said.branch and (Life(said.branch, *min(after)[::2]) if after else Life(said.branch))

    def on_main(self, v, lines):
        landed = [
            replace(a, start=max(a.start, line.landed), first_start=a.start)
            for line in lines
            for a in self.changes[line]
        ]
        return [a for a in rules([a for a in self.said if not a.branch] + landed, v) if not self.is_ended(a, v)]

    def on_branch(self, line, v):
        return [a for a in rules(self.changes[line], v) if not self.is_ended(a, v)]

    def is_ended(self, a, v):
        own, first_start = self.line(a), self.first_starts[a.position]
        for end in (each for each in self.ends if each.covers(a)):
            line = self.line(end)
            at = end.at if line in (None, own) else max(end.at, line.landed)
            start = first_start if end.named or own in (None, line) else max(first_start, own.landed)
            if start < at <= v:
                return True
        return any(known <= self.k and at <= v for at, known in a.cuts)

    def is_retired(self, fact, on_main, branch, v):
        return any(
            fact not in {a.fact for a in self.on_branch(line, v)}
            and all(
                any(b.start <= v < b.end and contradicts(b, a) for b in self.changes[line])
                or any(end.covers(a) and self.line(end) == line and end.at <= v for end in self.ends)
                for a in on_main
                if a.fact == fact
            )
            for line in self.lines
            if line.name == branch and v < line.until
        )


def shortest_paths(facts, source, target, most_hops):
    """Each path as its facts, by trying every chain."""
    chains = [((source,), ())]
    for _ in range(most_hops):
        chains = [
            ((*names, far), (*used, fact))
            for names, used in chains
            for fact in facts
            for near, far in ((fact[0], fact[2]), (fact[2], fact[0]))
            if not fact[3] and near == names[-1] and far not in names
        ]
        if arrived := {used for names, used in chains if names[-1] == target}:
            return arrived
    return set()


def random_statement(rng: random.Random, position, subjects="a", predicates="p", objects="xyz", last_day=12):
    said = rng.randrange(last_day)
    stated = rng.random() < 0.6
    start = rng.randrange(last_day) if stated else said
    end = start + rng.randint(1, 5) if rng.random() < 0.3 else FOREVER
    triple = rng.choice(subjects), rng.choice(predicates), rng.choice(objects)
    return Said(*triple, rng.random() < 0.2, rng.random() < 0.7, start, stated, end, said, position)
