"""One row of a table as a fact."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo

from ....schema import limits
from ....schema.drafts import FactDraft
from ....schema.errors import BadInput
from ....schema.ids import digest
from ....schema.kinds import FactKind
from ....schema.times import OPEN
from ..dates import DateOrder, Period, is_unknown, read_period

_NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "nil", "\\n", "unknown"})
_STILL_TRUE = frozenset({"now", "present", "current", "ongoing", "open", "today", "infinity", "..", "9999-12-31"})
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "x"], True) | dict.fromkeys(["false", "f", "no", "n", "0"], False)
_TRIPLE = ("subject", "predicate", "object", "value")


@dataclass(frozen=True, slots=True)
class Calendar:
    """How to read a table's dates."""

    now: int
    zone: tzinfo | None = None
    order: DateOrder | None = None


def fact_of(cells: Mapping[str, str], source: str, calendar: Calendar) -> FactDraft:
    """Its key depends on its content alone, so a row is the same fact in any file and at any line."""
    _check_statement(cells)
    given = {name: cell for name, cell in cells.items() if cell.casefold() not in _NOTHING}
    valid_from, valid_to = _interval(given.get("valid_from"), given.get("valid_to"), calendar)
    draft = FactDraft(
        text=cells.get("text"),
        subject=cells.get("subject"),
        predicate=cells.get("predicate"),
        object=cells.get("object"),
        value=cells.get("value"),
        negated=bool(_flag(given, "negated")),
        exclusive=_flag(given, "exclusive"),
        kind=_kind(given.get("kind")),
        valid_from=valid_from,
        valid_to=valid_to,
        supersedes=given.get("supersedes"),
        reason=given.get("reason"),
        tags=tuple(tag.strip() for tag in re.split(r"[,;|]", given.get("tags", "")) if tag.strip()),
        confidence=_number(given, "confidence", 0, 1),
        weight=_number(given, "weight", 0.1, 5),
    )
    limits.check_at_most("the number of tags", len(draft.tags), limits.ITEMS_PER_LIST)
    identity = (draft.negated, draft.exclusive, draft.kind, valid_from, valid_to, draft.reason, draft.tags)
    stated = (cells.get(name, "") for name in ("text", *_TRIPLE, "supersedes", "key"))
    return replace(draft, key=f"row:{digest(*stated, *map(str, identity))}", source=source)


def _check_statement(cells: Mapping[str, str]) -> None:
    if "object" in cells and "value" in cells:
        raise BadInput("the row has both an object and a value. Keep one.")
    missing = [name for name in ("subject", "predicate") if name not in cells]
    if "object" not in cells and "value" not in cells:
        missing.append("object or value")
    if missing and not (len(missing) == 3 and "text" in cells):
        raise BadInput(f"the row has no {' and no '.join(missing)}.")
    for name, cell in cells.items():
        limit = limits.FACT_CHARS if name in ("text", "reason") else limits.NAME_CHARS
        limits.check_at_most(f"the length of the {name}", len(cell), limit)


def _interval(start_text: str | None, end_text: str | None, calendar: Calendar) -> tuple[int | None, int | None]:
    start = _period(start_text, calendar)
    last = None if end_text is None or end_text.casefold() in _STILL_TRUE else _period(end_text, calendar)
    if last is None:
        return start.start if start else None, None
    # "Until 2006" includes 2006, and a fact that starts and ends on one day holds on that day.
    end = last.end if last.partial or (start and start.start == last.start) else last.start
    if start is None and end <= calendar.now:
        raise BadInput(f"the row ends in the past ({end_text}) and has no start. Give a start; a year is enough.")
    if start and end <= start.start:
        raise BadInput(f"the end ({end_text}) is not after the start ({start_text}).")
    return start.start if start else None, None if end == OPEN else end


def _period(text: str | None, calendar: Calendar) -> Period | None:
    return None if text is None or is_unknown(text) else read_period(text, calendar.zone, calendar.order)


def _flag(cells: Mapping[str, str], name: str) -> bool | None:
    if name not in cells:
        return None
    if cells[name].casefold() not in _FLAGS:
        raise BadInput(f"{name} is {cells[name]!r}. Write true or false.")
    return _FLAGS[cells[name].casefold()]


def _kind(text: str | None) -> FactKind | None:
    try:
        return FactKind(text.upper()) if text else None
    except ValueError:
        raise BadInput(f"the kind {text!r} is not one of {', '.join(FactKind).lower()}.") from None


def _number(cells: Mapping[str, str], name: str, least: float, most: float) -> float | None:
    if name not in cells:
        return None
    text = cells[name].replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = -1
    if not least <= number <= most:
        raise BadInput(f"{name} is {cells[name]!r}. Give a number from {least} to {most}.")
    return number
