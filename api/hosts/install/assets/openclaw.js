// Each session's latest turn. Only the hook that builds its prompt says where it works and who spoke.
const turns = new Map();
const isRoom = (sessionKey) => /:(group|channel):/.test(sessionKey ?? "");

// The terminal and the web chat are the operator's own. Anywhere else a sender must be listed as an owner.
function isOwner(config, { channel, messageProvider, senderId }) {
  const app = channel ?? messageProvider;
  if (app === "webchat" || (!app && !senderId)) return true;
  const owners = (config?.commands?.ownerAllowFrom ?? []).map((owner) => String(owner).toLowerCase());
  return Boolean(senderId) && [`${app}:${senderId}`, senderId].some((id) => owners.includes(id.toLowerCase()));
}

function mayBeReadByOthers(config, { sessionKey, inputProvenance, chatId, senderId }) {
  // With this setting rooms share the main session, and only the chat's id tells them from a direct message.
  const mixesRooms = [config, ...(config?.bindings ?? [])].some((each) => each?.session?.groupScope === "main");
  const isOtherChat = chatId && senderId && chatId.split(":").at(-1) !== senderId;
  return isRoom(sessionKey) || isRoom(inputProvenance?.sourceSessionKey) || Boolean(mixesRooms && isOtherChat);
}

function turnOf(config, context) {
  const { trigger = "user", inputProvenance, workspaceDir } = context;
  // Heartbeats, scheduled jobs and other sessions are nobody speaking.
  const byPerson = trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
  const byOwner = byPerson && isOwner(config, context);
  const isShared = mayBeReadByOthers(config, context);
  const isTrusted = byOwner || (!byPerson && !isShared);
  return { folder: workspaceDir, byOwner, isTrusted, mayBeTold: isTrusted && !isShared };
}

export default {
  id: "everwhen",
  name: "everwhen",
  description: "Long-term memory shared by your coding agents",
  register(api) {
    api.on("before_prompt_build", async (event, context) => {
      const { sessionId, sessionKey, runId } = context;
      const turn = turnOf(api.config, context);
      turns.set(sessionId, turn);
      if (sessionKey?.includes(":subagent:")) subagents.add(sessionId);
      const appendSystemContext = turn.mayBeTold ? await brief(sessionId, turn.folder) : "";
      const said = { prompt: event.currentUserMessage ?? event.prompt, prompt_id: runId };
      const prependContext = turn.byOwner ? await send("UserPromptSubmit", sessionId, turn.folder, said) : "";
      if (turn.mayBeTold) return { appendSystemContext, prependContext };
    });
    api.on("before_tool_call", ({ toolName }, { sessionId }) => {
      if (/^(mcp__)?everwhen__/.test(toolName) && turns.get(sessionId)?.isTrusted === false) {
        return { block: true, blockReason: "This memory is its owner's. Owners are listed in commands.ownerAllowFrom." };
      }
    });
    api.on("after_tool_call", async ({ toolName, params, toolCallId, result, error }, { sessionId }) => {
      const turn = turns.get(sessionId);
      // These only lead to another tool, whose call is reported too.
      if (!turn?.isTrusted || /^tool_(call|describe|search)$/.test(toolName)) return;
      const output = textOf(result?.content ?? result);
      await sendTool(sessionId, turn.folder, toolName, params, toolCallId, output, error || (result?.details?.exitCode && output));
    });
    api.on("agent_end", async ({ messages }, { sessionId }) => {
      const turn = turns.get(sessionId);
      const reply = messages.findLast((message) => message?.role === "assistant");
      if (turn?.byOwner) await send("Stop", sessionId, turn.folder, { last_assistant_message: textOf(reply?.content) });
    });
    api.on("after_compaction", (event, { sessionId }) => {
      if (briefs.has(sessionId)) renewBrief(sessionId, turns.get(sessionId)?.folder);
    });
    api.on("session_end", async ({ sessionId, reason }) => {
      if (briefs.has(sessionId)) await send("SessionEnd", sessionId, turns.get(sessionId)?.folder, { reason });
      for (const kept of [turns, briefs, subagents]) kept.delete(sessionId);
    });
  },
};
