"""Instants as integer microseconds since 1970, and the one rule for reading them from text."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from .errors import BadInput

# The end of an interval that is still open. The vector index cannot filter on null.
OPEN = 2**62
SECOND = 1_000_000
DAY = 86_400 * SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIRST = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_LAST = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_DAY_OR_MONTH_FIRST = re.compile(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\b")


def from_datetime(moment: datetime, zone: tzinfo | None = None) -> int:
    """A time without a zone is read in `zone`; None stands for the machine's."""
    try:
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone) if zone else _in_machine_zone(moment)
        instant = (moment - _EPOCH) // _MICROSECOND
    except (OverflowError, ValueError):
        instant = OPEN
    if not _FIRST <= instant <= _LAST:
        raise BadInput(f"{moment.isoformat()} is outside the years 1 to 9999.")
    return instant


def _in_machine_zone(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OSError, OverflowError, ValueError):  # The platform has no rules for that year.
        return moment.replace(tzinfo=moment.replace(year=2000).astimezone().tzinfo)


def to_datetime(instant: int) -> datetime:
    return _EPOCH + instant * _MICROSECOND


def parse_instant(text: str, zone: tzinfo | None = None) -> int:
    """Read ISO 8601. A bare date is the start of that day."""
    text = text.strip()
    if _DAY_OR_MONTH_FIRST.match(text):
        raise BadInput(f"The date {text!r} is ambiguous: day and month can be swapped. Write it as YYYY-MM-DD.")
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise BadInput(f"{text[:80]!r} is not an ISO 8601 time, such as 2026-03-01 or 2026-03-01T10:00:00Z.") from None
    return from_datetime(moment, zone)


def format_instant(instant: int, zone: tzinfo | None = UTC) -> str:
    """ISO 8601 with an offset."""
    moment = to_datetime(instant)
    try:
        local = moment.astimezone(zone)
    except (OSError, OverflowError, ValueError):
        return moment.isoformat()
    # ISO 8601 cannot write the odd seconds in the offsets that zones had before standard time.
    return (moment if (local.utcoffset() or timedelta()).seconds % 60 else local).isoformat()
