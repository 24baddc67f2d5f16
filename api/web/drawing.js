// A Cytoscape canvas in the page's colours. Each view also lists the same content as text, for the keyboard.

import { clip } from "./dom.js";
import { placed } from "./placing.js";

const FONT = "system-ui, sans-serif";
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `13px ${FONT}` });
const [LEAST_READABLE_ZOOM, MOST_ZOOM_ON_FIT, MARGIN] = [0.72, 1.35, 16];

function styles(container) {
  // A variable's value is the text light-dark(...) until some property uses it.
  const colour = (name) => {
    container.style.color = `var(--${name})`;
    return getComputedStyle(container).color;
  };
  const font = { label: "data(label)", "font-family": FONT, color: colour("ink") };
  const box = (fill, border) => ({ "background-color": colour(fill), "border-color": colour(border) });
  const line = (name) => ({ "line-color": colour(name), "target-arrow-color": colour(name) });
  const size = { width: "data(width)", height: "data(height)", "text-wrap": "wrap", "text-max-width": 999 };
  const tones = ["accent", "warn", "bad", "work", "task"];
  return Object.entries({
    node: {
      ...font,
      ...size,
      ...box("accent-soft", "accent"),
      shape: "round-rectangle",
      "border-width": 1.2,
      "font-size": 13,
      "line-height": 1.15,
      "text-valign": "center",
    },
    ...Object.fromEntries(tones.map((tone) => [`node.${tone}`, box(`${tone}-soft`, tone)])),
    "node.plain": box("page", "faint"),
    "node.strong": box("surface", "ink"),
    "node.open": { "border-width": 3 },
    "node.root": { ...box("accent", "accent"), color: colour("surface") },
    "node.heading": {
      "background-opacity": 0,
      "border-width": 0,
      color: colour("muted"),
      "font-size": 12,
      events: "no",
    },
    edge: {
      ...font,
      ...line("faint"),
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
      width: 1.4,
      "curve-style": "bezier",
      "font-size": 11,
      color: colour("muted"),
      "text-background-color": colour("surface"),
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    ...Object.fromEntries(tones.map((tone) => [`edge.${tone}`, line(tone)])),
    // From side to side, since a line aimed at a wide box's centre would cross the boxes stacked beside it.
    "edge[leaves]": { "source-endpoint": "data(leaves)", "target-endpoint": "data(arrives)" },
    "edge[weights]": {
      "curve-style": "unbundled-bezier",
      "edge-distances": "node-position",
      "control-point-weights": "data(weights)",
      "control-point-distances": "data(distances)",
    },
    "edge.dashed": { "line-style": "dashed" },
    "edge.dotted": { "line-style": "dotted" },
    "edge.lit": { width: 2, "z-index": 2 },
    "edge.unlit": { opacity: 0.25 },
    "node.lit": { "underlay-color": colour("accent"), "underlay-opacity": 0.3, "underlay-padding": 4 },
  }).map(([selector, style]) => ({ selector, style }));
}

// Its text takes at most two lines of `letters` each.
export function node(id, text, classes = "", data = {}, letters = 36) {
  const wrapping = new RegExp(`.{1,${letters}}(?: |$)|.{1,${letters}}`, "gu");
  const [first = "", ...rest] =
    text
      .replace(/\s+/g, " ")
      .slice(0, 3 * letters)
      .match(wrapping) ?? [];
  const lines = [first, clip(rest.join(""), letters)].map((line) => line.trim()).filter(Boolean);
  const size = {
    width: Math.max(0, ...lines.map((line) => ruler.measureText(line).width)) + 22,
    height: lines.length * 15 + 12,
  };
  return { group: "nodes", classes, data: { id, label: lines.join("\n"), ...size, ...data } };
}

export const edge = (id, source, target, label = "", classes = "", data = {}) => ({
  group: "edges",
  classes,
  data: { id, source, target, label, ...data },
});

// `container` must be in the document.
export function canvas(container, signal, onTap = () => {}) {
  if (!window.cytoscape) throw new Error("The drawing library is missing. Run everwhen fetch, and reload.");
  signal.throwIfAborted();
  const cy = cytoscape({ container, style: styles(container), minZoom: 0.15, maxZoom: 3, autounselectify: true });
  let [chosen, hasSentences] = [null, false];
  const light = (id) => {
    const box = cy.getElementById(id ?? "");
    cy.elements().removeClass("lit unlit");
    if (box.nonempty()) cy.edges().difference(box.connectedEdges().union(box).addClass("lit")).addClass("unlit");
  };
  const fit = () => {
    cy.resize().fit(undefined, MARGIN);
    if (cy.zoom() > MOST_ZOOM_ON_FIT) cy.zoom(MOST_ZOOM_ON_FIT).center();
  };
  // Where sentences would be too small to read, it shows the part around the chosen box, or else its top.
  const frame = () => {
    fit();
    const box = cy.getElementById(chosen ?? "");
    if (!hasSentences || cy.zoom() >= LEAST_READABLE_ZOOM) return;
    cy.zoom(LEAST_READABLE_ZOOM).center(box.nonempty() ? box : cy.elements());
    const { x1, x2, y1, y2 } = cy.elements().renderedBoundingBox();
    const within = (from, to, room, wanted) =>
      to - from < room - 2 * MARGIN
        ? (room - from - to) / 2
        : Math.max(Math.min(wanted, MARGIN - from), room - MARGIN - to);
    cy.panBy({ x: within(x1, x2, cy.width(), 0), y: within(y1, y2, cy.height(), box.nonempty() ? 0 : Infinity) });
  };
  const restyle = () => cy.style(styles(container));
  addEventListener("themechange", restyle, { signal });
  addEventListener("resize", frame, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle, { signal });
  signal.addEventListener("abort", () => cy.destroy());
  cy.on("tap", "node, edge", (event) => onTap(event.target.data()));
  cy.on("mouseover", "node", ({ target }) => light(target.id()));
  cy.on("mouseout", "node", () => light(chosen));
  return {
    // `lanes` are the headings of the columns that boxes name. Without those or `chains`, it is drawn as trees.
    draw(elements, options = {}) {
      cy.elements().remove();
      cy.add(placed(elements, container.clientWidth / container.clientHeight, options));
      [chosen, hasSentences] = [options.chosen, Boolean(options.lanes ?? options.chains)];
      light(chosen);
      frame();
    },
    fit,
    zoom: (factor) =>
      cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } }),
  };
}
