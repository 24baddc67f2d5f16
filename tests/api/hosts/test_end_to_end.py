"""What is said to Claude Code is known to Codex, through nothing but the commands that `install` wrote."""

import gzip
import json
import subprocess
import tomllib

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support.data import shared_data
from support.sessions import ClaudeSession, repository

SESSION = "5b613073-e70b-48a1-b6ae-c6aaa99ec2b1"


def recorded_session(folder):
    """The payloads that Claude Code would have sent for a real session's prompts and replies."""
    path = shared_data("transcripts", "git-sync", "claude-code", f"{SESSION}.jsonl.gz")
    session, reply = ClaudeSession(folder, SESSION), None
    session.event("SessionStart", source="startup")
    for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        content = record.get("message", {}).get("content")
        if record["type"] == "assistant":
            reply = next((block["text"] for block in content if block["type"] == "text"), reply)
        elif record["type"] == "user" and isinstance(content, str) and not record.get("isMeta"):
            (session.reply(reply) if reply else session).prompt(content)
            reply = None
    return session


def run_hook(scratch, settings, payload):
    [group] = json.loads((scratch.user_folder / settings).read_text())["hooks"][payload["hook_event_name"]]
    # As in a desktop host, nothing but the command itself says where our home is.
    env = {name: value for name, value in scratch.env.items() if name != "EVERWHEN_HOME"}
    command = group["hooks"][0]["command"]
    finished = subprocess.run(
        command, shell=True, input=json.dumps(payload), env=env, capture_output=True, encoding="utf-8", check=True
    )
    return json.loads(finished.stdout)["hookSpecificOutput"]["additionalContext"] if finished.stdout else ""


def ask_codexs_server(scratch, folder, query):
    entry = tomllib.loads((scratch.user_folder / ".codex/config.toml").read_text())["mcp_servers"]["everwhen"]
    env = {"HOME": str(scratch.user_folder), **entry["env"]}

    async def ask():
        async with Client(
            StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=folder)
        ) as c:
            return (await c.call_tool("recall", {"query": query})).content[0].text

    return anyio.run(ask)


@pytest.mark.slow
def test_codex_receives_what_was_decided_in_claude_code(make_home, tmp_path, project):
    folder = repository(tmp_path / "repository", f"https://example.com/team/{project}.git")
    session, scratch = recorded_session(folder), make_home()
    assert "MCP handshake succeeded" in scratch.cli("install", "--tool", "claude-code,codex").stdout

    # The recorded session reverses nothing in so many words, so it goes on for a few turns.
    session.prompt("we use pnpm here").reply("Noted.")
    session.prompt("We decided to use MySQL for the job store.").reply("Fine, I will set up MySQL for the job store.")
    session.prompt("Change of plan: let's use Postgres for the job store.").reply("Switching the schema over now.")
    session.event("SessionEnd", reason="other")
    for payload in session.payloads:
        run_hook(scratch, ".claude/settings.json", payload)
    scratch.up().client.wait_until_applied()
    assert "pnpm" in ask_codexs_server(scratch, folder, "which package manager")

    scratch.down()
    start = {"hook_event_name": "SessionStart", "session_id": "tuesday", "cwd": str(folder), "source": "startup"}
    brief = run_hook(scratch, ".codex/hooks.json", start)
    assert "pnpm" in brief
    assert "Postgres" in brief and "MySQL" not in brief

    scratch.up().cli("uninstall")
    assert not list(scratch.user_folder.glob(".c[lo]*"))
