"""Whether a sentence can be quoted without its conversation, and on another day. The cues are English."""

from ..facts.wording import pattern, says

_POINTS_BACK = pattern(
    r"""^\W*(?:it|its|that|they|their|them|he|she|both|either|neither|same|and|but|or|so|then|otherwise|which)\b
    |^\W*(?:\S+ ){1,3}(?:it|them)\b|\b(?:it|that|them|there|one)\W*$
    |\b(?:this|these|those)\b(?! (?:repo|repository|project|code ?base|team|machine|workspace|monorepo)\b)
    |\b(?:the|as|see) (?:above|below|former|latter)\b|\b(?:above|below)\W*$
    |\b(?:option|step|point|item|finding|phase) (?:#?\d|[a-d]\b(?! \w))
    |^\W*(?:yes|yeah|yep|nope|no(?=,)|(?:do|fix|skip|take) #?\d|all (?:two|three|four|five|\d+))\b
    |\bthe (?:first|second|third|last|other) (?:one|option|approach)\b"""
)
_UNFINISHED = pattern(r"(?:\.\.\.|…|:\.?)\s*$")
_OPEN_QUOTE = pattern(r'(?<!\S)["“]')
_OF_THE_MOMENT = pattern(
    r"""\b(?:(?:for|right|just) now|at the moment|in the meantime|for the (?:moment|time being)|this (?:once|time)
    |today|tonight|tomorrow|yesterday|temporar(?:y|ily)|(?:not|n['’]t)\b.{0,40}\byet|while we|so far
    |(?:first|next) step)\b"""
)
_GIT_STATE = pattern(
    r"""\b(?:un(?:pushed|committed|staged|tracked|merged)|pushed|committed|staged|stashed|merged|rebased
    |working (?:tree|copy|directory)|worktree|(?:ahead of|behind) (?:the )?(?:origin|remote|upstream|main|master)
    |commits? (?:ahead|behind)|(?:local only|only local)(?:ly)?|(?:is|are) (?:still )?local)\b
    |\b(?:to|I(?: can| will)?|not|n['’]t|and|then|needs?(?: an?)?|pending)[ ]
    (?:force-)?(?:push|commit|merge|rebase)(?:ing)?\b
    |^\W*(?:push|commit|merge|rebase)\b|\b(?:open|create)(?:ed)? (?:an?|the) (?:pr|pull request)\b"""
)
_OF_GIT = pattern(r"\b(?:commits?|branch|pr|pull request|origin|(?=[a-f]*\d)[0-9a-f]{7,40})\b")


def stands_alone(sentence: str) -> bool:
    """It is finished, and points at nothing that was said around it."""
    return is_finished(sentence) and not says(_POINTS_BACK, sentence)


def is_finished(sentence: str) -> bool:
    return not says(_UNFINISHED, sentence) and sentence.count("`") % 2 == 0 and not says(_OPEN_QUOTE, sentence)


def is_of_the_moment(sentence: str) -> bool:
    return says(_OF_THE_MOMENT, sentence)


def tells_git_state(sentence: str) -> bool:
    """What is committed, pushed or merged changes outside any session, and git can be asked."""
    return says(_GIT_STATE, sentence)


def is_news_of_a_commit(sentence: str) -> bool:
    """Narrower, for what somebody chose to keep: "settings are merged in order" is about the code."""
    return tells_git_state(sentence) and says(_OF_GIT, sentence)
