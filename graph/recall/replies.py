"""A proposal and the user's answer belong together: neither tells by itself what was decided. Pure."""

import re
from typing import NamedTuple

from ...extractors.exchanges.words import opens_with_an_answer, subject_terms
from ...schema.kinds import Role
from ...schema.rows import ObservationRow

# Of a proposal the end is shown, where it asks, and of a reply the start.
TURN_CHARS = 1_400
_SHORT_REPLY_CHARS = 300
_QUESTION_WITHIN_CHARS = 300
# "Go ahead" has none, and "use Redis" one.
_MOST_TERMS_OF_A_BARE_REPLY = 2
_QUESTION_MARK = re.compile(r"\?(?!\w)|[？؟]")


class Turn(NamedTuple):
    id: str
    text: str


def reply_of(said: ObservationRow, following: ObservationRow | None) -> Turn | None:
    """The user's answer to an agent's turn, if the turn that follows is one."""
    if following and _answers(following, said):
        text = following["text"]
        return Turn(following["id"], text if len(text) <= TURN_CHARS else text[:TURN_CHARS] + " …")
    return None


def answered_by(said: ObservationRow, previous: ObservationRow | None) -> Turn | None:
    """What a user's short turn answers."""
    if previous and len(said["text"]) <= _SHORT_REPLY_CHARS and _answers(said, previous):
        text = previous["text"]
        return Turn(previous["id"], text if len(text) <= TURN_CHARS else "… " + text[-TURN_CHARS:])
    return None


def is_aside(turn: ObservationRow) -> bool:
    """It stands between the turns of the conversation. `hits.py` has the same in Cypher."""
    return turn["role"] == Role.TOOL or turn.get("author") == "subagent" or "summary" in turn.get("tags", ())


def _answers(reply: ObservationRow, proposal: ObservationRow) -> bool:
    if (proposal["role"], reply["role"]) != (Role.ASSISTANT, Role.USER) or is_aside(proposal):
        return False
    text = reply["text"]
    if opens_with_an_answer(text):
        return True
    if len(text) > _SHORT_REPLY_CHARS:
        return False
    if _QUESTION_MARK.search(proposal["text"][-_QUESTION_WITHIN_CHARS:]):
        return True
    return len(subject_terms(text)) <= _MOST_TERMS_OF_A_BARE_REPLY and not _QUESTION_MARK.search(text)
