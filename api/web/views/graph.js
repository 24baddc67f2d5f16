import { asOf, go, href, replace } from "../address.js";
import { ask } from "../api.js";
import { clip, count, empty, failure, field, fill, form, h } from "../dom.js";
import { canvas } from "../drawing.js";
import { factHref, factLink, factMeta, observationCard, turnHref } from "../records.js";
import { MOST_FACTS, elementsOf, entitiesOf, factsInView, versionsOf } from "./graph_data.js";
import { timeControl } from "./time_control.js";

const NAMES =
  "query($project: String!, $prefix: String!) { entities(project: $project, prefix: $prefix, first: 20) { nodes { name } } }";
const MOST_HISTORIES = 32;

function startForm(project, state) {
  const names = h("datalist", { id: "entity-names" });
  const suggest = async ({ target }) => {
    const prefix = target.value;
    const found = await ask(NAMES, { project, prefix }).catch(() => null);
    if (found && target.value === prefix)
      fill(
        names,
        found.entities.nodes.map(({ name }) => h("option", { value: name })),
      );
  };
  const input = (name, value, placeholder) =>
    h("input", { name, value, placeholder, list: names.id, autocomplete: "off", oninput: suggest });
  return form(
    "row",
    ({ entity, to }) => go("graph", { ...state, entity: entity.trim(), to: to.trim() }),
    field("Entity", input("entity", state.entity[0], "a file, tool or service")),
    field("Path to", input("to", state.to, "optional")),
    h("button.primary", "Show"),
    h("span.hint", "Click an entity to expand it, and a line to open its fact."),
    names,
  );
}

function factList(state, { facts, roots, mentions, capped, unknown }, expand) {
  const chip = ({ name }) =>
    h("button.chip", { onclick: () => expand(name), "aria-label": `Expand ${name}` }, clip(name, 40));
  const ends = (fact) => [
    ...new Map([fact.subject, fact.object, ...fact.about].filter(Boolean).map((each) => [each.name, each])).values(),
  ];
  const nothing = state.to
    ? "No path of up to six facts joins them at this time."
    : state.entity.length && !roots.length
      ? "No entity had that name at this time. Pick one of the suggestions, or move the time controls."
      : "No fact holds here at this time. Move the time controls, or add one with `everwhen remember TEXT`.";
  return [
    h("h2", count(facts.length, "fact")),
    capped &&
      h(
        "p.notice",
        `Capped at the latest ${MOST_FACTS} facts ${state.entity.length ? "for each entity. Search finds the rest" : "of the project. Name an entity to see its own"}.`,
      ),
    facts.length
      ? facts.map((fact) =>
          h("article.card", factLink(fact), factMeta({ ...fact, session: null }), h(".chips", ends(fact).map(chip))),
        )
      : unknown
        ? h("p.empty", unknown)
        : empty(nothing),
    mentions.length > 0 && h("h2", "Latest mentions"),
    mentions.map((turn) => observationCard(turn, h(".chips", turn.entities.map(chip)))),
    roots
      .slice(0, 6)
      .map((name) => h("a", { href: href("search", { q: name }) }, `What was said about ${clip(name, 40)}`)),
  ];
}

export async function graph(page, { project, params, signal }) {
  const state = { entity: params.getAll("entity"), to: params.get("to"), ...asOf(params) };
  if (params.get("record")) state.entity = await entitiesOf(project, params.get("record"));
  const change = (values) => {
    Object.assign(state, values);
    redraw();
  };
  const expand = (name) =>
    change({ entity: [...new Set([...state.entity, state.to, name].filter(Boolean))], to: null });
  const valid = timeControl("True at", "in the world", state.validAt, (validAt) => change({ validAt }));
  const known = timeControl("Known at", "to the memory", state.knownAt, (knownAt) => change({ knownAt }));
  const picture = h(".canvas", { role: "img", "aria-label": "The graph. The list beside it holds the same facts." });
  const list = h("aside.stack", { "aria-label": "Facts in the graph" });
  fill(
    page,
    h(".stack", startForm(project, state), h(".columns", valid.element, known.element), h(".graph", picture, list)),
  );
  const draw = canvas(picture, signal, ({ name, fact, turn }) =>
    name ? expand(name) : (location.hash = fact ? factHref(fact) : turnHref(turn)),
  );
  const asked = new Set();
  let drawing = null;

  async function addStops({ facts, roots }) {
    const subjects = [...new Set([...roots, ...facts.flatMap(({ subject }) => subject?.name ?? [])])];
    // A sentence has no subject whose history would hold it, or what it replaced.
    const ids = facts.flatMap((fact) => [...fact.replaces, ...(fact.subject ? [] : [fact])].map(({ id }) => id));
    const unasked = (keys) => keys.slice(0, MOST_HISTORIES).filter((key) => !asked.has(key) && asked.add(key));
    const fresh = [...unasked(subjects).map((subject) => ({ subject })), ...unasked(ids).map((id) => ({ id }))];
    const histories = await Promise.allSettled(fresh.map((which) => versionsOf(project, which)));
    const versions = [...facts, ...histories.flatMap(({ value }) => value ?? [])];
    valid.addStops(versions.flatMap((each) => [each.validFrom, each.validTo]));
    known.addStops(versions.flatMap((each) => [each.recordedFrom, each.recordedTo]));
  }

  // One request at a time: a dragged slider skips the stops that it passed meanwhile.
  async function drawLatest() {
    for (let drawn; drawn !== JSON.stringify(state) && !signal.aborted;) {
      drawn = JSON.stringify(state);
      replace("graph", state);
      const found = await factsInView(project, state);
      await addStops(found);
      if (signal.aborted) return;
      draw(elementsOf(found));
      fill(list, factList(state, found, expand));
    }
  }

  function redraw() {
    const showFailure = (error) => {
      if (!signal.aborted) draw([]);
      fill(list, failure(error));
    };
    return (drawing ??= drawLatest()
      .catch(showFailure)
      .finally(() => (drawing = null)));
  }

  await redraw();
}
