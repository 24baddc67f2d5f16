"""Codex's rollouts. They hold two logs that repeat each other: what the user saw, and what the model saw."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .entries import NOTICE, PROMPT, REPLY, SUMMARY, TOOL, Entry
from .notices import said_in_prompt
from .outcomes import exit_code_in
from .source import OnBadLine, Source
from .transcript import Result, instant, with_results
from .values import decoded, object_at, output_text, said_in, text_at

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
_SAID = {"user_message": PROMPT, "UserMessage": PROMPT, "agent_message": REPLY, "AgentMessage": REPLY}
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_FAILED_TO_RUN = re.compile(r"[\w ]{1,40} failed\b")
_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")


def detect(source: Source) -> bool:
    return any(record.get("type") in _LINE_TYPES and "payload" in record for record in source.head_records)


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    rollout = _Rollout(Path(source.name).stem[-36:])
    for line, record in source.json_lines(on_bad_line):
        rollout.add(line, record)
    return with_results(rollout.items())


class _Rollout:
    def __init__(self, session: str) -> None:
        self._base = Entry(NOTICE, session=session)
        self._own = self._base
        self._meta: dict[str, Any] = {}
        self._items: list[Entry | Result] = []
        self._standing: list[Entry | Result] = []
        # Messages as the model saw them, used only if the other log has none.
        self._model_view: set[Entry] = set()
        self._has_user_view = False
        self._called: set[str] = set()
        # The call that started each process that is still running, and each poll's process.
        self._started: dict[str, str] = {}
        self._polled: dict[str, str] = {}
        self._output_so_far: dict[str, str] = {}

    def items(self) -> Iterator[Entry | Result]:
        return (item for item in self._items if not (self._has_user_view and item in self._model_view))

    def add(self, line: int, record: dict[str, Any]) -> None:
        payload, kind = object_at(record, "payload"), record.get("type")
        ordinal, own_start = record.get("ordinal", line - 1), self._meta.get("subagent_history_start_ordinal")
        if isinstance(own_start, int) and isinstance(ordinal, int) and ordinal < own_start:
            return
        if kind == "session_meta" and not self._meta:
            self._start(payload)
        elif kind == "turn_context" or payload.get("type") == "task_started":
            self._start_turn(payload)
        here, count = self._base.but(at=instant(record.get("timestamp")), line=line), len(self._items)
        if payload.get("type") == "thread_rolled_back":
            self._roll_back(payload.get("num_turns"))
        elif kind == "event_msg":
            self._items += self._from_event(object_at(payload, "item") or payload, payload, here)
        elif kind == "response_item":
            self._items += self._from_response(payload, here)
        elif kind == "compacted" and text_at(payload, "message"):
            self._items.append(here.but(kind=SUMMARY, text=payload["message"]))
        self._standing += self._items[count:]

    def _roll_back(self, turns: object) -> None:
        """The last prompts that still stood, and all that followed them."""
        left = turns if isinstance(turns, int) else 0
        while left > 0 and self._standing:
            item = self._standing.pop()
            if isinstance(item, Entry):
                item.rewound = True
                is_a_repeat = self._has_user_view and item in self._model_view
                left -= item.kind == PROMPT and not is_a_repeat and bool(said_in_prompt(item.text))

    def _start(self, meta: dict[str, Any]) -> None:
        self._meta = meta
        thread = text_at(meta, "id") or self._base.session
        spawn = object_at(object_at(object_at(meta, "source"), "subagent"), "thread_spawn")
        parent = text_at(meta, "parent_thread_id") or text_at(spawn, "parent_thread_id")
        self._base = self._own = Entry(
            NOTICE,
            session=(text_at(meta, "session_id") or parent) if parent else thread,
            agent=thread if parent or "subagent" in object_at(meta, "source") else "",
            cwd=text_at(meta, "cwd"),
            branch=text_at(object_at(meta, "git"), "branch"),
        )

    def _start_turn(self, payload: dict[str, Any]) -> None:
        self._own = self._own.but(cwd=text_at(payload, "cwd") or self._own.cwd)
        turn, thread = text_at(payload, "turn_id"), text_at(self._meta, "id")
        origin = text_at(self._meta, "forked_from_id")
        # These ids begin with their time, so a turn from before the fork was copied into it.
        copied = origin and _TIME_ORDERED_ID.match(turn) and _TIME_ORDERED_ID.match(thread) and turn < thread
        self._base = self._own.but(session=origin, agent="") if copied else self._own

    def _from_event(self, item: dict[str, Any], payload: dict[str, Any], here: Entry) -> Iterator[Entry | Result]:
        kind, call_id = text_at(item, "type"), text_at(item, "call_id", "id")
        if item is not payload and payload.get("type") != "item_completed":
            return
        if kind in _SAID:
            self._has_user_view = True
            yield here.but(kind=_SAID[kind], text=text_at(item, "message") or said_in(item.get("content")))
        elif kind in ("exec_command_end", "CommandExecution"):
            yield from self._call(here, call_id, "Bash", {"command": item.get("command"), "cwd": item.get("cwd")})
            code = item.get("exit_code")
            output = text_at(item, "aggregated_output", "stderr", "stdout")
            yield Result(call_id, _with_code(output, code), None if code is None else code != 0)
        elif kind in ("patch_apply_end", "FileChange"):
            changes = object_at(item, "changes")
            yield from self._call(here, call_id, "apply_patch", {"paths": list(changes), "changes": changes})
            yield Result(
                call_id, text_at(item, "stderr"), item.get("success") is False or item.get("status") == "failed"
            )
        elif kind == "web_search_end":
            yield here.but(kind=TOOL, tool="web_search", tool_input=item, call_id=call_id, failed=False)

    def _from_response(self, payload: dict[str, Any], here: Entry) -> Iterator[Entry | Result]:
        kind, call_id = text_at(payload, "type"), text_at(payload, "call_id")
        if kind == "message" and payload.get("role") in ("user", "assistant"):
            said = here.but(kind=PROMPT if payload["role"] == "user" else REPLY, text=said_in(payload.get("content")))
            self._model_view.add(said)
            yield said
        elif kind in _CALLS:
            given = decoded(payload.get("arguments") or payload.get("input") or payload.get("action"))
            if payload.get("name") == "write_stdin" and isinstance(given, dict):
                self._polled[call_id] = self._started.get(str(given.get("session_id")), "")
            else:
                yield from self._call(here, call_id, text_at(payload, "namespace") + text_at(payload, "name"), given)
        elif kind.endswith("_call_output"):
            yield from self._from_output(self._polled.get(call_id, call_id), decoded(payload.get("output")), here)

    def _from_output(self, call_id: str, given: object, here: Entry) -> Iterator[Entry | Result]:
        text = output_text(given)
        heading, separator, output = text.partition("\nOutput:\n")
        output = self._output_so_far.pop(call_id, "") + (output if separator else text)
        if separator and (running := _STILL_RUNNING.search(heading)):
            self._started[running[1]], self._output_so_far[call_id] = call_id, output
            return
        code = object_at(given, "metadata").get("exit_code", exit_code_in(heading[-500:]))
        failed = code != 0 if code is not None else bool(_FAILED_TO_RUN.match(text))
        yield Result(call_id, _with_code(output, code), failed, refused=text.startswith("aborted by user"))
        for agent, status in object_at(given, "status").items():
            if report := text_at(status, "completed"):
                yield here.but(kind=REPLY, text=report, agent=agent)

    def _call(self, here: Entry, call_id: str, tool: str, given: object) -> Iterator[Entry]:
        if call_id not in self._called:
            self._called.add(call_id)
            yield here.but(kind=TOOL, tool=tool, tool_input=given, call_id=call_id)


def _with_code(output: str, code: object) -> str:
    return f"Exit code {code}\n{output}" if code else output
