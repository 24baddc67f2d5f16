"""The kinds of link that a walk follows. Pure."""

from enum import StrEnum
from typing import NamedTuple

ENTITY, FACT, OBSERVATION, EXCHANGE, TASK = "Entity", "Fact", "Observation", "Exchange", "Task"


class LinkKind(StrEnum):
    """The surest first."""

    TRIPLE = "TRIPLE"
    ABOUT = "ABOUT"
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
_VERBS = {
    LinkKind.TRIPLE: ("has the subject", "has the object"),
    LinkKind.ABOUT: ("is about",),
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
