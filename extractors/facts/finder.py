"""Facts in texts. Cheap checks pick the clauses worth parsing, one batch parses them, and the rules read them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from itertools import islice

from ...schema.drafts import FactDraft, FoundFact, ObservationDraft
from ...schema.kinds import FactKind, Role
from ...schema.names import entity_key
from ..entities.lexicon import Lexicon
from ..entities.listed_names import TaughtNames
from ..entities.mentions import Recogniser, distinct
from ..entities.spans import Named
from . import changes, cues, doubts, remarks, triples
from .claims import Claim, Setting
from .clauses import Clause, clauses
from .dates import Dated, dated, may_be_dated
from .grammar import Grammar
from .phrases import Phrases
from .sentences import Sentence, sentences
from .wording import as_sentence, masked, pattern, says

FACTS_PER_TEXT = {Role.USER: 12, Role.DOCUMENT: 24, Role.ASSISTANT: 3}
_SCANNED_CHARS = 20_000
# Only in a message this short is a plain declarative likely to be its point.
_TERSE_CHARS = 200
_CANDIDATES_PER_TEXT = 80
# A longer message is mostly something pasted.
_DELIBERATE_CHARS = 600
_AGENT_DISCOUNT = 0.1
_PARSED_PER_FACT = 2
_WEAK = 0.55
_ABOUT_PER_FACT = 8
_FUTURE = pattern(r"\b(?:will|going to|let us)\b")
_PLANNED = pattern(r"^we (?:will|are going to) (?!.*\b(?:now|going forward|instead)\b)")
_MAY_HAVE_VALUE = pattern(r"\b(?:is|are|to|port) \d|\b(?:prefer|no more|always|never|lives in|we )\b")
_PERSONAL = pattern(r"^(?:it|he|she|they|that|those|there|here|thanks?|so|just)\b|\b(?:i|me|my|you|your)\b")
_ENGLISH_LETTERS = re.compile(r"[A-Za-z_]")


@dataclass(slots=True)
class Reading:
    """One clause and what became of it."""

    sentence: Sentence
    clause: Clause
    dates: Dated
    setting: Setting
    names: list[Named]
    # The kind that the words before it announce.
    label: FactKind | None
    claims: list[Claim] = field(default_factory=list)
    # Why it was not read at all.
    skipped: str | None = None


class FactFinder:
    def __init__(
        self,
        lexicon: Lexicon,
        recogniser: Recogniser,
        taught: TaughtNames,
        grammar: Callable[[], Grammar | None],
        zone: tzinfo | None,
    ) -> None:
        self._recogniser, self._taught, self._grammar, self._zone = recogniser, taught, grammar, zone
        self._phrases = Phrases(lexicon, recogniser, taught, grammar)

    def read(self, drafts: Sequence[ObservationDraft]) -> list[list[Reading]]:
        texts = [list(self._readings(draft)) for draft in drafts]
        candidates = [reading for readings in texts for reading in readings if reading.skipped is None]
        to_parse = [
            each for draft, readings in zip(drafts, texts, strict=True) for each in _worth_parsing(draft, readings)
        ]
        if to_parse and (grammar := self._grammar()):
            shapes = grammar.shapes([(reading.dates.words, reading.names) for reading in to_parse])
            for reading, shape in zip(to_parse, shapes, strict=True):
                reading.setting = replace(reading.setting, shape=shape)
        for reading in candidates:
            reading.claims = _claims(reading)
        return texts

    def _readings(self, draft: ObservationDraft) -> Iterator[Reading]:
        if draft.role == Role.TOOL or not draft.extract:
            return
        brief = len(draft.text) <= _DELIBERATE_CHARS
        deliberate = draft.role == Role.USER and brief and not remarks.is_review(draft.text, draft.role)
        of_text = Setting(self._phrases, deliberate=deliberate, brief=brief, by_agent=draft.role == Role.ASSISTANT)
        candidates = 0
        for sentence in sentences(draft.text[:_SCANNED_CHARS]):
            if candidates >= _CANDIDATES_PER_TEXT:
                return
            if _is_english(sentence.text):
                for reading in self._in_sentence(sentence, of_text, draft.at):
                    candidates += reading.skipped is None
                    yield reading

    def _in_sentence(self, sentence: Sentence, of_text: Setting, said_at: int | None) -> Iterator[Reading]:
        found = clauses(sentence.text, self._phrases.is_name)
        names = [[] if each.doubt else self._recogniser.technical_names(each.words, self._taught) for each in found]
        named = any(names) or "`" in sentence.text
        label = None
        for clause, own_names, following in zip(found, names, [*found[1:], None], strict=False):
            setting = replace(
                of_text,
                sentence=sentence.text,
                named=named,
                opens_with_name=_opens_with_name(clause.words, own_names),
                explained=following is not None and following.joint.endswith("because") and following.doubt is None,
            )
            reading = Reading(sentence, clause, Dated(clause.words), setting, own_names, label)
            label = cues.labelled(clause.words)
            reading.skipped = clause.doubt or ("a label" if label else _why_not_read(reading))
            if reading.skipped is None and may_be_dated(words := clause.words):
                reading.dates = dated(words, said_at, self._zone, triples.is_event(words), says(_FUTURE, words))
                reading.names = self._recogniser.technical_names(reading.dates.words, self._taught)
            yield reading

    def facts(self, draft: ObservationDraft, readings: Sequence[Reading]) -> list[FoundFact]:
        found: dict[object, FoundFact] = {}
        message = draft.text[:_SCANNED_CHARS]
        for index, reading in enumerate(readings):
            following = [each for each in readings[index + 1 : index + 6] if each.sentence is reading.sentence]
            for claim in reading.claims:
                if remarks.is_remark(claim, reading.clause.words, reading.sentence.text, message, draft.role):
                    continue
                fact = self._fact(draft, reading, claim, following)
                triple = (claim.subject, claim.predicate, claim.object, claim.value)
                found.setdefault(triple if claim.subject else fact.span, fact)
        ranked = sorted(found.values(), key=lambda fact: -(fact.draft.confidence or 0))
        best = ranked[: FACTS_PER_TEXT.get(draft.role, 0)]
        # A review or a summary describes code by the page. One such remark a message is plenty.
        weak = [fact for fact in best if (fact.draft.confidence or 0) < _WEAK and len(draft.text) > _DELIBERATE_CHARS]
        best = [fact for fact in best if fact not in weak[1:] or draft.role == Role.DOCUMENT]
        return sorted(best, key=lambda fact: fact.span)

    def _fact(self, draft: ObservationDraft, reading: Reading, claim: Claim, following: Sequence[Reading]) -> FoundFact:
        sentence, clause = reading.sentence, reading.clause
        rest = _continuation(following, keep_all=claim.subject is None)
        start, end = (0, len(sentence.text)) if claim.whole_sentence else (clause.start, (rest or [clause])[-1].end)
        text = as_sentence(claim.text + sentence.text[clause.end : end] if claim.text else sentence.text[start:end])
        because = next(
            (each for each in rest if each.explains),
            rest[0] if rest and claim.subject and rest[0].may_explain else None,
        )
        reason = sentence.text[because.start : end].strip(" .!") if because else _aside(text, claim)
        if because:
            claim = changes.with_what_it_left(claim, because.words, reading.setting)
        mentions = distinct(named.mention for named in self._recogniser.names(text, self._taught, edited=False))
        own = {entity_key(name) for name in (claim.subject, claim.object) if name}
        named = [*(each.name for each in mentions), *(each.object for each in claim.withdraws if claim.object)]
        about = [name for name in named if entity_key(name) not in own]
        valid_from, valid_to = reading.dates.valid_from, reading.dates.valid_to
        if valid_to is not None and valid_to <= (valid_from or draft.at or 0):
            valid_to = None
        fact = FactDraft(
            text=text,
            subject=claim.subject,
            predicate=claim.predicate,
            object=claim.object,
            object_kind=claim.object_kind,
            value=claim.value,
            negated=claim.negated,
            kind=claim.kind,
            exclusive=claim.exclusive if claim.subject else None,
            valid_from=valid_from,
            valid_to=valid_to,
            reason=reason,
            alternatives=claim.alternatives or _rejected(clause.words),
            about=tuple(dict.fromkeys(about))[:_ABOUT_PER_FACT],
            said_at=draft.at,
            confidence=round(claim.confidence - _AGENT_DISCOUNT * (draft.role == Role.ASSISTANT), 2),
            rule=claim.rule,
        )
        # An exception with an end lets the old state resume, and a withdrawal would not.
        return FoundFact(fact, (sentence.start, sentence.end), () if valid_to else claim.withdraws)


def _worth_parsing(draft: ObservationDraft, readings: Sequence[Reading]) -> Iterator[Reading]:
    """The parse is most of the cost, and a long reply yields only a few facts however much of it is parsed."""
    read = (each for each in readings if each.skipped is None)
    terse = len(draft.text) <= _TERSE_CHARS
    wanted = (
        each
        for each in read
        if (terse and _may_be_plain_statement(each)) or cues.needs_parse(each.dates.words, each.setting)
    )
    return islice(wanted, _PARSED_PER_FACT * FACTS_PER_TEXT.get(draft.role, 0))


def _may_be_plain_statement(reading: Reading) -> bool:
    words = reading.dates.words
    exclaimed = reading.sentence.text.endswith("!")
    return reading.setting.deliberate and words.count(" ") > 1 and not exclaimed and not says(_PERSONAL, words)


def _is_english(text: str) -> bool:
    return text.isascii() or len(_ENGLISH_LETTERS.findall(masked(text))) * 2 >= len(text)


def _opens_with_name(words: str, names: Sequence[Named]) -> bool:
    first = min([*(named.start for named in names), words.find("`") % (len(words) + 1)])
    return first < len(words) and words.count(" ", 0, first) <= 2


def _may_have_triple(reading: Reading) -> bool:
    tools = any(named.mention.kind in ("technology", "package", "service") for named in reading.names)
    return reading.setting.deliberate or tools or says(_MAY_HAVE_VALUE, reading.clause.words)


def _why_not_read(reading: Reading) -> str | None:
    words = reading.clause.words
    if reading.clause.explains:
        return "a reason"
    promising = reading.label or reading.setting.opens_with_name or _may_have_triple(reading) or cues.is_cued(words)
    return None if promising and (" " in words or "=" in words) else "no sign of a lasting statement"


def _claims(reading: Reading) -> list[Claim]:
    words, label, setting = reading.dates.words, reading.label, reading.setting
    if label and not setting.by_agent:
        setting = replace(setting, deliberate=True)
    if (label or _may_have_triple(reading)) and (claims := triples.read(words, setting)):
        ends_something = any(claim.withdraws or claim.rule == "switch" for claim in claims)
        if ends_something and says(_PLANNED, words) and reading.dates.valid_from is None:
            return [Claim("planned", FactKind.DECISION, 0.7)]  # Until it is done, the old state holds.
        return [replace(claim, kind=label) for claim in claims] if label else claims
    if label and reading.clause.joint in (":", "—", "-") and cues.stands_alone(words, least_words=3):
        return [Claim("announced", label, 0.8, whole_sentence=label == FactKind.LESSON)]
    return cues.read(words, setting)


def _continuation(following: Sequence[Reading], keep_all: bool) -> list[Clause]:
    """The clauses that belong to a fact's text: its reason or, where no triple sums it up, all that goes on."""
    kept = []
    for reading in following:
        clause = reading.clause
        has_triple = any(claim.subject for claim in reading.claims)
        if clause.doubt in doubts.ASKING or has_triple or not (keep_all or clause.may_explain):
            break
        kept.append(clause)
    return kept


_ASIDE = re.compile(r" \(((?:\S+ ){2,}\S+)\)")
_INSTEAD = pattern(
    r"""\b(?:instead of|rather than|in place of|decided against) ((?:\S+ ){0,5}?\S+?)(?= (?:for|in|to|because
    |when|so)\b|[,;:]|$)"""
)


def _aside(text: str, claim: Claim) -> str | None:
    found = _ASIDE.search(text) if claim.kind == FactKind.DECISION and claim.subject else None
    return found[1] if found else None


def _rejected(words: str) -> tuple[str, ...]:
    return tuple(words[slice(*found.span(1))].replace("`", "") for found in _INSTEAD.finditer(masked(words)))
