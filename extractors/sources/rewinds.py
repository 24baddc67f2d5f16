"""Hosts that keep a session as a tree leave the turns that were rewound in its file, on a branch of their own."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .entries import PROMPT, Entry
from .notices import said_in_prompt
from .transcript import Result


class _Node(NamedTuple):
    id: str
    parent: str
    is_prompt: bool
    is_message: bool


class Tree:
    """The records of one file, in their order."""

    def __init__(self) -> None:
        self._nodes: list[_Node] = []
        self._items: list[tuple[str, Entry | Result]] = []

    def add(self, own_id: str, parent: str, is_message: bool, items: Iterable[Entry | Result]) -> None:
        """A `parent` that is no record's id stands for a root. The host's bookkeeping may lie between two messages."""
        items = list(items)
        self._items += [(own_id, item) for item in items]
        opening = items[0] if items else None
        is_prompt = isinstance(opening, Entry) and opening.kind == PROMPT and bool(said_in_prompt(opening.text))
        if own_id:
            self._nodes.append(_Node(own_id, parent, is_prompt and is_message, is_message))

    def items(self) -> Iterator[Entry | Result]:
        gone = _rewound(self._nodes)
        for own_id, item in self._items:
            yield item.but(rewound=True) if own_id in gone and isinstance(item, Entry) else item


def _rewound(nodes: Sequence[_Node]) -> set[str]:
    """A prompt and all that followed from it are rewound once a later prompt has taken its place.

    Parallel tool calls branch too, but not at a prompt. A branch that goes on afterwards was returned to, or is
    another terminal's.
    """
    # For each node, the message that a prompt below it would follow.
    follows: dict[str, str] = {}
    for node in nodes:
        follows.setdefault(node.id, node.id if node.is_message else follows.get(node.parent, node.parent))
    last_below: dict[str, int] = {}
    last_prompt: dict[str, int] = {}
    for place in reversed(range(len(nodes))):
        node = nodes[place]
        last_below[node.id] = last = last_below.get(node.id, place if node.is_message else -1)
        last_below[node.parent] = max(last_below.get(node.parent, -1), last)
        if node.is_prompt:
            last_prompt.setdefault(follows.get(node.parent, node.parent), place)
    gone: set[str] = set()
    for place, node in enumerate(nodes):
        last = max(place, last_below[node.id])
        is_replaced = node.is_prompt and last < last_prompt[follows.get(node.parent, node.parent)]
        # Where no record names a parent, every prompt would seem to start the session anew.
        if node.parent in gone or (is_replaced and (node.parent in follows or last > place)):
            gone.add(node.id)
    return gone
