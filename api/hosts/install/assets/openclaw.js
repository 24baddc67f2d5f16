// Only the hooks of an agent's turn say where it works.
const folders = new Map();

export default {
  id: "everwhen",
  name: "everwhen",
  description: "Long-term memory shared by your coding agents",
  register(api) {
    api.on("before_prompt_build", async (event, { sessionId, workspaceDir, trigger, runId }) => {
      folders.set(sessionId, workspaceDir);
      const appendSystemContext = await brief(sessionId, workspaceDir);
      // Heartbeats and scheduled jobs are not the user speaking.
      if (trigger && trigger !== "user") return { appendSystemContext };
      const said = { prompt: event.currentUserMessage ?? event.prompt, prompt_id: runId };
      return { appendSystemContext, prependContext: await send("UserPromptSubmit", sessionId, workspaceDir, said) };
    });
    api.on("after_tool_call", async ({ toolName, params, toolCallId, result, error }, { sessionId }) => {
      if (!folders.has(sessionId)) return;
      await sendTool(sessionId, folders.get(sessionId), toolName, params, toolCallId, textOf(result?.content ?? result), error);
    });
    api.on("agent_end", async ({ messages }, { sessionId, workspaceDir, trigger }) => {
      if (trigger && trigger !== "user") return;
      const reply = messages.findLast((message) => message?.role === "assistant");
      await send("Stop", sessionId, workspaceDir, { last_assistant_message: textOf(reply?.content) });
    });
    api.on("after_compaction", (event, { sessionId }) => {
      if (folders.has(sessionId)) renewBrief(sessionId, folders.get(sessionId));
    });
    api.on("session_end", async ({ sessionId, reason }) => {
      if (folders.has(sessionId)) await send("SessionEnd", sessionId, folders.get(sessionId), { reason });
      folders.delete(sessionId);
      briefs.delete(sessionId);
    });
  },
};
