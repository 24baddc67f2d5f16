"""The options that an agent's turn offers, and which of them a reply names."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from ..exchanges.words import subject_terms
from .judge.verdicts import Judged, JudgedTurn
from .sayings import MOST_SENTENCES, Saying, sayings
from .wording import pattern, says, without

_PROPOSED, _LISTED, _SINGLED_OUT = 0.35, 0.2, 0.15
# A list in which only one item proposes anything is a report.
_LEAST_RIVAL = 0.05
_LINES_OF_A_REPORT = 3
# A reply this short that names an option picks it, unless it refuses.
_BARE_WORDS = 7
_TITLE_CHARS = 60
# A proposal with fewer telling words than this is told with what explains it.
TERMS_TO_STAND_ALONE = 5
_ORDINALS = (
    r"first|1st|former|erste[nrs]?|primer[ao]?|premi[eè]re?|prim[ao]|primeir[ao]|eerste|pierwsz\w+|перв\w+",
    r"second|2nd|middle|two|zweite[nrs]?|segund[ao]|deuxi[eè]me|second[aeo]|tweede|drug\w+|втор\w+",
    r"third|3rd|three|dritte[nrs]?|tercer[ao]?|troisi[eè]me|terz[ao]|terceir[ao]|derde|trzeci\w*|трет\w+",
    r"fourth|4th|vierte[nrs]?|cuart[ao]|quatri[eè]me|quart[ao]",
)
_LAST = pattern(r"\b(?:last|latter|letzte[nrs]?|[uú]ltim[ao]|derni[eè]re?|последн\w+)\b|最后|最後")
_ONE_OF_TWO = pattern(r"\b(?:former|latter|the (?:first|second)(?: one| option|\W*$))")
_BY_PLACE = pattern(r"\b(?:latter|the (?:second|third|middle|last|other)(?: one| option|\W*$))")
_NUMBER = re.compile(r"(?<![\dA-Za-z.])([1-9])(?![\dA-Za-z%]|[.,]\d| (?:sec|min|hour|day|week|time))|第([一二三四])")
_LETTER = pattern(
    r"^\W*([a-d])(?:\W*$|[,.)])|\b(?:option|with|do|take) \(?(a)(?=[,.)]|$)|(?<!['’])\b([b-d])\b|\b(?-i:(A))$"
)
_TURNED_DOWN = pattern(r"\b(?:not|no|skip|without|rather than|instead of|nicht|kein\w*|pas|sin) (?:the |option )?\S+")
_ONLY_A_LABEL = pattern(r"^(?:no\W+)?(?:option )?[1-9a-d][ ,.!)]*$")
_RECOMMENDS = pattern(r"\b(?:recommend\w*|I(?:['’]d| would)|lean\w*|suggest\w*|prefer\w*|my (?:pick|choice|vote))\b")
_ASKS_TO_CHOOSE = pattern(r"\b(?:which|or|alternatively|options?|either)\b")
_OFFERS_TWO = pattern(r"\bor\b|\b[b2]\)")
_TITLE_END = re.compile(r"[:：,;(—–]|\.(?:\s|$)| - ")
_LABELLED_ROW = re.compile(r"\| ?(?:(?i:option) )?([A-Da-d1-9])(?:[.):]? ?\| ?|[.):] )([^|]+?) ?\|")
_OF_OPTIONS = pattern(r"^\|.*\b(?:option|approach|alternative|choice)")


def options_in(turn: JudgedTurn, words: str = "") -> list[Saying]:
    """The last list or table that offers a choice, or else the proposals in the prose. `words` open the reply."""
    sentences = turn.sentences
    items = [place for place, each in enumerate(sentences) if each.sentence.marker]
    lists = [list(run) for _, run in groupby(items, lambda place: _list_of(sentences, items, place))]
    for run in reversed(lists):
        offered = sorted(_proposal(sentences, each).proposes for each in run)
        if len(run) > 1 and offered[-2] > _LEAST_RIVAL and sum(offered) >= turn.bar(_LISTED) * len(run):
            return [_item(sentences, place) for place in run]
    if len(rows := _rows(sentences)) > 1:
        return rows
    proposed = (
        _from_its_item(turn, each) for each in sayings(sentences, lambda each: each.proposes, turn.bar(_PROPOSED))
    )
    proposals = list({each.span[0]: each for each in proposed}.values())
    if len(proposals) < 2 and says(_ONE_OF_TWO, words):
        both = [each for each in sentences if each.sentence.is_prose and offers_two(each.sentence.text)]
        lasts = any(each.proposes >= turn.bar(_LISTED) for each in sentences)
        return [Saying(each, [each]) for each in both[:1] if lasts]
    return proposals


def is_bare(words: str) -> bool:
    return 0 < len(words.split()) <= _BARE_WORDS


def is_only_a_label(sentence: str) -> bool:
    """Besides what it turns down, as in "no, 2" or "B, not A"."""
    return says(_ONLY_A_LABEL, without(_TURNED_DOWN, sentence))


def picks_by_place(words: str) -> bool:
    """By another place than the first."""
    return says(_BY_PLACE, words)


def offers_two(text: str) -> bool:
    return says(_OFFERS_TWO, text)


def named(words: str, options: Sequence[Saying]) -> list[Saying]:
    """By its label, by its place, or by words that only it has."""
    words = without(_TURNED_DOWN, words)
    labels = [each.point.sentence.marker.lower().strip("-") or str(place) for place, each in enumerate(options, 1)]
    given = {digit or str("一二三四".index(sign) + 1) for digit, sign in _NUMBER.findall(words)}
    given |= {"".join(letters).lower() for letters in _LETTER.findall(words)}
    if by_label := [option for option, label in zip(options, labels, strict=True) if label in given]:
        return by_label if is_bare(words) or len(by_label) == 1 else []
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


def singled_out(words: str, turn: JudgedTurn) -> list[Saying]:
    """The one point of a report that a reply names, by its number or by a word that no other line has."""
    lines: dict[str, set[int]] = defaultdict(set)
    for each in turn.sentences:
        for term in subject_terms(each.sentence.text):
            lines[term].add(each.sentence.line)
    if len({each.sentence.line for each in turn.sentences}) < _LINES_OF_A_REPORT:
        return []
    telling = {term for term in subject_terms(without(_TURNED_DOWN, words)) if len(lines[term]) == 1}
    merited = sayings(turn.sentences, lambda each: each.lasts + each.proposes, turn.bar(_SINGLED_OUT))
    points, markers = [_from_its_item(turn, each) for each in merited], Counter(each.marker for each in turn.written)
    numbers = {digit for digit, _ in _NUMBER.findall(words) if digit and markers[digit] == 1}
    found = [each for each in points if each.parts[0].sentence.marker in numbers][-1:]
    found = found or [each for each in points if not telling.isdisjoint(subject_terms(each.text))]
    return found if len(found) == 1 else []


def by_default(options: Sequence[Saying], sentences: Sequence[Judged]) -> list[Saying]:
    """What a plain yes accepts: the one proposal, or the one that the agent recommended."""
    if len(options) == 1:
        return list(options)
    for each in reversed(sentences):
        if advice := _RECOMMENDS.search(each.sentence.text):
            within = [option for option in options if option.point.sentence.line == each.sentence.line]
            own = [option for option in within if each in option.parts or option.point.sentence.marker]
            if found := own or named(" ".join(each.sentence.text[advice.end() :].split()[:_BARE_WORDS]), options):
                return found[:1]
    if _asks_to_choose(sentences) or len({each.point.sentence.line for each in options}) > 1:
        return []
    return [max(options, key=lambda each: each.point.proposes)]


def passed_over(options: Sequence[Saying], chosen: Sequence[Saying]) -> tuple[str, ...]:
    """The titles of the other items. In a report with one proposal among its items, the rest were no alternatives."""
    if any(each.point not in each.parts for each in chosen):
        return ()
    titles = (_TITLE_END.split(each.text)[0] for each in options if each not in chosen and each.point.sentence.marker)
    return tuple(textwrap.shorten(each, _TITLE_CHARS, placeholder="") or each[:_TITLE_CHARS] for each in titles if each)


def _from_its_item(turn: JudgedTurn, saying: Saying) -> Saying:
    """What is said within an item of a list is about the sentences before it there."""
    item = [each for each in turn.sentences if each.sentence.line == saying.point.sentence.line]
    last = item.index(saying.parts[-1]) + 1
    return Saying(saying.point, item[max(last - MOST_SENTENCES, 0) : last]) if item[0].sentence.marker else saying


def _asks_to_choose(sentences: Sequence[Judged]) -> bool:
    return any(says(_ASKS_TO_CHOOSE, each.sentence.text) for each in sentences if each.sentence.text[-1] in "?:")


def _list_of(sentences: Sequence[Judged], items: Sequence[int], place: int) -> object:
    """Labelled items belong together until the labels start again, and bullets while they share a lead-in."""
    sentence = sentences[place].sentence
    if sentence.marker == "-":
        return sentence.lead
    return sum(sentences[each].sentence.marker.lower() in ("1", "a") for each in items if each <= place)


def _proposal(sentences: Sequence[Judged], place: int) -> Judged:
    """Either an item's title or what explains it may read as the proposal."""
    following = (each for each in sentences[place + 1 : place + 2] if not each.sentence.marker)
    return max((sentences[place], *following), key=lambda each: each.proposes)


def _item(sentences: Sequence[Judged], place: int) -> Saying:
    """A bare title is told with the sentence that explains it."""
    point, following = sentences[place], sentences[place + 1 : place + 2]
    if len(subject_terms(point.sentence.text)) < TERMS_TO_STAND_ALONE:
        return Saying(point, [point, *(each for each in following if not each.sentence.marker)])
    proposal = _proposal(sentences, place)
    return Saying(point, [proposal if point.proposes < _LISTED and proposal.proposes > _PROPOSED else point])


def _rows(sentences: Sequence[Judged]) -> list[Saying]:
    """The judge reads no tables. One offers a choice if its rows have letters, or numbers and something says so."""
    found = [(each, row) for each in sentences if (row := _LABELLED_ROW.match(each.sentence.text))]
    if not (_asks_to_choose(sentences) or any(says(_OF_OPTIONS, each.sentence.text) for each in sentences)):
        found = [(each, row) for each, row in found if row[1].isalpha()]
    rows = (replace(each, sentence=replace(each.sentence, text=row[2], marker=row[1])) for each, row in found)
    return [Saying(each, [each]) for each in rows]
