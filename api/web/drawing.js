// A Cytoscape canvas in the page's colours. Each view also lists the same content as text, for the keyboard.

import { clip } from "./dom.js";
import { positions } from "./layout.js";

const FONT = "system-ui, sans-serif";
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `13px ${FONT}` });
const MOST_ZOOM_ON_FIT = 1.35;

function styles(container) {
  // A variable's value is the text light-dark(...) until some property uses it.
  const colour = (name) => {
    container.style.color = `var(--${name})`;
    return getComputedStyle(container).color;
  };
  const font = { label: "data(label)", "font-family": FONT, color: colour("ink") };
  const box = (fill, border) => ({ "background-color": colour(fill), "border-color": colour(border) });
  const line = {
    "line-color": colour("faint"),
    "target-arrow-color": colour("faint"),
    "target-arrow-shape": "triangle",
  };
  const size = { width: "data(width)", height: "data(height)", "text-wrap": "wrap", "text-max-width": 999 };
  return Object.entries({
    node: {
      ...font,
      ...size,
      ...box("accent-soft", "accent"),
      shape: "round-rectangle",
      "border-width": 1.5,
      "font-size": 13,
      "text-valign": "center",
    },
    "node.root": { ...box("accent", "accent"), color: colour("surface") },
    "node.plain": box("page", "faint"),
    "node.warn": box("warn-soft", "warn"),
    edge: {
      ...font,
      ...line,
      width: 1.5,
      "curve-style": "bezier",
      "font-size": 11,
      color: colour("muted"),
      "text-background-color": colour("surface"),
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    // From side to side, since a line aimed at a wide box's centre would cross the boxes stacked beside it.
    "edge.rightwards": { "source-endpoint": "90deg", "target-endpoint": "270deg" },
    "edge.leftwards": { "source-endpoint": "270deg", "target-endpoint": "90deg" },
    "edge.dashed": { "line-style": "dashed" },
  }).map(([selector, style]) => ({ selector, style }));
}

export function node(id, text, classes = "", data = {}) {
  const lines = (clip(text.replace(/\s+/g, " "), 66).match(/.{1,36}(?: |$)|.{1,36}/gu) ?? [""]).map((line) =>
    line.trim(),
  );
  const size = {
    width: Math.max(...lines.map((line) => ruler.measureText(line).width)) + 22,
    height: lines.length * 14 + 16,
  };
  return { group: "nodes", classes, data: { id, label: lines.join("\n"), ...size, ...data } };
}

export const edge = (id, source, target, label = "", classes = "", data = {}) => ({
  group: "edges",
  classes,
  data: { id, source, target, label, ...data },
});

// `container` must be in the document. Returns the function that draws, or redraws, a list of elements.
export function canvas(container, signal, onTap = () => {}) {
  if (!window.cytoscape) throw new Error("The drawing library is missing. Run everwhen fetch, and reload.");
  signal.throwIfAborted();
  const cy = cytoscape({ container, style: styles(container), minZoom: 0.15, maxZoom: 3, autounselectify: true });
  const restyle = () => cy.style(styles(container));
  addEventListener("themechange", restyle, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle, { signal });
  signal.addEventListener("abort", () => cy.destroy());
  cy.on("tap", "node, edge", (event) => onTap(event.target.data()));
  const fit = () => {
    cy.resize().fit(undefined, 20);
    if (cy.zoom() > MOST_ZOOM_ON_FIT) cy.zoom(MOST_ZOOM_ON_FIT).center();
  };
  addEventListener("resize", fit, { signal });
  return (elements, { oneWay = false } = {}) => {
    const unique = [...new Map(elements.map((each) => [each.data.id, each])).values()];
    const [boxes, links] = ["nodes", "edges"].map((name) =>
      unique.filter(({ group }) => group === name).map(({ data }) => data),
    );
    const places = positions(boxes, links, container.clientWidth / container.clientHeight, oneWay);
    cy.elements().remove();
    cy.add(unique.map((each) => ({ ...each, position: places.get(each.data.id) })));
    for (const link of cy.edges()) {
      const [from, to] = [link.source(), link.target()].map((end) => end.boundingBox());
      link.toggleClass("rightwards", from.x2 < to.x1).toggleClass("leftwards", to.x2 < from.x1);
    }
    fit();
  };
}
