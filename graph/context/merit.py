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
_SURE = 0.9
# A longer message is mostly pasted, or the specification of one task.
_TYPED_CHARS = 600
# Whoever gives a fact with no more confidence than this does not vouch for it.
_DOUBTED = 0.5
_OCCASIONS = 2
_REPEATED_SHARE = 0.8
_FOR_GOOD = pattern(r"\b(?:always|never|from now on|going forward)\b")
# The judge alone lets too many remarks through for a line that every session reads. Its wording must agree.
_OUTRIGHT = pattern(
    r"""^(?:(?:we|you|i|please) )?(?:always|never|do not|don['’]?t|stop|use|prefer|decided|agreed|chose|said|only)\b
    |\b(?:must|never|from now on|going forward|(?:is|are|should) always \w+ed)\b|\balways\W*$|^(?:rule|decision):"""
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
    if fact["confirmed"]:
        return Merit.BORNE_OUT
    if not stands_alone(fact["text"]) or is_of_the_moment(fact["text"]):
        return Merit.NONE
    is_outright = bool(fact.get("predicate")) or (says_what_holds(fact) and says(_OUTRIGHT, fact["text"]))
    is_restated = any(each.get("rule") == RESTATED for each in sayings)
    if (is_outright or is_restated) and any(_is_own_words(each, fact) for each in sayings):
        return Merit.SAID
    firm = [each for each in sayings if _confidence(each) >= LEAST_CONFIDENCE]
    return Merit.BORNE_OUT if _recurs(firm) else Merit.NONE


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


def _is_own_words(saying: Row, fact: FactRow) -> bool:
    """What was agreed about one part of the code comes with its exchange, when that part is in hand."""
    is_typed = (saying.get("message_chars") or 0) <= _TYPED_CHARS or says(_FOR_GOOD, fact["text"])
    return (
        saying.get("role") == Role.USER and is_typed and _confidence(saying) >= _SURE and saying.get("rule") != ACCEPTED
    )


def _recurs(sayings: Sequence[Row]) -> bool:
    """A forked session and a copied file repeat a statement along with its time."""
    return min(len({each.get(name) for each in sayings}) for name in ("origin", "said_at")) >= _OCCASIONS
