"""The few lines of a tool's output that say how it went. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..redact import redact

_ERROR_CHARS = 900
_LINE_CHARS = 300
_OUTCOME_CHARS = 200
_TAIL_LINES = 4
_SCANNED_CHARS = 200_000
_TROUBLE = (
    *("error", "fail", "fatal", "panic", "exception", "denied", "not found", "no such", "cannot", "can't", "unable"),
    *("undefined", "refused", "timed out", "invalid", "expected", "assert", "conflict", "missing", "exit code"),
)
_VERDICTS = (
    "FAIL\t",
    "FAILED ",
    "make: *** ",
    "error: could not compile",
    "test result: FAILED",
    "npm error ",
    "fatal: ",
)
_HOST_LINES = ("(Bash completed with no output)", "(no output)", "Process Group PGID: ", "Output: (empty)")
_EXIT_PHRASES = ("Process exited with code ", "Exit code: ", "Exit Code: ", "Exit code ", "Command exited with code ")


def telling_part(output: str) -> str:
    """The first lines that speak of trouble, each with the one after it, and the last lines. Redacted."""
    lines = _lines(output)
    if sum(map(len, lines)) <= _ERROR_CHARS:
        return "\n".join(lines)
    troubled = [number for number, line in enumerate(lines) if any(map(line.lower().__contains__, _TROUBLE))]
    tail = range(len(lines) - 1, max(len(lines) - 1 - _TAIL_LINES, -1), -1)
    wanted = [*troubled[:3], *troubled[-1:], *tail[:2], *(number + 1 for number in troubled[:3]), *tail, *troubled]
    kept: dict[str, int] = {}
    room = _ERROR_CHARS
    for number in wanted:
        if number < len(lines) and lines[number] not in kept and len(lines[number]) <= room:
            kept[lines[number]] = number
            room -= len(lines[number])
    return "\n".join(sorted(kept, key=kept.__getitem__))


def last_words(output: str) -> str:
    """The last line, such as "12 passed". Redacted."""
    lines = _lines(output, 6_000)
    said = (line for line in reversed(lines) if not line.startswith(_HOST_LINES))
    return next(said, "").removeprefix("Output: ")[:_OUTCOME_CHARS]


def verdict_is_failure(output: str) -> bool:
    """Whether it ends the way that test runners and build tools end when they fail."""
    for line in output[-2_000:].strip().split("\n")[-3:]:
        words = line.strip("= \r").split(" ", 2)
        counted = len(words) > 1 and words[0].isdecimal() and int(words[0][:9]) and words[1].rstrip(",") == "failed"
        if counted or line.startswith(_VERDICTS) or line.strip() == "FAIL":
            return True
    return False


def exit_code_in(output: str) -> int | None:
    """The code that a host wrote on a line of its own, above or below a command's output."""
    for line in (*output[:2_000].split("\n")[:8], *output[-300:].split("\n")[-4:]):
        if line.startswith(_EXIT_PHRASES) and (code := line.rpartition(" ")[2].strip()).removeprefix("-").isdecimal():
            return int(code[:9])
    return None


def _lines(output: str, scanned_chars: int = _SCANNED_CHARS) -> list[str]:
    # Redaction comes before any line is picked: a line of a key or of a private span looks harmless alone.
    if len(output) > scanned_chars and "-----BEGIN " not in output and "<private" not in output.lower():
        head, tail = output[: scanned_chars // 2], output[-scanned_chars // 2 :]
        output = head + "\n" + tail.partition("\n")[2]
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    output = redact(output.replace("<tool_use_error>", "").replace("</tool_use_error>", ""))
    return [line.strip()[:_LINE_CHARS] for line in output.splitlines() if line.strip()]
