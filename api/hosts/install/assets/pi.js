export default function (pi) {
  const where = (ctx) => [ctx.sessionManager.getSessionId(), ctx.cwd];
  // What the hook program offered for prompts that the model has yet to see.
  const waiting = [];
  const takeWaiting = () => joined(waiting.splice(0));

  // This has the words as typed, before a skill or template is put in their place.
  pi.on("input", async ({ text, source }, ctx) => {
    await brief(...where(ctx));
    if (source !== "extension") waiting.push(await send("UserPromptSubmit", ...where(ctx), { prompt: text }));
  });
  pi.on("before_agent_start", async ({ systemPrompt }, ctx) => {
    const [told, content] = [await brief(...where(ctx)), takeWaiting()];
    return {
      ...(told && { systemPrompt: joined([systemPrompt, told]) }),
      ...(content && { message: { customType: "everwhen", content, display: false } }),
    };
  });
  pi.on("tool_result", async ({ toolName, input, toolCallId, parentToolCallId, content, structuredContent, isError }, ctx) => {
    const output = textOf(content);
    waiting.push(await sendTool(...where(ctx), toolName, input, toolCallId, output, isError && (output || "failed")));
    // The result of a nested call goes to a script, not to the model.
    const text = parentToolCallId ? "" : takeWaiting();
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });
  pi.on("agent_end", async ({ messages }, ctx) => {
    const reply = messages.findLast((message) => message?.role === "assistant");
    await send("Stop", ...where(ctx), { last_assistant_message: textOf(reply?.content) });
  });
  pi.on("session_compact", async ({ compactionEntry }, ctx) => {
    await send("PostCompact", ...where(ctx), { compact_summary: compactionEntry?.summary });
    renewBrief(...where(ctx));
  });
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (briefs.delete(where(ctx)[0]) && reason !== "reload") await send("SessionEnd", ...where(ctx), { reason });
  });
}
