"""The few lines of a tool's output that say how it went. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..mask import MASK
from ..masking.commands import prints_secrets
from ..redact import redact, redact_output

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
_HOST_LINES = (
    "(Bash completed with no output)",
    "(no output)",
    "Process Group PGID: ",
    "Output: (empty)",
    "Shell cwd was ",
)
_EXIT_PHRASES = ("Process exited with code ", "Exit code: ", "Exit Code: ", "Exit code ", "Command exited with code ")
_FAILED = "\nFailed: "
_SUMMING_UP = (
    " a added all already and are assertion at audited branch build building built bundle cached changed check checked"
    " checking clean code commit compiled compilation complete completed coverage created date deleted deletion"
    " dependencies deselected dev debuginfo done duration elapsed error example exit expect failed failure file"
    " filtered finished fixed fixes for formatted found from generated ignored in insertion installed is issue left"
    " lint looks good measured migration module ms no not nothing of ok okay optimized out package pass passed passing"
    " pending problem profile ran real reformatted release removed resolved result run s sec second skip skipped"
    " snapshot source spec status succeeded success successful successfully suite summary target task test time to"
    " todo total tree unchanged unoptimized up updated user sys applied vulnerabilities vulnerability warning with"
    " working would xfailed xpassed your everything call linting lines statements "
)
_PUNCTUATION = str.maketrans(dict.fromkeys("=-+*_,;:!|/()[]`'✓✔✅✨🍰🎉", " "))
# Go's tests, a new pull request or issue, and git's push.
_FIXED_STARTS = ("ok  ", "ok\t", "?  ", "https://")
_FIXED_LINES = (
    r"(?:ok|\?) *\t[\w./-]+\t(?:[\d.]+s|\(cached\)|\[no test files\])"
    r"(?:\tcoverage: [\d.]+% of statements)?(?: \[no tests to run\])?"
    r"|https://[\w.-]+/[\w./-]+/(?:pull|issues|merge_requests)/\d+"
    r"|(?:\+? ?[0-9a-f]{7,12}\.{2,3}[0-9a-f]{7,12}|\* \[new \w+\]) +[\w./-]+ -> [\w./-]+(?: \(forced update\))?"
)


def telling_part(output: str, command: str = "") -> str:
    """The first lines that speak of trouble, each with the one after it, and the last lines. Redacted."""
    lines = _lines(output)
    if prints_secrets(command):
        lines = [line for line in lines if _is_troubled(line)]
    return redact_output(_most_telling(lines))


def _most_telling(lines: list[str]) -> str:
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


def harmless_outcome(output: str, command: str = "") -> str:
    """The last of the closing lines that is known to hold no secret, such as "12 passed". Most output has none."""
    if prints_secrets(command):
        return ""
    closing = [line for line in _lines(output, 6_000) if not line.startswith(_HOST_LINES)][-_TAIL_LINES:]
    for place, line in enumerate(each.removeprefix("Output: ") for each in reversed(closing)):
        # `make | tail` has the status of `tail`, so only its words tell that it failed.
        if place == 0 and "|" in command and _is_troubled(line):
            return redact_output(line)[:_OUTCOME_CHARS]
        if len(line) <= _OUTCOME_CHARS and _is_harmless(line):
            return line
    return ""


def redact_call(text: str) -> str:
    """For a stored command with its output, of which earlier releases kept more."""
    call, mark, output = text.partition(_FAILED) if _FAILED in text else text.rpartition("\n")
    if not mark or not output:
        return redact(text)
    if mark == _FAILED or _is_harmless(output):
        return redact(call + mark + (redact_output(output) if mark == _FAILED else output))
    if "<<" in call or output.startswith("[cut from "):
        return redact(text)
    if prints_secrets(call):
        return redact(call) + mark + MASK
    # A hash alone is what `git rev-parse` printed.
    return redact(text if "git " in call or " " in output.strip() else call + mark + redact_output(output))


def _is_troubled(line: str) -> bool:
    return " " in line and any(map(line.lower().__contains__, _TROUBLE))


def _is_harmless(line: str) -> bool:
    """Only counts, times and the words that tools sum up with, or one of a few lines of a fixed form."""
    if line.startswith(_FIXED_STARTS) or "->" in line:
        return bool(re.fullmatch(_FIXED_LINES, line))
    words = line.lower().translate(_PUNCTUATION).split()
    said = [word for word in words if word[0] not in "0123456789"]
    counts = (word.rstrip("%µmshkgib").replace(".", "").replace("m", "", 1) for word in words if word[0].isdigit())
    is_known = all(
        f" {word.rstrip('.')} " in _SUMMING_UP or f" {word.rstrip('.').removesuffix('s')} " in _SUMMING_UP
        for word in said
    )
    return (
        is_known and any(word.strip(".") for word in said) and all(each.isdigit() and len(each) < 8 for each in counts)
    )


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
