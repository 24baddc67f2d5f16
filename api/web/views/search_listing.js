// What the filters let through when there is no query: facts if a kind or only a clock is chosen, else turns.

import { PAGE_INFO, ask, askAll } from "../api.js";
import { action, count, empty, listOr, section } from "../dom.js";
import { FACT, OBSERVATION, factCard, observationCard, sessionName } from "../records.js";
import { day } from "../times.js";

const SESSIONS = `query($project: String!, $after: String) {
  sessions(project: $project, first: 1000, after: $after) { ${PAGE_INFO} nodes { key } } }`;
const FACTS = `query($project: String!, $kinds: [FactKind!], $asOf: AsOf, $after: String) {
  facts(project: $project, kinds: $kinds, asOf: $asOf, first: 500, after: $after) { ${PAGE_INFO} nodes {
    ${FACT} statements(first: 3) { role } } } }`;
const TURNS = `query($project: String!, $session: String, $roles: [Role!], $since: DateTime, $until: DateTime, $asOf: AsOf, $after: String) {
  observations(project: $project, session: $session, roles: $roles, since: $since, until: $until, asOf: $asOf,
    newestFirst: true, first: 20, after: $after) { total ${PAGE_INFO} nodes { ${OBSERVATION} } } }`;
const NOTHING = "Nothing matches. Try fewer filters.";

// Cards show a long key cut short.
export async function sessionKey(project, typed) {
  const keys = (await askAll(SESSIONS, { project })).map(({ key }) => key);
  const name = typed.trim().replace(/^session /, "");
  return keys.find((key) => key === typed) ?? keys.find((key) => [key, sessionName(key).slice(8)].includes(name)) ?? typed;
}

async function turns(variables, after = null) {
  const { total, nodes, pageInfo } = (await ask(TURNS, { ...variables, after })).observations;
  const more = action("More results", async () => more.replaceWith(...(await turns(variables, pageInfo.endCursor)).cards));
  return { total, cards: [...nodes.map((turn) => observationCard(turn)), ...(pageInfo.hasNextPage ? [more] : [])] };
}

export async function listing(project, { kinds, ...filter }, asOf) {
  if (!kinds && Object.values(filter).some(Boolean)) {
    const { total, cards } = await turns({ project, asOf, ...filter });
    return section(count(total, "result"), total ? cards : empty(NOTHING));
  }
  const { since, until, session, roles } = filter;
  const passes = (fact) =>
    (!since || day(fact.validFrom) >= since) &&
    (!until || day(fact.validFrom) < until) &&
    (!session || fact.session === session) &&
    (!roles || fact.statements.some(({ role }) => role === roles));
  const facts = (await askAll(FACTS, { project, kinds, asOf })).filter(passes).reverse();
  return section(
    count(facts.length, "result"),
    listOr(facts, (fact) => factCard(fact), NOTHING),
  );
}
