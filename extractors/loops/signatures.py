"""What stays the same when an error comes again. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ...schema.ids import digest

_MOST_LINES = 4
_LEAST_WORDS = 2
_FAILED = "\nFailed:"
_TROUBLE = (
    r"(?i)error|fail|fatal|panic|exception|denied|not found|no such|cannot|can't|unable|undefined|refused|timed out"
    r"|invalid|expected|assert|conflict|missing|unknown|not permitted|ignored by|^\S+\.\w+:\d+"
)
# What runners print about every failure, and about what went well.
_BOILERPLATE = (
    r"(?i)^(?:ok\s|\?\s|=|#|hint:|warning|level=warn|FAIL(?:\s|$)|npm (?:error|err!)|make(?:\[\d+\])?: \*|Traceback"
    r"|error: (?:could not compile|recipe|aborting|test failed)|(?:found )?\d+ (?:errors?|failed|passed|issues?)\b"
    r"|(?:command |process )?exit(?:ed with)? (?:code|status)|(?:tests?|test files):? +\d)"
    r"|\bPASSED\b|--- PASS|task failed$"
)
_VARYING = (
    (r"[\w.~@-]*(?:[/\\][\w.@-]+)*[/\\](?=[\w.@-])", ""),
    (r"\b0x[0-9a-f]+\b|\b[0-9a-f]{7,}\b", "#"),
    # Places, durations and progress; a bare number, such as a status code, is part of the error.
    (r"(?::\d+)+|\(\d+,\d+\)|\bline \d+|\d+(?:\.\d+)? ?(?:ms|s|%)(?!\w)|\d{4}-\d\d-\d\d\S*|\d{5,}", ""),
)


def steady(line: str) -> str:
    """The line without folders, addresses, places and times."""
    line = line.lower()
    for pattern, replacement in _VARYING:
        line = re.sub(pattern, replacement, line)
    return " ".join(line.split())


def error_lines(text: str) -> list[str]:
    """The first distinct lines that say what went wrong, in a captured tool call that failed or in bare output."""
    output = text.partition(_FAILED)[2] if _FAILED in text else text
    found: dict[str, str] = {}
    for line in output.splitlines():
        line = line.strip()[:300]
        is_telling = re.search(_TROUBLE, line) and not re.search(_BOILERPLATE, line)
        if is_telling and len(steady(line).split()) >= _LEAST_WORDS:
            found.setdefault(steady(line), line)
            if len(found) == _MOST_LINES:
                break
    return list(found.values())


def signature(text: str) -> list[str]:
    """A digest for each of the error's lines. Empty when the output names no cause."""
    return [digest(steady(line))[:12] for line in error_lines(text)]


def same_error(one: list[str], other: list[str]) -> bool:
    """A test that fails for a new reason shares a line with its old failure, so more than half must agree."""
    return 2 * len(set(one) & set(other)) > min(len(one), len(other))
