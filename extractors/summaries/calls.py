"""What a tool call amounts to: the steps that it ran, the files that it changed, the message of its commit."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .wording import shortened

_WRITING_TOOL = re.compile(r"edit|write|patch|replace|create|delete|move|rename|commit", re.IGNORECASE)
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\$\([^()]*\)""")
_SIMPLE_COMMAND = re.compile(r"(?:^|&&|\|\||[;\n])\s*((?:[^;\n|&]|(?<=>)&)+)")
_PREAMBLE = re.compile(r"(?:(?:env|time|sudo|nice|timeout \d+\w?|\w+=\S*)\s+)*")
_REDIRECTION = re.compile(r"\s+\d?[<>].*")
_PROGRAM = re.compile(r"[\w./-]*[A-Za-z][\w.-]*")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]*")
# After these words the next one still names what is run: `npm run build`, `gh pr create`.
_GROUPS = frozenset({"run", "exec", "compose", "pr", "issue", "release", "repo", "mod", "pip", "tool", "-m"})
# They look or steer, and do no work.
_IDLE = frozenset(
    """
    awk cat cd command cut date diff do done du echo elif else esac exit export false fd fi file find for grep head if
    jq less ls nl printenv printf ps pwd rg sed set sleep sort stat tail test then tr tree true type wc which while
    cp mkdir mv rm touch
    """.split()  # noqa: SIM905
)
_LOOKING = re.compile(
    r"git (?:-\S+ \S+ )?(?:diff|show|log|status|blame|grep|branch|remote|rev-\w+|ls-\w+|config|merge-base)\b"
    r"|gh (?:api|\w+ (?:view|list|diff|checks))\b|\S+ (?:env|doc|list|help|version|--help|--version)\b"
)
_COMMIT = re.compile(
    r"""\bgit\ commit\b[^\n]*?\ -a?m\ *
    (?:"\$\(cat\ <<-?\ *['"]?\w+['"]?\s*\n\s*([^\n]+) | "([^"\n]+) | '([^'\n]+))""",
    re.VERBOSE,
)
_TROUBLE = re.compile(r"error|fail|fatal|panic|exception|denied|not found|undefined|cannot|unable|refused", re.I)
_ONLY_A_STATUS = re.compile(r"(?:(?:process exited with|exit) code:? -?\d+|FAIL\b.{0,3}|exit status \d+)$", re.I)
_FAILED = "\nFailed: "
_ERROR_CHARS = 160


@dataclass(frozen=True, slots=True)
class Turn:
    """An observation, as far as a summary needs it."""

    id: str
    role: str
    text: str
    at: int
    session: str | None = None
    tool: str | None = None
    command: str | None = None
    files: list[str] | None = None
    failed: bool | None = None
    # The id of the exchange that holds it.
    exchange: str | None = None

    @property
    def changed_files(self) -> list[str]:
        return self.files or [] if not self.failed and _WRITING_TOOL.search(self.tool or "") else []

    @property
    def steps(self) -> tuple["Step", ...]:
        return steps_of(self.command) if self.command else ()


class Step(NamedTuple):
    # The program with its subcommand, such as `go test`.
    name: str
    written: str


@lru_cache(maxsize=4_096)
def steps_of(command: str) -> tuple[Step, ...]:
    """The simple commands that do work, without pipes, redirections and variables."""
    command = command.partition("<<")[0].replace("\\\n", " ")
    masked = _QUOTED.sub(lambda quoted: "\0" * len(quoted.group()), command)
    steps = []
    for found in _SIMPLE_COMMAND.finditer(masked):
        preamble = _PREAMBLE.match(found[1])
        skipped = preamble.end() if preamble else 0
        start = found.start(1) + skipped
        written = command[start : start + len(_REDIRECTION.sub("", found[1][skipped:]))].strip()
        words = written.split()
        if words and _PROGRAM.fullmatch(words[0]) and words[0] not in _IDLE and not _LOOKING.match(written):
            steps.append(Step(_name(words), " ".join(words)))
    return tuple(steps)


def _name(words: list[str]) -> str:
    name = words[:1]
    for word in words[1:3]:
        if not (_SUBCOMMAND.fullmatch(word) or word in _GROUPS) or (len(name) > 1 and name[-1] not in _GROUPS):
            break
        name.append(word)
    return " ".join(name)


def commit_subject(turn: Turn) -> str | None:
    found = _COMMIT.search(turn.command or "") if not turn.failed else None
    return next(filter(None, found.groups())).strip() if found else None


def error_of(turn: Turn) -> str:
    """The most telling line of a failed call's output, or ""."""
    output = turn.text.partition(_FAILED)[2] or turn.text.removeprefix(f"$ {turn.command}")
    lines = [line for line in map(str.strip, output.split("\n")) if line and not _ONLY_A_STATUS.match(line)]
    return shortened(next((line for line in lines if _TROUBLE.search(line)), lines[0] if lines else ""), _ERROR_CHARS)
