"""Where the last conversation stopped: what the user last asked for, the agent's last answer, and what is left."""

import textwrap
from collections.abc import Sequence

from ....extractors.summaries.calls import Turn
from ....extractors.summaries.session import digest_of
from ....graph.database import Row
from ....graph.queries.briefing import last_conversation
from ....graph.queries.view import View
from ..ask import Ask, names_any
from ..items import Item, Offer

ORDER = 70

# Shorter turns are "ok, go on" and "Done".
_LEAST_CHARS = 25
_MOST_CHARS = 320
_CLOSING_TURNS = 4
_MOST_LEFT = 3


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
    current = [turn for turn in turns[:_CLOSING_TURNS] if turn["id"] not in stale]
    shown = " ".join(item.text for item in items)
    left = [item for item in _left(ask, current) if item.text not in shown and not names_any(item.text, retired)]
    return [Offer([*items, *left[:_MOST_LEFT]], 0.15)]


def _left(ask: Ask, newest_first: Sequence[Row]) -> list[Item]:
    turns = [Turn(turn["id"], turn["role"], turn["text"], turn["at"]) for turn in reversed(newest_first)]
    return [
        Item("Left open in the last session", line.text, (ask.day(line.at), line.source))
        for line in (digest_of(turns).left if turns else ())
    ]


def _cut(unspaced: str) -> str:
    return unspaced[: _MOST_CHARS // 3] + " …"
