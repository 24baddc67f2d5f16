"""What looks like a fact, and in its message is only a remark: on today's code, on the task or on the conversation."""

import re

from ...schema.kinds import Role
from .claims import Claim
from .wording import pattern, says

_WEAK = 0.6
# From here up, the writer said in so many words that it was decided, learnt or meant to last.
_OUTRIGHT = 0.75
_LONG_CHARS = {Role.ASSISTANT: 400, Role.USER: 600}
_LINE_OF_CODE = re.compile(r"\w\.[a-z]{1,4}(?::|#L)~?\d+")
# An agent also cites a line or two when it explains something. People rarely type one.
_LINES_IN_REVIEW = {Role.ASSISTANT: 4, Role.USER: 1}
_SEVERITY = re.compile(r"^[\W\d]*(?:High|Medium|Low|Critical|Major|Minor|Nit|P[0-3])\b(?: [Ss]everity|\W*[:\]—])", re.M)
_AT_WORK = pattern(r"\b(?:let me|I['’]ll|I['’]m \w+ing|now I|I need to)\b")
_OPENS_WITH_REVISION = pattern(r"(?:commit )?`?(?=[a-f]*\d)[\da-f]{7,40}\b|(?:(?:pr|issue) #?|(?:issue )?`?#)\d+")
# An identifier, a call or a source file. Flags, commands and variables are what users see, and last longer.
_OPENS_WITH_CODE = re.compile(
    r"""(?:[\w'-]+\ ){0,2}(?:`(?![A-Z\d_]+[`=])[\w*]*(?:[a-z][A-Z]|[A-Z]{2}[a-z]|\w[._(]\w)
    |`[A-Z][a-z]+`|`(?:if|else|defer|return)\ |[a-z]{2,}[A-Z][a-z]
    |`?(?:\w+/)*\w+\.(?:go|py|tsx?|rs|java|rb|c|cpp)\b)""",
    re.VERBOSE,
)
_ORDER = pattern(
    r"""^(?:(?:just|still|only) )?(?:use|keep|add|make|move|emit|avoid|replace|land|fall back|re-?run|do not
    |stop)\b"""
)
_STANDING_ORDER = pattern(r"^(?:always|never)\b")
_FOR_GOOD = pattern(
    r"\b(?:from now on|going forward|ever|always|never|(?:after|before|for|on) (?:every|each)|because)\b"
)
_OPENS_WITH_PRONOUN = pattern(r"^(?:it|that)(?:['’]s| is| also)\b")
_ACTS_ON_PRONOUN = pattern(r"^(?:\S+ ){1,8}(?:it|that)(?: (?:for|over|in|intact)\b|$)")
_LASTING_RELATIONS = ("depends on", "supports")
_EDIT = pattern(
    r"""^(?:also |i (?:also )?)?(?:fixed|updated|changed|added|used|replaced|tested|hardened|called|reviewed|tried
    |adjusted|wrapped)\b"""
)
_OF_THIS_SESSION = pattern(
    r"""^now\b|\b(?:your|sandbox|this environment|(?:last|previous) (?:message|output|run)|you (?:\w+ed|ran|saw)
    |mocks?|(?:the|one|our|this|targeted|docker) tests?(?! (?:suite|runner))|suite is green
    |this (?:pr|branch))\b|(?<!\w)#\d\b"""
)


def is_review(message: str, role: Role) -> bool:
    """Findings at lines of today's code, which are about to be fixed."""
    cited = len(_LINE_OF_CODE.findall(message))
    return role in _LINES_IN_REVIEW and (cited >= _LINES_IN_REVIEW[role] or _SEVERITY.search(message) is not None)


def is_remark(claim: Claim, words: str, sentence: str, message: str, role: Role) -> bool:
    """`words` is the clause that the claim was read from."""
    if claim.confidence <= _WEAK and _OPENS_WITH_REVISION.match(words):
        return True
    if role not in _LONG_CHARS or claim.rule == "announced":
        return False
    by_agent, outright = role == Role.ASSISTANT, claim.confidence >= _OUTRIGHT
    if by_agent and not outright and says(_OF_THIS_SESSION, sentence):
        return True
    if len(message) <= _LONG_CHARS[role] and not (by_agent and _AT_WORK.search(message)):
        return False
    if _is_instruction_for_now(words, sentence, role) or _needs_context(claim, words, sentence):
        return True
    if claim.rule == "relation" and claim.object_kind == "technology":  # "It returns JSON" describes the code.
        return claim.predicate not in _LASTING_RELATIONS
    if outright:
        return False
    return (
        says(_EDIT, sentence)
        or says(_EDIT, words)
        or (claim.rule != "by design" and is_review(message, role))
        or (claim.rule == "prescription" and by_agent)
        or (claim.confidence < _WEAK and _OPENS_WITH_CODE.match(words) is not None)
    )


def _needs_context(claim: Claim, words: str, sentence: str) -> bool:
    """It points back with a pronoun, or only introduces what follows."""
    if claim.subject is not None:
        return False
    introduces = sentence.endswith(":") and (claim.confidence < _WEAK or claim.rule == "by design")
    return introduces or says(_OPENS_WITH_PRONOUN, sentence) or says(_ACTS_ON_PRONOUN, words)


def _is_instruction_for_now(words: str, sentence: str, role: Role) -> bool:
    """Within a long message it is a step of a brief or, from an agent, advice that nobody has taken yet."""
    if role == Role.ASSISTANT and says(_STANDING_ORDER, words):
        return " because " not in sentence
    return says(_ORDER, words) and not says(_FOR_GOOD, sentence)
