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
# `everwhen share` files what was never given a topic under its kind.
TOPICS_BY_KIND = {
    FactKind.RULE: "rules",
    FactKind.DECISION: "decisions",
    FactKind.LESSON: "lessons",
    FactKind.FACT: "facts",
}
# The reasons that stand in where a person gave none. The last is followed by a file's name.
STATED, CHOSEN, EDITED = "Stated in review", "Chosen in review", "Edited in "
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


def kind_of_topic(topic: str) -> FactKind | None:
    key = topic_key(topic)
    return KINDS_BY_TOPIC.get(key) or next(
        (kind for kind, name in TOPICS_BY_KIND.items() if name in (key, f"{key}s")), None
    )


def topic_order(topic: str) -> tuple[int, str]:
    return (list(KINDS_BY_TOPIC).index(topic) if topic in KINDS_BY_TOPIC else len(KINDS_BY_TOPIC)), topic


def budget_warning(tokens: int, budget_tokens: int) -> str | None:
    if tokens < _WARNING_SHARE * budget_tokens:
        return None
    return (
        f"The ledger takes {tokens * 100 // budget_tokens}% of its {budget_tokens:,} tokens. "
        "Shorten or retire facts with `everwhen review`, or raise `ledger_tokens` under [work]."
    )
