"""Facts in texts. The judge says which sentences last, and rules give them their triples, dates and names."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import pairwise, takewhile

from ...schema.drafts import FactDraft, FoundFact, ObservationDraft
from ...schema.found_by import ACCEPTED, CONFIRMED, LASTING
from ...schema.kinds import FactKind, Role
from ...schema.names import entity_key
from ..entities.lexicon import Lexicon
from ..entities.listed_names import TaughtNames
from ..entities.mentions import Recogniser, distinct
from ..exchanges.words import proposes, reads_as_english
from . import doubts, triples
from .answers import Agreement
from .claims import Claim, Setting
from .clauses import Clause, clauses
from .dates import Dated, dated
from .grammar import Grammar
from .judge.verdicts import Judged, JudgedTurn, Reply, Sense
from .phrases import Phrases
from .sayings import Saying, sayings
from .wording import as_sentence, masked, pattern, says

# Below this the judge is guessing, and a guess ends no other fact.
SURE = 0.5
# Most of what sounds lasting in a real session is about the work in hand, above all from an agent.
_LEAST = {Role.USER: 0.7, Role.DOCUMENT: 0.6, Role.ASSISTANT: 0.85}
_LEAST_WHEN_CONFIRMED, _LEAST_IN_A_CORRECTION, _LEAST_BESIDE_FOREIGN = 0.2, 0.25, 0.9
_LEAST_IN_ANOTHER_LANGUAGE = 0.85
_LEAST_WITH_A_TRIPLE, _WITH_A_TRIPLE = 0.03, 0.75
_LEAST_FOR_A_CHANGE = 0.25
_CORRECTS = 0.7
_FACTS_PER_TEXT = {Role.USER: 12, Role.DOCUMENT: 24, Role.ASSISTANT: 3}
_FEW_PER_TEXT, _ABOUT_PER_FACT, _CLOSING_SENTENCES = 2, 8, 2
_FUTURE = pattern(r"\b(?:will|going to|let us)\b")
_PLANNED = pattern(r"^we (?:will|are going to) (?!.*\b(?:now|going forward|instead)\b)")
_ASIDE = re.compile(r" \(((?:\S+ ){2,}\S+)\)")
_INSTEAD = pattern(
    r"""\b(?:instead of|rather than|in place of|decided against) ((?:\S+ ){0,5}?\S+?)(?= (?:for|in|to|because
    |when|so)\b|[,;:]|$)"""
)


@dataclass(frozen=True, slots=True)
class _Read:
    clause: Clause
    dates: Dated
    claims: list[Claim]


class FactFinder:
    def __init__(
        self,
        lexicon: Lexicon,
        recogniser: Recogniser,
        taught: TaughtNames,
        grammar: Callable[[], Grammar | None],
        zone: tzinfo | None,
    ) -> None:
        self._recogniser, self._taught, self._zone = recogniser, taught, zone
        self._phrases = Phrases(lexicon, recogniser, taught, grammar)

    def facts(self, draft: ObservationDraft, turn: JudgedTurn) -> list[FoundFact]:
        sentences = [self._with_its_triple(draft, each) for each in _own_words(draft, turn.sentences)]
        found = sayings(sentences, lambda each: each.lasts, _least(draft, turn))
        best = sorted(found, key=lambda each: -each.point.lasts)[: _FACTS_PER_TEXT[draft.role]]
        facts = [fact for saying in sorted(best, key=lambda each: each.span) for fact in self._said(draft, saying)]
        return facts if best or draft.role != Role.USER else self._doubtful(draft, turn, sentences)

    def _doubtful(self, draft: ObservationDraft, turn: JudgedTurn, sentences: Sequence[Judged]) -> list[FoundFact]:
        """Missing a change leaves a false fact standing, so less is asked of what turns out to be one."""
        if any(each.is_foreign for each in turn.sentences):
            return []
        found = sayings(sentences, lambda each: each.lasts, turn.bar(_LEAST_FOR_A_CHANGE))
        best = sorted(found, key=lambda each: -each.point.lasts)[:_FEW_PER_TEXT]
        return [replace(fact, must_replace=True) for saying in best for fact in self._said(draft, saying)]

    def whole(self, draft: ObservationDraft, sentences: Sequence[Judged]) -> FoundFact:
        """A text that is one fact because its writer says so. It gets a triple only if that sums up all of it."""
        plain = FoundFact(FactDraft(draft.text, said_at=draft.at, about=self._about(draft.text)), (0, len(draft.text)))
        if not sentences:
            return plain
        point = max(sentences, key=lambda each: each.lasts)
        kind = point.kind if point.lasts >= SURE else None
        found = [self._stated(draft, Saying(each, [each]), kind) for each in sentences if each.sentence.is_prose]
        facts = [fact for each in found for fact in each]
        withdraws = tuple(dict.fromkeys(withdrawal for fact in facts for withdrawal in fact.withdraws))
        if len(facts) == len(sentences) == 1:
            only = facts[0].draft
            given = replace(only, text=draft.text, confidence=None, rule=None if only.rule == LASTING else only.rule)
            return FoundFact(given, plain.span, withdraws)
        reason = next((fact.draft.reason for fact in facts if fact.draft.reason), None)
        return FoundFact(replace(plain.draft, kind=kind, reason=reason), plain.span, withdraws)

    def agreed(self, agreement: Agreement) -> FoundFact:
        fact = FactDraft(
            agreement.text,
            kind=FactKind.DECISION,
            alternatives=agreement.alternatives,
            about=self._about(agreement.saying.text),
            confidence=agreement.confidence,
            rule=ACCEPTED,
        )
        return FoundFact(fact, agreement.saying.span)

    def confirmed(self, draft: ObservationDraft, turn: JudgedTurn) -> list[FoundFact]:
        """The likeliest findings in a turn that the user has agreed with. That makes up for some doubt."""
        # A yes to a turn that ends in an offer or a question is a go-ahead, and says nothing of its findings.
        closing = " ".join(each.sentence.text for each in turn.sentences[-_CLOSING_SENTENCES:])
        if proposes(closing) or not reads_as_english(draft.text):
            return []
        found = sayings(turn.sentences, lambda each: each.lasts, turn.bar(_LEAST_WHEN_CONFIRMED))
        best = sorted(found, key=lambda each: -each.point.lasts)[:_FEW_PER_TEXT]
        facts = (fact for saying in best for fact in self._stated(draft, saying, saying.point.kind))
        return [FoundFact(replace(fact.draft, rule=CONFIRMED), fact.span) for fact in facts]

    def _with_its_triple(self, draft: ObservationDraft, judged: Judged) -> Judged:
        """Where the judge wavers, a tool, a switch, a value or an end date that the rules can read settles it."""
        is_own = judged.senses.get(Sense.FOREIGN, 0) < judged.lasts
        wavers = draft.role == Role.USER and is_own and _LEAST_WITH_A_TRIPLE <= judged.lasts < _WITH_A_TRIPLE
        facts = self._stated(draft, Saying(judged, [judged]), None) if wavers else []
        if any(fact.draft.predicate or fact.draft.valid_to for fact in facts):
            return replace(judged, senses={Sense[judged.kind.name]: _WITH_A_TRIPLE})
        return judged

    def _said(self, draft: ObservationDraft, saying: Saying) -> list[FoundFact]:
        if doubts.lists_options(saying.point.sentence.lead) or doubts.is_hearsay(saying.text):
            return []
        facts = self._stated(draft, saying, saying.point.kind)
        if doubts.is_for_one_occasion(f"{saying.point.sentence.lead} {saying.text}"):
            facts = [fact for fact in facts if fact.draft.valid_to is not None]
        if saying.point.lasts < SURE:
            facts = [FoundFact(replace(fact.draft, exclusive=False), fact.span) for fact in facts]
        return facts

    def _stated(self, draft: ObservationDraft, saying: Saying, kind: FactKind | None) -> list[FoundFact]:
        """One fact, or one for each triple where triples say all of it."""
        first, *further = (part.sentence.text for part in saying.parts)
        stated = _statements(first, clauses(first, self._phrases.is_name))
        if not stated:
            return []
        read = [self._read(draft, first, clause) for clause in stated]
        text = " ".join([first[stated[0].start : len(first) if further else stated[-1].end], *further])
        because = next((each for each in stated if each.explains), None)
        plain = FactDraft(
            as_sentence(f"{lead}: {text}" if (lead := saying.governed_by) else text),
            kind=kind,
            valid_from=read[0].dates.valid_from,
            valid_to=next(filter(None, (each.dates.valid_to for each in read if not each.clause.explains)), None),
            reason=first[because.start : stated[-1].end].strip(" .!;") if because else None,
            alternatives=_rejected(first),
            said_at=draft.at,
            confidence=round(saying.point.lasts, 2),
            rule=LASTING,
        )
        if plain.valid_to is not None and plain.valid_to <= (plain.valid_from or draft.at or 0):
            plain = replace(plain, valid_to=None)
        if lead or not read[0].claims or not all(each.claims or each.clause.may_explain for each in read):
            return [FoundFact(replace(plain, about=self._about(plain.text or "")), saying.span)]
        return [
            self._with_triple(replace(plain, text=text, reason=reason or _aside(text, claim)), claim, saying.span)
            for claim, text, reason in _each_claim(first, read, further)
        ]

    def _read(self, draft: ObservationDraft, sentence: str, clause: Clause) -> _Read:
        words = clause.words
        dates = dated(words, draft.at, self._zone, triples.is_event(words), says(_FUTURE, words))
        if clause.doubt or clause.explains:
            return _Read(clause, dates, [])
        setting = Setting(self._phrases, draft.role == Role.USER, draft.role == Role.ASSISTANT, sentence)
        claims = triples.read(dates.words, setting)
        # Until a plan is carried out, the old state holds.
        return _Read(clause, dates, [] if says(_PLANNED, words) and dates.valid_from is None else claims)

    def _with_triple(self, fact: FactDraft, claim: Claim, span: tuple[int, int]) -> FoundFact:
        own = {entity_key(name) for name in (claim.subject, claim.object) if name}
        named = [*self._about(fact.text or ""), *(each.object for each in claim.withdraws if claim.object)]
        fact = replace(
            fact,
            subject=claim.subject,
            predicate=claim.predicate,
            object=claim.object,
            object_kind=claim.object_kind,
            value=claim.value,
            negated=claim.negated,
            kind=fact.kind if fact.kind and claim.kind == FactKind.FACT else claim.kind,
            exclusive=claim.exclusive,
            alternatives=claim.alternatives or fact.alternatives,
            about=tuple(dict.fromkeys(name for name in named if entity_key(name) not in own)),
            rule=claim.rule,
        )
        # An exception with an end lets the old state resume, and a withdrawal would not.
        return FoundFact(fact, span, () if fact.valid_to else claim.withdraws)

    def _about(self, text: str) -> tuple[str, ...]:
        mentions = distinct(named.mention for named in self._recogniser.names(text, self._taught, edited=False))
        return tuple(mention.name for mention in mentions)[:_ABOUT_PER_FACT]


def _own_words(draft: ObservationDraft, sentences: Sequence[Judged]) -> Sequence[Judged]:
    for place, (one, following) in enumerate(pairwise(each.sentence for each in sentences), 1):
        if draft.role == Role.USER and one.line != following.line and doubts.brings_in_other_words(one.text):
            return sentences[:place]
    return sentences


def _least(draft: ObservationDraft, turn: JudgedTurn) -> float:
    """How likely a sentence must be to last."""
    # The base model knows little of other languages. And beside somebody else's words, more of them are likely.
    if not reads_as_english(draft.text):
        return _LEAST_IN_ANOTHER_LANGUAGE if draft.role == Role.USER else 1
    if any(each.is_foreign for each in turn.sentences):
        return _LEAST_BESIDE_FOREIGN
    corrects = draft.role == Role.USER and turn.reply[Reply.REFUSES] > _CORRECTS
    least = _LEAST_IN_A_CORRECTION if corrects else _LEAST[draft.role]
    return least if draft.role == Role.DOCUMENT else turn.bar(least)


def _statements(sentence: str, found: Sequence[Clause]) -> Sequence[Clause]:
    """The clauses before a closing question or request. Only a question mark makes the whole a question."""
    asks = next((place for place, clause in enumerate(found) if clause.doubt in doubts.ASKING), len(found))
    return found[:asks] if asks or doubts.ends_in_question_mark(sentence) else found


def _each_claim(sentence: str, read: Sequence[_Read], further: Sequence[str]) -> Iterator[tuple[Claim, str, str]]:
    """With its text and its reason, which is whatever follows up to the next claim."""
    for place, own in enumerate(read):
        reasons = [each.clause for each in takewhile(lambda each: not each.claims, read[place + 1 :])]
        end = (reasons or [own.clause])[-1].end
        after = further if end == read[-1].clause.end else ()
        reason = sentence[reasons[0].start : end].strip(" .!;") if reasons else ""
        for claim in own.claims:
            text = (claim.text or sentence[own.clause.start : own.clause.end]) + sentence[own.clause.end : end]
            yield claim, " ".join([as_sentence(text), *after]), reason


def _aside(text: str, claim: Claim) -> str | None:
    found = _ASIDE.search(text) if claim.kind == FactKind.DECISION else None
    return found[1] if found else None


def _rejected(words: str) -> tuple[str, ...]:
    named = (words[slice(*found.span(1))] for found in _INSTEAD.finditer(masked(words)))
    return tuple(each.replace("`", "").rstrip(".") for each in named)
