"""Pages and their cursors. A cursor keeps the point on both clocks, so later writes cannot shift a listing."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from ...schema.errors import BadInput
from ...schema.limits import check_count
from ...schema.times import OPEN
from .view import View

Listed = TypeVar("Listed")


@dataclass(frozen=True)
class Page(Generic[Listed]):
    view: View
    rows: list[Listed]
    has_next: bool
    end_cursor: str | None
    # Counts the rows of all the pages. It is called only if somebody asks.
    total: Callable[[], int]


def resume(view: View, first: int, cursor: str | None, start: Sequence[Any]) -> tuple[View, list[Any]]:
    """The view and the sort key to go on from. `start` is the key before the first row."""
    check_count("first", first)
    if cursor is None:
        return view, list(start)
    try:
        valid_at, known_at, given, *key = parts = json.loads(base64.urlsafe_b64decode(cursor))
        usable = list(map(type, parts)) == [int, int, bool, *map(type, start)]
    except (ValueError, TypeError):
        usable = False
    if not usable or any(isinstance(part, int) and abs(part) > OPEN for part in parts):
        raise BadInput("The cursor is not one that this listing gave. Pass `endCursor` unchanged.")
    return replace(view, valid_at=valid_at, known_at=known_at, valid_at_given=given), key


def page(
    view: View, rows: Sequence[Listed], first: int, key: Callable[[Listed], Sequence[Any]], total: Callable[[], int]
) -> Page[Listed]:
    """`rows` are in order, with one more than `first` if there is a next page."""
    shown = list(rows[:first])
    cursor = json.dumps([view.valid_at, view.known_at, view.valid_at_given, *key(shown[-1])]) if shown else None
    return Page(view, shown, len(rows) > first, cursor and base64.urlsafe_b64encode(cursor.encode()).decode(), total)


def counting(view: View, matching: str, /, **parameters: Any) -> Callable[[], int]:
    """A page's `total`, from the Cypher that matches each of its rows once."""
    return lambda: int(view.column(f"{matching} RETURN count(*) AS total", **parameters)[0])


def page_of_all(view: View, first: int, after: str | None, listing: Callable[[View], Sequence[Listed]]) -> Page[Listed]:
    """For a list that is worked out whole. At one point on both clocks it is always the same, so a place is a key."""
    view, (start,) = resume(view, first, after, [0])
    rows, start = listing(view), max(start, 0)
    return page(view, rows[start : start + first + 1], first, lambda _: [start + first], lambda: len(rows))
