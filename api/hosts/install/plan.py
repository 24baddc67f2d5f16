"""The words in which a host module describes its installation."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import resources
from typing import Any

from ..tools import ALLOWED
from .folders import user_folder
from .formats.base import Format

NAME = "everwhen"
HOOK_SECONDS = 10


class Part(StrEnum):
    MCP = "MCP server"
    HOOKS = "hooks"
    SKILL = "skill"


@dataclass(frozen=True)
class Entry:
    """A key of ours. One that is `shared` is only required to exist, such as a file's version."""

    part: Part
    path: tuple[str, ...]
    value: Any
    shared: bool = False


@dataclass(frozen=True)
class Hook:
    """An item of ours in a list that may also hold the user's."""

    path: tuple[str, ...]
    value: dict[str, Any]
    part: Part = Part.HOOKS


@dataclass(frozen=True)
class Allowance:
    """A rule of ours in the host's list of tools that run without asking."""

    path: tuple[str, ...]
    value: str
    part: Part = Part.MCP


Edit = Entry | Hook | Allowance


@dataclass(frozen=True)
class Config:
    """A file of the host's that we add to."""

    path: str
    format: Format
    edits: list[Edit]
    # Settings of the host's, each with the value at which it ignores a part of ours.
    off_switches: tuple[tuple[Part, tuple[str, ...], object], ...] = ()


@dataclass(frozen=True)
class OwnFile:
    part: Part
    path: str
    text: str


@dataclass(frozen=True)
class Setup:
    files: list[Config | OwnFile]
    # What the user must still do before a part works.
    notes: dict[Part, str] = field(default_factory=dict)
    # The part that lets the `ALLOWED` tools run without asking, if one does.
    allowing: Part | None = None


@dataclass(frozen=True)
class Place:
    """Where to install, and how a host starts our programs."""

    # The project's folder, or None for the user's own configuration.
    project: str | None
    program: str
    hook_program: str
    # Our variables that are set. Hosts do not pass theirs on.
    variables: Mapping[str, str]
    on_windows: bool = sys.platform == "win32"

    def mcp_server(self, *arguments: str) -> dict[str, Any]:
        server = {"command": self.program, "args": ["mcp", *arguments]}
        return {**server, "env": dict(self.variables)} if self.variables else server

    def hook_words(self, host: str) -> list[str]:
        home = self.variables.get("EVERWHEN_HOME")
        return [self.hook_program, host, *(("--home", home) if home else ())]

    def hook_command(self, host: str) -> str:
        """For a POSIX shell, and on Windows for Git Bash or cmd, which both take forward slashes and double quotes."""
        if self.on_windows:
            return subprocess.list2cmdline(word.replace("\\", "/") for word in self.hook_words(host))
        return shlex.join(self.hook_words(host))

    def powershell_command(self, host: str) -> str:
        """To PowerShell a quoted path is only a string, unless `&` stands before it."""
        words = [word.replace("\\", "/") for word in self.hook_words(host)]
        quoted = [word if re.fullmatch(r"[\w./:-]+", word) else _powershell_string(word) for word in words]
        return " ".join(quoted if quoted[0] == words[0] else ["&", *quoted])

    def native_command(self, host: str) -> str:
        """For a host that runs hooks in PowerShell on Windows."""
        return self.powershell_command(host) if self.on_windows else self.hook_command(host)

    def folder(self, in_project: str, of_user: str) -> str:
        return os.path.join(self.project, in_project) if self.project else of_user


def _powershell_string(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def allowances(path: tuple[str, ...], rule: str) -> list[Edit]:
    """`rule` is the host's way of naming one tool, with `{server}` and `{tool}` in it."""
    return [Allowance(path, rule.format(server=NAME, tool=tool)) for tool in ALLOWED]


def json_or_jsonc(plain: str) -> str:
    """For a host that reads both. Keep to the one that has our entry, whichever appears later."""
    if not os.path.exists(plain + "c"):
        return plain
    try:
        with open(plain, "rb") as file:
            return plain if NAME.encode() in file.read() else plain + "c"
    except OSError:
        return plain + "c"


def nested_hooks(handlers: Mapping[str, dict[str, Any]], under: tuple[str, ...] = ("hooks",)) -> list[Edit]:
    """Claude Code's layout, which several hosts share: each event has groups, and each group has handlers."""
    return [Hook((*under, event), {"hooks": [handler]}) for event, handler in handlers.items()]


def asset(name: str) -> str:
    return resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def skill(skills_folder: str) -> OwnFile:
    return OwnFile(Part.SKILL, os.path.join(skills_folder, NAME, "SKILL.md"), asset("skill.md"))


def shared_skill(place: Place) -> OwnFile:
    """In the folder that several hosts read. They warn of a conflict if their own folder has it too."""
    return skill(os.path.join(place.folder(".agents", user_folder(".agents")), "skills"))


def plugin(path: str, name: str, hook_words: list[str]) -> OwnFile:
    """A JavaScript plugin that hands the host's events to our hook program."""
    bridge = asset("bridge.js").replace('["everwhen-hook"]', json.dumps(hook_words))
    return OwnFile(Part.HOOKS, path, f"{bridge}\n{asset(name)}")
