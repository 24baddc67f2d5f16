"""Facts that have no triple, known by their wording and their grammar."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ...schema.kinds import FactKind
from ..entities.proper_names import is_common
from .claims import Claim, Setting
from .wording import masked, pattern, says

_POINTS_BACK = pattern(
    r"""^(?:it|its|this(?! (?:repo|project|codebase|service|package|library))|that|these|those|they|both|which|there|here|same|one|each
    |the (?:same|other|first|second|last|latter|former|rest|above)|your|my)\b|\b(?:above|below|here|option \w|step \d|phase \d|line \d+)\b"""
)
_VAGUE_OBJECT = pattern(
    r"\b(?:it|this|that|them|these|those|so|both|all|one|[A-D]|#?\d+)(?: (?:then|too|first|now|all|way|in|out|up))*$"
)
_SMALL_WORDS = frozenset(
    "we i you us let the a an to of in on for with and or it this that is are be do not should must will would also just".split()
)
# Talk about the work in hand, which is stale by tomorrow.
_WORK_IN_HAND = frozenset(
    """pr branch commit change changes fix fixes diff review reviews test tests build run output error errors issue issues problem
    bug failure result results plan work task step thing things stuff rest code line lines file comment comments question answer
    everything nothing something patch version message text screenshot log part point reason difference case approach idea
    implementation summary finding findings suite check checks""".split()
)
_FLEETING_VERBS = frozenset(
    """be seem look appear pass work fail show see say think want need get go come happen help sound feel mean try start finish
    do fix break complete merge commit push add remove update change miss exist remain stay have make take print display hang
    stick let give tell know like implement address resolve confirm verify cover land close open leave matter keep crash""".split()
)
_FAILING = r"""(?:fails?|failed|breaks?|broke|crash(?:es|ed)?|hangs?|hung|deadlocks?|panics?|leaks?|times? out|timed out|rejects?|throws?
    |(?:does|do|did|will|can) not \w+|ignores?|silently \w+|too \w+|stale|missing|flaky|only \w+s)"""


@dataclass(frozen=True, slots=True)
class Cue:
    rule: str
    kind: FactKind
    confidence: float
    wording: re.Pattern[str]
    # What must hold besides, given the clause, the setting, and whether the clause names anything.
    holds: Callable[[str, Setting, bool], bool] = lambda words, setting, named: True
    whole_sentence: bool = False
    least_words: int = 3


def _by_person(words: str, setting: Setting, named: bool) -> bool:
    return not setting.by_agent


def _named(words: str, setting: Setting, named: bool) -> bool:
    return named


def _named_or_by_person(words: str, setting: Setting, named: bool) -> bool:
    return named or not setting.by_agent


def _has_lasting_subject(words: str, setting: Setting, named: bool) -> bool:
    shape = setting.shape
    if shape is None or not shape.subject or shape.subject_is_pronoun:
        return False
    return shape.subject_is_named or shape.subject_head not in _WORK_IN_HAND


def _prescribes(words: str, setting: Setting, named: bool) -> bool:
    """ "The planner should match git" prescribes. "The test should pass" only expects."""
    shape = setting.shape
    expects = shape is None or (shape.verb in _FLEETING_VERBS - {"fail", "stay", "remain", "keep"})
    return not expects and not says(_EXPECTS, words) and _has_lasting_subject(words, setting, named)


_EXPECTS = pattern(r"\bshould (?:now|already|still|then|have|all)\b|\bnow\b")


def _describes(words: str, setting: Setting, named: bool) -> bool:
    shape = setting.shape
    if shape is None or not shape.present or not _has_lasting_subject(words, setting, named):
        return False
    return shape.subject_is_named and shape.has_complement and shape.verb not in _FLEETING_VERBS


def _states(words: str, setting: Setting, named: bool) -> bool:
    if not setting.deliberate or says(_FOR_THE_MOMENT, words):
        return False
    shape = setting.shape
    if passive := _PRESENT_PASSIVE.match(masked(words)):
        subject = passive["subject"].lower().split()[-1]
        return subject not in _WORK_IN_HAND - {"version", "tests"} and not _STATUS.fullmatch(passive["verb"])
    if shape is None or not shape.present or shape.negated or not _has_lasting_subject(words, setting, named):
        return False
    return shape.has_complement and shape.verb not in _FLEETING_VERBS - {"go", "get", "need", "happen", "come"}


_FOR_THE_MOMENT = pattern(r"\b(?:still|already|just|somehow|suddenly|i|me|you|again|too)\b")
_PRESENT_PASSIVE = pattern(
    r"(?P<subject>(?:\S+ ){0,4}?\S+) (?:is|are) (?:always |only |now )?(?:\w+[ -])?(?P<verb>\w{2,}ed|kept|built|written|sent|run)\b"
)
_STATUS = pattern(
    r"""fixed|finished|completed|merged|failed|passed|pushed|committed|updated|resolved|addressed|confused|stuck|messed|screwed|closed
    |added|removed|changed|needed|expected|related|implemented|duplicated|truncated|outdated|rendered|displayed|busted|blocked|red"""
)

_CUES = (
    Cue("decided", FactKind.DECISION, 0.85, pattern(
        r"""^(?:we|i|the team) (?:have |all |finally |eventually )?(?:decided|agreed|chose|opted|settled on|went with|concluded)\b
        |^(?:it was|we are) (?:decided|agreed|going with|sticking with)\b|^(?:the|our) (?:\w+ )?(?:decision|choice) (?:is|was)\b"""
    ), least_words=3),
    Cue("proposal accepted", FactKind.DECISION, 0.7, pattern(
        r"""^(?:let us|we will|i would(?= go with)) (?:also |just |not |only |rather )?(?:use|go with|call|name|rename|keep|stick|stay|switch|migrate
        |adopt|drop|default|standardi[sz]e|support|treat|store|put|expose|require|allow|split|move|make \S+(?: \S+)? (?:the default|optional|required)
        |do (?:the|an?))\b|^go with\b"""
    ), _by_person, least_words=2),
    Cue("chosen over", FactKind.DECISION, 0.7, pattern(
        r"""^(?:(?:just|we|we should|i think we should) )?(?:use|keep|store|prefer|return|treat|make|go)\b.+ (?:instead of|rather than|in favou?r of)\b"""
    )),
    Cue("by design", FactKind.DECISION, 0.65, pattern(r"\b(?:by design|on purpose|intentionally|deliberately)\b"), _named, least_words=4),
    Cue("preference", FactKind.PREFERENCE, 0.8, pattern(
        r"""^(?:i|we) (?:would |really |much |generally |usually |always |strongly |personally )*(?:prefer|rather|hate|dislike
        |(?:do not|never) (?:like|want(?! to (?:do|know|see)))|like (?:\w+ ){1,4}(?:better|more than)|like (?:to|my|when)\b(?<!would like to)
        |want (?:you to )?(?:always|never))\b|^my preference\b|^prefer\b"""
    ), _by_person, least_words=2),
    Cue("standing instruction", FactKind.RULE, 0.8, pattern(
        r"""^(?:(?:when|whenever|before|after|in|for|on)\b[^,]+, )?(?:(?:we|you) )?(?:(?:should|must) )?(?:always|never(?! mind)|do not ever) (?!\w+(?:ed|s)\b)\w
        |\b(?:from now on|going forward|in (?:the )?future,|as a rule|by convention|(?:our|the) (?:convention|policy|rule) is)\b
        |^(?:make sure|remember|be sure) (?:to|you) always\b|^(?:whenever|every time|each time) you\b
        |^(?!i |we )(?:do not )?\w+ .*\b(?:after|before|for|on) (?:each|every) (?:\w+ )?(?:commit|push|step|change|pr|release|merge|edit|task)\b"""
    ), lambda words, setting, named: not setting.by_agent or re.match(r"(?i)(?:we |you )?(?:should|must|always|never)", words) is not None, least_words=2),
    Cue("obligation", FactKind.RULE, 0.7, pattern(
        r"\b(?:must(?! have\b| be (?:a|the|some)\b)|should (?:never|always|only|not)|(?:is|are) not allowed|(?:is|are) (?:forbidden|mandatory))\b"
    ), lambda words, setting, named: not says(_EXPECTS, words) and not re.match(r"(?i)(?:i|you|should|must) ", words)),
    Cue("prescription", FactKind.RULE, 0.55, pattern(r"\bshould\b"), _prescribes, least_words=4),
    Cue("cause found", FactKind.LESSON, 0.75, pattern(
        r"""\b(?:turns? out|turned out|lessons? learn\w+|gotcha|the (?:trick|catch) (?:is|was)|learned (?:that|the hard way)|root cause (?:is|was)
        |(?:was|is|were|are) caused by|the (?:real |actual |underlying )?(?:problem|issue|bug|culprit|cause|reason) (?:is|was) that
        |the (?:fix|workaround|culprit|cause) (?:is|was))\b"""
    ), whole_sentence=True, least_words=4),
    Cue("pitfall", FactKind.LESSON, 0.6, pattern(
        rf"\b{_FAILING}\b.*\b(?:when|if|unless|without|because|on (?:windows|macos|linux|arm))\b|\bonly works\b|\bdoes not (?:support|work)\b|\bwill (?:silently|\w+ every)\b"
    ), lambda words, setting, named: named and _has_lasting_subject(words, setting, named) and not says(_FOR_THE_MOMENT, words), whole_sentence=True, least_words=4),
    Cue("new behaviour", FactKind.DECISION, 0.6, pattern(r"\b(?:now|no longer)\b"), lambda words, setting, named: _describes(words, setting, named) or (
        says(_WE_CHANGED, words)), least_words=4),
    Cue("our way", FactKind.DECISION, 0.6, pattern(
        r"^we (?:only |always |do not |never )?(?:use|store|keep|treat|deploy|release|follow|support|run|write|ship|pin|squash|name|require|allow|avoid)\b"
    ), _by_person),
    Cue("behaviour", FactKind.FACT, 0.5, pattern(r"^(?!.*\b(?:still|already|currently)\b)"), _describes, least_words=4),
    Cue("statement", FactKind.FACT, 0.55, pattern(""), _states, least_words=2),
)  # fmt: skip
_WE_CHANGED = pattern(r"^we (?:now|no longer) (?!have|need|know|see|get)\w+")
_LABELS = {
    FactKind.DECISION: pattern(
        r"(?:(?:the |our )?(?:\w+ )?(?:decision|choice)(?: is| was)?|decided|change (?:in|of) plans?|new plan|(?:behaviou?r|breaking) change)"
    ),
    FactKind.RULE: pattern(r"(?:(?:new |general |house )?rule(?: of thumb)?|convention|policy|invariant|constraint)"),
    FactKind.LESSON: pattern(
        r"(?:(?:the )?root cause(?: is| was)?|lessons?(?: learn\w+)?|gotcha|caveat|pitfall|til|workaround)"
    ),
    FactKind.PREFERENCE: pattern(r"(?:my )?preference"),
}


def labelled(label: str) -> FactKind | None:
    """The kind that words before a colon announce, as in "Root cause: ..."."""
    return next((kind for kind, shape in _LABELS.items() if shape.fullmatch(label)), None)


def stands_alone(words: str, least_words: int) -> bool:
    telling = [word for word in re.findall(r"[\w'./-]+", masked(words).lower()) if word not in _SMALL_WORDS]
    if len(telling) < least_words or (
        says(_POINTS_BACK, words) and not re.match(r"(?i)it (?:turn|was (?:decided|agreed))", words)
    ):
        return False
    return not says(_VAGUE_OBJECT, words) or sum(not is_common(word) for word in telling) >= 2


def is_cued(words: str) -> bool:
    """Whether any wording but the catch-alls is there. Such a clause is worth parsing."""
    return any(says(cue.wording, words) for cue in _CUES if cue.kind != FactKind.FACT)


def read(words: str, setting: Setting, named: bool) -> list[Claim]:
    for cue in _CUES:
        if says(cue.wording, words) and stands_alone(words, cue.least_words) and cue.holds(words, setting, named):
            return [Claim(cue.rule, cue.kind, cue.confidence, whole_sentence=cue.whole_sentence)]
    return []
