"""Runs the JavaScript plugins in Node, with a stand-in for the host and a hook program that records what it gets."""

import json
import shutil
import subprocess
import sys

import pytest

from everwhen.api.hosts.claude_style import read
from everwhen.api.hosts.install.plan import plugin

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

RECORDER = """
import json, sys
payload = json.loads(sys.stdin.buffer.read())
print(json.dumps(payload), file=open(sys.argv[1], "a"))
if payload["hook_event_name"] == "SessionStart":
    print(json.dumps({"hookSpecificOutput": {"additionalContext": "brief"}}))
"""
OPENCODE_1 = """
const hooks = await plugin.server({ directory: "/repo" }), sessionID = "s", system = [];
await hooks["chat.message"]({ sessionID }, { message: { id: "m" }, parts: [
  { type: "text", text: "use café" }, { type: "text", text: "added by the host", synthetic: true }] });
await hooks["experimental.chat.system.transform"]({ sessionID }, { system });
await hooks["tool.execute.after"]({ tool: "bash", sessionID, callID: "c", args: {} },
  { output: "boom", metadata: { exit: 1 } });
await hooks["experimental.text.complete"]({ sessionID }, { text: "done" });
await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
console.log(JSON.stringify(system));
"""
OPENCODE_2 = """
const hooks = {}, hook = (name, run) => (hooks[name] = run), sessionID = "s", system = [];
let finish;
const finished = new Promise((resolve) => (finish = resolve));
async function* subscribe() {
  await finished;
  yield { type: "session.text.ended", data: { sessionID, text: "done" } };
  yield { type: "session.execution.succeeded", data: { sessionID } };
}
await plugin.setup({ location: { directory: "/repo" }, session: { hook }, tool: { hook }, event: { subscribe } });
await hooks.prompt({ sessionID, messageID: "m", prompt: { text: "use café" } });
await hooks.context({ sessionID, system });
await hooks["execute.after"]({ tool: "bash", sessionID, id: "c", input: {},
  status: "error", error: { message: "boom" } });
finish();
console.log(JSON.stringify(system.map((part) => part.text)));
"""
OPENCLAW = """
const hooks = {}, where = { sessionId: "s", workspaceDir: "/repo", trigger: "user" };
plugin.register({ on: (name, run) => (hooks[name] = run) });
const built = await hooks.before_prompt_build({ prompt: "Conversation info: use café",
  currentUserMessage: "use café" }, where);
await hooks.before_prompt_build({ prompt: "check the queue" }, { ...where, trigger: "heartbeat" });
await hooks.after_tool_call({ toolName: "bash", params: {}, toolCallId: "c", error: "boom" }, { sessionId: "s" });
await hooks.agent_end({ messages: [{ role: "assistant", content: [{ type: "text", text: "done" }] }] }, where);
console.log(JSON.stringify([built.appendSystemContext].filter(Boolean)));
"""
SESSIONS = {
    "opencode 1": ("opencode.js", OPENCODE_1),
    "opencode 2": ("opencode.js", OPENCODE_2),
    "openclaw": ("openclaw.js", OPENCLAW),
}


def run_session(folder, name, hook_words):
    source, session = SESSIONS[name]
    (folder / "plugin.mjs").write_text(plugin("", source, hook_words).text, encoding="utf-8")
    (folder / "host.mjs").write_text(f'import plugin from "./plugin.mjs";\n{session}', encoding="utf-8")
    finished = subprocess.run(["node", "host.mjs"], cwd=folder, capture_output=True, text=True, timeout=60, check=False)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


@pytest.mark.parametrize("name", SESSIONS)
def test_a_plugin_reports_a_turn_and_injects_the_brief(tmp_path, name):
    log = tmp_path / "events.jsonl"
    assert run_session(tmp_path, name, [sys.executable, "-c", RECORDER, str(log)]) == ["brief"]

    start, prompt, tool, reply = events = [read(json.loads(line)) for line in log.read_text().splitlines()]
    assert {(found.session, found.cwd) for found in events} == {("s", "/repo")}
    assert (start.source, prompt.text, reply.text) == ("startup", "use café", "done")
    assert (tool.tool, tool.call_id, tool.failed) == ("bash", "c", True) and "boom" in tool.text


@pytest.mark.parametrize("name", SESSIONS)
def test_the_host_carries_on_when_our_program_is_gone(tmp_path, name):
    assert run_session(tmp_path, name, [str(tmp_path / "gone")]) == []
