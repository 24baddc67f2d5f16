"""Which facts earn a place in the brief, by who said them and whether they stand alone and last. Pure."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from ...extractors.facts.wording import pattern, says
from ...extractors.summaries.salience import repeats
from ...extractors.summaries.standalone import is_of_the_moment, stands_alone
from ...extractors.terms import terms
from ...schema.files import SHARED
from ...schema.found_by import ACCEPTED
from ...schema.kinds import FactKind, Role, Tier, Trust
from ...schema.model_findings import MODEL_RULES, RESTATED
from ...schema.rows import FactRow
from ..queries.material import LEAST_CONFIDENCE, says_what_holds
from ..store.database import Row

INSTRUCTIONS = "instructions"
DECISION_RECORD = "decision record"
# Hosts load instruction files and their own notes by themselves, and git tells its own history.
KNOWN_ELSEWHERE = (INSTRUCTIONS, "memory note", "git history")

# The brief is read by every session, so the judge must be surer of a sentence there than it must be to keep it.
_SURE, _CERTAIN = 0.9, 0.95
# A terse message was sent to say just this. A long one is mostly pasted, or the specification of one task.
_TERSE_CHARS, _TYPED_CHARS = 120, 350
# Whoever gives a fact with no more confidence than this does not vouch for it.
_DOUBTED = 0.5
_OCCASIONS = 2
_REPEATED_SHARE = 0.8
_FOR_GOOD = pattern(r"^(?:(?:we|you|i|please) )?(?:always|never)\b|\b(?:from now on|going forward|in future)\b")
# In the midst of other talk the judge alone lets too many remarks through, so there the wording must agree.
_OUTRIGHT = pattern(
    r"""^(?:(?:we|you|i|please) )?(?:do not|don['’]?t|stop|use|prefer|decided|agreed|chose|said|only)\b
    |\b(?:must|never|(?:is|are|should) always \w+ed)\b|\balways\W*$|^(?:rule|decision):"""
)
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
    # The shared folder has a section of its own.
    said = [each for each in fact["sayings"] if each.get("rule") != SHARED]
    sayings = [each for each in said if each.get("rule") not in KNOWN_ELSEWHERE]
    if not said or fact.get("tier") == Tier.WORKING:
        return Merit.NONE
    if fact.get("trust") == Trust.APPROVED or any(map(_is_given, sayings)):
        return Merit.GIVEN
    if fact.get("rule") == DECISION_RECORD:
        return Merit.RECORDED if fact["kind"] == FactKind.DECISION else Merit.NONE
    if len(sayings) < len(said):
        return Merit.NONE
    is_whole = stands_alone(fact["text"]) and not is_of_the_moment(fact["text"])
    if is_whole and any(_is_for_any_task(each, fact) for each in sayings):
        return Merit.SAID
    firm = [each for each in sayings if _confidence(each) >= LEAST_CONFIDENCE]
    return Merit.BORNE_OUT if fact["confirmed"] or (is_whole and _recurs(firm)) else Merit.NONE


def without_repeats(facts: Iterable[FactRow], instructions: Sequence[str]) -> list[FactRow]:
    """`facts` have their `merit`. What was given stays; of the rest, the latest word on a matter, if hosts lack it."""
    loaded = [(_words(text), says(_DENIES, text)) for text in instructions]
    kept: list[tuple[FactRow, frozenset[str]]] = []
    for fact in sorted(facts, key=lambda each: (each["merit"], each["valid_from"], each["id"]), reverse=True):
        own, denies = _words(fact["text"]), says(_DENIES, fact["text"])
        if fact["merit"] == Merit.GIVEN or not (
            any(repeats(own, words) for other, words in kept if other.get("unlanded_on") == fact.get("unlanded_on"))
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


def _is_for_any_task(saying: Row, fact: FactRow) -> bool:
    """What was agreed about one part of the code comes with its exchange, when that part is in hand."""
    least = LEAST_CONFIDENCE if fact.get("predicate") else _SURE  # The rules that found a triple are a second voice.
    if saying.get("role") != Role.USER or saying.get("rule") == ACCEPTED or _confidence(saying) < least:
        return False
    chars, text = saying.get("message_chars") or 0, fact["text"]
    if saying.get("rule") == RESTATED:
        return True
    if not says_what_holds(fact):
        return False
    if chars <= _TERSE_CHARS and _confidence(saying) >= _CERTAIN:
        return True
    return says(_FOR_GOOD, text) or (chars <= _TYPED_CHARS and bool(fact.get("predicate") or says(_OUTRIGHT, text)))


def _recurs(sayings: Sequence[Row]) -> bool:
    """A forked session and a copied file repeat a statement along with its time."""
    return min(len({each.get(name) for each in sayings}) for name in ("origin", "said_at")) >= _OCCASIONS
