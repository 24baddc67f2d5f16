"""The rules of docs/time.md, followed word for word at one instant at a time. It shares no code with the product."""

import random
from dataclasses import dataclass, field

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

    @property
    def fact(self):
        return self.subject, self.predicate, self.object, self.negated


def contradicts(one, other):
    if (one.subject, one.predicate) != (other.subject, other.predicate):
        return False
    if one.object == other.object:
        return one.negated != other.negated
    return one.exclusive and not one.negated and not other.negated


@dataclass
class Model:
    """Recorded times are step numbers."""

    assertions: list = field(default_factory=list)
    ends: list = field(default_factory=list)

    def say(self, said, step, supersedes=None):
        if supersedes:
            self.end(supersedes, said.start, step)
            for earlier in self.assertions:
                if earlier.fact == supersedes:
                    earlier.cuts.append((said.start, step))
        said.recorded = step
        self.assertions.append(said)

    def end(self, fact, at, step):
        self.ends.append((fact, at, step))

    def retract(self, fact, step):
        for said in self.assertions:
            if said.fact == fact:
                said.retracted = min(said.retracted, step)

    def holding(self, v, k):
        taken = [a for a in self.assertions if a.recorded <= k < a.retracted and a.start <= v < a.end]
        taken = [
            a
            for a in taken
            if a.stated
            or not any(
                b.stated and b.start <= a.start and (b.said, b.position) > (a.said, a.position) and contradicts(b, a)
                for b in taken
            )
        ]
        taken.sort(key=lambda a: (a.start, a.said, a.position))
        taken = [a for index, a in enumerate(taken) if not any(contradicts(b, a) for b in taken[index + 1 :])]
        return {
            a.fact
            for a in taken
            if not any(fact == a.fact and known <= k and a.start < at <= v for fact, at, known in self.ends)
            and not any(known <= k and at <= v for at, known in a.cuts)
        }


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
