// What the graph view asks for, and how facts become nodes and edges.

import { ask } from "../api.js";
import { words } from "../dom.js";
import { edge, node } from "../drawing.js";
import { FACT, OBSERVATION } from "../records.js";

export const MOST_FACTS = 16;
const TIMES = "validFrom validTo recordedFrom recordedTo";
const LINKED = `${FACT} ${TIMES} predicate value negated subject { name } object { name } about(first: 4) { name }`;
const ALL = `query($project: String!, $asOf: AsOf) {
  facts(project: $project, asOf: $asOf, first: ${MOST_FACTS}) { nodes { ${LINKED} } pageInfo { hasNextPage } } }`;
const AROUND = `query($project: String!, $name: String!, $asOf: AsOf) {
  entity(project: $project, name: $name, asOf: $asOf) {
    name mentions(first: 4) { ${OBSERVATION} entities(first: 4) { name } }
    facts(first: ${MOST_FACTS}) { nodes { ${LINKED} } pageInfo { hasNextPage } } } }`;
const PATHS = `query($project: String!, $from: String!, $to: String!, $asOf: AsOf) {
  paths(project: $project, from: $from, to: $to, maxHops: 6, first: 3, asOf: $asOf) { facts { ${LINKED} } } }`;
const NAMED = `query($project: String!, $id: ID!) { record(project: $project, id: $id) {
  ... on Fact { subject { name } object { name } about(first: 4) { name } }
  ... on Observation { entities(first: 6) { name } } } }`;
const HISTORY = `query($project: String!, $subject: String!) {
  history(project: $project, subject: $subject, first: 200) { nodes { ${TIMES} } } }`;

export async function entitiesOf(project, id) {
  const { subject, object, about = [], entities = [] } = (await ask(NAMED, { project, id })).record ?? {};
  return [...new Set([subject, object, ...about, ...entities].filter(Boolean).map(({ name }) => name))];
}

export const versionsOf = async (project, subject) => (await ask(HISTORY, { project, subject })).history.nodes;

export async function factsInView(project, { entity, to, validAt, knownAt }) {
  const asOf = { validAt, knownAt };
  let [pages, roots, mentions] = [[], entity, []];
  if (to && entity.length) {
    const { paths } = await ask(PATHS, { project, from: entity[0], to, asOf });
    [pages, roots] = [paths.map(({ facts }) => ({ nodes: facts })), paths.length ? [entity[0], to] : []];
  } else if (entity.length) {
    const found = (await Promise.all(entity.map((name) => ask(AROUND, { project, name, asOf })))).flatMap((each) => each.entity ?? []);
    [pages, roots] = [found.map(({ facts }) => facts), found.map(({ name }) => name)];
    // Most files and symbols are in no fact, and would otherwise stand alone.
    mentions = found.flatMap((each) => (each.facts.nodes.length ? [] : each.mentions.map((turn) => ({ ...turn, of: each.name }))));
  } else pages = [(await ask(ALL, { project, asOf })).facts];
  const facts = [...new Map(pages.flatMap(({ nodes }) => nodes).map((fact) => [fact.id, fact])).values()];
  return { facts, roots, mentions, capped: pages.some(({ pageInfo }) => pageInfo?.hasNextPage) };
}

export function elementsOf({ facts, roots, mentions }) {
  const key = (name) => `entity ${name.toLowerCase()}`;
  const entity = ({ name }) => node(key(name), name, roots.some((root) => key(root) === key(name)) ? "root" : "", { name });
  const ofFact = (fact) => {
    const { id, subject, object, value, negated, predicate } = fact;
    if (!subject || !predicate || !(object || value)) {
      const about = [subject, ...fact.about].filter(Boolean);
      const ties = about.map(({ name }) => edge(`${id} ${key(name)}`, id, key(name), "", "dashed", { fact }));
      return [node(id, fact.text, "plain", { fact }), ...about.map(entity), ...ties];
    }
    const end = object ? entity(object) : node(`value ${id}`, value, "warn", { fact });
    const label = (negated ? "not " : "") + words(predicate);
    return [entity(subject), end, edge(id, key(subject.name), end.data.id, label, negated ? "dashed" : "", { fact })];
  };
  const ofMention = (turn) => {
    const named = [{ name: turn.of }, ...turn.entities];
    const ties = named.map(({ name }) => edge(`${turn.id} ${key(name)}`, turn.id, key(name), "", "dashed", { turn }));
    return [node(turn.id, turn.text, "plain", { turn }), ...named.map(entity), ...ties];
  };
  return [...roots.map((name) => entity({ name })), ...facts.flatMap(ofFact), ...mentions.flatMap(ofMention)];
}
