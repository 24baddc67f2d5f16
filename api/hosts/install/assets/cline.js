// One process may serve several sessions. Only a request to the model says which one a conversation belongs to.
const folders = new Map();
const sessions = new Map();
// By prompt: what the hook program offered for it.
const recalled = new Map();

function where({ conversationId }, request) {
  const named = request?.options?.metadata?.sessionId;
  if (named) sessions.set(conversationId, named);
  const session = sessions.get(conversationId) ?? [...folders.keys()].at(-1);
  return [session, folders.get(session)];
}

// What a person typed is inside this element. Cline's own reminders have the user's role too.
function typed({ role, content }) {
  return role === "user" ? /^<user_input[^>]*>([^]*)<\/user_input>/.exec(textOf(content))?.[1] : undefined;
}

// One call runs several commands, or reads several files.
function callsIn(toolName, input, { output, isError }) {
  if (toolName === "run_commands" && Array.isArray(output)) return output.map((each) => [{ command: each.query }, each]);
  if (toolName === "read_files" && Array.isArray(output)) {
    return output.map((each) => [{ path: each.query?.replace(/:\d+-\w*$/, "") }, each]);
  }
  return [[input, { result: output?.result ?? output, error: output?.error ?? (isError && "failed") }]];
}

export default {
  name: "everwhen",
  manifest: { capabilities: ["hooks"] },
  setup(_, { session, cwd, workspaceInfo }) {
    folders.set(session?.sessionId, cwd ?? workspaceInfo?.rootPath);
  },
  hooks: {
    // Ahead of the prompt, since Cline gives each hook only three seconds.
    async beforeRun({ snapshot }) {
      await brief(...where(snapshot));
    },
    async beforeModel({ snapshot, request }) {
      const place = where(snapshot, request);
      const told = await brief(...place);
      const latest = snapshot.parentAgentId ? undefined : snapshot.messages.findLast(typed);
      if (latest && !recalled.has(latest.id)) {
        recalled.set(latest.id, send("UserPromptSubmit", ...place, { prompt: typed(latest), prompt_id: latest.id }));
      }
      const first = request.messages.find(({ role }) => role === "user");
      const messages = request.messages.map(async (message) => {
        const text = joined([message === first && told, await recalled.get(message.id)]);
        return text ? { ...message, content: [...message.content, { type: "text", text }] } : message;
      });
      return { messages: await Promise.all(messages) };
    },
    async afterTool({ snapshot, toolCall: { toolName, toolCallId }, input, result }) {
      if (toolName === "submit_and_exit") return;
      const offered = callsIn(toolName, input, result).map(([given, { result, error }], index) => {
        const text = textOf(result?.content ?? result);
        return sendTool(...where(snapshot), toolName, given, `${toolCallId}/${index}`, text, error && (text || error));
      });
      const appendContext = joined(await Promise.all(offered));
      if (appendContext) return { appendContext };
    },
    async afterRun({ snapshot, result }) {
      // Without a terminal the reply is handed in through a tool, whose receipt repeats it.
      const last_assistant_message = result.outputText?.replace(/^Submission recorded \(\w+\): /, "");
      if (!snapshot.parentAgentId) await send("Stop", ...where(snapshot), { last_assistant_message });
    },
  },
};
