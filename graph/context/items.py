"""What context is made of, and how it is fitted into a budget. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...extractors.fence import CLOSING, OPENING, defuse, host_length
from ...extractors.tokens import count_tokens
from .layout import lay_out
from .lines import one_line


@dataclass(frozen=True)
class Item:
    """Shown whole or not at all."""

    heading: str
    text: str
    # Its date, its source and the like, shown in brackets before the id.
    notes: tuple[str | None, ...] = ()
    # A record is shown once, under the first heading that offers it.
    id: str | None = None
    # When it stops being true, if that is known.
    until: int | None = None
    # The module in `sections` that offered it; the brief fills this in.
    section: str = ""
    # The branches on which it does not hold, for the brief on disk, which serves them all.
    retired_on: Sequence[str] = ()

    @property
    def line(self) -> str:
        return one_line(self.text, *self.notes, self.id)


@dataclass(frozen=True)
class Offer:
    """A section's items, best first, and the part of the budget that it may take before the others have had theirs."""

    items: Sequence[Item]
    share: float = 1.0
    # For news: the time from which it counts. A hook adds the commits made after it.
    since: int | None = None


def choose(offers: Sequence[Offer], budget_tokens: int, max_chars: int | None = None) -> list[Item]:
    """The items that fit once they are laid out and fenced, in the order of the offers."""
    space = _Space(budget_tokens, max_chars)
    room = space.tokens
    seen: set[str] = set()
    waiting = [[item for item in offer.items if _is_new(item, seen)] for offer in offers]
    taken: set[tuple[int, int]] = set()
    for by_share in (True, False):
        for section, items in enumerate(waiting):
            allowance = offers[section].share * room if by_share else room
            for position, item in enumerate(items):
                if (section, position) not in taken and (spent := space.take(item, allowance)):
                    taken.add((section, position))
                    allowance -= spent
    return [waiting[section][position] for section, position in sorted(taken)]


def text_of(items: Sequence[Item]) -> str:
    return lay_out([(item.heading, item.line) for item in items])


def _is_new(item: Item, seen: set[str]) -> bool:
    marks = {item.text.casefold(), item.id} if item.id else {item.text.casefold()}
    new = not seen & marks
    seen |= marks
    return new


class _Space:
    def __init__(self, budget_tokens: int, max_chars: int | None) -> None:
        self.tokens = budget_tokens - count_tokens(OPENING + CLOSING)
        self._chars = float("inf") if max_chars is None else max_chars - len(OPENING + CLOSING)
        self._headings: set[str] = set()
        self._costs: dict[str, int] = {}

    def take(self, item: Item, allowance: float) -> int:
        """The tokens that it took, or 0 if it does not fit."""
        text = f"- {item.line}\n" if item.heading in self._headings else f"{defuse(item.heading)}:\n- {item.line}\n"
        if text not in self._costs:
            self._costs[text] = count_tokens(text)
        tokens, chars = self._costs[text], host_length(text)
        if tokens > min(allowance, self.tokens) or chars > self._chars:
            return 0
        self.tokens -= tokens
        self._chars -= chars
        self._headings.add(item.heading)
        return tokens
