"""Which facts earn a place in the brief, by who said them and whether they stand alone and last. Pure."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from ...extractors.facts.wording import pattern, says
from ...extractors.summaries.salience import repeats
from ...extractors.summaries.standalone import is_of_the_moment, stands_alone
from ...extractors.terms import terms
from ...schema.drafts import PROJECT_SUBJECT
from ...schema.kinds import FactKind, Role, Tier, Trust
from ...schema.model_findings import MODEL_RULES
from ...schema.rows import FactRow
from ..queries.material import LEAST_CONFIDENCE
from ..store.database import Row

INSTRUCTIONS = "instructions"
DECISION_RECORD = "decision record"
# Hosts load instruction files and their own notes by themselves, and git tells its own history.
KNOWN_ELSEWHERE = (INSTRUCTIONS, "memory note", "git history")

# A longer message is mostly pasted, or the specification of one task. Only an outright statement in it counts.
_TYPED_CHARS = 600
_OUTRIGHT = 0.75
# Inside talk about one task, what these rules find is about that task, and comes with its exchange when that matters.
_OF_THE_TASK = ("obligation", "proposal accepted", "by design", "cause found", "pitfall", "relation", "practice")
_ALONE_SHARE = 0.6
# Whoever gives a fact with no more confidence than this does not vouch for it.
_DOUBTED = 0.5
_OCCASIONS = 2
_REPEATED_SHARE = 0.8
_PROPOSES = pattern(r"^(?:let['’]?s|let us|maybe|I(?:['’]d| would)(?! (?:prefer|rather(?! we))))\b")
_FOR_GOOD = pattern(r"\b(?:always|never|from now on|going forward)\b")
_OPENS_FOR_GOOD = pattern(r"^(?:we |you )?(?:must |should )?(?:always|never)\b|\b(?:from now on|going forward)\b")
_DENIES = pattern(r"\b(?:no|not|never|cannot|avoid|stop)\b|n['’]t\b")
_NO_MATTER = frozenset(terms("never cannot avoid stop always please"))


class Merit(IntEnum):
    NONE = 0
    # An agent's conclusion, a commit or a document that was confirmed, or that recurs.
    BORNE_OUT = 1
    RECORDED = 2
    # Found in a person's own words.
    SAID = 3
    # Approved, or given to `remember`.
    GIVEN = 4


def merit_of(fact: FactRow) -> Merit:
    """`fact` has its `sayings`, and whether somebody `confirmed` it."""
    sayings = [each for each in fact["sayings"] if each.get("rule") not in KNOWN_ELSEWHERE]
    if fact.get("tier") == Tier.WORKING:
        return Merit.NONE
    if fact.get("trust") == Trust.APPROVED or any(map(_is_given, sayings)):
        return Merit.GIVEN
    if fact.get("rule") == DECISION_RECORD:
        return Merit.RECORDED if fact["kind"] == FactKind.DECISION else Merit.NONE
    if len(sayings) < len(fact["sayings"]):
        return Merit.NONE
    if fact["confirmed"]:
        return Merit.BORNE_OUT
    if not (stands_alone(fact["text"]) and _lasts(fact)):
        return Merit.NONE
    firm = [each for each in sayings if _confidence(each) >= LEAST_CONFIDENCE]
    if fact["kind"] == FactKind.FACT:  # What leads up to a question describes the trouble in hand.
        firm = [each for each in firm if not each.get("in_question")]
    if any(_is_own_words(each) and not _is_of_the_task(each, fact) for each in firm):
        return Merit.SAID
    return Merit.BORNE_OUT if _recurs(firm) else Merit.NONE


def without_repeats(facts: Iterable[FactRow], instructions: Sequence[str]) -> list[FactRow]:
    """`facts` have their `merit`. What was given stays; of the rest, the latest word on a matter, if hosts lack it."""
    loaded = [(_words(text), says(_DENIES, text)) for text in instructions]
    kept: list[tuple[FactRow, frozenset[str]]] = []
    for fact in sorted(facts, key=lambda each: (each["merit"], each["valid_from"], each["id"]), reverse=True):
        own, denies = _words(fact["text"]), says(_DENIES, fact["text"])
        if fact["merit"] == Merit.GIVEN or not (
            any(repeats(own, other) for _, other in kept)
            # One that says the opposite of an instruction is a correction.
            or any(denies == denied and len(own & words) >= _REPEATED_SHARE * len(own) for words, denied in loaded)
        ):
            kept.append((fact, own))
    return [fact for fact, _ in kept]


def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _NO_MATTER


def _confidence(saying: Row) -> float:
    return 1 if saying.get("confidence") is None else float(saying["confidence"])


def _is_given(saying: Row) -> bool:
    by_reader = saying["extracted"] or saying.get("rule") in (*MODEL_RULES, DECISION_RECORD)
    return saying.get("role", Role.USER) == Role.USER and not by_reader and _confidence(saying) > _DOUBTED


def _is_own_words(saying: Row) -> bool:
    is_typed = (saying.get("message_chars") or 0) <= _TYPED_CHARS
    return saying.get("role") == Role.USER and (is_typed or _confidence(saying) >= _OUTRIGHT)


def _is_of_the_task(saying: Row, fact: FactRow) -> bool:
    """Unless it was most of its message, or says that it is for good."""
    is_alone = len(fact["text"]) >= _ALONE_SHARE * (saying.get("message_chars") or 0)
    is_a_detail = fact["kind"] == FactKind.FACT and fact.get("subject") != PROJECT_SUBJECT
    may_be = saying.get("rule") in _OF_THE_TASK or is_a_detail
    return may_be and not is_alone and not (fact["kind"] == FactKind.RULE and says(_OPENS_FOR_GOOD, fact["text"]))


def _lasts(fact: FactRow) -> bool:
    """ "Let's ..." steers the work in hand, unless it says what is to be used for what."""
    text = fact["text"]
    if is_of_the_moment(text):
        return False
    return not says(_PROPOSES, text) or says(_FOR_GOOD, text) or fact.get("predicate") not in (None, "uses")


def _recurs(sayings: Sequence[Row]) -> bool:
    """A forked session and a copied file repeat a statement along with its time."""
    return min(len({each.get(name) for each in sayings}) for name in ("origin", "said_at")) >= _OCCASIONS
