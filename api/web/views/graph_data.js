// What the graph view asks for. Things come with a `key`, by which the API can be asked about them in turn.

import { ask } from "../api.js";
import { FACT } from "../records.js";

export const MOST_FACTS = 12;
const TIMES = "validFrom validTo recordedFrom recordedTo";
// The aliases keep apart the fields that several types have, under one name but with different types.
const THINGS = `fragment thing on Linked { type: __typename
  ... on Entity { name sort: kind }
  ... on Fact { ${FACT} ${TIMES} replaces(first: 3) { id } predicate value subject { name } }
  ... on Exchange { id project form: kind commit at: startedAt opening: observations(first: 1, withTools: false) { id project text } }
  ... on Observation { id project role at text command title }
  ... on Task { id task: title status } }`;
const LINKS = "links { kind verb forward from { ...thing } to { ...thing } }";
const LANDMARKS = `query($project: String!, $asOf: AsOf) {
  landmarks(project: $project, asOf: $asOf, first: ${MOST_FACTS}) { entities { ...thing } facts { ...thing } ${LINKS} } } ${THINGS}`;
const AROUND = `query($project: String!, $name: String!, $via: [LinkKind!], $asOf: AsOf) {
  neighbourhood(project: $project, name: $name, via: $via, asOf: $asOf, first: ${MOST_FACTS}) {
    truncated entities { ...thing } facts { ...thing } ${LINKS} }
  denials: facts(project: $project, about: $name, negated: true, asOf: $asOf, first: ${MOST_FACTS}) { nodes { ...thing } } } ${THINGS}`;
const PATHS = `query($project: String!, $from: String!, $to: String!, $via: [LinkKind!], $asOf: AsOf) {
  paths(project: $project, from: $from, to: $to, maxHops: 6, via: $via, first: 3, asOf: $asOf) { ${LINKS} } } ${THINGS}`;
const NEAR = `query($project: String!, $name: String!, $prefix: String!) {
  entity(project: $project, name: $name) { name } entities(project: $project, prefix: $prefix, first: 200) { nodes { name } } }`;
const HISTORY = `query($project: String!, $subject: String, $id: ID) {
  history(project: $project, subject: $subject, id: $id, first: 200) { nodes { ${TIMES} } } }`;

export const isRecordId = (key) => /^(fact|exc|obs|task)_[0-9a-f]+$/.test(key);
const keyed = (thing) => thing && { ...thing, key: thing.id ?? thing.name };

// It reads as a sentence: source, verb, target. `near` and `far` are the same two, in the order of the walk.
function linkOf({ kind, verb, forward, from, to }) {
  const [near, far] = [from, to].map(keyed);
  return { kind, verb, near, far, source: forward ? near : far, target: forward ? far : near };
}

export async function landmarks(variables) {
  const { entities, facts, links } = (await ask(LANDMARKS, variables)).landmarks;
  return { things: [...entities, ...facts].map(keyed), links: links.map(linkOf) };
}

// The `centre` is missing if nothing goes by that name.
export async function around(name, variables) {
  const { neighbourhood, denials } = await ask(AROUND, { ...variables, name });
  const links = neighbourhood.links.map(linkOf);
  const centre = links[0]?.near ?? keyed(neighbourhood.entities[0] ?? neighbourhood.facts[0]);
  // No walk crosses a negated fact, yet it is among the first things to know of an entity.
  const denying = (centre?.type === "Entity" && variables.via.includes("ABOUT") ? denials.nodes : []).map((to) =>
    linkOf({ kind: "ABOUT", verb: "is about", forward: false, from: centre, to }),
  );
  return { centre, links: [...links, ...denying], truncated: neighbourhood.truncated };
}

export const pathsBetween = async (from, to, variables) =>
  (await ask(PATHS, { ...variables, from, to })).paths.map(({ links }) => links.map(linkOf));

// Of a `subject`, or of the fact with an `id`.
export const versionsOf = async (project, which) => (await ask(HISTORY, { project, ...which })).history.nodes;

// What to say if no entity has that name, and otherwise nothing.
export async function doubtOf(project, name) {
  if (isRecordId(name)) return "";
  const { entity, entities } = await ask(NEAR, { project, name, prefix: [...name][0] });
  if (entity) return "";
  const pairs = (text) => [...text.toLowerCase()].map((letter, index, all) => letter + (all[index + 1] ?? ""));
  const likeness = (other) =>
    pairs(name).filter((pair) => pairs(other).includes(pair)).length / Math.max(name.length, other.length);
  const near = entities.nodes.map((each) => each.name).sort((a, b) => likeness(b) - likeness(a));
  return `No such entity: ${name}.${near.length ? ` Did you mean ${near.slice(0, 3).join(", ")}?` : ""}`;
}
