"""The ways to name an instant on the command line."""

import calendar
import re
import subprocess
from datetime import UTC, datetime, timedelta

from ...schema.errors import BadInput
from ...schema.times import parse_instant

_AGO = re.compile(r"(\d{1,6}|an?) *(second|sec|s|minute|min|hour|h|day|d|week|w|month|year|y)s? +ago", re.IGNORECASE)
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_NAMED = {"now": "0 days ago", "yesterday": "1 day ago", "last week": "1 week ago", "last month": "1 month ago"}
_NUMERIC_DATE = re.compile(r"\d{1,2}([/.-])\d{1,2}\1(\d\d|\d{4})\b")


def read_moment(text: str) -> str:
    """An ISO time, "3 days ago" or a git revision (its commit time), as ISO 8601."""
    text = text.strip()
    if relative := _AGO.fullmatch(_NAMED.get(text.lower(), text)):
        count = int(relative[1]) if relative[1].isdigit() else 1
        try:
            return _before(datetime.now(UTC), count, relative[2].lower()).isoformat()
        except (OverflowError, ValueError):
            raise BadInput(f"{text!r} is before the year 1.") from None
    try:
        parse_instant(text)
    except BadInput:
        if _NUMERIC_DATE.match(text):
            raise
        return _commit_time(text)
    return text


def _before(now: datetime, count: int, unit: str) -> datetime:
    if unit not in ("month", "year", "y"):
        return now - timedelta(seconds=count * _SECONDS[unit[0]])
    year, month = divmod(now.year * 12 + now.month - 1 - count * (1 if unit == "month" else 12), 12)
    return now.replace(year=year, month=month + 1, day=min(now.day, calendar.monthrange(year, month + 1)[1]))


def _commit_time(revision: str) -> str:
    command = [
        "git",
        "log",
        "-1",
        "--no-show-signature",
        "--format=%cI",
        "--end-of-options",
        f"{revision}^{{commit}}",
        "--",
    ]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        raise BadInput(
            f'{revision!r} is not a time. Give an ISO time such as 2026-03-01, "3 days ago" or a git revision.'
        ) from None
