"""From judged sentences to sayings: the one to three sentences that make one point, whole and clear alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .judge.verdicts import Judged
from .wording import pattern, says

MOST_SENTENCES, _MOST_CHARS = 3, 520
_LEAD_CHARS = 100
# A sentence that belongs to the one before it needs less merit of its own.
_LEAST_TO_FOLLOW = 0.3
_POINTS_BACK = pattern(
    r"""^\W*(?:it(?! turn| was (?:decided|agreed))|its|they|their|them|which|both|otherwise
    |same(?!-| (?:day|origin|site)\b)
    |the (?:former|latter|(?:first|second|other)(?: one)? (?:is|was|has|would|will))
    |(?:this|that|these|those)(?! (?:repo|repository|project|code ?base|team|app|service|package|library|system
    |monorepo|machine)\b|['’]s (?:wrong|not true)))\b"""
)
_MAY_POINT_BACK = pattern(r"\b(?:on|in|of|to|for|from|with|needs?|uses?) (?:that|those) \w")
# Joined to the sentence before it, such a one would end when that is replaced.
_STANDS_ALONE = pattern(r"^(?:we )?(?:never|always)\b|^(?:don['’]?t|do not|we use)\b")
# Without such a heading or lead-in an item says more than was meant, or the opposite.
_GOVERNS = pattern(
    r"""\b(?:never|no|not|dont|avoid|stop|forbidden|banned|only|always)\b|n['’]ts?\b
    |^(?:when|whenever|if|unless|before|after|in|on|for|during|until)\b"""
)


@dataclass(frozen=True, slots=True)
class Saying:
    # The sentence that was judged worth keeping, among those that go with it.
    point: Judged
    parts: Sequence[Judged]

    @property
    def span(self) -> tuple[int, int]:
        return self.parts[0].sentence.start, self.parts[-1].sentence.end

    @property
    def text(self) -> str:
        return " ".join(part.sentence.text for part in self.parts)

    @property
    def governed_by(self) -> str:
        lead = self.point.sentence.lead.rstrip(" :：")
        return lead if len(lead) <= _LEAD_CHARS and says(_GOVERNS, lead) and not lead.endswith("?") else ""


def sayings(sentences: Sequence[Judged], merit: Callable[[Judged], float], least: float) -> Iterator[Saying]:
    free = 0
    for place, point in enumerate(sentences):
        if place < free or merit(point) < least:
            continue
        first, last = place, place + 1
        while first > free and _leans_back(sentences[first], merit(sentences[first - 1])):
            if not _fit(sentences[first - 1 : last]) or sentences[first - 1].sentence.text.endswith("?"):
                break
            first -= 1
        while last < len(sentences) and _fit(sentences[first : last + 1]):
            if merit(sentences[last]) < _LEAST_TO_FOLLOW or not _leans_back(sentences[last], merit(point)):
                break
            last += 1
        if not points_back(sentences[first].sentence.text) and not sentences[last - 1].sentence.text.endswith(":"):
            free = last
            yield Saying(point, sentences[first:last])


def points_back(text: str) -> bool:
    return says(_POINTS_BACK, text)


def _leans_back(judged: Judged, merit_before: float) -> bool:
    text = judged.sentence.text
    continues = judged.continues > 0.5 and merit_before >= _LEAST_TO_FOLLOW and not says(_STANDS_ALONE, text)
    return continues or points_back(text) or says(_MAY_POINT_BACK, text)


def _fit(parts: Sequence[Judged]) -> bool:
    sentences = [part.sentence for part in parts]
    is_short = len(sentences) <= MOST_SENTENCES and sum(len(each.text) for each in sentences) <= _MOST_CHARS
    return is_short and len({each.line for each in sentences}) == 1
