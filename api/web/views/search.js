import { asOf, go, href } from "../address.js";
import { ask } from "../api.js";
import { count, empty, field, fill, form, h, listOr, section, select, words } from "../dom.js";
import { FACT, OBSERVATION, factCard, factLink, factMeta, meta, observationCard, turnHref } from "../records.js";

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
  const input = (name, type) => h("input", { name, type, value: params.get(name) });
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
    (values) => go("search", values),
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
  const foot = h(
    ".foot",
    why,
    turn && h("a", { href: turnHref(turn) }, "Conversation"),
    h("a", { href: href("graph", { record: record.id }) }, "Graph"),
  );
  if (hit.fact) return h("article.card", factMeta(hit.fact, hit.outdated), factLink(hit.fact), foot);
  return observationCard({ ...hit.observation, text: hit.text, outdated: hit.outdated }, foot);
}

async function results(project, params) {
  const given = (name) => params.get(name) || null;
  const filter = {
    since: given("since"),
    until: given("until"),
    session: given("session"),
    kinds: given("kind"),
    roles: given("role"),
  };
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
  fill(found, await (params.get("q")?.trim() ? results(project, params) : overview(project)));
}
