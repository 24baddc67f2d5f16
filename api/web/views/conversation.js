// One observation among the turns around it (`id`, with a passage `from` and `to`), or a session from its start (`session`).

import { ask } from "../api.js";
import { action, empty, fill, h } from "../dom.js";
import { FACT, OBSERVATION, extracted, observationCard } from "../records.js";
import { transcript } from "../transcript.js";
import { forget } from "./fact_actions.js";

const TURN = `${OBSERVATION} facts(first: 10) { ${FACT} } entities(first: 8) { name }`;
const AROUND = `query($project: String!, $id: ID!, $count: Int!) { record(project: $project, id: $id) {
  ... on Observation { ${TURN} before(count: $count) { ${TURN} } after(count: $count) { ${TURN} } } } }`;
const further = (side) => `query($project: String!, $id: ID!, $count: Int!) { record(project: $project, id: $id) {
  ... on Observation { ${side}(count: $count) { ${TURN} } } } }`;
const OPENING = `query($project: String!, $id: ID!) { record(project: $project, id: $id) {
  ... on Exchange { observations(first: 1) { id } } } }`;
const NEAR = 5;
const FURTHER = 20;
const SESSION = `query($project: String!, $session: String!, $after: String) {
  observations(project: $project, session: $session, first: 50, after: $after) {
    nodes { ${TURN} } pageInfo { hasNextPage endCursor } } }`;
const GONE = "There is no such conversation in this project. It may have been forgotten; try Search.";

const turnCard = (turn, ...more) => observationCard(turn, extracted(turn), more);

// The turns on one side, and a button that puts the next ones in its own place.
function beside(project, side, turns, asked) {
  const cards = transcript(turns, turnCard);
  if (turns.length < asked) return cards;
  const isBefore = side === "before";
  const more = action(isBefore ? "Earlier turns" : "Later turns", async () => {
    const id = turns.at(isBefore ? 0 : -1).id;
    const { record } = await ask(further(side), { project, id, count: FURTHER });
    const top = cards[0].getBoundingClientRect().top;
    more.replaceWith(...beside(project, side, record[side], FURTHER));
    scrollBy(0, cards[0].getBoundingClientRect().top - top);
  });
  return isBefore ? [more, ...cards] : [...cards, more];
}

// An exchange opens at its first turn.
async function turnOf(project, id) {
  return id.startsWith("exc_") ? ((await ask(OPENING, { project, id })).record?.observations[0]?.id ?? id) : id;
}

async function around(column, project, params) {
  const id = await turnOf(project, params.get("id"));
  const { record } = await ask(AROUND, { project, id, count: NEAR });
  if (!record?.id) return column.append(empty(GONE));
  const passage = params.has("to") && ["from", "to"].map((name) => Number(params.get(name)));
  const forgetting = action("Forget", () => forget(project, id));
  const chosen = turnCard({ ...record, passage }, h(".actions", forgetting));
  chosen.setAttribute("aria-current", "true");
  const [before, after] = ["before", "after"].map((side) => beside(project, side, record[side], NEAR));
  fill(column, h("h1", "Conversation"), before, chosen, after);
  (chosen.querySelector("mark") ?? chosen).scrollIntoView({ block: "center" });
}

async function fromStart(column, project, session, after = null) {
  const { nodes, pageInfo } = (await ask(SESSION, { project, session, after })).observations;
  column.append(...(nodes.length ? transcript(nodes, turnCard) : [empty(GONE)]));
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
    ? around(column, project, params)
    : fromStart(column, project, params.get("session") ?? "");
}
