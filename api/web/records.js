// How facts and observations look, wherever they appear.

import { current, href } from "./address.js";
import { badge, clip, fill, h, words } from "./dom.js";
import { markdown } from "./markdown.js";
import { minute, period } from "./times.js";

export const FACT =
  "id project text kind trust holds validFrom validTo recordedTo host session movedOn { note } unlanded { note }";
export const OBSERVATION = "id project text role author tool failed at host session outdated unlanded { note }";
const LONG_TEXT = 500;

export const sessionName = (key) => `session ${/^[0-9a-f]{8}-[0-9a-f]{4}-/.test(key) ? key.slice(0, 13) : clip(key, 24)}`;

export const meta = (...parts) =>
  h(
    ".meta",
    parts
      .flat()
      .filter(Boolean)
      .map((part) => h("span", part)),
  );
export const entityLink = ({ name }) => h("a.chip", { href: href("graph", { entity: name }) }, clip(name, 60));
export const fileLink = ({ path, why }) => h("a.chip", { href: href("story", { of: path }), title: why }, path);
export const factHref = (fact) => href("fact", { id: fact.id, project: fact.project });
export const turnHref = ({ id, project }, place) => href("conversation", { id, project, ...place });
// A fact's own words, with what it has between backticks as code.
export const sentence = (text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
export const factLink = (fact) => h("a.text", { href: factHref(fact) }, sentence(clip(fact.text, LONG_TEXT)));
// On one line and without Markdown, for a label.
export const plainly = (text) =>
  text
    .slice(0, LONG_TEXT)
    .replace(/\[([^[\]]+)\]\([^()\s]+\)/g, "$1")
    .replace(/`|\*\*|^#+ /gm, "")
    .replace(/\s+/g, " ");

// Facts, files and symbols have a story.
export function storyHref({ id, project, name, sort }) {
  if (id?.startsWith("fact_")) return href("story", { fact: id, project });
  return ["file", "symbol"].includes(sort) ? href("story", { of: name }) : null;
}

export function longText(text, render = (shown) => h("p.text", shown)) {
  const more = h("button.link", { onclick: () => fill(whole, render(text)) }, "Show all");
  const whole = h(".prose", render(clip(text, LONG_TEXT)), text.length > LONG_TEXT && h("div", more));
  return whole;
}

// Why it does not hold at the time in view.
function lapse({ holds, recordedTo, validTo }) {
  if (holds) return null;
  if (recordedTo) return "no longer believed";
  const inView = Date.parse(current().params.get("validAt")) || Date.now();
  return validTo && Date.parse(validTo) <= inView ? "ended" : "not yet true";
}

// A hit, which has a `place`, is shown whole. So is the turn around its `passage`, with that marked.
function said({ text, role, passage, place, isWhole }) {
  const render = role === "TOOL" ? (shown) => h("p.text", shown) : markdown;
  if (place || isWhole) return h(".prose", render(text));
  if (!passage) return longText(text, render);
  const [from, to] = passage;
  const around = (part) => part.trim() !== "" && render(part);
  return h(".prose", around(text.slice(0, from)), h("mark.prose", render(text.slice(from, to))), around(text.slice(to)));
}

export const factMeta = (fact, outdated = false) =>
  meta(
    badge(words(fact.kind), "accent"),
    (outdated || !fact.holds) && badge(lapse(fact) ?? "outdated", "warn"),
    fact.movedOn && badge(`stale: ${fact.movedOn.note}`, "warn"),
    fact.unlanded && badge(fact.unlanded.note),
    fact.trust !== "USER" && badge(fact.trust === "AGENT" ? "inferred from an agent" : "approved"),
    period(fact.validFrom, fact.validTo),
    fact.host,
    fact.session && sessionName(fact.session),
  );

export const factCard = (fact, ...more) => h("article.card", factMeta(fact), factLink(fact), more);

export function observationCard(observation, ...more) {
  const { role, session } = observation;
  return h(
    `article.card.said-by-${words(role)}`,
    meta(
      badge(observation.tool ?? words(role)),
      observation.failed && badge("failed", "warn"),
      observation.outdated && badge("outdated", "warn"),
      observation.unlanded && badge(observation.unlanded.note),
      minute(observation.at),
      observation.author,
      observation.host,
      h("a", { href: turnHref(observation, observation.place) }, session ? sessionName(session) : "open"),
    ),
    said(observation),
    more,
  );
}

export function extracted({ facts, entities }) {
  return [
    facts.map((fact) => h(".extracted", badge(words(fact.kind), "accent"), " ", factLink(fact))),
    entities.length > 0 && h(".chips", entities.map(entityLink)),
  ];
}
