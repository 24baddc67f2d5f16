// The graph's content as text: all that can be read or done in the drawing, for the keyboard too.

import { href } from "../address.js";
import { badge, clip, count, h } from "../dom.js";
import { factLink, factMeta, meta, plainly, storyHref } from "../records.js";
import { minute } from "../times.js";
import { KINDS, looks } from "./graph_look.js";
import { otherEnd, touches } from "./graph_scene.js";

const named = (thing) => (thing.type === "Entity" ? clip(thing.name, 60) : clip(plainly(looks(thing).text), 60));
const link = (label, address) => address && h("a", { href: address }, label);
const button = (label, onclick, attributes) => h("button.link", { type: "button", onclick, ...attributes }, label);

function body(thing) {
  if (thing.type === "Fact") return [factLink(thing), factMeta({ ...thing, session: null, host: null })];
  const { noun, text, page } = looks(thing);
  const title = page ? h("a.text", { href: page }, clip(plainly(text), 140)) : h("strong.text", text);
  return [title, meta(badge(noun), thing.at && minute(thing.at))];
}

function chosenCard(scene, thing, acts, isPath) {
  const { key } = thing;
  const isOpen = scene.open.has(key);
  const neighbour = (each) => {
    const other = button(named(otherEnd(each, key)), () => acts.choose(otherEnd(each, key).key));
    const verb = h("span.hint", each.source.key === key ? `It ${each.verb} ` : ` ${each.verb} it`);
    return h("li", each.source.key === key ? [verb, other] : [other, verb]);
  };
  const links = scene.links.filter((each) => touches(each, key));
  return h(
    "article.card",
    { "aria-current": "true", tabindex: -1 },
    body(thing),
    h(
      ".actions",
      !isPath && acts.canToggle(key) && button(isOpen ? "Collapse" : "Expand", () => acts.toggle(key)),
      button("Path from here", () => acts.startPath(key)),
      link("Start here", href("graph", { entity: key })),
      link("Story", storyHref(thing)),
      thing.type === "Entity" && link("Search", href("search", { q: key })),
    ),
    scene.capped.has(key) && h("p.hint", "It has more links than are drawn. Its story or a search has the rest."),
    links.length > 0 && h("details", h("summary", count(links.length, "link")), h("ul.links", links.map(neighbour))),
  );
}

const steps = (path, card) =>
  h(
    "ol.path",
    h("li", card(path[0].near)),
    path.map(({ near, far, source, verb }) =>
      h("li", h("p.hint", `${source.key === near.key ? "↓" : "↑"} ${verb}`), card(far)),
    ),
  );

// `acts` are what the view can do with a thing's key.
export function listOf(scene, { chosen, paths, awaitsEnd }, acts) {
  const verb = ({ key }) => (awaitsEnd ? "Path to" : paths || scene.open.has(key) ? "Choose" : "Expand");
  const picking = (thing) => ({ onclick: () => acts.pick(thing.key), "aria-label": `${verb(thing)} ${named(thing)}` });
  const picker = (thing) => h(".actions", button(awaitsEnd ? "Path to here" : verb(thing), null, picking(thing)));
  const chip = (thing) => h("button.chip", picking(thing), named(thing));
  const card = (thing) =>
    thing.type === "Entity" ? h(".chips", chip(thing)) : h("article.card", body(thing), picker(thing));
  const top = scene.things.has(chosen) && chosenCard(scene, scene.things.get(chosen), acts, Boolean(paths));
  if (paths) return [top, paths.map((path) => [h("h2", `A path of ${count(path.length, "link")}`), steps(path, card)])];
  const others = (...types) => scene.ofType(...types).filter(({ key }) => key !== chosen);
  const [entities, facts, work] = [others("Entity"), others("Fact"), others("Exchange", "Observation", "Task")];
  return [
    top,
    entities.length > 0 && [h("h2", "Code and other things"), h(".chips", entities.map(chip))],
    facts.length > 0 && [h("h2", "Decisions and other facts"), facts.map(card)],
    work.length > 0 && [h("h2", "Conversations and other work"), work.map(card)],
  ];
}

// The kinds of link in view and those that are hidden, each a switch.
export function legendOf(scene, hidden, toggle) {
  const drawn = new Set(scene.links.map(({ kind }) => kind));
  const entry = ([kind, [name, classes]]) =>
    h(
      "label",
      h("input", { type: "checkbox", name: kind, checked: !hidden.includes(kind), onchange: () => toggle(kind) }),
      h("span", { class: `line ${classes}` }),
      name,
    );
  return Object.entries(KINDS)
    .filter(([kind]) => drawn.has(kind) || hidden.includes(kind))
    .map(entry);
}
