"""A captured observation, reduced to what tells one attempt from another. Hooks import this: keep it light.

A move holds digests and no text, so a hook can keep it between runs.
"""

from __future__ import annotations

import re

from ...schema.ids import digest
from .signatures import signature, steady

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

PROMPT = "prompt"
EDIT = "edit"
RUN = "run"
# A commit that went through: progress, whatever came before.
COMMIT = "commit"
# Reading and searching, which change nothing.
LOOK = "look"
# Sleeping and polling, which are meant to be repeated.
WAIT = "wait"

EDITING = ("edit", "write", "patch", "replace", "delete", "createfile")
_DELEGATING = ("agent", "task", "sendinput", "sendmessage", "askuser")
_FILTERS = ("head", "tail", "grep", "egrep", "rg", "sort", "uniq", "wc", "cut", "tr", "awk", "jq", "cat", "nl", "less")
_VIEWERS = (*_FILTERS, "sed", "ls", "find", "pwd", "echo", "printf", "which", "tree", "stat", "file", "diff", "true")
_GIT_VIEWERS = ("diff", "show", "log", "status", "blame", "grep", "ls-files", "rev-parse", "branch", "remote")
_POLLING = r"\b(?:sleep|wait|watch)\b|\bgh (?:pr checks|run )|\b(?:kubectl|docker) (?:get|ps|logs)\b"
_WRITES = r"(?<![\d&=-])>>? *(?!/dev/null|&)[\w~/.\"'$]|\bsed +(?:-\w+ +)*-i|\btee\b|-delete\b|-exec\b"


class Move:
    """`action` is the exact command, and `check` what it runs, whatever its options, variables and filters."""

    __slots__ = ("action", "check", "errors", "failed", "files", "kind", "outcome")

    def __init__(
        self, kind: str, action: str, check: str, outcome: str, failed: bool, errors: list[str], files: list[str]
    ) -> None:
        self.kind = kind
        self.action = action
        self.check = check
        self.outcome = outcome
        self.failed = failed
        self.errors = errors
        self.files = files

    def packed(self) -> str:
        flag = "failed" if self.failed else ""
        return "|".join(
            (self.kind, self.action, self.check, self.outcome, flag, *map(" ".join, (self.errors, self.files)))
        )


def unpacked(line: str) -> Move | None:
    parts = line.split("|")
    if len(parts) != len(Move.__slots__):
        return None
    kind, action, check, outcome, failed, errors, files = parts
    return Move(kind, action, check, outcome, bool(failed), errors.split(), files.split())


def is_edit(tool: str) -> bool:
    name = tool.lower().replace("_", "")
    return any(word in name for word in EDITING) and "todo" not in name


def move_of(observation: Mapping[str, Any]) -> Move | None:
    """None for what an agent merely said."""
    tool, command, text = observation.get("tool") or "", observation.get("command") or "", observation["text"]
    if observation["role"] == "USER" or any(word in tool.lower().replace("_", "") for word in _DELEGATING):
        return Move(PROMPT, "", "", "", False, [], [])
    if observation["role"] != "TOOL":
        return None
    failed = bool(observation.get("failed"))
    kind = _kind_of(command) if command else EDIT if is_edit(tool) else LOOK
    if kind == RUN and not failed and re.search(r"\bgit commit\b", command):
        kind = COMMIT
    output = text.removeprefix(f"$ {command}").strip() if command else ""
    return Move(
        kind,
        # Other tools' arguments are not kept, but a failure quotes them.
        _short(command or text),
        check_of(command) if command else "",
        _short("\n".join(map(steady, output.splitlines()))) if output else "",
        failed,
        signature(text) if failed else [],
        [_short(file) for file in observation.get("files") or ()] if kind == EDIT else [],
    )


def _short(text: str) -> str:
    return digest(" ".join(text.split()))[:12]


def _simple_commands(command: str) -> list[list[str]]:
    # Quoted text may hold any separator.
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", lambda match: _short(match[0]), command)
    parts = re.split(r"&&|[;|\n]", re.sub(r"\d?>&\d|\d?> */dev/null", "", unquoted))
    commands = [[word for word in part.split() if not re.match(r"env$|[A-Z_]+=", word)] for part in parts]
    return [words for words in commands if words and words[0] != "cd"]


def _is_viewer(words: list[str]) -> bool:
    if "--help" in words or words[1:] in (["version"], ["--version"]) or words[1:2] == ["doc"]:
        return True
    return words[0] in _VIEWERS or (words[0] == "git" and any(word in _GIT_VIEWERS for word in words[1:4]))


def _kind_of(command: str) -> str:
    commands = _simple_commands(command)
    bare = "\n".join(map(" ".join, commands))
    if re.search(_POLLING, bare):
        return WAIT
    return LOOK if all(map(_is_viewer, commands)) and not re.search(_WRITES, bare) else RUN


def check_of(command: str) -> str:
    commands = _simple_commands(command)
    working = [words for words in commands if not _is_viewer(words)] or commands
    return _short(" ".join(word.rstrip("/") for words in working for word in words if not word.startswith("-")))
