"""Why words that look like a statement are not one."""

import re
from collections.abc import Sequence

from .wording import masked, pattern, says

QUESTION = "a question"
REQUEST = "a request"
SUPPOSITION = "a supposition or proposal"
HEARSAY = "reported, or about somebody else"
PROGRESS = "progress or a next step"
PASSING = "about the task at hand"
UNDONE = "undone in the same sentence"

ASKING = (QUESTION, REQUEST, PROGRESS)
# These also cover the clauses that follow: "if it is slow, we switch to uv".
SPREADING = (QUESTION, REQUEST, SUPPOSITION, HEARSAY)

_DOUBTS = {
    REQUEST: r"^(?:(?:can|could|would|will) (?:you|u)|let me know|tell me|show me|explain|help me)\b",
    QUESTION: r"""^(?:(?:why|how|what|which|who|where)\b(?! we (?:decided|learned))
        |when (?:do|does|did|is|are|will|should)\b|(?:is|are|was|were|does|did|should|shall|could|would|can
        |has) (?!not )(?!be )|any (?:idea|reason|chance)|question\b
        |(?:do|have|will)(?: not)? (?:we|i|you|they|the \w+ (?:still|use|run))\b|want me|anyone\b|thoughts\b)""",
    SUPPOSITION: r"""^(?:if|unless|once|assuming|assume|suppose|supposing|imagine|say
        |let us (?:say|assume|suppose|pretend|try|evaluate|consider|explore|compare|discuss)|pretend|in case
        |either|or|alternatively|ideally|try|trying|consider|evaluate|investigate|compare|check|verify|confirm
        |(?:an? |quick )?(?:spike|experiment|poc|prototype|rfc|backlog|roadmap|wishlist|thought|later|stretch goal)$
        |ask|what if|todo|idea|proposal|suggestion|for example
        |in (?:the|this|that|an?|your) (?:example|tutorial|article)|for instance|e\.g|example|plan|[A-D][.)]
        |(?:the )?(?:plan|goal|idea) (?:is|was))\b|\b(?:maybe|perhaps|possibly|probably|presumably
        |hypothetical\w*|in theory|might|may|could|whether|not sure|unsure|unclear|wonder\w*
        |thinking (?:about|of)|considering|considered|evaluating|debating|tempted|propos(?:ed|es?|ing|al)
        |suggest(?:ed|ing)|would(?! (?:rather|prefer|go with|keep|stick|like))|option [A-Z\d]
        |(?:an|another|one|other) (?:option|alternative|idea|approach)
        |(?:I|we) (?:think(?! we should (?!be |have ))|thought|guess|believe|assume|suspect|hope|wish|feel
        |recommend|suggest|wanted|tried|almost|nearly)|(?:plan|plans|planning|planned|hoping|looking) to
        |some ?day|at some point|one day|eventually|down the (?:road|line)|next (?:quarter|year|sprint)|seems?
        |appears? to|looks like|likely|not (?:\w+ ){0,5}yet|afaik|iirc|supposed to)\b""",
    HEARSAY: r"""\b(?:said|says|claims?|claimed|told me|wrote|according to|I (?:heard|read)|^(?:heard|saw|watched)
        |(?:post|article|talk|thread|video) (?:about|on how)|rumou?r|apparently
        |used to (?:use|be|run|have)|(?:my|our|a) (?:last|previous|old|former) (?:job|company|team|employer
        |project)|(?:side|personal|hobby|pet) projects?|at home|in (?:the|their) (?:\w+ )?(?:example|tutorial))\b
        |^(?:uber|netflix|google|facebook|airbnb|spotify|twitter|microsoft|amazon|dropbox|linkedin) (?:\w+ed|uses)\b
        |^(?:they|he|she|someone|somebody|people|everyone(?! should)
        |(?:our|a|the|my) (?:competitors?|friends?|vendor)(?:'s \w+)?(?= \w+ed\b)
        |(?:an?other|other|the other|most|many|some) (?:\w+ )?(?:teams?|projects?|compan(?:y|ies)|people|folks
        |repos?)|(?:the|this|that|an?) (?:tutorial|article|blog post|book|video|talk|course|paper)(?= \w+s\b)
        |their|previously|originally|back then|formerly)\b|^_+$""",
    PROGRESS: r"""^(?:(?:now|next|then),? )?(?:let me|I (?:will|am|need|want to|can|see|found(?! the \w+$)|checked|ran
        |have (?:not|to)|did not|do not see)|(?:still )?(?:looking|checking|running|working|reading|waiting
        |investigating|testing)|here is|you (?:can|should) (?:now )?see)\b""",
    PASSING: r"""\b(?:(?:for|in) this (?:one|run|task|test|case|session|environment|PR|commit|change|step)|this time
        |just this once|for this$|^(?:do not )?use .* here$|temporarily|to (?:debug|reproduce|repro)
        |just to (?:profile|test|see|try|check)
        |for (?:a|the) (?:moment|second|minute)
        |right now|so far|today only|for today|at the moment)\b""",
}
_UNDONE = pattern(
    r"""\b(?:(?:reverted|undid|abandoned|shelved|cancell?ed)(?: (?:it|that|this)\b|$)|rolled (?:it |that )?back$
    |(?:went|switched|moved) back$|just kidding|jk$|never ?mind|scratch that|decided against (?:it|that)
    |did not (?:happen|work out))"""
)
_CONDITION = pattern(r"^(?:only )?(?:if|unless|provided|assuming)\b")
_TAG = pattern(
    r"(?:(?:do|does|did|is|are) (?:not )?(?:we|it|they)(?: not)?|is (?:that|this) (?:right|correct|true))\W*"
)
_QUESTION_MARK = re.compile(r"[?？][\W]*$")


def doubt_in(words: str) -> str | None:
    return next((doubt for doubt, shape in _DOUBTS.items() if says(pattern(shape), words)), None)


def doubt_over(clauses: Sequence[str], sentence: str) -> tuple[str, int] | None:
    """A doubt that reaches back from the end of the sentence, and the first clause that it covers."""
    if _QUESTION_MARK.search(masked(sentence)):
        asked = (index for index, words in enumerate(clauses) if doubt_in(words) in (QUESTION, REQUEST))
        first = next(asked, 0)
        return QUESTION, 0 if clauses and _TAG.fullmatch(clauses[first]) else first
    if any(says(_UNDONE, words) for words in clauses[1:]):
        return UNDONE, 0
    return (SUPPOSITION, 0) if any(says(_CONDITION, words) for words in clauses[1:]) else None
