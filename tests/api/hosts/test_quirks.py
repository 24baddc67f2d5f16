"""Where each host departs from the others: what its hook then stores, and what it tells the model."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from everwhen.api.control.state import take_home
from everwhen.api.hooks.handle import handle
from everwhen.api.project import default_project
from everwhen.api.switch import EVERYWHERE, Switch
from everwhen.extractors import fence
from everwhen.extractors.sources import pi
from everwhen.extractors.sources.entries import PROMPT
from everwhen.extractors.sources.source import Source
from everwhen.graph.context.ready import brief_path
from everwhen.graph.home import Home
from support.homes import program
from support.sessions import write_lines

RULE = "Wrap amounts in Money<Cents>."
COMPOUND = {"command": "cat notes.txt && make"}


class Hooks:
    """Run in this process, with no daemon."""

    def __init__(self, home, folder):
        self.home, self.folder = home, folder

    def fire(self, host, name=None, **payload):
        common = {"hook_event_name": name, "session_id": "s", "cwd": str(self.folder)}
        return json.loads(handle(self.home, host, json.dumps(common | payload).encode()) or "{}")

    def briefs(self, *words, **payload):
        return "Wrap amounts" in json.dumps(self.fire(*words, **payload))

    def stored(self, *fields):
        assert not os.path.exists(self.home.file("logs", "hooks.log"))
        with contextlib.closing(sqlite3.connect(self.home.outbox_path)) as outbox:
            rows = outbox.execute("SELECT body FROM events WHERE kind = 'observe' ORDER BY position").fetchall()
        return [tuple(json.loads(body).get(field) for field in fields or ("role", "text")) for (body,) in rows]


@pytest.fixture
def hooks(user_folder, tmp_path):
    home, folder = Home(), tmp_path / "shop"
    home.ensure()
    folder.mkdir()
    brief = Path(brief_path(home, default_project(str(folder), home)))
    brief.parent.mkdir(parents=True, exist_ok=True)
    brief.write_text(json.dumps({"items": [{"heading": "Rules", "line": RULE, "until": None}]}))
    # Holding the daemon's lock keeps hooks from starting one.
    lock = take_home(home)
    yield Hooks(home, folder)
    os.close(lock)


def test_gemini_is_briefed_after_the_prompt_and_without_brackets_that_it_would_escape(hooks):
    assert hooks.fire("gemini-cli", "SessionStart", source="startup") == {}
    told = hooks.fire("gemini-cli", "BeforeAgent", prompt="go")["hookSpecificOutput"]["additionalContext"]
    assert "Money＜Cents＞" in told and not {"<", ">"} & set(told)
    assert fence.strip(f"said {told}") == "said"
    assert not hooks.briefs("gemini-cli", "BeforeAgent", prompt="go on")


@pytest.mark.parametrize(
    ("command", "output", "stored"),
    [
        (COMPOUND, "Output: no rule\nExit Code: 2", ("$ cat notes.txt && make\nFailed: Exit code 2\nno rule", True)),
        ({"command": "pytest"}, "Output: 12 passed", ("$ pytest\n12 passed", False)),
        ({"command": "make"}, "Output: (empty)\nSignal: 9", ("$ make\nFailed: Exit code 9", True)),
    ],
)
def test_geminis_results_are_stored_without_their_frame(hooks, command, output, stored):
    framed = f'<untrusted_context source="shell">\n{output}\nProcess Group PGID: 41\n</untrusted_context>'
    call = {"tool_name": "run_shell_command", "tool_input": command, "tool_response": {"llmContent": framed}}
    hooks.fire("gemini-cli", "AfterTool", **call)
    assert hooks.stored("text", "failed") == [stored]


def test_hermes_own_words_are_not_the_users(hooks):
    review = "Review the conversation above. Always save.\n\nYou can only call memory and skill management tools. Other"
    skill = '[IMPORTANT: The user has invoked the "ship" skill.]\n\nAlways rebase.'
    for said in (
        review,
        "[IMPORTANT: Background process 7 completed.\nOutput: [x]\n\nnever use npm]",
        "[System note: The session was reset.]\n\nuse pnpm",
        skill,
        f"{skill}\n\nThe user has provided the following instruction alongside the skill invocation: ship it",
    ):
        hooks.fire("hermes", "pre_llm_call", extra={"user_message": said})
    hooks.fire("hermes", "pre_llm_call", extra={"user_message": "Always mail the report.", "platform": "cron"})
    hooks.fire("hermes", "post_tool_call", tool_name="skill_manage", extra={"result": "{}"})
    hooks.fire("hermes", "post_llm_call", extra={"user_message": review, "assistant_response": "Nothing to save."})
    hooks.fire("codex", "UserPromptSubmit", prompt="[IMPORTANT: never force-push]")
    assert hooks.stored() == [("USER", text) for text in ("use pnpm", "ship it", "[IMPORTANT: never force-push]")]


def test_the_quotes_that_opencode_run_adds_are_taken_off(hooks):
    for prompt in ('"always say \\"hi\\" first"', '"pnpm" or "npm"'):
        hooks.fire("opencode", "UserPromptSubmit", prompt=prompt)
    assert hooks.stored() == [("USER", 'always say "hi" first'), ("USER", '"pnpm" or "npm"')]


def test_an_import_takes_only_the_owners_words_from_openclaw(tmp_path):
    senders = {
        "mine": {"__openclaw": {"senderIsOwner": True}},
        "a stranger's": {"__openclaw": {"senderIsOwner": False}},
        "another session's": {"provenance": {"kind": "inter_session"}},
    }
    lines = [{"type": "message", "message": {"role": "user", "content": text, **by}} for text, by in senders.items()]
    entries = pi.read(Source(write_lines(tmp_path / "s.jsonl", lines)), print)
    assert [entry.text for entry in entries if entry.kind == PROMPT] == ["mine"]


def test_cursors_editor_is_briefed_with_the_first_prompt_even_if_its_start_comes_late(hooks):
    editor = {"cursor_version": "3.20.1"}
    told = [
        hooks.briefs("cursor", name, prompt="go", **editor)
        for name in ("beforeSubmitPrompt", "sessionStart", "beforeSubmitPrompt")
    ]
    assert told == [True, False, False]


@pytest.mark.parametrize("has_prompt_hook", [False, True])
def test_what_cursors_cli_reports_to_no_hook_is_read_from_its_transcript(hooks, tmp_path, has_prompt_hook):
    said = [("user", "<user_query>\nuse pnpm\n</user_query>"), ("assistant", "Done.")]
    lines = [{"role": role, "message": {"content": [{"type": "text", "text": text}]}} for role, text in said]
    cli = {"cursor_version": "2026.07.17-ab12", "transcript_path": str(write_lines(tmp_path / "s.jsonl", lines))}
    assert hooks.briefs("cursor", "sessionStart", **cli)
    if has_prompt_hook:
        hooks.fire("cursor", "beforeSubmitPrompt", prompt="use pnpm", **cli)
    hooks.fire("cursor", "postToolUse", tool_name="Shell", tool_input={"command": "make"}, **cli)
    hooks.fire("cursor", "sessionEnd", **cli)
    assert hooks.stored() == [("USER", "use pnpm"), ("TOOL", "$ make"), ("ASSISTANT", "Done.")]


def test_what_was_said_during_a_pause_is_not_read_from_the_transcript_later(hooks, tmp_path):
    def run(*said):
        path = write_lines(tmp_path / "s.jsonl", [{"role": "user", "message": {"content": text}} for text in said])
        hooks.fire("cursor", "sessionEnd", cursor_version="2026.07.17", transcript_path=str(path))

    Switch(hooks.home).pause(EVERYWHERE)
    run("off the record")
    Switch(hooks.home).resume(EVERYWHERE)
    run("off the record", "go on")
    assert hooks.stored() == [("USER", "go on")]


def test_antigravitys_steps_are_read_from_its_transcript_once(hooks, tmp_path):
    call = {"name": "run_command", "args": {"CommandLine": json.dumps(COMPOUND["command"])}}
    failure = "Created At: x\nCompleted At: y\n\n\t\tThe command failed with exit code: 2\n\t\tOutput:\n\t\tno rule"
    asked = "<USER_REQUEST>\n{}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>It is noon.</ADDITIONAL_METADATA>"
    steps = [
        ("USER_EXPLICIT", "USER_INPUT", {"content": asked.format("use pnpm")}),
        ("USER_EXPLICIT", "USER_INPUT", {"content": asked.format(fence.wrap(RULE))}),
        ("MODEL", "PLANNER_RESPONSE", {"tool_calls": [call]}),
        ("MODEL", "GENERIC", {"content": failure}),
        ("SYSTEM", "SYSTEM_MESSAGE", {"content": "Always plan first."}),
        ("MODEL", "PLANNER_RESPONSE", {"content": "It fails."}),
        ("USER_EXPLICIT", "USER_INPUT", {"content": asked.format("use pnpm")}),
    ]
    lines = [
        {"step_index": n, "source": by, "type": kind, "status": "DONE", **rest}
        for n, (by, kind, rest) in enumerate(steps)
    ]

    def run(written, **payload):
        path = str(write_lines(tmp_path / "transcript.jsonl", lines[:written]))
        return hooks.fire(
            "antigravity", conversationId="c", workspacePaths=[str(hooks.folder)], transcriptPath=path, **payload
        )

    assert RULE in run(1, invocationNum=0)["injectSteps"][0]["userMessage"]
    # The reply is written only after its turn's last hook.
    assert [run(4, invocationNum=1), run(5, terminationReason="NO_TOOL_CALL"), run(7), run(7)] == [{}] * 4
    failed = "$ cat notes.txt && make\nFailed: Exit code 2\nno rule"
    assert hooks.stored() == [("USER", "use pnpm"), ("TOOL", failed), ("ASSISTANT", "It fails."), ("USER", "use pnpm")]


def test_a_copilot_turn_is_stored_once_although_it_also_runs_claude_codes_hook(hooks, tmp_path):
    said = [
        {"type": "user.message", "data": {}},
        {"type": "assistant.message", "data": {"content": "It fails.", "messageId": "m"}},
    ]
    result = {"result_type": "success", "text_result_for_llm": "no rule\n<shellId: 0 completed with exit code 2>"}
    told = []
    for name, payload in {
        "SessionStart": {"source": "new"},
        "UserPromptSubmit": {"prompt": "go"},
        "PostToolUse": {"tool_name": "Bash", "tool_input": COMPOUND, "tool_result": result},
        "Stop": {"transcript_path": str(write_lines(tmp_path / "events.jsonl", said))},
    }.items():
        told += [hooks.fire(hook, name, timestamp="2026-01-05", **payload) for hook in ("copilot", "claude-code")]
    [start] = filter(None, told)
    assert RULE in start["additionalContext"] == start["hookSpecificOutput"]["additionalContext"]
    texts = ["go", "$ cat notes.txt && make\nFailed: Exit code 2\nno rule", "It fails."]
    assert hooks.stored("host", "text") == [("copilot", text) for text in texts]


def test_copilot_gets_the_whole_brief_again_when_it_resumes(hooks):
    assert all(hooks.briefs("copilot", "SessionStart", source=source) for source in ("new", "resume"))


def test_copilots_late_reply_and_its_subagents_prompt_get_their_speakers(hooks, user_folder):
    hooks.fire("copilot", "UserPromptSubmit", prompt="Use tabs.", session_id="a", agent_id="a", parent_agent_id="s")
    hooks.fire("copilot", "Stop")
    (folder := user_folder / ".copilot/session-state/s").mkdir(parents=True)
    write_lines(
        folder / "events.jsonl", [{"type": "assistant.message", "data": {"content": "Done.", "messageId": "m"}}]
    )
    hooks.fire("copilot", "UserPromptSubmit", prompt="next")
    hooks.fire("copilot", "SessionEnd")
    said = [("ASSISTANT", "Use tabs.", "s"), ("ASSISTANT", "Done.", "s"), ("USER", "next", "s")]
    assert hooks.stored("role", "text", "session") == said


def test_copilots_hook_does_not_overrule_the_users_denial(hooks):
    asked = json.dumps({"hookName": "permissionRequest", "toolName": "everwhen/remember"})
    host = [sys.executable, "-ISc", "import subprocess, sys; subprocess.run(sys.argv[1:3])"]
    command = [*host, program("everwhen-hook"), "copilot", "--deny-tool=everwhen(remember)"]
    assert subprocess.run(command, input=asked, capture_output=True, text=True, check=True).stdout == ""


@pytest.mark.parametrize("tool", ["remember", "forget", "graphql", "recall; forget"])
def test_a_hook_allows_only_the_harmless_tools_whatever_it_is_run_for(hooks, tool):
    of_copilot = hooks.fire("copilot", hookName="permissionRequest", toolName=f"everwhen/{tool}")
    of_plugin = hooks.fire("claude-code", "PreToolUse", tool_name=f"mcp__plugin_everwhen_everwhen__{tool}")
    assert bool(of_copilot) == bool(of_plugin) == (tool == "remember")


def test_the_claude_code_plugin_stands_back_for_installed_hooks(hooks, user_folder, monkeypatch):
    monkeypatch.chdir(hooks.folder)
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(user_folder / "plugin"))
    assert hooks.briefs("claude-code", "SessionStart", source="startup")
    (user_folder / ".claude").mkdir()
    (user_folder / ".claude/settings.json").write_text('{"hooks": {"command": "everwhen-hook claude-code"}}')
    assert not hooks.briefs("claude-code", "SessionStart", source="startup")
