"""The vocabulary of the reviewed ledger."""

import re
from enum import StrEnum

from ..ids import derived_id
from ..kinds import FactKind

DEFAULT_TOPIC = "architecture"
# In the order in which they are shown. Any other topic follows them.
KINDS_BY_TOPIC = {
    "architecture": FactKind.DECISION,
    "invariants": FactKind.RULE,
    "performance": FactKind.RULE,
    "pitfalls": FactKind.LESSON,
}
_OTHER_NAMES = {"invariant": "invariants", "pitfall": "pitfalls", "performance rules": "performance"}
_WARNING_SHARE = 0.8


class ProposalStatus(StrEnum):
    PENDING = "PENDING"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"


def approved_fact_id(proposal_id: str) -> str:
    return derived_id("fact", proposal_id)


def topic_key(topic: str) -> str:
    words = " ".join(re.split(r"[\s_]+", topic.lower())).strip()
    return _OTHER_NAMES.get(words, words) or DEFAULT_TOPIC


def topic_order(topic: str) -> tuple[int, str]:
    return (list(KINDS_BY_TOPIC).index(topic) if topic in KINDS_BY_TOPIC else len(KINDS_BY_TOPIC)), topic


def budget_warning(tokens: int, budget_tokens: int) -> str | None:
    if tokens < _WARNING_SHARE * budget_tokens:
        return None
    return (
        f"The ledger takes {tokens * 100 // budget_tokens}% of its {budget_tokens:,} tokens. "
        "Shorten or retire facts with `everwhen review`, or raise `ledger_tokens` under [work]."
    )
