"""What the networks say. The order of each enumeration is that of their outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ....schema.kinds import FactKind
from ..prose import Sentence


class Sense(StrEnum):
    PASSING = "about the task at hand"
    DECISION = "a decision"
    RULE = "a rule"
    PREFERENCE = "a preference"
    FACT = "a fact"
    LESSON = "a lesson"
    PROPOSAL = "a proposal, which counts once it is accepted"
    FOREIGN = "supposed, or somebody else's words"


class Reply(StrEnum):
    NEITHER = "neither"
    ACCEPTS = "accepts"
    REFUSES = "refuses"


class Relation(StrEnum):
    """What a later statement does to an earlier one."""

    COEXISTS = "coexists"
    REPEATS = "repeats"
    REPLACES = "replaces"
    DENIES = "denies"


_FEW_SENTENCES = 6
KINDS = {sense: FactKind[sense.name] for sense in Sense if sense.name in FactKind.__members__}


@dataclass(frozen=True, slots=True)
class Judged:
    sentence: Sentence
    senses: Mapping[Sense, float]
    # How likely it is to belong to the sentence before it, as its reason or its detail.
    continues: float = 0

    @property
    def lasts(self) -> float:
        return sum(self.senses.get(sense, 0) for sense in KINDS)

    @property
    def proposes(self) -> float:
        return self.senses.get(Sense.PROPOSAL, 0)

    @property
    def is_foreign(self) -> bool:
        return self.senses.get(Sense.FOREIGN, 0) > 0.5

    @property
    def why_no_fact(self) -> str:
        likeliest = max(self.senses, key=lambda sense: self.senses[sense], default=Sense.PASSING)
        return f"perhaps {likeliest}, but not surely, or not clear alone" if likeliest in KINDS else likeliest

    @property
    def kind(self) -> FactKind:
        return KINDS[max(KINDS, key=lambda sense: self.senses.get(sense, 0))]


@dataclass(frozen=True, slots=True)
class JudgedTurn:
    sentences: list[Judged]
    reply: Mapping[Reply, float]

    @property
    def written(self) -> list[Sentence]:
        return [each.sentence for each in self.sentences]

    def bar(self, least: float) -> float:
        """Each sentence is a chance to be wrong, so the odds that one must reach grow with their number."""
        odds = least / (1 - least) * max(1, sum(each.sentence.is_prose for each in self.sentences) / _FEW_SENTENCES)
        return odds / (1 + odds)


def unjudged(sentences: Sequence[Sentence]) -> JudgedTurn:
    return JudgedTurn([Judged(each, {}) for each in sentences], {each: float(each == Reply.NEITHER) for each in Reply})


def overturns(relation: Mapping[Relation, float]) -> float:
    """How likely the later statement replaces or denies the earlier."""
    return relation[Relation.REPLACES] + relation[Relation.DENIES]
