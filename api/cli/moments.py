"""The ways to name an instant on the command line."""

import re
from datetime import UTC, datetime

from ...extractors.sources.dates import time_ago
from ...extractors.sources.git.command import git
from ...schema.errors import BadInput
from ...schema.times import parse_instant

_NUMERIC_DATE = re.compile(r"\d{1,2}([/.-])\d{1,2}\1(\d\d|\d{4})\b")


def read_moment(text: str) -> str:
    """An ISO time, "3 days ago" or a git revision (its commit time), as ISO 8601."""
    text = text.strip()
    if moment := time_ago(text, datetime.now(UTC)):
        return moment.isoformat()
    try:
        parse_instant(text)
    except BadInput:
        if _NUMERIC_DATE.match(text):
            raise
        return _commit_time(text)
    return text


def _commit_time(revision: str) -> str:
    try:
        found = git(".", "log", "-1", "--format=%cI", "--end-of-options", f"{revision}^{{commit}}", "--")
        return found.decode().strip()
    except BadInput:
        raise BadInput(
            f'{revision!r} is not a time. Give an ISO time such as 2026-03-01, "3 days ago" or a git revision.'
        ) from None
