// How facts and observations look, wherever they appear.

import { href } from "./address.js";
import { badge, clip, h, words } from "./dom.js";
import { minute, period } from "./times.js";

export const FACT = "id project text kind trust holds validFrom validTo host session movedOn { note } unlanded { note }";
export const OBSERVATION = "id project text role author tool at host session outdated unlanded { note }";
const LONG_TEXT = 500;

const sessionName = (key) => `session ${/^[0-9a-f]{8}-[0-9a-f]{4}-/.test(key) ? key.slice(0, 13) : clip(key, 24)}`;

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
export const turnHref = ({ id, project }) => href("conversation", { id, project });
export const factLink = (fact) => h("a.text", { href: factHref(fact) }, clip(fact.text, LONG_TEXT));

export function longText(text) {
  if (text.length <= LONG_TEXT) return h("p.text", text);
  const shown = h("span", clip(text, LONG_TEXT));
  const onclick = () => {
    shown.textContent = text;
    more.remove();
  };
  const more = h("button.link", { onclick }, "Show all");
  return h("p.text", shown, " ", more);
}

export const factMeta = (fact, outdated = !fact.holds) =>
  meta(
    badge(words(fact.kind), "accent"),
    outdated && badge("outdated", "warn"),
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
      h("a", { href: turnHref(observation) }, session ? sessionName(session) : "open"),
    ),
    longText(observation.text),
    more,
  );
}

export function extracted({ facts, entities }) {
  return [
    facts.map((fact) => h(".extracted", badge(words(fact.kind), "accent"), " ", factLink(fact))),
    entities.length > 0 && h(".chips", entities.map(entityLink)),
  ];
}
