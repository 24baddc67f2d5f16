"""Signs in the wording that overrule the judge, where its mistake would do lasting harm."""

import re
from collections.abc import Sequence

from .wording import masked, pattern, says

QUESTION = "a question"
REQUEST = "a request"
SUPPOSITION = "a supposition"

ASKING = (QUESTION, REQUEST)

_DOUBTS = {
    REQUEST: r"^(?:(?:can|could|would|will) (?:you|u)|let me know|tell me|show me|help me)\b",
    QUESTION: r"""^(?:(?:why|how|what|who|where) (?:do|does|did|is|are|would|should)\b
        |(?:is|are|was|were|does|did|should|shall|could|would|can|has|do|have) (?:not )?(?:we|i|you|it
        |that|there)\b)""",
    SUPPOSITION: r"""^(?:if|unless|once|assuming|suppose|imagine|in case|either|or)\b
        |\b(?:maybe|perhaps|probably|hypothetical\w*|might|could|would|whether|plan(?:s|ning)? to|used to)\b""",
}
_CONDITION = pattern(r"^(?:only )?(?:if|unless|provided|assuming)\b")
_QUESTION_MARK = re.compile(r"[?？][\W]*$")
_BRINGS_IN = pattern(
    r"""\b(?:this|that|the following|an?|their|some(?:one|body)['’]s)(?: \S+){0,2} (?:issue|ticket|report|e-?mail|post
    |article|comment|review|message|thread|page|readme|transcript|answer)\b.{0,60}[:?]$|\b(?:says?|said|wrote|sent):$"""
)
_LISTS_OPTIONS = pattern(r"^(?:\S+ ){0,3}(?:options|alternatives|candidates|ideas|possibilities)(?: \S+){0,2}$")
_NUMBERED = pattern(r"^\W*(?:the )?([a-z]+) #?(\d+) ")
_ONE_OCCASION = pattern(
    r"""\b(?:(?:for|in) this (?:one|run|task|session|PR|commit|step)\b(?!-)
    |(?:just|only) (?:this|for) (?:once|today|now)
    |this time|temporarily|today only|while (?:we|i)(?: are|['’]re|['’]m)? (?:debug|test|investigat)\w*)"""
)
_HEARSAY = pattern(
    r"^\W*(?:(?:i|we)(?:['’]ve| have| just)? (?:read|heard|hear) (?:somewhere )?(?:that|they|their)\b|rumou?r)"
)


def doubt_in(words: str) -> str | None:
    return next((doubt for doubt, shape in _DOUBTS.items() if says(pattern(shape), words)), None)


def doubt_over(clauses: Sequence[str], sentence: str) -> tuple[str, int] | None:
    """A doubt that reaches back from the end of the sentence, and the first clause that it covers."""
    if ends_in_question_mark(sentence):
        return QUESTION, next((index for index, words in enumerate(clauses) if doubt_in(words) in ASKING), 0)
    return (SUPPOSITION, 0) if any(says(_CONDITION, words) for words in clauses[1:]) else None


def ends_in_question_mark(sentence: str) -> bool:
    return _QUESTION_MARK.search(masked(sentence)) is not None


def brings_in_other_words(line_end: str) -> bool:
    """As "can you triage this issue?" does. The lines that follow are then somebody else's."""
    return says(_BRINGS_IN, line_end)


def lists_options(lead: str) -> bool:
    """What stands under such a heading or lead-in is only being weighed."""
    return says(_LISTS_OPTIONS, lead.rstrip(" :："))


def are_numbered_apart(one: str, other: str) -> bool:
    """ "Worker 1 runs at night" and "worker 2 runs at night" are about two things. The judge sees a changed value."""
    first, second = (_NUMBERED.match(text.lower()) for text in (one, other))
    return bool(first and second and first[1] == second[1] and first[2] != second[2])


def is_hearsay(text: str) -> bool:
    return says(_HEARSAY, text)


def is_for_one_occasion(text: str) -> bool:
    """It says so in so many words. The judge is seldom wrong about these, but the harm would last."""
    return says(_ONE_OCCASION, text)
