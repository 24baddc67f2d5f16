// The address has the `entity` or record to start from, those that are `open` since, the kinds of link to `hide`,
// and the ends of a path. With no start, it opens on the project's most connected decisions and code.

import { asOf, go, href, replace } from "../address.js";
import { failure, field, fill, form, h } from "../dom.js";
import { canvas } from "../drawing.js";
import { entityInput } from "../entity_input.js";
import { isRecordId } from "./graph_data.js";
import { legendOf, listOf } from "./graph_list.js";
import { loader, stopper } from "./graph_loading.js";
import { pictureOf } from "./graph_look.js";
import { Scene } from "./graph_scene.js";
import { timeControl } from "./time_control.js";

const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);

function startForm(project, state) {
  const input = (name, value, placeholder) =>
    entityInput(project, { name, placeholder, value: isRecordId(value) ? "" : value });
  const show = ({ entity, to }) => {
    const start = entity.trim() || (to.trim() && state.entity.filter(isRecordId));
    go("graph", { entity: start, to: to.trim(), hide: state.hide });
  };
  return form(
    "row",
    show,
    field("Entity", input("entity", state.entity[0], "a file, tool or service")),
    field("Path to", input("to", state.to, "optional")),
    h("button.primary", "Show"),
    h(
      "span.hint",
      "Click a box to expand it, and again to collapse it. ",
      state.entity.length > 0 && h("a", { href: href("graph") }, "Overview"),
    ),
  );
}

export async function graph(page, { project, params, signal }) {
  const lists = Object.fromEntries(["entity", "open", "hide"].map((name) => [name, params.getAll(name)]));
  const state = { ...lists, from: params.get("from"), to: params.get("to"), ...asOf(params) };
  let [chosen, scene, drawing] = [undefined, new Scene(), null];
  const change = (values) => {
    Object.assign(state, values);
    return redraw();
  };
  const choose = async (key, values) => {
    const hadFocus = list.contains(document.activeElement);
    chosen = key;
    await change(values);
    list.scrollTop = 0;
    if (hadFocus) (list.querySelector("[aria-current]") ?? list).focus();
  };
  // One that is no longer in view is no longer open.
  const toggle = (key) =>
    choose(key, {
      open: toggled(
        state.open.filter((each) => scene.things.has(each)),
        key,
      ),
    });
  const canToggle = (key) => !scene.roots.has(key);
  const pick = (key) => {
    if (state.from && !state.to) return choose(null, key === state.from ? { from: null } : { to: key });
    const isToggled = !state.to && canToggle(key) && (key === chosen || !scene.open.has(key));
    return isToggled ? toggle(key) : choose(key);
  };
  // From a path, the new start may be out of the graph that lies behind it.
  const startPath = (key) => choose(key, { from: key, to: null, ...(state.to && { entity: [key], open: [] }) });
  const acts = { pick, choose, toggle, canToggle, startPath };

  const valid = timeControl("True at", "in the world", state.validAt, (validAt) => change({ validAt }));
  const known = timeControl("Known at", "to the memory", state.knownAt, (knownAt) => change({ knownAt }));
  const picture = h(".canvas", { role: "img", "aria-label": "The graph. The list beside it holds the same things." });
  const list = h("aside.stack", { "aria-label": "What is in the graph", tabindex: -1 });
  const legend = h(".legend", { role: "group", "aria-label": "Kinds of link" });
  const tool = (sign, name, onclick) => h("button", { onclick, "aria-label": name, title: name }, sign);
  const tools = h(
    ".zoom",
    tool("+", "Zoom in", () => zoom(1.25)),
    tool("−", "Zoom out", () => zoom(0.8)),
    tool("Fit", "Fit it all", () => fit()),
  );
  const frame = h(".graph", h(".drawing", picture, h(".under", legend, tools)), list);
  fill(page, h(".stack", startForm(project, state), h(".columns", valid.element, known.element), frame));
  const { draw, zoom, fit } = canvas(picture, signal, ({ key }) => key && pick(key));
  const [load, addStops] = [loader(project), stopper(project, valid, known)];

  function show({ paths, lack }) {
    if (chosen === undefined) [chosen] = paths ? [] : scene.roots;
    const awaitsEnd = state.from && !state.to;
    const { elements, ...layout } = pictureOf(scene, paths);
    draw(elements, { ...layout, chosen: scene.roots.has(chosen) && !paths ? null : chosen });
    const leave = (label) => h("button.link", { onclick: () => choose(null, { from: null, to: null }) }, label);
    fill(
      list,
      awaitsEnd && h("p.notice", "Choose where the path ends. ", leave("Cancel")),
      paths && h("p", leave("Back to the graph")),
      typeof lack === "string" ? h("p.empty", lack) : lack,
      listOf(scene, { chosen, paths, awaitsEnd }, acts),
    );
    const switched = legend.querySelector(":focus")?.name;
    fill(
      legend,
      legendOf(scene, state.hide, (kind) => change({ hide: toggled(state.hide, kind) })),
    );
    legend.querySelector(`[name="${switched}"]`)?.focus();
  }

  // One request at a time: a dragged slider skips the stops that it passed meanwhile.
  async function drawLatest() {
    frame.setAttribute("aria-busy", "true");
    for (let drawn; drawn !== JSON.stringify(state) && !signal.aborted;) {
      drawn = JSON.stringify(state);
      replace("graph", state);
      const found = await load(state);
      await addStops(found.scene);
      if (signal.aborted) return;
      scene = found.scene;
      show(found);
    }
  }

  function redraw() {
    const showFailure = (error) => {
      if (!signal.aborted) draw([]);
      fill(list, failure(error));
    };
    const done = () => {
      drawing = null;
      frame.removeAttribute("aria-busy");
    };
    return (drawing ??= drawLatest().catch(showFailure).finally(done));
  }

  await redraw();
}
