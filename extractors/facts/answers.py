"""What a reply makes of the agent's turn before it: a proposal accepted, an option chosen, a cause confirmed."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ..exchanges.words import subject_terms
from .judge.verdicts import Judged, JudgedTurn, Reply
from .sayings import Saying, points_back, sayings
from .wording import as_sentence, pattern, says, without

_PROPOSED, _LISTED = 0.4, 0.25
_LIKELY, _POSSIBLE = 0.5, 0.1
# A reply this short that names an option picks it, unless it refuses.
_BARE_WORDS = 7
_READ_CHARS, _QUOTED_CHARS, _TITLE_CHARS = 200, 160, 60
# A proposal with fewer telling words than this is told with the question that it answers.
_TERMS_TO_STAND_ALONE = 5
_ORDINALS = (
    r"first|1st|former|erste[nrs]?|primer[ao]?|premi[eè]re?|prim[ao]|primeir[ao]|eerste|pierwsz\w+|перв\w+",
    r"second|2nd|middle|two|zweite[nrs]?|segund[ao]|deuxi[eè]me|second[aeo]|tweede|drug\w+|втор\w+",
    r"third|3rd|three|dritte[nrs]?|tercer[ao]?|troisi[eè]me|terz[ao]|terceir[ao]|derde|trzeci\w*|трет\w+",
    r"fourth|4th|vierte[nrs]?|cuart[ao]|quatri[eè]me|quart[ao]",
)
_LAST = pattern(r"\b(?:last|latter|letzte[nrs]?|[uú]ltim[ao]|derni[eè]re?|последн\w+)\b|最后|最後")
_NUMBER = re.compile(r"(?<![\dA-Za-z.])([1-9])(?![\dA-Za-z%]|[.,]\d| (?:sec|min|hour|day|week|time))|第([一二三四])")
_LETTER = pattern(
    r"^\W*([a-d])(?:\W*$|[,.)])|\b(?:option|with|do|take) \(?(a)(?=[,.)]|$)|(?<!['’])\b([b-d])\b|\b(?-i:(A))$"
)
_TURNED_DOWN = pattern(r"\b(?:not|no|skip|without|rather than|instead of|nicht|kein\w*|pas|sin) (?:the |option )?\S+")
_RECOMMENDS = pattern(r"\b(?:recommend\w*|I(?:['’]d| would)|lean\w*|suggest\w*|prefer\w*|my (?:pick|choice|vote))\b")
_ASKS_TO_CHOOSE = pattern(r"\b(?:which|or|alternatively|options?|either)\b")
_AMENDS = pattern(r"\b(?:but|except|though|only|aber|pero|mais)\b")
_OFFERS_TWO = pattern(r"\bor\b|\b[b2]\)")
_TITLE_END = re.compile(r"[:：,;(—–]|\.(?:\s|$)| - ")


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
    # What it says of the agent's findings. With a proposal open, it is about that instead.
    on_findings: Reply = Reply.NEITHER


def may_answer(reply: JudgedTurn) -> bool:
    return reply.reply[Reply.NEITHER] < 1 - _POSSIBLE or _is_bare(_opening(reply))


def answer(question: str, said: JudgedTurn, reply: JudgedTurn) -> Answer:
    """`question` is the prompt that the agent's turn `said` was for."""
    options, words = _options(said.sentences), _opening(reply)
    if not options:
        return Answer(on_findings=next((each for each, p in reply.reply.items() if p > _LIKELY), Reply.NEITHER))
    accepts, refuses = reply.reply[Reply.ACCEPTS], reply.reply[Reply.REFUSES]
    named = _named(words, options) if len(options) > 1 else []
    if named and _is_bare(words) and refuses < _LIKELY and not words.endswith(("?", "？")):
        accepts = 1 - refuses
    if accepts < _LIKELY:
        return Answer()
    chosen = named or _by_default(options, said.sentences)
    rejected = tuple(_title(each) for each in options if each not in chosen and each.point.sentence.marker)
    return Answer([_agreement(each, rejected, question, words, round(accepts, 2)) for each in chosen])


def _opening(reply: JudgedTurn) -> str:
    """A reply such as "2. It is simpler" looks like an item of a list."""
    said = (each.sentence for each in reply.sentences[:2] if each.sentence.is_prose)
    return " ".join(f"{each.marker}) " * each.marker.isalnum() + each.text for each in said)[:_READ_CHARS]


def _is_bare(words: str) -> bool:
    return 0 < len(words.split()) <= _BARE_WORDS


def _options(sentences: Sequence[Judged]) -> list[Saying]:
    """The items of the last list that offers a choice, or else the proposals in the prose."""
    items = [place for place, each in enumerate(sentences) if each.sentence.marker]
    lists = [list(run) for _, run in groupby(items, lambda place: _list_of(sentences, items, place))]
    for run in reversed(lists):
        if len(run) > 1 and sum(_proposes(sentences, place) for place in run) >= _LISTED * len(run):
            return [_item(sentences, place) for place in run]
    return list(sayings(sentences, lambda each: each.proposes, _PROPOSED))


def _proposes(sentences: Sequence[Judged], place: int) -> float:
    """Either an item's title or what explains it may read as the proposal."""
    following = (each for each in sentences[place + 1 : place + 2] if not each.sentence.marker)
    return max(each.proposes for each in (sentences[place], *following))


def _list_of(sentences: Sequence[Judged], items: Sequence[int], place: int) -> object:
    """Labelled items belong together until the labels start again, and bullets while they share a lead-in."""
    sentence = sentences[place].sentence
    if sentence.marker == "-":
        return sentence.lead
    return sum(sentences[each].sentence.marker.lower() in ("1", "a") for each in items if each <= place)


def _item(sentences: Sequence[Judged], place: int) -> Saying:
    """A bare title is told with the sentence that explains it."""
    point, following = sentences[place], sentences[place + 1 : place + 2]
    is_short = len(subject_terms(point.sentence.text)) < _TERMS_TO_STAND_ALONE
    return Saying(point, [point, *(each for each in following if is_short and not each.sentence.marker)])


def _named(words: str, options: Sequence[Saying]) -> list[Saying]:
    """By its label, by its place, or by words that only it has."""
    words = without(_TURNED_DOWN, words)
    labels = [each.point.sentence.marker.lower().strip("-") or str(place) for place, each in enumerate(options, 1)]
    given = {digit or str("一二三四".index(sign) + 1) for digit, sign in _NUMBER.findall(words)}
    given |= {"".join(letters).lower() for letters in _LETTER.findall(words)}
    if by_label := [option for option, label in zip(options, labels, strict=True) if label in given]:
        return by_label if _is_bare(words) or len(by_label) == 1 else []
    own = [set(subject_terms(option.text)) for option in options]
    counts, asked = Counter(term for each in own for term in each), set(subject_terms(words))
    scores = [sum(counts[term] == 1 for term in each & asked) for each in own]
    ordinals = zip(options, _ORDINALS, strict=False)
    by_place = [option for option, shape in ordinals if says(pattern(rf"\b(?:{shape})\b"), words)]
    if len(by_place) == 1 and max(scores) < 2:
        return by_place
    if max(scores) and scores.count(max(scores)) == 1:
        return [options[scores.index(max(scores))]]
    return [options[-1]] if says(_LAST, words) else []


def _by_default(options: Sequence[Saying], sentences: Sequence[Judged]) -> list[Saying]:
    """What a plain yes accepts: the one proposal, or the one that the agent recommended."""
    if len(options) == 1:
        return list(options)
    for each in reversed(sentences):
        if advice := _RECOMMENDS.search(each.sentence.text):
            within = [option for option in options if option.point.sentence.line == each.sentence.line]
            own = [option for option in within if each in option.parts or option.point.sentence.marker]
            if named := own or _named(" ".join(each.sentence.text[advice.end() :].split()[:_BARE_WORDS]), options):
                return named[:1]
    is_choice = any(says(_ASKS_TO_CHOOSE, each.sentence.text) for each in sentences if each.sentence.text[-1] in "?:")
    return [] if is_choice or options[0].point.sentence.marker else [max(options, key=lambda each: each.point.proposes)]


def _title(option: Saying) -> str:
    return (
        textwrap.shorten(_TITLE_END.split(option.text)[0], _TITLE_CHARS, placeholder="") or option.text[:_TITLE_CHARS]
    )


def _agreement(saying: Saying, rejected: tuple[str, ...], question: str, words: str, confidence: float) -> Agreement:
    is_thin = len(set(subject_terms(saying.text))) < _TERMS_TO_STAND_ALONE or points_back(saying.text)
    asked = " ".join(question.split()) if is_thin and len(question) <= _QUOTED_CHARS else ""
    # A sentence that offers two things, and a yes with a "but", are whole only with the answer.
    amends = says(_AMENDS, words) or (not rejected and says(_OFFERS_TWO, saying.text))
    text = f"{'Chosen' if rejected else 'Agreed'}{f' for “{asked}”' if asked else ''}: {as_sentence(saying.text)}"
    return Agreement(saying, text + f" The answer was “{words}”." * amends, confidence, rejected, bool(asked), amends)
