"""A tool call of any host, kept compactly: command, files, outcome, and the telling part of an error.

Hooks import this: keep it light.
"""

from __future__ import annotations

import posixpath

from ..cut import redacted_within
from ..redact import redact_name
from .definitions import changed_by_edit, changed_by_patch
from .outcomes import exit_code_in, harmless_outcome, telling_part, verdict_is_failure
from .values import decoded, object_at, objects_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OUR_NAME = "everwhen"
# Cursor reports an MCP tool without its server.
OUR_TOOLS = (
    *("remember", "recall", "get", "context", "correct", "forget"),
    *("graph", "graphql", "extract", "stats", "tasks", "progress"),
)

_COMMAND_BYTES = 1_200
_DETAIL_BYTES = 300
_PROSE_BYTES = 20_000
_MAX_FILES = 50
_FILE_KEYS = ("file_path", "filePath", "path", "absolute_path", "target_file", "notebook_path", "filename", "dir_path")
_EDIT_CHARS = 50_000
_OLD_KEYS = ("old_string", "oldString", "oldText")
_NEW_KEYS = ("new_string", "newString", "newText", "content", "contents")
_DETAIL_KEYS = (
    "pattern",
    "glob_pattern",
    "query",
    "search_term",
    "url",
    "skill",
    "description",
    "subject",
    "title",
    "message",
)
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_SHELLS = ("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd")
_LAUNCHERS = (*_SHELLS, "sudo", "env", "time", "nice", "nohup", "exec", "command", "timeout", "xargs", "uv", "uvx")
_LAUNCHER_WORDS = (*_LAUNCHERS, "pipx", "poetry", "run", "tool", "do", "then", "else", "if", "py", "{", "!")
# Their output is a file's content or a listing, which says nothing about how the work went.
_FILE_VIEWERS = ("cat", "sed", "nl", "head", "tail")
_VIEWERS = (*_FILE_VIEWERS, "ls", "find", "grep", "rg", "pwd", "wc", "awk", "env", "printenv")
_GIT_VIEWERS = ("git diff", "git show", "git log", "git status", "git blame", "git grep")
_BOOKKEEPING = (
    *("todowrite", "todoread", "todo", "writetodos", "updateplan", "tasklist", "taskget", "taskupdate", "toolsearch"),
    *("writestdin", "bashoutput", "killshell", "waitagent", "closeagent", "enterplanmode"),
)
_SEPARATORS = str.maketrans(dict.fromkeys(";|&()`", "\n") | dict.fromkeys("\"'", " "))


class ToolCall:
    def __init__(self, name: str, given: object, cwd: str = "", root: str = "") -> None:
        self.name = name or "tool"
        arguments = decoded(given)
        self._arguments: dict[str, Any] = arguments if isinstance(arguments, dict) else {"input": given}
        self._root = root.replace("\\", "/").rstrip("/")
        self._cwd = text_at(self._arguments, "workdir", "cwd").replace("\\", "/") or cwd.replace("\\", "/")
        self.command = _command(self._arguments)
        patch = text_at(self._arguments, "patchText", "patch", "input") or self.command
        self.paths, self._patch = _named_paths(self._arguments), ""
        if "*** Begin Patch" in patch[:200]:
            self.paths += [line.partition(": ")[2] for line in patch.splitlines() if line.startswith(_PATCH_HEADINGS)]
            self.command, self._patch = "", patch
        self._command_lines = [line.split() for line in self.command[:20_000].translate(_SEPARATORS).split("\n")]
        if "<<" not in self.command:
            self.paths += [word for line in self._command_lines for word in _files_shown(line)]
        self.paths = list(dict.fromkeys(self._absolute(path.strip()) for path in self.paths))

    @property
    def files(self) -> list[str]:
        """Relative to the root where they lie under it."""
        return [self._relative(path) for path in self.paths[:_MAX_FILES] if path != self._root]

    def paths_touched(self) -> list[str]:
        """The named files, and each word of the command that could be one."""
        words = {word.rpartition("=")[2].lstrip("<>@") for line in self._command_lines for word in line}
        return self.paths + [self._absolute(word) for word in words if "." in word or "/" in word or "_" in word]

    def is_ours(self) -> bool:
        names = f"{self.name} {text_at(self._arguments, 'server', 'server_name', 'serverName')}".lower()
        if OUR_NAME in names or (self.name.startswith("MCP:") and self.name[4:] in OUR_TOOLS):
            return True
        return OUR_NAME in self._programs()

    def is_bookkeeping(self) -> bool:
        return self.name.lower().replace("_", "") in _BOOKKEEPING

    def fields(self, output: str, failed: bool | None) -> dict[str, Any]:
        """Those of an observation draft, redacted."""
        command = redacted_within(self.command.strip(), _COMMAND_BYTES)
        files = [redacted_within(path, 900, redact_name) for path in self.files]
        name = redacted_within(self.name, 200, redact_name)
        detail = redacted_within(text_at(self._arguments, *_DETAIL_KEYS), _DETAIL_BYTES)
        lines = [f"$ {command}" if command else " ".join(filter(None, (name, detail, *files)))]
        shows_only = next(iter(self._programs()), "") in _VIEWERS or command.startswith(_GIT_VIEWERS)
        if command and not failed and not shows_only:
            failed = _failed_after_all(command, output, failed)
        if failed:
            lines.append(f"Failed: {telling_part(output, command)}".removesuffix(": "))
        elif command and not shows_only:
            lines.append(harmless_outcome(output, command))
        elif prose := text_at(self._arguments, "plan") or (output if "questions" in self._arguments else ""):
            lines.append(redacted_within(prose, _PROSE_BYTES))
        fields: dict[str, Any] = {"role": "TOOL", "text": "\n".join(lines).strip(), "tool": name, "failed": failed}
        fields |= {"command": command or None, "files": [file for file in files if file] or None}
        fields["symbols"] = (
            None if failed else [redacted_within(each, 900, redact_name) for each in self._symbols()] or None
        )
        return {key: value for key, value in fields.items() if value is not None}

    def _symbols(self) -> list[str]:
        """The functions and types that an edit or a patch changes."""
        found = []
        for part in self._patch[:_EDIT_CHARS].split("\n*** ")[1:]:
            heading, _, hunks = part.partition("\n")
            found += changed_by_patch(self._relative(self._absolute(heading.partition(": ")[2].strip())), hunks)
        for path, change in object_at(self._arguments, "changes").items():
            file = self._relative(self._absolute(path))
            found += changed_by_patch(file, text_at(change, "unified_diff")[:_EDIT_CHARS])
            found += changed_by_edit(file, "", text_at(change, "content")[:_EDIT_CHARS])
        if len(self.files) == 1 and not self.command:
            for edit in (self._arguments, *objects_at(self._arguments, "edits")):
                old, new = (text_at(edit, *keys)[:_EDIT_CHARS] for keys in (_OLD_KEYS, _NEW_KEYS))
                found += changed_by_edit(self.files[0], old, new)
        return list(dict.fromkeys(found))[:_MAX_FILES]

    def _relative(self, path: str) -> str:
        return path.removeprefix(self._root + "/") if self._root else path

    def _programs(self) -> list[str]:
        return [program for line in self._command_lines if (program := _program(line)) not in ("", "cd")]

    def _absolute(self, path: str) -> str:
        path = path.replace("\\", "/")
        if path.startswith(("/", "~")) or path[1:2] == ":" or not (self._cwd.startswith("/") or self._cwd[1:2] == ":"):
            return posixpath.normpath(path)
        return posixpath.normpath(f"{self._cwd}/{path}")


def _failed_after_all(command: str, output: str, reported: bool | None) -> bool | None:
    """Some hosts report only that the tool ran, and `make test | tail` has the status of `tail`."""
    if code := exit_code_in(output):
        return True
    if (reported is None or "|" in command) and verdict_is_failure(output):
        return True
    return False if code == 0 else reported


def _command(arguments: dict[str, Any]) -> str:
    words = arguments.get("command")
    if not isinstance(words, list):
        return text_at(arguments, "command", "cmd", "command_line")
    words = [str(word) for word in words]
    return words[-1] if len(words) > 2 and _base_name(words[0]) in _SHELLS else " ".join(words)


def _named_paths(arguments: dict[str, Any]) -> list[str]:
    paths = [text_at(part, *_FILE_KEYS) for part in (arguments, *objects_at(arguments, "edits"))]
    listed = arguments.get("paths")
    return [path for path in (*paths, *(listed if isinstance(listed, list) else ())) if path and isinstance(path, str)]


def _files_shown(words: list[str]) -> list[str]:
    """Some agents read files only through commands such as `sed -n 1,80p cart.py`."""
    if not words or words[0] not in _FILE_VIEWERS:
        return []
    plain = (word for word in words[1:] if word[0] != "-" and not any(mark in word for mark in "*?$<>{,=\\"))
    return [word for word in plain if "." in word and word.rpartition(".")[2].isalnum()]


def _program(words: list[str]) -> str:
    """What a simple command runs, looking past variables, options and launchers such as `uv run`."""
    for word in words:
        name = _base_name(word)
        if not ("=" in word or word[0] == "-" or word[0].isdigit() or name in _LAUNCHER_WORDS or name[:6] == "python"):
            is_ours = name in (OUR_NAME, OUR_NAME + "-hook") or name.startswith((OUR_NAME + ".api.", OUR_NAME + "@"))
            return OUR_NAME if is_ours else name
    return ""


def _base_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
