"""Each host's payloads, in the shapes that its documentation gives, become the same events."""

import json
import subprocess
import sys

import pytest

from everwhen.api.hosts import event
from everwhen.api.hosts.install.catalogue import known_hosts

HOSTS = known_hosts()
CURSOR = {"conversation_id": "s", "cursor_version": "3.20", "workspace_roots": ["/repo"], "user_email": "a@example.com"}
COMMON = {"session_id": "s", "cwd": "/repo"}
PROMPTS = [
    ("claude-code", {**COMMON, "hook_event_name": "UserPromptSubmit", "prompt": "use pnpm"}),
    ("claude-code", {**CURSOR, "hook_event_name": "beforeSubmitPrompt", "prompt": "use pnpm"}),
    ("codex", {**COMMON, "hook_event_name": "UserPromptSubmit", "prompt": "use pnpm"}),
    ("cursor", {**CURSOR, "hook_event_name": "beforeSubmitPrompt", "prompt": "use pnpm"}),
    ("gemini-cli", {**COMMON, "hook_event_name": "BeforeAgent", "prompt": "use pnpm"}),
    ("hermes", {**COMMON, "hook_event_name": "pre_llm_call", "extra": {"user_message": "use pnpm"}}),
    ("windsurf", {"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": "use pnpm"}),
    (
        "windsurf",
        {"trajectory_id": "s", "agent_action_name": "pre_user_prompt", "tool_info": {"user_prompt": "use pnpm"}},
    ),
]
FAILURES = [
    ("claude-code", {"hook_event_name": "PostToolUseFailure", "error": "boom"}),
    ("cursor", {"hook_event_name": "postToolUseFailure", "error_message": "boom"}),
    ("cursor", {"hook_event_name": "postToolUse", "tool_output": '{"exitCode": 1, "stdout": "boom"}'}),
    ("gemini-cli", {"hook_event_name": "AfterTool", "tool_response": {"error": {"message": "boom"}}}),
    ("hermes", {"hook_event_name": "post_tool_call", "extra": {"result": '{"output": "boom", "exit_code": 2}'}}),
    ("windsurf", {"hook_event_name": "PostToolUse", "tool_response": {"success": False, "output": "boom"}}),
]


@pytest.mark.parametrize(("host", "payload"), PROMPTS)
def test_a_prompt_is_read(host, payload):
    found = HOSTS[host].read(payload)
    assert (found.kind, found.session, found.text) == (event.PROMPT, "s", "use pnpm")
    assert "example.com" not in repr(found)


@pytest.mark.parametrize(("host", "payload"), FAILURES)
def test_a_failed_command_is_read(host, payload):
    found = HOSTS[host].read({**payload, "tool_name": "Bash", "tool_input": {"command": "make"}})
    assert (found.kind, found.failed, found.text, found.tool_input) == (event.TOOL, True, "boom", {"command": "make"})


@pytest.mark.parametrize(
    ("host", "name", "answer"),
    [
        ("codex", "SessionStart", {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "x"}}),
        ("cursor", "sessionStart", {"additional_context": "x"}),
        ("cursor", "beforeSubmitPrompt", {"continue": True, "additional_context": "x"}),
        ("hermes", "pre_llm_call", {"context": "x"}),
    ],
)
def test_context_is_offered_in_the_hosts_own_form(host, name, answer):
    assert json.loads(HOSTS[host].reply({"hook_event_name": name}, "x")) == answer


def test_gemini_is_always_given_json():
    assert HOSTS["gemini-cli"].reply({}, "") == "{}"


def test_claude_codes_hook_names_the_host_that_really_ran_it(monkeypatch):
    assert HOSTS["claude-code"].read(PROMPTS[1][1]).host == "cursor"
    monkeypatch.setenv("DEVIN_PROJECT_DIR", "/repo")
    found = HOSTS["claude-code"].read(PROMPTS[6][1])
    assert (found.host, found.cwd) == ("windsurf", "/repo")


@pytest.mark.parametrize("wrong", [None, 3, [3], {"a": 3}])
def test_a_field_of_the_wrong_type_counts_as_missing(wrong):
    for host, payload in PROMPTS + FAILURES:
        for key in payload:
            found = HOSTS[host].read({**payload, key: wrong})
            assert found is None or all(isinstance(text, str) for text in (found.text, found.session, found.cwd))


def test_host_modules_are_light_enough_for_hooks():
    modules = ", ".join(module.__name__ for module in HOSTS.values())
    modules += ", everwhen.graph.context.ready"
    script = f"import sys; had = set(sys.modules); import {modules}; print(*set(sys.modules) - had)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"typing", "dataclasses", "pathlib", "subprocess", "socket"} & set(loaded)
