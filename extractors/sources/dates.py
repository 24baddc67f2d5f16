"""Dates as people write them in tables, in documents and on the command line. ISO 8601 alone is `schema/times.py`."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, TypeVar

from dateutil.relativedelta import relativedelta

from ...schema.errors import BadInput
from ...schema.times import OPEN, SECOND, from_datetime

DateOrder = Literal["dmy", "mdy"]
_When = TypeVar("_When", bound=date)

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
# A whole date inside a longer text.
WRITTEN_DATE = re.compile(
    rf"(?<!\d)(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}(?:T\d\d:[\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?"
    rf"|\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}}|(?:{_DAY}[ -](?:of )?)?\b{_MONTH}[ -](?:{_DAY},? )?\d{{4}})(?!\d)",
    re.IGNORECASE,
)
_UNKNOWN_DIGITS = re.compile(r"[#x?]+(?:-[#x?]+){0,2}", re.IGNORECASE)
# A year or a month, with or without placeholders: 2006, 2006-03, 19##-##-##, 2006-03-00.
_PARTIAL = re.compile(
    r"(\d{4}|\d{3}(?=-[#x?])|\d{2,3}[#x?]{1,2})(?:[-/](\d\d?|[#x?]+)(?:-(?:00|[#x?]+))?)?", re.IGNORECASE
)
_NUMERIC = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_OFFSET_AFTER_NAME = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)")
_AGO = re.compile(r"(\d{1,6}|an?) *(second|sec|s|minute|min|hour|h|day|d|week|w|month|year|y)s? +ago", re.IGNORECASE)
_NAMED = {"now": "0 days ago", "yesterday": "1 day ago", "last week": "1 week ago", "last month": "1 month ago"}
_UNITS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
_DATE_CHARS = 200
_LEAP_YEARS = datetime(2000, 1, 1), datetime(2004, 3, 3, 1)  # noqa: DTZ001


@dataclass(frozen=True, slots=True)
class Period:
    """What a written date covers: a year, a month, a day or, when `start` equals `end`, an instant."""

    start: int
    end: int
    partial: bool = False


def is_unknown(text: str) -> bool:
    return bool(_UNKNOWN_DIGITS.fullmatch(text))


def read_period(text: str, zone: tzinfo | None, order: DateOrder | None = None) -> Period:
    text = " ".join(text.split())
    try:
        if len(text) > _DATE_CHARS:
            raise ValueError(text)
        if partial := _PARTIAL.fullmatch(text):
            return _partial(partial[1], partial[2], zone)
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):
            instant = from_epoch(float(text))
            return Period(instant, instant)
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            raise BadInput(f"The date {text!r} looks like a spreadsheet's day number. Format the column as YYYY-MM-DD.")
        if re.match(r"-\d", text):
            raise BadInput(f"The date {text!r} is outside the years 1 to 9999.")
        return _spelled(_year_first(text, order), zone)
    except (ValueError, ArithmeticError):
        raise BadInput(f"{text[:80]!r} is not a date. Write it as YYYY-MM-DD, YYYY-MM or YYYY.") from None


def time_ago(text: str, now: datetime) -> datetime | None:
    """The moment of "3 days ago" or "yesterday". None for any other text."""
    if not (found := _AGO.fullmatch(_NAMED.get(text.lower(), text))):
        return None
    try:
        return moved(now, found[2].lower(), -int(found[1]) if found[1].isdigit() else -1)
    except (OverflowError, ValueError):
        raise BadInput(f"{text!r} is before the year 1.") from None


def moved(when: _When, unit: str, steps: int) -> _When:
    """`unit` is the start of a unit's name. A month after 31 January is the last day of February."""
    later: _When = when + relativedelta(**{next(name for name in _UNITS if name.startswith(unit)): steps})
    return later


def from_epoch(number: float) -> int:
    """Seconds or milliseconds since 1970, told apart by size."""
    if not 0 <= number < 1e14:
        raise BadInput(f"{number} is not a time in seconds or milliseconds since 1970.")
    return round(number * (SECOND if number < 1e11 else 1_000))


def _partial(year: str, month: str | None, zone: tzinfo | None) -> Period:
    first_year, last_year = (int(re.sub(r"\D", digit, year)) for digit in "09")
    known_month = int(month) if month and month.isdigit() and year.isdigit() else 0
    after = (last_year, known_month + 1) if 0 < known_month < 12 else (last_year + 1, 1)
    end = OPEN if after[0] > datetime.max.year else _first_of(*after, zone)  # noqa: DTZ901
    return Period(_first_of(first_year, known_month or 1, zone), end, partial=True)


def _first_of(year: int, month: int, zone: tzinfo | None) -> int:
    return from_datetime(datetime(year, month, 1), zone)  # noqa: DTZ001


def _year_first(text: str, order: DateOrder | None) -> str:
    numeric = _NUMERIC.match(text)
    if not numeric:
        return text
    first, second = int(numeric[1]), int(numeric[3])
    if len(numeric[4]) == 2:
        raise BadInput(f"The date {text!r} is ambiguous: its year has two digits. Write it as YYYY-MM-DD.")
    if order is None and first != second and max(first, second) <= 12:
        raise BadInput(
            f"The date {text!r} is ambiguous: day and month can be swapped. "
            "Write it as YYYY-MM-DD, or give --date-order dmy or mdy."
        )
    day, month = (first, second) if order == "dmy" or (order is None and first > 12) else (second, first)
    return f"{numeric[4]}-{month:02}-{day:02}{text[numeric.end() :]}"


def _spelled(text: str, zone: tzinfo | None) -> Period:
    try:
        moment, has_time = datetime.fromisoformat(text.upper()), len(text) > len("2000-01-01")
    except ValueError:
        if not re.search(r"\d{4}", text):
            raise
        # Slow to import, and the command line needs none of it.
        from dateutil import parser

        # dateutil reads "GMT+2" the POSIX way, as two hours west.
        text = _OFFSET_AFTER_NAME.sub("", text)
        # A part that the text leaves out takes the default, so it differs between the two readings.
        moment, other = (parser.parse(text, default=default, tzinfos=_offset) for default in _LEAP_YEARS)
        if moment.year != other.year or (text[:4].isdigit() and _swapped(text, moment)):
            raise ValueError(text) from None
        if moment.day != other.day:
            return _partial(f"{moment.year:04}", str(moment.month) if moment.month == other.month else None, zone)
        has_time = moment.hour == other.hour
    start = from_datetime(moment, zone)
    if has_time or moment.date() == datetime.max.date():  # noqa: DTZ901
        return Period(start, start)
    return Period(start, from_datetime(moment + timedelta(days=1), zone))


def _swapped(text: str, moment: datetime) -> bool:
    """dateutil would read 2026-13-01 as the 13th of January."""
    month = re.match(r"\d{4}[-/.](\d+)", text)
    return month is not None and int(month[1]) != moment.month


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise BadInput(f"The time zone {name!r} can mean several offsets. Write the offset, such as +01:00.")
    return seconds
