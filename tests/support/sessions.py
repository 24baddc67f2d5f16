"""Made-up agent sessions, and ways to run hooks and importers on them."""

import json
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from everwhen.api.client import Client
from everwhen.api.importing.run import plan_paths, run
from everwhen.api.importing.sink import Sink
from everwhen.schema.drafts import ObservationDraft

from .homes import ScratchHome, program

Json = dict[str, Any]


def write_lines(path: Path, records: Iterable[object]) -> Path:
    """A string is written as it is, to make a bad line."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


class ClaudeSession:
    """Builds a transcript, and beside it the payloads that hooks would have been sent."""

    def __init__(self, cwd: str | Path, session: str = "s1", day: str = "2026-03-01") -> None:
        self.cwd, self.session, self.day = str(cwd), session, day
        self.records: list[Json] = []
        self.payloads: list[Json] = []

    def record(self, role: str, content: object, **more: object) -> "ClaudeSession":
        number = len(self.records)
        stamp = f"{self.day}T10:{number // 60:02}:{number % 60:02}.000Z"
        where = {"sessionId": self.session, "cwd": self.cwd, "gitBranch": "main", "timestamp": stamp}
        message = {"role": role, "content": content}
        self.records.append({"type": role, "uuid": f"{self.session}-{number}", "message": message, **where, **more})
        return self

    def event(self, name: str, **fields: object) -> Json:
        self.payloads.append({"hook_event_name": name, "session_id": self.session, "cwd": self.cwd, **fields})
        return self.payloads[-1]

    def prompt(self, text: str) -> "ClaudeSession":
        self.event("UserPromptSubmit", prompt=text)
        return self.record("user", text)

    def reply(self, text: str) -> "ClaudeSession":
        self.event("Stop", last_assistant_message=text)
        return self.record("assistant", [{"type": "text", "text": text}])

    def tool(self, name: str, given: Json, output: str = "", failed: bool = False) -> "ClaudeSession":
        call_id = f"toolu_{self.session}_{len(self.records)}"
        ending = {"error": output} if failed else {"tool_response": {"stdout": output, "stderr": ""}}
        event = "PostToolUseFailure" if failed else "PostToolUse"
        self.event(event, tool_name=name, tool_input=given, tool_use_id=call_id, **ending)
        self.record("assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
        return self.record("user", [result])

    def write(self, path: Path) -> Path:
        return write_lines(path, self.records)


class Reading(Sink):
    """A dry run that keeps what it would have stored."""

    def __init__(
        self, *paths: Path, client: Client | None = None, format_name: str | None = None, **options: Any
    ) -> None:
        super().__init__(client or Client(), dry_run=True, **options)
        self.drafts: list[ObservationDraft] = []
        run(plan_paths(paths, self, format_name), self)

    def observe(self, draft: ObservationDraft, project: str | None = None, line: int | None = None) -> str | None:
        stored = super().observe(draft, project, line)
        if stored and draft.key not in self.keys:
            self.drafts.append(draft)
        return stored

    @property
    def keys(self) -> list[str | None]:
        return [draft.key for draft in self.drafts]

    @property
    def said(self) -> list[tuple[str, str]]:
        return [(draft.role.name, draft.text) for draft in self.drafts]


def fire(scratch: ScratchHome, payload: Json | bytes, host: str = "claude-code", env: Mapping[str, str] = {}) -> str:
    """Runs the installed hook, which must exit 0 and keep standard error empty. Returns what it printed."""
    finished = subprocess.run(
        [program("everwhen-hook"), host],
        input=payload if isinstance(payload, bytes) else json.dumps(payload, ensure_ascii=False).encode(),
        env={**scratch.env, **env},
        cwd=scratch.user_folder,
        capture_output=True,
        timeout=60,
        check=False,
    )
    assert (finished.returncode, finished.stderr) == (0, b"")
    return finished.stdout.decode()


def git(folder: Path, *arguments: object) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
    return folder


def repository(folder: Path, remote: str | None = None) -> Path:
    git(git(folder, "init", "-b", "main"), "commit", "--allow-empty", "-m", "Start")
    return git(folder, "remote", "add", "origin", remote) if remote else folder
