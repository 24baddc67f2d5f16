"""Valid time that a clause states, relative to when it was said."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from ...schema.errors import BadInput
from ...schema.times import from_datetime, to_datetime
from ..sources.dates import MONTHS, moved
from .wording import masked, pattern, without

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|sept"
_WEEKDAY, _COUNT = "|".join(_WEEKDAYS), "|".join(_COUNTS)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_DATED = pattern(
    rf"""(?:^| )(?:(?P<word>since|as of|starting(?: from| on| in)?|effective|from|until|till|through|back in|in
    |on) )?(?:the )?(?P<end_of>end of (?:the )?)?(?:(?P<iso>\d{{4}}-\d\d-\d\d)
    |(?:(?P<day_first>{_DAY}) (?:of )?)?(?:last (?=[a-z]))?(?P<month>{_MONTH})(?: (?P<day>{_DAY}))?
    (?:,? (?P<year>\d{{4}}))?
    |(?:(?P<which_day>last|next|this) )?(?P<weekday>{_WEEKDAY})|(?P<near>yesterday|today|tomorrow)
    |(?:(?P<which>last|next|this) |(?<=end of )|(?<=end of the ))(?P<period>week|month|year)
    |(?P<count>\d{{1,3}}|{_COUNT}) (?P<unit>day|week|month|year)s? ago
    |(?:Q(?P<quarter>[1-4]) )?(?P<whole_year>(?:19|20)\d\d))
    (?: onwards?| on$)?(?=,|$| (?!at\b|to\b|through\b|release|version))"""
)
_FOR_A_WHILE = pattern(
    rf"""\bfor (?:the next|another) (?:(?P<count>\d{{1,3}}|{_COUNT}|few|couple(?: of)?) )?
    (?P<unit>hour|day|week|month)s?\b|\b(?:for )?(?:the rest of (?:the|this)|all) (?P<period>day|week|month)\b
    |\bfor today\b"""
)
# "Staging is down today". Of an event, "today" says when it happened.
_STATE_FOR_A_WHILE = pattern(r"\b(?:is|are|am) .*\b(?:this (?P<period>week|month)|today|tonight)(?: only)?$")
_HOUR = 3_600_000_000
_ENDING_WORDS = ("until", "till", "through")
_EVENT_WORDS = ("", "in", "on", "back in")


@dataclass(frozen=True, slots=True)
class Dated:
    """`words` is the clause without its dates."""

    words: str
    valid_from: int | None = None
    valid_to: int | None = None


def dated(words: str, said_at: int | None, zone: tzinfo | None, event: bool, future: bool = False) -> Dated:
    """ "On Friday" dates an `event` such as a switch. Of a habit ("we deploy on Friday") it says something else."""
    bounds: dict[bool, int] = {}
    rest = words
    for found in reversed(list(_DATED.finditer(masked(words)))):
        word = (found["word"] or "").lower()
        if not _is_date(found, word, event):
            continue
        rest = f"{rest[: found.start()]} {rest[found.end() :].lstrip(',')}"
        ends = word in _ENDING_WORDS
        ahead = future or (ends and not event) or (word.startswith(("starting", "from", "effective")) and not event)
        if said_at is not None and (instant := _instant(found, said_at, zone, ahead, ends, word)) is not None:
            bounds[ends] = instant
    start, end = bounds.get(False), bounds.get(True)
    stretch = _FOR_A_WHILE.search(masked(rest)) or (not event and _STATE_FOR_A_WHILE.search(masked(rest)))
    if stretch and said_at is not None and end is None:
        end, rest = _end_of(stretch.groupdict(), said_at, zone), without(_FOR_A_WHILE, rest)
    if start is not None and end is not None and end <= start:
        start = None
    return Dated(" ".join(rest.split()), start, end)


def _end_of(stretch: dict[str, str | None], said_at: int, zone: tzinfo | None) -> int:
    written, unit = (stretch.get("count") or "a").lower(), (stretch.get("unit") or stretch["period"] or "day").lower()
    count = int(written) if written.isdigit() else _COUNTS.get(written, 3)
    if unit == "hour":
        return said_at + count * _HOUR
    today = to_datetime(said_at).astimezone(zone).date()
    starts = {"day": today, "week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
    after = moved(today + timedelta(1), unit, count) if stretch.get("unit") else moved(starts[unit], unit, 1)
    return from_datetime(datetime.combine(after, time()), zone)


def _is_date(found: re.Match[str], word: str, event: bool) -> bool:
    if found["whole_year"]:
        return word in ("since", "as of", "until") or (event and word in ("in", "back in"))
    if word in _EVENT_WORDS:
        return event and bool(word or found["near"] or found["which"] or found["count"] or found["which_day"])
    return word != "through" or not event


def _instant(found: re.Match[str], said_at: int, zone: tzinfo | None, ahead: bool, ends: bool, word: str) -> int | None:
    try:
        today = to_datetime(said_at).astimezone(zone).date()
        first, after = _stretch(found, today, ahead)
        if word == "from" and not found["year"] and found["month"] and (first - today).days > 183:
            first, after = _stretch(found, today, ahead=False)
        # A day that is named as the end still counts. "Until March" stops when March begins.
        whole = found["end_of"] or word == "through" or (ends and (after - first).days == 1)
        if first == today and not ends and not whole:
            return None
        return from_datetime(datetime.combine(after if whole else first, time()), zone)
    except (ValueError, OverflowError, OSError, BadInput):  # "February 31"
        return None


def _stretch(found: re.Match[str], today: date, ahead: bool) -> tuple[date, date]:
    """The first day of what is named, and the day after its last."""
    if found["month"]:
        return _in_month(found, today, ahead)
    if found["whole_year"]:
        quarter = int(found["quarter"] or 0)
        first = date(int(found["whole_year"]), max(1, quarter * 3 - 2), 1)
        return first, moved(first, "month", 3 if quarter else 12)
    if found["period"]:
        unit = found["period"].lower()
        starts = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
        steps = {"last": -1, "next": 1}.get((found["which"] or "").lower(), 0)
        first = moved(starts.get(unit, today.replace(month=1, day=1)), unit, steps)
        return first, moved(first, unit, 1)
    day = _day(found, today, ahead)
    return day, day + timedelta(1)


def _day(found: re.Match[str], today: date, ahead: bool) -> date:
    if found["iso"]:
        return date.fromisoformat(found["iso"])
    if found["near"]:
        return today + timedelta(["yesterday", "today", "tomorrow"].index(found["near"].lower()) - 1)
    if found["count"]:
        return moved(today, found["unit"].lower(), -(_COUNTS.get(found["count"].lower()) or int(found["count"])))
    gap = (_WEEKDAYS.index(found["weekday"].lower()) - today.weekday()) % 7
    which = (found["which_day"] or "").lower()
    if which == "next" or (ahead and which != "last"):
        return today + timedelta(gap or (7 if which == "next" else 0))
    return today + timedelta(gap - 7 if gap or which == "last" else 0)


def _in_month(found: re.Match[str], today: date, ahead: bool) -> tuple[date, date]:
    month = [name[:3] for name in MONTHS].index(found["month"][:3].lower()) + 1
    day = int(re.sub(r"\D", "", found["day"] or found["day_first"] or "") or 0)
    offset = (month, day or today.day) > (today.month, today.day), (month, day or today.day) < (today.month, today.day)
    year = int(found["year"] or today.year + (offset[1] if ahead else -offset[0]))
    first = date(year, month, day or 1)
    return first, moved(first, "day" if day else "month", 1)
