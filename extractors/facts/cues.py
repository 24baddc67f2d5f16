"""Facts that have no triple, known by their wording and their grammar."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ...schema.kinds import FactKind
from ..entities.proper_names import is_common
from . import lasting
from .claims import Claim, Setting
from .wording import masked, pattern, says, word_set

_POINTS_BACK = pattern(
    r"""^(?:it(?! turn| was (?:decided|agreed))|its|this(?! (?:repo|project|codebase|service|package|library))
    |that|these|those|they|both|which|there|here|same|one (?:of|is|more|thing)|each (?:one|is|of)
    |the (?:same|other|first|second|last|latter|former|rest|above)|your|my(?! pref))\b
    |\b(?:above|below|here|option \w|(?:step|phase|pass|commit|finding|item|lines?) #?\d+)\b|\b(?:the|an?|of|and)$"""
)
_VAGUE_OBJECT = pattern(
    r"""\b(?:it|this|that|them|these|those|so|both|all|(?:this|that|first|second|last) one|[A-D]
    |#?\d+)(?: (?:then|too|first|now|all|way|in|out|up))*$"""
)
_SMALL_WORDS = word_set(
    """we i you us let the a an to of in on for with and or it this that is are be do not should must will would
    also just"""
)
_FAILING = r"""(?:fail(?:s|ed|ing)?|breaks?|broke|crash(?:es|ed)?|hangs?|hung|deadlock\w*|panics?|leak(?:s|ed)?
    |times? out|timed out|reject(?:s|ed)|throws?|(?:does|do|did|will|can) not \w+|ignor(?:es|ed)|silently \w+
    |too \w+|stale|missing|flaky|only \w+s|never \w+|drops?|loses?|lost|truncat\w+|blocks?|corrupt\w*|overwrit\w+
    |wrong)"""
_SETTLING = (
    "use|keep|store|prefer|treat|disable|enable|default|avoid|require|allow|reject|expose|pin|cache|limit|restrict|ship"
)
_LOOKING = r"""(?:see|check|look|try|run|test|start|continue|review|commit|push|fix|read|think|find|verify|debug
    |investigate|discuss|open|get|take|wait|talk|plan|focus|update|first|now|revisit|proceed|go|do|figure
    |understand|compare|work|finish|make sure)\b"""
_CHORE = r"(?:turn|write|put) (?:this|that|it)\b"
_GIVES_REASON = pattern(r"\b(?:because|since|so|to avoid|to keep)\b")
_PAST_STATE = pattern(r"\b(?:was|were|failed|broke|crashed|hung)\b")
_HAS_EFFECT = pattern(r"^without\b|, (?:so|which (?:means|causes|makes|breaks))\b|\botherwise\b")


@dataclass(frozen=True, slots=True)
class Cue:
    rule: str
    kind: FactKind
    confidence: float
    # A `pattern`. An empty one leaves it all to `holds`.
    wording: str
    # What must hold besides. Asked only once the wording is there, since it may need the parse.
    holds: Callable[[str, Setting], bool] = lambda words, setting: True
    least_words: int = 3
    parsed: bool = False


def _by_person(words: str, setting: Setting) -> bool:
    return not setting.by_agent


def _named(words: str, setting: Setting) -> bool:
    return setting.named


def _named_by_person(words: str, setting: Setting) -> bool:
    return setting.named and not setting.by_agent


_CUES = (
    Cue(
        "decided",
        FactKind.DECISION,
        0.85,
        r"""^(?:we|i|the team) (?:have |all |finally |eventually )?(?:decided|agreed|chose|opted|settled on
        |went with|concluded)\b|^(?:it was|we are) (?:decided|agreed|going with|sticking with)\b
        |^(?:the|our) (?:\w+ )?(?:decision|choice) (?:is|was) (?!either|between|yours|made)""",
    ),
    Cue(
        "proposal accepted",
        FactKind.DECISION,
        0.7,
        rf"""^(?:let us|we will|we should|i would(?= go with| keep
        | stick)) (?:also |just |not |only |rather |then )?(?:{_SETTLING}|go with|call|name|rename|stick|stay
        |switch|migrate|adopt|drop|standardi[sz]e|support|put|split|move
        |make \S+(?: \S+)? (?:the default|optional|required)
        |do the(?!.* (?:fix|thing|now|first|next)$))\b|^go with\b""",
        _by_person,
        least_words=2,
    ),
    Cue(
        "proposal accepted",
        FactKind.DECISION,
        0.6,
        rf"^(?:let us|we should) (?:also |just )?(?!also|just|{_LOOKING})(?!{_CHORE})",
        _named_by_person,
    ),
    Cue(
        "ruled out",
        FactKind.DECISION,
        0.65,
        r"""^(?:let us not|we (?:will|do) not(?! have| know| see| get| seem)
        |we are not (?:going to|(?!seeing|getting)\w+ing)) \w+ """,
        _by_person,
        least_words=2,
    ),
    Cue(
        "explained choice",
        FactKind.DECISION,
        0.65,
        r"^(?:i|we) (?:kept|left|used|made|picked|avoided|dropped|removed|disabled|pinned|skipped)\b",
        lambda words, setting: setting.named and says(_GIVES_REASON, setting.sentence),
        least_words=2,
    ),
    Cue(
        "chosen over",
        FactKind.DECISION,
        0.7,
        rf"""^(?:just |we |i )?(?:{_SETTLING}|return|make|go|get|\w+ed|kept|made)\b.+ (?:instead of
        |rather than|in favou?r of)\b""",
    ),
    Cue(
        "by design",
        FactKind.DECISION,
        0.65,
        r"\b(?:by design|on purpose|intentional(?:ly)?|deliberate(?:ly)?)\b",
        least_words=4,
    ),
    Cue(
        "preference",
        FactKind.PREFERENCE,
        0.8,
        r"""^(?:i|we) (?:would |really |much |generally |usually |always |strongly |personally )*(?:prefer
        |rather|hate|dislike|(?:do not|never) (?:really )?(?:like|care (?:about|for)
        |want(?! to (?:do|know|see)))|like (?:\w+ ){1,4}(?:better|more than)|(?<!would )like (?:to|my|when)
        |(?:want|like) (?:you to )?(?:always|never|all|every|(?!you )\S+(?: \S+){0,3} to (?:be|stay|remain|not|never
        |always|only)))\b
        |^my preference\b|^prefer\b""",
        _by_person,
        least_words=2,
    ),
    Cue(
        "standing instruction",
        FactKind.RULE,
        0.8,
        r"""^(?:(?:when|whenever|before|after|in|for|on)\b[^,]+, )?(?:(?:we|you) )?(?:(?:should
        |must) )?(?:always|never(?! mind| get| see| reach| hit| had)|do not ever) (?!\w+(?:ed|s|ing)\b)\w+ \S""",
        least_words=2,
    ),
    Cue(
        "standing instruction",
        FactKind.RULE,
        0.75,
        r"""\b(?:from now on|going forward|in (?:the )?future,|as a rule|by convention
        |(?:our|the) (?:convention|policy|rule) is
        |(?<!\w )(?:add|write|make|do|commit|keep|update) .+ (?:as you go
        |along the way))\b|^(?:make sure|remember|be sure) (?:to|you) always\b
        |^make sure (?:that )?(?:every|each|all new|any new)\b
        |^(?:whenever|every time|each time) you\b|^(?!i |we )(?:do not )?\w+ .*\b(?:after|before|for
        |on) (?:each|every) (?:\w+ )?(?:commit|push|step|change|pr|release|merge|edit|task)\b
        |^(?:do not|stop) (?:us|add|commit|put|creat|writ|includ|mention|push|hardcod|mock
        |leav)\w* (?!the |this |that |it |any(?:thing)? |yet)""",
        _by_person,
        least_words=2,
    ),
    Cue(
        "standing instruction",
        FactKind.RULE,
        0.7,
        r"""^no (?!need|more|idea|problem|worries|thanks|rush|change|not|no\b)(?:\S+ ){0,2}\S+s\b.* (?:please|pls
        |plz|ever)$""",
        _by_person,
    ),
    Cue(
        "default",
        FactKind.FACT,
        0.6,
        r"\b(?:is|are) (?:on|off|enabled|disabled|true|false|_+) by default\b",
        _named,
    ),
    Cue(
        "obligation",
        FactKind.RULE,
        0.7,
        r"""^(?!i |should |must |add |write )(?!.*\bnow\b).*\b(?:must(?!-| have\b
        | be (?:a|the|some|in (?:how|the way)|\w+ing)\b)|should (?:never|always|only|not)
        |(?:is|are) (?:not allowed|mandatory)
        |(?:has|have|needs?) to (?:always|stay|remain))\b""",
    ),
    Cue(
        "obligation",
        FactKind.RULE,
        0.6,
        r"^(?!i |we |you ).*\b(?:has|have|needs?) to be (?:run|set|built|kept|called|passed)\b",
        _named,
    ),
    Cue("prescription", FactKind.RULE, 0.55, r"\bshould\b", lasting.prescribes, least_words=4, parsed=True),
    Cue(
        "cause found",
        FactKind.LESSON,
        0.75,
        r"""\b(?:(?:^|(?<=\bit ))turns? out|turned out|lessons? learn\w+|gotcha
        |the (?:trick|catch) (?:is|was)
        |learned (?:that|the hard way)|root cause (?:is|was)|(?:was|is|were|are) caused by
        |the (?:workaround|culprit|cause) (?:is|was)|the fix was|the (?:problem|issue|bug) was (?:that|in)
        |(?:crash|error|failure|bug|leak|hang|flake|slowdown)(?:e?s)? (?:came|comes?) from)\b""",
        least_words=4,
    ),
    Cue(
        "cause found",
        FactKind.LESSON,
        0.6,
        r"""^the (?:real |actual |underlying )?(?:problem|issue|bug|reason) (?:is
        |was) (?!that (?:i|we can|the tests?)\b)""",
        _named,
        least_words=5,
    ),
    Cue(
        "explained failure",
        FactKind.LESSON,
        0.65,
        rf"^(?!i |you ).*\b{_FAILING}\b",
        lambda words, setting: setting.explained and (setting.named or says(_PAST_STATE, words)),
        least_words=2,
    ),
    Cue(
        "consequence",
        FactKind.LESSON,
        0.6,
        rf"^(?:without|unlike)\b|\b{_FAILING}\b",
        lambda words, setting: says(_HAS_EFFECT, setting.sentence) and lasting.warns(words, setting),
        least_words=4,
        parsed=True,
    ),
    Cue(
        "pitfall",
        FactKind.LESSON,
        0.6,
        rf"""\b{_FAILING}\b.*\b(?:when|if|unless|without|on (?:windows|macos|linux|arm))\b|\bonly works\b
        |\bdoes not (?:support|work)\b|\bwill (?:silently|\w+ every)\b""",
        lasting.warns,
        least_words=4,
        parsed=True,
    ),
    Cue(
        "new behaviour",
        FactKind.DECISION,
        0.6,
        r"^we (?:now|no longer) (?!have|need|know|see|get)\w+",
        least_words=4,
    ),
    Cue(
        "new behaviour",
        FactKind.DECISION,
        0.55,
        r"\b(?:now|no longer)\b",
        lasting.describes,
        least_words=4,
        parsed=True,
    ),
    Cue(
        "our way",
        FactKind.DECISION,
        0.6,
        rf"""^we (?:only |always |do not |never )?(?:{_SETTLING}|deploy|release|follow|support|run|write
        |squash|name|add|call)\b""",
        _by_person,
    ),
    Cue(
        "change made",
        FactKind.DECISION,
        0.6,
        r"""^(?:i|we) (?:have |also )?(?:renamed|replaced|switched|moved|migrated|split|merged|changed|made
        |introduced|disabled)\b""",
        _named_by_person,
        least_words=4,
    ),
    Cue(
        "design instruction",
        FactKind.DECISION,
        0.55,
        rf"""^(?:just )?(?:(?:{_SETTLING}) (?!it |this |that |them |those |these |on |up |going|in mind|track
        |me |your |my |the (?:same|existing|\S+ tool))
        |(?:add|make|introduce) \S+(?: \S+)? (?:as an? |the default))(?!.*\b(?:first|then|next|now
        |to (?:see|check|find|verify|test|select|open|run|switch|try))\b)""",
        lasting.instructs,
        least_words=4,
        parsed=True,
    ),
    Cue(
        "explained behaviour",
        FactKind.FACT,
        0.55,
        "",
        lambda words, setting: setting.explained and lasting.describes(words, setting),
        parsed=True,
    ),
    Cue(
        "generalisation",
        FactKind.FACT,
        0.55,
        r"\b(?:always|never|by default|only|defaults? to|automatically)\b",
        lasting.generalises,
        least_words=4,
        parsed=True,
    ),
    Cue("behaviour", FactKind.FACT, 0.5, "", lasting.describes, least_words=4, parsed=True),
    Cue("statement", FactKind.FACT, 0.5, "", lasting.states, least_words=2),
)
_LABELS = {
    FactKind.DECISION: r"""(?:the |our )?(?:\w+ )?(?:decision|choice)(?: is| was)?|decided|resolution
        |change (?:in|of) plans?|new plan|(?:behaviou?r|breaking) change""",
    FactKind.RULE: r"(?:new |general |house )?rule(?: of thumb)?|convention|policy|invariant|constraint",
    FactKind.LESSON: r"""(?:the )?root cause(?: is| was)?|lessons?(?: learn\w+)?|gotcha|caveat|pitfall|til
        |(?:key )?takeaway|(?:i )?found the (?:cause|bug|problem|issue|hang|leak|culprit)|workaround""",
    FactKind.PREFERENCE: r"(?:my )?preference",
}


def labelled(label: str) -> FactKind | None:
    """The kind that words before a colon announce, as in "Root cause: ..."."""
    return next((kind for kind, shape in _LABELS.items() if pattern(shape).fullmatch(label)), None)


def stands_alone(words: str, least_words: int) -> bool:
    telling = [word for word in re.findall(r"[\w'./-]+", masked(words).lower()) if word not in _SMALL_WORDS]
    if len(telling) < least_words or says(_POINTS_BACK, words):
        return False
    return not says(_VAGUE_OBJECT, words) or sum(not is_common(word) for word in telling) >= 2


@lru_cache(maxsize=4096)
def _worded(words: str) -> list[Cue]:
    """The cues whose wording the clause has."""
    mask = masked(words)
    found = [cue for cue in _CUES if pattern(cue.wording).search(mask)]
    return [cue for cue in found if stands_alone(words, cue.least_words)]


def is_cued(words: str) -> bool:
    return any(cue.wording for cue in _worded(words))


def needs_parse(words: str, setting: Setting) -> bool:
    parsed = (cue for cue in _worded(words) if cue.parsed)
    return any(cue.wording or (setting.opens_with_name and not lasting.is_passing(words, setting)) for cue in parsed)


def read(words: str, setting: Setting) -> list[Claim]:
    for cue in _worded(words):
        if cue.holds(words, setting):
            return [Claim(cue.rule, cue.kind, cue.confidence, whole_sentence=cue.kind == FactKind.LESSON)]
    return []
