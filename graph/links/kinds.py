"""The kinds of link that a walk follows. Pure."""

from collections.abc import Mapping
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

ENTITY, FACT, OBSERVATION, EXCHANGE, TASK = "Entity", "Fact", "Observation", "Exchange", "Task"


class LinkKind(StrEnum):
    """The surest first."""

    TRIPLE = "TRIPLE"
    ABOUT = "ABOUT"
    CODE = "CODE"
    SUPERSEDES = "SUPERSEDES"
    TASK = "TASK"
    FIX = "FIX"
    COMMIT = "COMMIT"
    CHANGED = "CHANGED"
    EVIDENCE = "EVIDENCE"
    EXCHANGE = "EXCHANGE"
    MENTION = "MENTION"


class Direction(StrEnum):
    OUT = "OUT"
    IN = "IN"
    BOTH = "BOTH"


RANKS = {kind: place for place, kind in enumerate(LinkKind)}
# A fact's code takes several reads to work out, so only those who ask for it pay.
USUAL_KINDS = frozenset(LinkKind) - {LinkKind.CODE}
_VERBS = {
    LinkKind.TRIPLE: ("has the subject", "has the object"),
    LinkKind.ABOUT: ("is about",),
    LinkKind.CODE: ("is tied to",),
    LinkKind.SUPERSEDES: ("replaced", "was about"),
    LinkKind.TASK: ("concerns", "rests on"),
    LinkKind.FIX: ("reported", "was fixed in", "was fixed during"),
    LinkKind.COMMIT: ("led to", "reverts"),
    LinkKind.CHANGED: ("changed",),
    LinkKind.EVIDENCE: ("was stated in",),
    LinkKind.EXCHANGE: ("came up in", "is part of", "comes back to"),
    LinkKind.MENTION: ("names",),
}
_KINDS = {verb: kind for kind, verbs in _VERBS.items() for verb in verbs}


class Node(NamedTuple):
    label: str
    # An entity's key, so that a chain can pass through `@user`. A fact's is its version's.
    id: str


class Link(NamedTuple):
    """It reads as a sentence: source, verb, target."""

    source: Node
    verb: str
    target: Node

    @property
    def kind(self) -> LinkKind:
        return _KINDS[self.verb]

    @property
    def rank(self) -> int:
        return RANKS[self.kind]

    def other(self, end: Node) -> Node:
        return self.target if end == self.source else self.source


def in_turns(ranks: Mapping[Node, int], most: int) -> list[Node]:
    """The `most` first, in their order. The kinds take turns, so that none crowds out another. Mentions fill up."""
    last = RANKS[LinkKind.MENTION]
    by_kind = ([node for node in ranks if ranks[node] == rank] for rank in range(last))
    fair = [node for turn in zip_longest(*by_kind) for node in turn if node]
    kept = set([*fair, *(node for node in ranks if ranks[node] == last)][:most])
    return [node for node in ranks if node in kept]
