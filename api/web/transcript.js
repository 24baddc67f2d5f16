// Turns as a conversation reads: each run of tool calls is folded into one line.

import { badge, count, h } from "./dom.js";

// `card` shows one turn.
export function transcript(turns, card) {
  const runs = [];
  for (const turn of turns) {
    if (turn.role === "TOOL" && runs.at(-1)?.[0].role === "TOOL") runs.at(-1).push(turn);
    else runs.push([turn]);
  }
  const folded = (calls) => {
    const failed = calls.filter((call) => call.failed).length;
    const tools = [...new Set(calls.map(({ tool }) => tool).filter(Boolean))].join(", ");
    const line = [
      count(calls.length, "tool call"),
      tools && `: ${tools} `,
      failed > 0 && badge(`${failed} failed`, "warn"),
    ];
    return h(
      "details.calls",
      h("summary", line),
      h(
        ".stack",
        calls.map((call) => card(call)),
      ),
    );
  };
  return runs.map((run) => (run[0].role === "TOOL" ? folded(run) : card(run[0])));
}
