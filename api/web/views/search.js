import { asOf, go, href } from "../address.js";
import { ask } from "../api.js";
import { count, empty, field, fill, form, h, listOr, section, select, words } from "../dom.js";
import { FACT, OBSERVATION, factCard, factLink, factMeta, meta, observationCard, turnHref } from "../records.js";
import { day, dayAfter } from "../times.js";
import { listing, sessionKey } from "./search_listing.js";

const RECALL = `query($project: String!, $query: String!, $limit: Int!, $filter: RecallFilter, $asOf: AsOf) {
  recall(project: $project, query: $query, limit: $limit, filter: $filter, asOf: $asOf) {
    degraded
    hits { text score lanes outdated parts { name value } fact { ${FACT} evidence(first: 1) { id project } } observation { ${OBSERVATION} } } } }`;
const OVERVIEW = `query($project: String!) {
  latestFacts(project: $project) { ${FACT} }
  stats(project: $project) { observations facts sessions } }`;
const FILTERS = ["kind", "role", "since", "until", "session", "validAt", "knownAt"];
const LANES = { TEXT: "words", VECTOR: "meaning", GRAPH: "links" };
const PAGE = 20;

function searchForm(params) {
  const shown = (name, type) => (type === "date" ? day(params.get(name) ?? "") : params.get(name));
  const input = (name, type) => h("input", { name, type, value: shown(name, type) });
  // A moment that was picked in another view keeps its time of day.
  const exact = (values) =>
    Object.entries(asOf(params)).filter(([name, moment]) => moment && values[name] === day(moment));
  const query = {
    name: "q",
    type: "search",
    value: params.get("q"),
    autofocus: true,
    "aria-label": "Search",
    placeholder: "Ask what the agents remember",
  };
  const filters = h(
    ".row",
    field(
      "Kind of fact",
      select("kind", params.get("kind"), "any", ["FACT", "DECISION", "PREFERENCE", "RULE", "LESSON"]),
    ),
    field("Said by", select("role", params.get("role"), "anyone", ["USER", "ASSISTANT", "TOOL", "DOCUMENT"])),
    field("Since", input("since", "date")),
    field("Until", input("until", "date")),
    field("Session", input("session", "text")),
    field("True at", input("validAt", "date")),
    field("Known at", input("knownAt", "date")),
  );
  return form(
    "stack",
    (values) => go("search", { ...values, ...Object.fromEntries(exact(values)) }),
    h(".row", h("input.grow.large", query), h("button.primary.large", "Search")),
    h("details", { open: FILTERS.some((name) => params.get(name)) }, h("summary", "Filters"), filters),
  );
}

function hitCard(hit, index) {
  const record = hit.fact ?? hit.observation;
  const parts = hit.parts.map(({ name, value }) => `${words(name)} ${value.toFixed(2)}`);
  const lanes = hit.lanes.map((lane) => LANES[lane]).join(", ");
  const why = h(
    "details",
    h("summary", `Why #${index + 1}: found by ${lanes}`),
    meta(`score ${hit.score.toFixed(2)}`, parts),
  );
  const turn = hit.fact ? hit.fact.evidence[0] : hit.observation;
  const from = hit.fact ? -1 : turn.text.indexOf(hit.text);
  const place = from >= 0 && hit.text !== turn.text ? { from, to: from + hit.text.length } : {};
  const foot = h(
    ".foot",
    why,
    turn && h("a", { href: turnHref(turn, place) }, "Conversation"),
    h("a", { href: href("graph", { entity: record.id }) }, "Graph"),
  );
  if (hit.fact) return h("article.card", factMeta(hit.fact, hit.outdated), factLink(hit.fact), foot);
  return observationCard({ ...hit.observation, text: hit.text, outdated: hit.outdated, place }, foot);
}

async function filterOf(project, params) {
  const given = (name) => params.get(name) || null;
  return {
    since: given("since"),
    until: given("until") && dayAfter(day(given("until"))),
    session: given("session") && (await sessionKey(project, given("session"))),
    kinds: given("kind"),
    roles: given("role"),
  };
}

async function results(project, params) {
  const filter = await filterOf(project, params);
  const limit = Number(params.get("limit")) || PAGE;
  const { recall } = await ask(RECALL, { project, query: params.get("q"), limit, filter, asOf: asOf(params) });
  return section(
    count(recall.hits.length, "result"),
    recall.degraded && h("p.notice", "Search is reduced for now, so these may be incomplete. The Live view says why."),
    listOr(recall.hits, hitCard, "Nothing matches. Try other words, or fewer filters."),
    recall.hits.length === limit &&
      limit < 100 &&
      h("a", { href: href("search", { ...Object.fromEntries(params), limit: limit + PAGE }) }, "More results"),
  );
}

async function overview(project) {
  const { latestFacts, stats } = await ask(OVERVIEW, { project });
  if (!stats.observations && !stats.facts)
    return empty("This project is empty. Run `everwhen import` or `everwhen remember TEXT` in its folder.");
  return [
    meta(count(stats.sessions, "session"), count(stats.observations, "observation"), count(stats.facts, "fact")),
    section(
      "Latest facts",
      listOr(latestFacts, (fact) => factCard(fact), "No facts yet. Add one with `everwhen remember TEXT`."),
    ),
  ];
}

export async function search(page, { project, params }) {
  const found = h(".stack");
  fill(page, h(".reading.stack", searchForm(params), found));
  if (params.get("q")?.trim()) fill(found, await results(project, params));
  else if (FILTERS.some((name) => params.get(name)))
    fill(found, await listing(project, await filterOf(project, params), asOf(params)));
  else fill(found, await overview(project));
}
