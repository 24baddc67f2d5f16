// How each event of a story looks.

import { href } from "../address.js";
import { PAGE_INFO, ask } from "../api.js";
import { action, badge, clip, count, fill, h, words } from "../dom.js";
import { inline } from "../markdown.js";
import { OBSERVATION, factLink, factMeta, meta, observationCard, sessionName, turnHref } from "../records.js";
import { minute } from "../times.js";
import { transcript } from "../transcript.js";

const TURNS = `query($project: String!, $exchange: ID!, $asOf: AsOf, $after: String) {
  observations(project: $project, exchange: $exchange, asOf: $asOf, first: 200, after: $after) {
    ${PAGE_INFO} nodes { ${OBSERVATION} } } }`;
const SPEAKERS = { USER: "User", ASSISTANT: "Agent" };
const [MOST_FACTS, MOST_ERRORS] = [3, 2];
const TONES = {
  error: "bad",
  revert: "warn",
  replacement: "warn",
  correction: "warn",
  end: "warn",
  retraction: "warn",
  change: "warn",
  fact: "accent",
};

const hashOf = ({ commit }) => commit.slice(0, 7);
const settled = (fact) => h(".settled", factLink(fact), factMeta({ ...fact, session: null, host: null }));

const firstOf = (all, most, noun) => [
  all.slice(0, most),
  all.length > most && h("details", h("summary", count(all.length - most, noun)), h(".stack", all.slice(most))),
];

function quoted(project, { role, text, observationId }) {
  const source = h("a.speaker", { href: turnHref({ id: observationId, project }) }, SPEAKERS[role]);
  return h(`.quote.by-${words(role)}`, SPEAKERS[role] && source, h("p.text", inline(text)));
}

// All its turns, opened at the first one that was quoted.
function reader(exchange, quotes, asOf) {
  const { id, project, kind } = exchange;
  const cited = new Set(quotes.map(({ observationId }) => observationId));
  const card = (turn) => {
    const element = observationCard({ ...turn, isWhole: turn.role !== "TOOL" && cited.has(turn.id) });
    element.classList.toggle("cited", cited.has(turn.id));
    return element;
  };
  const load = async (after = null, isSought = cited.size > 0) => {
    const { nodes, pageInfo } = (await ask(TURNS, { project, exchange: id, asOf, after })).observations;
    const cards = transcript(nodes, card);
    if (!pageInfo.hasNextPage) return cards;
    if (isSought && !nodes.some((turn) => cited.has(turn.id))) return [...cards, ...(await load(pageInfo.endCursor))];
    const more = action("Later turns", async () => more.replaceWith(...(await load(pageInfo.endCursor, false))));
    return [...cards, more];
  };
  const [label, whole] = [
    kind === "CONVERSATION" ? "Read the conversation" : "Read it all",
    h(".stack.whole", { tabindex: 0, hidden: true }),
  ];
  const toggle = async () => {
    if (!whole.hasChildNodes()) fill(whole, await load());
    whole.hidden = !whole.hidden;
    button.textContent = whole.hidden ? label : "Show less";
    whole.scrollTop = (whole.querySelector(".cited")?.offsetTop ?? 0) - 8;
  };
  const button = action(label, toggle, { class: "link" });
  return { whole, button };
}

function chapterBody({ exchange, why, quotes, facts, revertedBy }, asOf) {
  if (!exchange) return [facts.map(settled)];
  const { project, commit, session, reverts, ledTo, unlanded } = exchange;
  // A revert that only another chapter tells of has no quotes.
  const message = !quotes.length && commit && exchange.message?.[0]?.text.split("\n")[0];
  const shown = h(
    ".quotes",
    message && h("p.text", message),
    quotes.map((quote) => quoted(project, quote)),
  );
  const { whole, button } = reader(exchange, quotes, asOf);
  return [
    meta(
      h("strong", clip(why, 160)),
      commit && h("code", hashOf(exchange)),
      reverts.length > 0 && `reverts ${reverts.map(hashOf).join(", ")}`,
      ledTo.length > 0 && `led to ${ledTo.map(hashOf).join(", ")}`,
      revertedBy && badge(`reverted by ${hashOf(revertedBy)}`, "warn"),
      unlanded && badge(unlanded.note),
    ),
    shown,
    firstOf(facts.map(settled), MOST_FACTS, "more fact"),
    h(
      ".actions",
      button,
      h("a", { href: href("graph", { entity: exchange.id }) }, "Graph"),
      session && h("span.hint", sessionName(session)),
    ),
    whole,
  ];
}

function errorsBody(errors) {
  const one = ({ lines, failure, fixedAt }) =>
    h(
      ".error",
      h("pre", lines.join("\n")),
      meta(
        h(
          "a",
          { href: turnHref(failure) },
          failure.command ? h("code", clip(failure.command, 80)) : "pasted by the user",
        ),
        fixedAt && badge(`fixed ${minute(fixedAt)}`, "accent"),
      ),
    );
  return firstOf(errors.map(one), MOST_ERRORS, "more error");
}

const side = (title, fact) => h(".side", h("h3", title), factLink(fact));

function fateBody({ type, old, next }) {
  if (type === "change") return [meta(h("strong", `The code moved on: ${old.movedOn.note}`)), factLink(old)];
  if (!next)
    return [meta(h("strong", type === "end" ? "It stopped being true." : "It was never true.")), factLink(old)];
  return [
    h(".pair", side("Was", old), side("Became", next)),
    next.reason && h("p.text.hint", `Reason: ${next.reason}`),
  ];
}

export function eventItem(event, asOf) {
  const { type, at, chapter, errors } = event;
  const body = chapter ? chapterBody(chapter, asOf) : errors ? errorsBody(errors) : fateBody(event);
  return h(
    `li.${TONES[type] ?? "work"}`,
    h(".when", h("strong", words(type)), h("time", { datetime: at }, minute(at))),
    h("article.card", body),
  );
}
