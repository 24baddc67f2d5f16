"""Where the last conversation stopped: what the user last asked for, and the agent's last answer."""

import textwrap

from ....graph.queries.briefing import last_conversation
from ....graph.queries.view import View
from ..ask import Ask, names_any
from ..items import Offer

ORDER = 70

# Shorter turns are "ok, go on" and "Done".
_LEAST_CHARS = 25
_MOST_CHARS = 320


def offers(ask: Ask, view: View) -> list[Offer]:
    conversation = last_conversation(view)
    if conversation is None:
        return []
    retired = conversation["retired"]
    stale = {statement["said_in"] for statement in retired}
    turns = [turn for turn in conversation["turns"] if len(turn["text"]) >= _LEAST_CHARS]
    items = []
    for role in ("USER", "ASSISTANT"):
        turn = next((turn for turn in turns if turn["role"] == role), None)
        if turn and turn["id"] not in stale and not names_any(turn["text"], retired):
            excerpt = textwrap.shorten(turn["text"], _MOST_CHARS, placeholder=" …")
            items.append(
                ask.observation_item("Last session", turn, excerpt if len(excerpt) > 2 else _cut(turn["text"]))
            )
    return [Offer(items, 0.15)]


def _cut(unspaced: str) -> str:
    return unspaced[: _MOST_CHARS // 3] + " …"
