"""The enumerations that the graph stores, by name."""

from enum import IntEnum, StrEnum


class Role(StrEnum):
    USER = "USER"
    ASSISTANT = "ASSISTANT"
    TOOL = "TOOL"
    DOCUMENT = "DOCUMENT"


class FactKind(StrEnum):
    FACT = "FACT"
    DECISION = "DECISION"
    PREFERENCE = "PREFERENCE"
    RULE = "RULE"
    LESSON = "LESSON"


class Lane(StrEnum):
    TEXT = "TEXT"
    VECTOR = "VECTOR"
    GRAPH = "GRAPH"


class Tier(StrEnum):
    WORKING = "WORKING"
    EPISODIC = "EPISODIC"
    SEMANTIC = "SEMANTIC"
    PROCEDURAL = "PROCEDURAL"


class Trust(IntEnum):
    """A statement contradicts only those of no higher trust, and never an approved one."""

    AGENT = 0
    USER = 1
    APPROVED = 2


class ExchangeKind(StrEnum):
    CONVERSATION = "CONVERSATION"
    COMMIT = "COMMIT"
    DECISION_RECORD = "DECISION_RECORD"
