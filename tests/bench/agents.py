"""An agent's session as the installed hooks see it, and what they tell it."""

import json
import os
from pathlib import Path

from support.homes import ScratchHome
from support.sessions import ClaudeSession, fire, git, repository

from .harness import Bench


class Agent:
    """Each method fires one hook, and returns the text that it gave the model."""

    def __init__(self, home: ScratchHome, work: Path, session: str) -> None:
        self._home = home
        self._session = ClaudeSession(work, f"{work.name}-{session}")
        self.session = self._session.session

    def event(self, name: str, **fields: object) -> str:
        return told(fire(self._home, self._session.event(name, **fields)))

    def start(self, source: str = "startup") -> str:
        return self.event("SessionStart", source=source)

    def prompt(self, text: str) -> str:
        return self.event("UserPromptSubmit", prompt=text)

    def read(self, file: str) -> str:
        path = Path(self._session.cwd, file)
        self._session.tool("Read", {"file_path": str(path)}, path.read_text(encoding="utf-8"))
        return told(fire(self._home, self._session.payloads[-1]))


def told(printed: str) -> str:
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def working_copy(bench: Bench, project: str) -> Path:
    """An empty repository, in a folder that has its project's name."""
    return git(repository(bench.folder / "repositories" / project), "config", "everwhen.project", project)


def named_by(variable: str) -> Path | None:
    """Data to use in place of the usual."""
    return Path(os.environ[variable]).resolve() if os.environ.get(variable) else None


def keep_for_reading(bench: Bench, name: str, texts: list[tuple[str, str]]) -> None:
    """`texts` are pairs of a heading and what goes under it."""
    path = bench.folder / f"{name}.txt"
    path.write_text("".join(f"======== {heading}\n{text}\n\n" for heading, text in texts), encoding="utf-8")
    print(f"  (to read: {path})")
