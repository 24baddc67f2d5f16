// One observation among the turns around it (`id`), or a session from its start (`session`).

import { href } from "../address.js";
import { ask } from "../api.js";
import { action, empty, fill, h } from "../dom.js";
import { FACT, OBSERVATION, extracted, observationCard } from "../records.js";
import { forget } from "./fact_actions.js";

const TURN = `${OBSERVATION} facts(first: 10) { ${FACT} } entities(first: 8) { name }`;
const AROUND = `query($project: String!, $id: ID!, $count: Int!) { record(project: $project, id: $id) {
  ... on Observation { ${TURN} before(count: $count) { ${TURN} } after(count: $count) { ${TURN} } } } }`;
const SESSION = `query($project: String!, $session: String!, $after: String) {
  observations(project: $project, session: $session, first: 50, after: $after) {
    nodes { ${TURN} } pageInfo { hasNextPage endCursor } } }`;
const GONE = "There is no such conversation in this project. It may have been forgotten; try Search.";

const turnCard = (turn, ...more) => observationCard(turn, extracted(turn), more);

async function around(column, project, id) {
  const { record } = await ask(AROUND, { project, id, count: 5 });
  if (!record?.id) return column.append(empty(GONE));
  const chosen = turnCard(
    record,
    h(
      ".actions",
      action("Forget", () => forget(project, id)),
    ),
  );
  chosen.setAttribute("aria-current", "true");
  const whole =
    record.session && h("a", { href: href("conversation", { session: record.session }) }, "Read the whole session");
  fill(
    column,
    h("h1", "Conversation"),
    whole,
    record.before.map((turn) => turnCard(turn)),
    chosen,
    record.after.map((turn) => turnCard(turn)),
  );
  chosen.scrollIntoView({ block: "center" });
}

async function fromStart(column, project, session, after = null) {
  const { nodes, pageInfo } = (await ask(SESSION, { project, session, after })).observations;
  column.append(...(nodes.length ? nodes.map((turn) => turnCard(turn)) : [empty(GONE)]));
  if (!pageInfo.hasNextPage) return;
  const more = action("Later turns", () =>
    fromStart(column, project, session, pageInfo.endCursor).then(() => more.remove()),
  );
  column.append(more);
}

export function conversation(page, { project, params }) {
  const column = h(".reading.stack", h("h1", "Conversation"));
  fill(page, column);
  return params.get("id")
    ? around(column, project, params.get("id"))
    : fromStart(column, project, params.get("session") ?? "");
}
