// What the graph view asks for, and how facts become nodes and edges.

import { ask } from "../api.js";
import { words } from "../dom.js";
import { edge, node } from "../drawing.js";
import { FACT, OBSERVATION } from "../records.js";

export const MOST_FACTS = 16;
const TIMES = "validFrom validTo recordedFrom recordedTo";
const LINKED = `${FACT} ${TIMES} replaces(first: 3) { id } predicate value negated subject { name } object { name } about(first: 4) { name }`;
const LATEST = `latestFacts(project: $project, about: $name, asOf: $asOf, first: ${MOST_FACTS + 1}) { ${LINKED} }`;
const ALL = `query($project: String!, $name: String, $asOf: AsOf) { ${LATEST} }`;
const AROUND = `query($project: String!, $name: String!, $asOf: AsOf) { ${LATEST}
  entity(project: $project, name: $name, asOf: $asOf) {
    name mentions(first: 4) { ${OBSERVATION} entities(first: 4) { name } } } }`;
const PATHS = `query($project: String!, $from: String!, $to: String!, $asOf: AsOf) {
  paths(project: $project, from: $from, to: $to, maxHops: 6, via: [TRIPLE, ABOUT], first: 3, asOf: $asOf) {
    facts { ${LINKED} } } }`;
const NAMED = `query($project: String!, $id: ID!) { record(project: $project, id: $id) {
  ... on Fact { subject { name } object { name } about(first: 4) { name } }
  ... on Observation { entities(first: 6) { name } } } }`;
const NEAR = `query($project: String!, $name: String!, $prefix: String!) {
  entity(project: $project, name: $name) { name } entities(project: $project, prefix: $prefix, first: 200) { nodes { name } } }`;
const HISTORY = `query($project: String!, $subject: String, $id: ID) {
  history(project: $project, subject: $subject, id: $id, first: 200) { nodes { ${TIMES} } } }`;

export async function entitiesOf(project, id) {
  const { subject, object, about = [], entities = [] } = (await ask(NAMED, { project, id })).record ?? {};
  return [...new Set([subject, object, ...about, ...entities].filter(Boolean).map(({ name }) => name))];
}

// Of a `subject`, or of the fact with an `id`.
export const versionsOf = async (project, which) => (await ask(HISTORY, { project, ...which })).history.nodes;

// What to say if no entity has that name.
async function doubtOf(project, name) {
  const { entity, entities } = await ask(NEAR, { project, name, prefix: [...name][0] });
  if (entity) return [];
  const pairs = (text) => [...text.toLowerCase()].map((letter, index, all) => letter + (all[index + 1] ?? ""));
  const likeness = (other) =>
    pairs(name).filter((pair) => pairs(other).includes(pair)).length / Math.max(name.length, other.length);
  const near = entities.nodes.map((each) => each.name).sort((a, b) => likeness(b) - likeness(a));
  return `No such entity: ${name}.${near.length ? ` Did you mean ${near.slice(0, 3).join(", ")}?` : ""}`;
}

const once = (facts) => [...new Map(facts.map((fact) => [fact.id, fact])).values()];

export async function factsInView(project, { entity: names, to, validAt, knownAt }) {
  const asOf = { validAt, knownAt };
  if (to && names.length) {
    const { paths } = await ask(PATHS, { project, from: names[0], to, asOf });
    const doubts = paths.length ? [] : await Promise.all([names[0], to].map((name) => doubtOf(project, name)));
    return {
      unknown: doubts.flat().join(" "),
      facts: once(paths.flatMap(({ facts }) => facts)),
      roots: paths.length ? [names[0], to] : [],
      mentions: [],
    };
  }
  const found = await Promise.all(
    names.length ? names.map((name) => ask(AROUND, { project, name, asOf })) : [ask(ALL, { project, asOf })],
  );
  // Most files and symbols are in no fact, and would stand alone without what was said of them.
  const lonely = found.filter(({ entity, latestFacts }) => entity && !latestFacts.length);
  return {
    facts: once(found.flatMap(({ latestFacts }) => latestFacts.slice(0, MOST_FACTS))),
    roots: found.flatMap(({ entity }) => entity?.name ?? []),
    mentions: lonely.flatMap(({ entity }) => entity.mentions.map((turn) => ({ ...turn, of: entity.name }))),
    capped: found.some(({ latestFacts }) => latestFacts.length > MOST_FACTS),
  };
}

export function elementsOf({ facts, roots, mentions }) {
  const key = (name) => `entity ${name.toLowerCase()}`;
  const entity = ({ name }) =>
    node(key(name), name, roots.some((root) => key(root) === key(name)) ? "root" : "", { name });
  const ofFact = (fact) => {
    const { id, subject, object, value, negated, predicate } = fact;
    if (!subject || !predicate || !(object || value)) {
      const about = [subject, ...fact.about].filter(Boolean);
      const ties = about.map(({ name }) => edge(`${id} ${key(name)}`, id, key(name), "", "dashed", { fact }));
      return [node(id, fact.text, "plain", { fact }), ...about.map(entity), ...ties];
    }
    const end = object ? entity(object) : node(`value ${id}`, value, "warn", { fact });
    const label = (negated ? "not " : "") + words(predicate);
    // A triple can also be about the entity that was asked for, without having it at either end.
    const asked = fact.about.filter(
      ({ name }) => roots.includes(name) && name !== subject.name && name !== object?.name,
    );
    const ties = asked.map(({ name }) => edge(`${id} ${key(name)}`, end.data.id, key(name), "", "dashed", { fact }));
    return [
      entity(subject),
      end,
      edge(id, key(subject.name), end.data.id, label, negated ? "dashed" : "", { fact }),
      ...ties,
    ];
  };
  const ofMention = (turn) => {
    const named = [{ name: turn.of }, ...turn.entities];
    const ties = named.map(({ name }) => edge(`${turn.id} ${key(name)}`, turn.id, key(name), "", "dashed", { turn }));
    return [node(turn.id, turn.text, "plain", { turn }), ...named.map(entity), ...ties];
  };
  return [...roots.map((name) => entity({ name })), ...facts.flatMap(ofFact), ...mentions.flatMap(ofMention)];
}
