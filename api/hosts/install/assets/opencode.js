// By session, then by prompt: what the hook program offered while that prompt was answered.
const recalled = new Map();
// A session's latest reply, sent when its turn ends.
const replies = new Map();

async function prompted(session, cwd, prompt, prompt_id) {
  await brief(session, cwd);
  const offered = await send("UserPromptSubmit", session, cwd, { prompt, prompt_id });
  recalled.set(session, (recalled.get(session) ?? new Map()).set(prompt_id, [offered]));
}

function note(session, context) {
  [...(recalled.get(session)?.values() ?? [])].at(-1)?.push(context);
}

function compacted(session, cwd) {
  recalled.get(session)?.forEach((texts) => texts.splice(0));
  renewBrief(session, cwd);
}

async function turnEnded(session, cwd) {
  const last_assistant_message = replies.get(session);
  if (replies.delete(session)) await send("Stop", session, cwd, { last_assistant_message });
}

// OpenCode 1.x
async function server({ directory }) {
  return {
    "chat.message": ({ sessionID }, { message, parts }) => prompted(sessionID, directory, textOf(parts), message?.id),
    // Not the system prompt: some models refuse a second one, and the model that names a session gets it too.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const [index, { info, parts }] of messages.filter(({ info }) => info.role === "user").entries()) {
        const { id, sessionID } = info;
        const text = joined([index === 0 && (await brief(sessionID, directory)), ...(recalled.get(sessionID)?.get(id) ?? [])]);
        if (text) parts.push({ id: `prt_everwhen_${id}`, sessionID, messageID: id, type: "text", text, synthetic: true });
      }
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => void replies.set(sessionID, text),
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const output = result?.output ?? textOf(result?.content);
      const error = result?.metadata?.exit ? `Exit code ${result.metadata.exit}\n${output}` : "";
      note(sessionID, await sendTool(sessionID, directory, tool, args, callID, output, error));
    },
    event: async ({ event: { type, properties } }) => {
      const part = properties?.part;
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id);
      if (type === "session.idle") await turnEnded(properties.sessionID, directory);
      if (type === "session.compacted") compacted(properties.sessionID, directory);
      if (type === "message.part.updated" && part?.type === "tool" && part.state?.status === "error") {
        await sendTool(part.sessionID, directory, part.tool, part.state.input, part.callID, "", part.state.error);
      }
    },
  };
}

// OpenCode 2.x
async function setup(ctx) {
  const directory = ctx.location.directory;
  await ctx.session.hook("prompt", ({ sessionID, messageID, prompt }) => prompted(sessionID, directory, prompt.text, messageID));
  await ctx.session.hook("context", async ({ sessionID, system }) => {
    const text = joined([await brief(sessionID, directory), ...[...(recalled.get(sessionID)?.values() ?? [])].flat()]);
    const last = text && system.pop();
    if (text) system.push({ type: "text", ...last, text: joined([last?.text, text]) });
  });
  await ctx.tool.hook("execute.after", async ({ tool, sessionID, id, input, status, result, error }) => {
    const failure = status === "error" ? (error?.message ?? "failed") : "";
    note(sessionID, await sendTool(sessionID, directory, tool, input, id, textOf(result?.content), failure));
  });
  (async () => {
    for await (const { type, data } of ctx.event.subscribe()) {
      if (type === "session.created" && data.parentID) subagents.add(data.sessionID);
      if (!briefs.has(data?.sessionID)) continue;
      if (type === "session.text.ended") replies.set(data.sessionID, data.text);
      if (type === "session.execution.succeeded") await turnEnded(data.sessionID, directory);
      if (type === "session.compaction.ended") compacted(data.sessionID, directory);
    }
  })().catch(() => {});
}

export default { id: "everwhen", server, setup };
