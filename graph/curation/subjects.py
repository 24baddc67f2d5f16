"""Gives each fact the one subject that it is listed under. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...schema.kinds import FactKind

HOW_TO_WORK, THE_PROJECT, OTHER, GIT_HISTORY = "How to work", "The project", "Everything else", "From git's history"
# A name that more of the facts give than this, such as the project's own, says little about any of them.
_COMMON_SHARE, _COMMON_COUNT = 0.1, 12


class Clues(NamedTuple):
    kind: str
    # Where it is settled already, as by a triple.
    subject: str | None = None
    names: Sequence[str] = ()
    # The exchange or the document that it came from.
    setting: str | None = None
    # What to call that, if it has a name.
    setting_name: str | None = None
    at: int = 0


def subjects_of(facts: Sequence[Clues]) -> list[str]:
    """A name that it shares with other facts, else that of what was said nearest to it, else a name of its own."""
    counts = Counter(name for fact in facts for name in {*fact.names, *filter(None, [fact.subject])})
    too_many = max(_COMMON_COUNT, _COMMON_SHARE * len(facts))

    def best(names: Iterable[str]) -> str | None:
        return min(names, key=lambda name: (-counts[name], name), default=None)

    shared = [fact.subject or best(name for name in fact.names if 1 < counts[name] <= too_many) for fact in facts]
    around: dict[str | None, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for fact, subject in zip(facts, shared, strict=True):
        if subject and fact.setting:
            around[fact.setting][fact.at][subject] += 1

    def otherwise(fact: Clues) -> str:
        if fact.kind in (FactKind.RULE, FactKind.PREFERENCE):
            return HOW_TO_WORK
        turns = around[fact.setting]
        nearby = turns[min(turns, key=lambda at: (abs(at - fact.at), at))] if turns else Counter()
        usual = min(nearby, key=lambda name: (-nearby[name], name), default=None)
        return usual or fact.setting_name or best(fact.names) or OTHER

    return [subject or otherwise(fact) for fact, subject in zip(facts, shared, strict=True)]


def in_order(subjects: Iterable[str]) -> list[str]:
    """Each once: what holds for all work, then the largest, and last those that are no subject of their own."""
    counts, places = Counter(subjects), {HOW_TO_WORK: -2, THE_PROJECT: -1, OTHER: 1, GIT_HISTORY: 2}
    return sorted(counts, key=lambda name: (places.get(name, 0), -counts[name], name.casefold(), name))
