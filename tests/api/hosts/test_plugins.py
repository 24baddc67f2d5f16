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
await hooks["experimental.chat.system.transform"]?.({ sessionID }, { system });
const parts = [];
await hooks["experimental.chat.messages.transform"]({}, { messages: [{ info: { role: "user", sessionID }, parts }] });
if (system.length) throw new Error("A second system message, which the title's model gets too.");
await hooks["tool.execute.after"]({ tool: "bash", sessionID, callID: "c", args: {} },
  { output: "boom", metadata: { exit: 1 } });
await hooks["experimental.text.complete"]({ sessionID }, { text: "done" });
await hooks.event({ event: { type: "session.idle", properties: { sessionID } } });
console.log(JSON.stringify(parts.map((part) => part.text)));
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
system.push({ type: "text", text: "theirs" });
await hooks.prompt({ sessionID, messageID: "m", prompt: { text: "use café" } });
await hooks.context({ sessionID, system });
await hooks["execute.after"]({ tool: "bash", sessionID, id: "c", input: {},
  status: "error", error: { message: "boom" } });
finish();
console.log(JSON.stringify(system.map((part) => part.text.slice(8)).filter(Boolean)));
"""
OPENCLAW = """
const hooks = {}, where = { sessionId: "s", workspaceDir: "/repo", trigger: "user" };
plugin.register({ on: (name, run) => (hooks[name] = run) });
await hooks.before_prompt_build({ prompt: "check the queue" }, { ...where, trigger: "heartbeat" });
const built = await hooks.before_prompt_build({ prompt: "Conversation info: use café",
  currentUserMessage: "use café" }, where);
await hooks.after_tool_call({ toolName: "bash", params: {}, toolCallId: "c", error: "boom" }, { sessionId: "s" });
await hooks.agent_end({ messages: [{ role: "assistant", content: [{ type: "text", text: "done" }] }] }, where);
console.log(JSON.stringify([built.appendSystemContext].filter(Boolean)));
"""
PI = """
const hooks = {}, ctx = { cwd: "/repo", sessionManager: { getSessionId: () => "s" } };
plugin({ on: (name, run) => (hooks[name] = run) });
await hooks.input({ text: "sent by an extension", source: "extension" }, ctx);
await hooks.input({ text: "use café", source: "interactive" }, ctx);
const { systemPrompt } = await hooks.before_agent_start({ systemPrompt: "" }, ctx);
const content = (text) => [{ type: "text", text }];
await hooks.tool_result({ toolName: "bash", input: {}, toolCallId: "c", content: content("boom"), isError: true }, ctx);
await hooks.agent_end({ messages: [{ role: "assistant", content: content("done") }] }, ctx);
console.log(JSON.stringify([systemPrompt].filter(Boolean)));
"""
CLINE = """
const said = (id, text) => ({ id, role: "user", content: [{ type: "text", text }] }), { hooks } = plugin;
const messages = [said("m", '<user_input mode="act">use café</user_input>'), said("n", "[SYSTEM] Always finish.")];
const snapshot = { messages, conversationId: "v" }, request = { messages, options: { metadata: { sessionId: "s" } } };
plugin.setup({}, { session: { sessionId: "s" }, cwd: "/repo" });
await hooks.beforeModel({ snapshot, request });
const sent = await hooks.beforeModel({ snapshot, request });
await hooks.afterTool({ snapshot, toolCall: { toolName: "run_commands", toolCallId: "c" },
  result: { output: [{ query: "make", result: "boom", error: "Command exited with code 2" }] } });
await hooks.afterRun({ snapshot, result: { outputText: "done" } });
console.log(JSON.stringify(sent.messages.flatMap(({ content }) => content.slice(1)).map(({ text }) => text)));
"""
SENDERS = """
const hooks = {}, config = { commands: { ownerAllowFrom: ["telegram:1"] }, session: { groupScope: "main" } };
plugin.register({ config, on: (name, run) => (hooks[name] = run) });
const chat = (senderId, chatId, sessionKey = "agent:main:main") =>
  ({ channel: "telegram", senderId, chatId, sessionKey });
const turns = {
  owner: chat("1", "1"),
  stranger: chat("2", "2"),
  "owner in a group": chat("1", "-9", "agent:main:telegram:group:-9"),
  "owner in a group that shares the session": chat("1", "-9"),
  "another session": { trigger: "user", inputProvenance: { kind: "inter_session" } },
};
const seen = {};
await Promise.all(Object.entries(turns).map(async ([sessionId, turn]) => {
  const built = await hooks.before_prompt_build({ prompt: sessionId }, { sessionId, ...turn });
  const blocked = hooks.before_tool_call({ toolName: "everwhen__forget" }, { sessionId })?.block;
  seen[sessionId] = [built?.appendSystemContext && "briefed", blocked && "blocked"].filter(Boolean);
}));
console.log(JSON.stringify(seen));
"""
SESSIONS = {
    "cline": ("cline.js", CLINE),
    "pi": ("pi.js", PI),
    "opencode 1": ("opencode.js", OPENCODE_1),
    "opencode 2": ("opencode.js", OPENCODE_2),
    "openclaw": ("openclaw.js", OPENCLAW),
}


def run_session(folder, source, session, hook_words):
    (folder / "plugin.mjs").write_text(plugin("", source, hook_words).text, encoding="utf-8")
    (folder / "host.mjs").write_text(f'import plugin from "./plugin.mjs";\n{session}', encoding="utf-8")
    finished = subprocess.run(["node", "host.mjs"], cwd=folder, capture_output=True, text=True, timeout=60, check=False)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


@pytest.mark.parametrize("name", SESSIONS)
def test_a_plugin_reports_a_turn_and_injects_the_brief(tmp_path, name):
    log = tmp_path / "events.jsonl"
    assert run_session(tmp_path, *SESSIONS[name], [sys.executable, "-ISc", RECORDER, str(log)]) == ["brief"]

    start, prompt, tool, reply = events = [read(json.loads(line)) for line in log.read_text().splitlines()]
    assert {(found.session, found.cwd) for found in events} == {("s", "/repo")}
    assert (start.source, prompt.text, reply.text) == ("startup", "use café", "done")
    assert tool.tool in ("bash", "run_commands") and tool.call_id[0] == "c" and tool.failed and "boom" in tool.text


def test_openclaw_hears_only_its_owner_and_briefs_no_room(tmp_path):
    log = tmp_path / "events.jsonl"
    assert run_session(tmp_path, "openclaw.js", SENDERS, [sys.executable, "-ISc", RECORDER, str(log)]) == {
        "owner": ["briefed"],
        "stranger": ["blocked"],
        "owner in a group": [],
        "owner in a group that shares the session": [],
        "another session": ["briefed"],
    }
    heard = {json.loads(line).get("prompt") for line in log.read_text().splitlines()} - {None}
    assert heard == {"owner", "owner in a group", "owner in a group that shares the session"}


@pytest.mark.parametrize("name", SESSIONS)
def test_the_host_carries_on_when_our_program_is_gone(tmp_path, name):
    assert run_session(tmp_path, *SESSIONS[name], [str(tmp_path / "gone")]) == []
