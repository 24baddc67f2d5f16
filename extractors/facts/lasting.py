"""Whether a clause, by its subject, verb and tense, says something that will still hold tomorrow."""

from .claims import Setting
from .grammar import Shape
from .wording import masked, pattern, says, word_set

# Talk about the work in hand.
_WORK_IN_HAND = word_set(
    """pr branch commit change changes fix fixes diff review reviews test tests build run output error errors
    issue issues problem bug failure result results plan work task step thing things stuff rest code line lines
    file comment comments question answer everything nothing something patch version message text screenshot log
    part point reason difference case approach idea implementation summary finding findings suite check checks
    draft pass passes function"""
)
_FLEETING_VERBS = word_set(
    """seem look appear pass work fail show see say think want get go come happen help sound feel try start
    finish do fix break complete merge commit push add remove update change miss exist remain stay have make take
    print display hang stick let give tell know like implement address resolve confirm verify cover land close
    open leave matter keep crash succeed lack duplicate mention describe assert become match belong include
    contain read"""
)
_NO_HABITS = _FLEETING_VERBS | word_set("are need call use lose hit love enjoy hope wish")
# For when there is no parse.
_HABITS = word_set("deploy release ship sign squash rebase pin vendor review publish tag version test lint mock log")
_FOR_THE_MOMENT = pattern(r"\b(?:still|already|just|somehow|suddenly|currently|correctly|i|me|my|again|too|all set)\b")
_EXPECTS = pattern(r"\bshould (?:already|still|then|have|all)\b|\b(?:now|you)\b")
# A finding at a line of today's code is about to be fixed.
_POINTS_AT_CODE = pattern(r"\.\w+:~?\d+|\blines? \d+|\.md\b|\bTest\w+|\btest_\w+")
_PRESENT_PASSIVE = pattern(
    r"""(?P<subject>(?:\S+ ){0,4}?\S+) (?:is|are) (?:always |only |now )?(?:\w+[ -])?(?P<verb>\w{2,}ed|kept|built
    |written|sent|run)\b"""
)
_STATUS = pattern(
    r"""fixed|finished|completed|merged|failed|passed|pushed|committed|updated|resolved|addressed|confused|stuck
    |messed|screwed|closed|added|removed|changed|needed|expected|related|implemented|duplicated|truncated
    |outdated|rendered|displayed|busted|blocked|titled"""
)
_AILING = pattern(r"(?:\w+ing|broken|red|down|flaky|slow|visible|an? (?:problem|issue))\b")
_DEFINES = pattern(
    r"""\b(?:is|are) (?:now )?(?:(?:an?|the|our) (?!(?:[\w-]+ )?(?:bit|little|good|great|nice|cool|awesome|amazing
    |fun|big|huge|lot|best|perfect|bad|mess|problem|issue|bug|same|one|right|wrong|better|reasonable|obvious|next|highest)\b)
    |only |not (?:supported|thread|safe|available)|\w+-\w+|experimental|deprecated|optional|required|public
    |private|internal|stateless|immutable|idempotent|generated|preferred|case|best)"""
)
# The parser finds a subject and a verb in orders and headings too: "Emit SSH logs", "New flags X and Y".
_NO_SENTENCE = pattern(r"^(?:add|emit|use|run|keep|make|new|current|means|fixed)\b(?!-)")
# Without a parse: a name, then a verb in the third person.
_NAME_THEN_VERB = pattern(r"^(?:the )?\S+ (?:only |always |never |now )?(?:\w+-)?(?!is|was|has|does)[a-z]{2,}s \S")


def has_lasting_subject(setting: Setting) -> bool:
    shape = setting.shape
    if shape is None or not shape.subject or shape.subject_is_pronoun:
        return False
    return shape.subject_is_named or shape.subject_head not in _WORK_IN_HAND


def is_passing(words: str, setting: Setting) -> bool:
    return says(_FOR_THE_MOMENT, words) or _POINTS_AT_CODE.search(setting.sentence) is not None


def is_about_work_in_hand(subject: str, verb: str, rest: str) -> bool:
    """ "The test no longer fails on CI" reports progress."""
    if verb == "be":
        return bool(_STATUS.match(rest) or _AILING.match(rest)) or subject.lower().rpartition(" ")[2] in _WORK_IN_HAND
    return verb in _FLEETING_VERBS - {"have", "include", "contain", "go", "keep", "get"}


def is_habit(words: str, shape: Shape | None) -> bool:
    """ "We vendor dependencies" is how things are done. "We need a test" is not."""
    speaker, verb, *_ = (*words.lower().split(), "", "")
    if speaker != "we" or verb in _NO_HABITS:
        return False
    return shape.present and shape.written == verb if shape else verb in _HABITS


def prescribes(words: str, setting: Setting) -> bool:
    """ "The planner should match git" prescribes. "The test should pass" only expects."""
    shape = setting.shape
    if shape is None or shape.modal != "should" or says(_EXPECTS, words):
        return False
    expects = shape.verb in _FLEETING_VERBS - {"fail", "stay", "remain", "keep", "match", "include", "contain", "go"}
    return not expects and (shape.verb != "be" or not setting.by_agent) and has_lasting_subject(setting)


def obliges(setting: Setting) -> bool:
    """ "Commit messages must name a ticket". With "be" it is as often a guess: "the cause must be the cache"."""
    shape = setting.shape
    must = shape is not None and shape.modal == "must" and shape.verb not in ("be", "have")
    return must and has_lasting_subject(setting)


def warns(words: str, setting: Setting) -> bool:
    return setting.named and has_lasting_subject(setting) and not is_passing(words, setting)


def instructs(words: str, setting: Setting) -> bool:
    has_subject = setting.shape is not None and bool(setting.shape.subject) and setting.shape.present
    # In a long message of an agent's, an imperative is a suggestion.
    return not has_subject and not is_passing(words, setting) and (setting.brief or not setting.by_agent)


def describes(words: str, setting: Setting) -> bool:
    shape = setting.shape
    if not setting.opens_with_name or is_passing(words, setting) or says(_NO_SENTENCE, words):
        return False
    if shape is None:
        return says(_NAME_THEN_VERB, words)
    if not (shape.present and shape.subject_is_named and shape.has_complement):
        return False
    return says(_DEFINES, words) if shape.verb == "be" else shape.negated or shape.verb not in _FLEETING_VERBS


def generalises(words: str, setting: Setting) -> bool:
    shape = setting.shape
    if shape is None or not shape.present or not has_lasting_subject(setting) or is_passing(words, setting):
        return False
    return shape.verb not in ("be", "have", "show", "remain") and (setting.named or not setting.by_agent)


def states(words: str, setting: Setting) -> bool:
    """A plain declarative, which counts when somebody took the trouble to say it."""
    if not setting.deliberate or says(_FOR_THE_MOMENT, words):
        return False
    shape = setting.shape
    if (passive := _PRESENT_PASSIVE.match(masked(words))) and not (shape and shape.imperative):
        subject = passive["subject"].lower().split()[-1]
        return subject not in _WORK_IN_HAND - {"version", "tests"} and not _STATUS.fullmatch(passive["verb"])
    if shape is None or not shape.present or shape.negated or not has_lasting_subject(setting):
        return False
    if shape.verb == "be":
        return says(_DEFINES, words)
    return shape.has_complement and shape.verb not in _FLEETING_VERBS - {"go", "get", "happen", "come", "include"}
