"""Whether a fact may go into the repository, and as which entry."""

from collections.abc import Sequence
from datetime import tzinfo
from enum import StrEnum

from ...extractors.exchanges.words import subject_terms
from ...extractors.facts.finder import SURE
from ...extractors.facts.wording import pattern, says
from ...extractors.sources.ledger_entries import Entry
from ...extractors.sources.shared import wording
from ...extractors.summaries.standalone import is_of_the_moment, stands_alone
from ...schema.drafts import PROJECT_SUBJECT
from ...schema.files import SHARED
from ...schema.found_by import CONFIRMED
from ...schema.kinds import FactKind, Role, Tier, Trust
from ...schema.names import sentence_key
from ...schema.rows import AssertionRow, FactRow
from ...schema.times import OPEN
from ...schema.work.ledger import CHOSEN, EDITED, STATED, TOPICS_BY_KIND
from ..context.lines import day
from ..context.merit import DECISION_RECORD, KNOWN_ELSEWHERE, Merit, merit_of

# With fewer, an agreement means nothing without the question that it answered.
_TERMS_WITHOUT_QUESTION = 3
_FIRST_PERSON = pattern(r"(?<![\w/.-])(?:(?-i:I)(?![\w/-]|\.e)|i(?= [a-z]|['’])|(?:me|my|mine|myself)(?![\w/-]|\.\w))")


class Withheld(StrEnum):
    PREFERENCE = "it is a personal preference"
    FIRST_PERSON = "it is worded as personal"
    MACHINE_PATH = "it names a path of this machine"
    QUOTES_PROMPT = "it is not whole without the prompt that it quotes"
    NOT_LASTING = "it is no lasting decision, rule or lesson"
    FROM_A_FILE = "it was read from a file or a commit"
    OTHER_BRANCH = "it was said on another branch, which has not landed"
    DECLINED = "you left it out before"
    REMOVED = "it was shared before, and somebody removed or replaced it"
    PRESENT = "the folder has it already"


def spokesman(statements: Sequence[AssertionRow]) -> AssertionRow | None:
    """The statement whose words would go: the most trusted, and then the first, that no file made."""
    spoken = (each for each in statements if each["role"] != Role.DOCUMENT)
    own = (each for each in spoken if each.get("rule") not in (*KNOWN_ELSEWHERE, DECISION_RECORD, SHARED))
    return max(own, key=lambda each: each["trust"], default=None)


def never_goes(statement: AssertionRow, top: str) -> Withheld | None:
    """Not even when it is asked for by its id."""
    text = wording.public_wording(statement["text"], top)
    is_whole = stands_alone(text) and len(set(subject_terms(text))) >= _TERMS_WITHOUT_QUESTION
    if statement["kind"] == FactKind.PREFERENCE:
        return Withheld.PREFERENCE
    if wording.quotes_answer(statement["text"]) or (wording.quotes_question(statement["text"]) and not is_whole):
        return Withheld.QUOTES_PROMPT
    return Withheld.MACHINE_PATH if wording.names_machine_path(text) else None


def stays_unasked(fact: FactRow, statement: AssertionRow, top: str) -> Withheld | None:
    """`fact` has its `sayings`. What a person approved for the project needs no further merit."""
    if statement["trust"] == Trust.APPROVED:
        return None
    is_a_detail = fact["kind"] == FactKind.FACT and fact.get("subject_key") != PROJECT_SUBJECT
    if is_a_detail or fact["valid_to"] != OPEN or not _is_vouched_for(fact, statement, top):
        return Withheld.NOT_LASTING
    return Withheld.FIRST_PERSON if is_personal(statement) else None


def _is_vouched_for(fact: FactRow, statement: AssertionRow, top: str) -> bool:
    """It takes less than a place in the brief, since a person reads it first."""
    text = wording.public_wording(statement["text"], top)
    merit = merit_of(fact | {"text": text})
    if merit >= Merit.SAID or (merit and fact["confirmed"]):
        return True
    is_the_users = statement["trust"] == Trust.USER or statement.get("rule") == CONFIRMED
    is_firm = is_the_users and statement.get("confidence", 1) >= SURE
    return is_firm and fact["tier"] != Tier.WORKING and stands_alone(text) and not is_of_the_moment(text)


def is_personal(statement: AssertionRow) -> bool:
    """In a proposal that was agreed to, "I" is the agent."""
    is_users_own = statement["trust"] == Trust.USER and not wording.is_agreement(statement["text"])
    return is_users_own and says(_FIRST_PERSON, statement["text"])


def origin_of(statement: AssertionRow) -> str:
    """So that a person knows which lines to read twice."""
    if statement["trust"] == Trust.APPROVED:
        return "approved in review"
    if wording.is_agreement(statement["text"]):
        return "an agent's proposal that was accepted"
    if statement["role"] == Role.ASSISTANT:
        return "an agent's conclusion"
    return "a sentence of a prompt" if "span" in statement else "given to remember"


def entry_of(
    fact: FactRow, statement: AssertionRow, replaces: Sequence[tuple[str, str | None]], top: str, zone: tzinfo | None
) -> Entry:
    def public(text: str) -> str:
        worded = wording.public_wording(text, top)
        return "" if wording.names_machine_path(worded) else worded

    text, reason = public(statement["text"]), public(statement.get("reason") or fact.get("reason") or "")
    says_nothing = reason in (STATED, CHOSEN) or reason.startswith(EDITED) or sentence_key(reason) in sentence_key(text)
    is_approved = statement["trust"] == Trust.APPROVED
    return Entry(
        text,
        statement["tags"][0] if is_approved else TOPICS_BY_KIND[FactKind(statement["kind"])],
        statement["id"],
        reason=None if says_nothing else reason,
        since=day(fact["valid_from"], zone),
        until=None if fact["valid_to"] == OPEN else day(fact["valid_to"], zone),
        replaces=tuple(replaces),
        rejected=tuple(
            each for each in map(public, statement.get("alternatives", ())) if each.casefold() not in text.casefold()
        ),
    )
