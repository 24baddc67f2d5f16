// Written by `everwhen install`; `everwhen uninstall` removes it unless you have edited it.
import { spawn } from "node:child_process";

const HOOK = ["everwhen-hook"];

// Sessions whose prompts come from another agent, not from the user.
const subagents = new Set();

// Hands one event to the hook program and resolves to the context that it wants injected. It never rejects.
function send(event, session, cwd, fields = {}) {
  return new Promise((resolve) => {
    try {
      const agent_id = subagents.has(session) ? "subagent" : undefined;
      const payload = JSON.stringify({ hook_event_name: event, session_id: session, cwd, agent_id, ...fields });
      // The option `timeout` would keep the host from exiting until it ran out, when the program is missing.
      const signal = AbortSignal.timeout(10000);
      const child = spawn(HOOK[0], HOOK.slice(1), { stdio: ["pipe", "pipe", "ignore"], signal, windowsHide: true });
      let output = "";
      child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
      child.on("error", () => resolve(""));
      child.on("close", () => {
        try {
          resolve(JSON.parse(output).hookSpecificOutput.additionalContext);
        } catch {
          resolve("");
        }
      });
      child.stdin.on("error", () => {}).end(payload);
    } catch {
      resolve("");
    }
  });
}

function textOf(content) {
  if (typeof content === "string") return content;
  const parts = Array.isArray(content) ? content : [];
  return parts.filter((part) => part?.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
}

function joined(texts) {
  return texts.filter(Boolean).join("\n\n");
}

function sendTool(session, cwd, tool_name, tool_input, tool_use_id, output, error) {
  const call = { tool_name, tool_input, tool_use_id };
  return error
    ? send("PostToolUseFailure", session, cwd, { ...call, error })
    : send("PostToolUse", session, cwd, { ...call, tool_response: output });
}

// The system prompt is built afresh for every request, so each session's brief is asked for once and kept.
const briefs = new Map();

function brief(session, cwd) {
  if (!briefs.has(session)) briefs.set(session, send("SessionStart", session, cwd, { source: "startup" }));
  return briefs.get(session);
}

function renewBrief(session, cwd) {
  briefs.set(session, send("SessionStart", session, cwd, { source: "compact" }));
}
