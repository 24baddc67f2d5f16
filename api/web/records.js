// How facts and observations look, wherever they appear.

import { current, href } from "./address.js";
import { badge, clip, fill, h, words } from "./dom.js";
import { markdown } from "./markdown.js";
import { minute, period } from "./times.js";

export const FACT =
  "id project text kind trust holds validFrom validTo recordedTo host session movedOn { note } unlanded { note }";
export const OBSERVATION = "id project text role author tool at host session outdated unlanded { note }";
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
export const factHref = (fact) => href("fact", { id: fact.id, project: fact.project });
export const turnHref = ({ id, project }, place) => href("conversation", { id, project, ...place });
// A fact's own words, with what it has between backticks as code.
export const sentence = (text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
export const factLink = (fact) => h("a.text", { href: factHref(fact) }, clip(fact.text, LONG_TEXT));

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
function said({ text, role, passage, place }) {
  const render = ["ASSISTANT", "DOCUMENT"].includes(role) ? markdown : (shown) => h("p.text", shown);
  if (place) return h(".prose", render(text));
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
