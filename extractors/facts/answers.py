"""What a reply makes of the agent's turn before it: a proposal accepted, an option chosen, a cause confirmed."""

from dataclasses import dataclass, field

from ...schema.found_by import WITH_ANSWER
from ..exchanges.words import reads_as_english, subject_terms
from . import doubts
from .judge.verdicts import JudgedTurn, Reply
from .options import (
    TERMS_TO_STAND_ALONE,
    by_default,
    is_bare,
    is_only_a_label,
    named,
    offers_two,
    options_in,
    passed_over,
    picks_by_place,
    singled_out,
)
from .sayings import Saying, points_back
from .wording import as_sentence, pattern, says

_LIKELY, _POSSIBLE = 0.5, 0.1
_NEW_PROPOSAL = 0.8
# An agreement counts as the user's own decision, so a reply that is not quoted and names no option must be clear.
_CLEARLY = 0.75
_READ_CHARS, _QUOTED_CHARS = 200, 160
_AMENDS = pattern(r"\b(?:but|except|though|only|aber|pero|mais)\b")
_YES_WITH_ANOTHER_NUMBER = pattern(
    r"^(?:yes|yeah|yep|ok(?:ay)?|sure|fine|(?:sounds )?good)\W+(?:but|except)\b[^?]*\d[^?]*$"
)
_NUMBER = pattern(r"\d+(?:[.,]\d+)*")
_REFERS = pattern(r"\b(?:it|that|this|they|those|one|option|either|both|former|latter)\b")
_NAMES_NO_SUBJECT = pattern(r"^(?:I|we|let)(?:['’][ds]| would| could| can) \w+ (?:it|them)\b")
_ONLY_ACKNOWLEDGES = pattern(r"^(?:\W*(?:ok(?:ay)?|ah|hm+|thanks?|thx|you|i see|got it|good to know|cool|right))+\W*$")


@dataclass(frozen=True, slots=True)
class Agreement:
    saying: Saying
    text: str
    confidence: float
    alternatives: tuple[str, ...] = ()
    quotes_question: bool = False
    quotes_reply: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    agreed: list[Agreement] = field(default_factory=list)
    # What it says of the agent's findings. Accepting a proposal says nothing of them.
    on_findings: Reply = Reply.NEITHER


def may_answer(reply: JudgedTurn) -> bool:
    return reply.reply[Reply.NEITHER] < 1 - _POSSIBLE or is_bare(_opening(reply))


def may_accept(reply: JudgedTurn) -> bool:
    return reply.reply[Reply.ACCEPTS] > _POSSIBLE or is_only_a_label(
        reply.sentences[0].sentence.text if reply.sentences else ""
    )


def is_a_no(reply: JudgedTurn) -> bool:
    return reply.reply[Reply.REFUSES] >= _CLEARLY


def may_be_an_aside(prompt: str, reply: str) -> bool:
    """Whether the prompt is a short question, and the reply to its answer does more than take note."""
    asks = doubts.ends_in_question_mark(prompt) or doubts.doubt_in(prompt) == doubts.QUESTION
    return len(prompt) <= _QUOTED_CHARS and asks and not says(_ONLY_ACKNOWLEDGES, reply[:_READ_CHARS])


def leaves_open(offer: JudgedTurn, aside: str, answered: JudgedTurn) -> bool:
    """Whether the aside asked about the offer, and its answer neither proposed nor asked anything else."""
    offered = {term for each in options_in(offer) for term in subject_terms(each.text)}
    texts = (each.sentence.text for each in answered.sentences)
    asked = {term for text in texts if doubts.ends_in_question_mark(text) for term in subject_terms(text)}
    is_about_it = says(_REFERS, aside) or not offered.isdisjoint(subject_terms(aside))
    moves_on = not asked <= offered or any(each.proposes > _NEW_PROPOSAL for each in answered.sentences)
    return bool(offered) and is_about_it and not moves_on


def answer(question: str, said: JudgedTurn, reply: JudgedTurn, aside: str = "") -> Answer:
    """`question` is the prompt that the agent's turn `said` was for. The user may have asked an `aside` since."""
    words = _opening(reply)
    options = options_in(said, words)
    accepts, refuses = reply.reply[Reply.ACCEPTS], reply.reply[Reply.REFUSES]
    if len(options) < 2 and accepts >= _CLEARLY and (point := singled_out(words, said)):
        return Answer([_agreement(point[0], (), question, words, round(accepts, 2))])
    if not options:
        return Answer(on_findings=next((each for each, p in reply.reply.items() if p > _LIKELY), Reply.NEITHER))
    chosen = named(words, options) if len(options) > 1 else []
    if chosen and any(map(is_only_a_label, (words, reply.sentences[0].sentence.text))):
        accepts = max(accepts, _CLEARLY)
    elif chosen and is_bare(words) and refuses < _LIKELY and not words.endswith(("?", "？")):
        accepts = 1 - refuses
    elif len(options) == 1 and says(_YES_WITH_ANOTHER_NUMBER, words) and any(map(str.isdigit, options[0].text)):
        accepts = max(accepts, _CLEARLY)
    # In other languages the judge takes reports for proposals, so there the agent must have asked.
    texts = [each.sentence.text for each in said.sentences]
    is_offer = chosen or reads_as_english(" ".join(texts)) or any(map(doubts.ends_in_question_mark, texts))
    # It picks from a choice of which the judge saw only a part, and perhaps not that part.
    picks_unseen = len(options) == 1 and picks_by_place(words) and not offers_two(options[0].text)
    if accepts < (_LIKELY if chosen or says(_AMENDS, words) else _CLEARLY) or not is_offer or picks_unseen:
        return Answer()
    chosen = chosen or named(aside, options)[:1] or by_default(options, said.sentences)
    rejected = passed_over(options, chosen)
    return Answer([_agreement(each, rejected, question, words, round(accepts, 2)) for each in chosen])


def _opening(reply: JudgedTurn) -> str:
    """A reply such as "2. It is simpler" looks like an item of a list."""
    said = (each.sentence for each in reply.sentences[:2] if each.sentence.is_prose)
    return " ".join(f"{each.marker}) " * each.marker.isalnum() + each.text for each in said)[:_READ_CHARS]


def _has_another_number(words: str, saying: Saying) -> bool:
    """A single digit is mostly an option's label."""
    own = _NUMBER.findall(saying.text)
    return bool(own) and any(len(each) > 1 and each not in own for each in _NUMBER.findall(words))


def _agreement(saying: Saying, rejected: tuple[str, ...], question: str, words: str, confidence: float) -> Agreement:
    # A sentence that offers two things, and a yes with a "but", are whole only with the answer.
    is_of_two = not rejected and offers_two(saying.text)
    amends = is_of_two or says(_AMENDS, words) or _has_another_number(words, saying)
    is_thin = len(set(subject_terms(saying.text))) < TERMS_TO_STAND_ALONE or points_back(saying.text)
    needs_question = is_thin or says(_NAMES_NO_SUBJECT, saying.text)
    asked = " ".join(question.split()) if needs_question and len(question) <= _QUOTED_CHARS else ""
    text = f"{'Chosen' if rejected else 'Agreed'}{f' for “{asked}”' if asked else ''}: {as_sentence(saying.text)}"
    return Agreement(saying, text + f"{WITH_ANSWER}{words}”." * amends, confidence, rejected, bool(asked), amends)
