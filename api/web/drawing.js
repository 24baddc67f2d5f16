// A Cytoscape canvas in the page's colours. Each view also lists the same content as text, for the keyboard.

import { clip } from "./dom.js";

const FORCES = { name: "cose", animate: false, randomize: false, nodeDimensionsIncludeLabels: true, componentSpacing: 50, idealEdgeLength: () => 110, nodeRepulsion: () => 9000 };
const MOST_ZOOM_ON_FIT = 1.25;

function styles(container) {
  // A variable's value is the text light-dark(...) until some property uses it.
  const colour = (name) => {
    container.style.color = `var(--${name})`;
    return getComputedStyle(container).color;
  };
  const font = { label: "data(label)", "font-family": "system-ui, sans-serif", color: colour("ink") };
  const box = (fill, border) => ({ "background-color": colour(fill), "border-color": colour(border) });
  const line = { "line-color": colour("faint"), "target-arrow-color": colour("faint"), "target-arrow-shape": "triangle" };
  const size = { width: "data(width)", height: "data(height)", "text-wrap": "wrap", "text-max-width": 170 };
  return Object.entries({
    node: { ...font, ...size, ...box("accent-soft", "accent"), shape: "round-rectangle", "border-width": 1.5, "font-size": 13, "text-valign": "center", "text-overflow-wrap": "whitespace" },
    "node.root": { ...box("accent", "accent"), color: colour("surface") },
    "node.plain": box("page", "faint"),
    "node.warn": box("warn-soft", "warn"),
    edge: { ...font, ...line, width: 1.5, "curve-style": "bezier", "font-size": 11, color: colour("muted"), "text-background-color": colour("surface"), "text-background-opacity": 1, "text-background-padding": 2 },
    "edge.dashed": { "line-style": "dashed" },
  }).map(([selector, style]) => ({ selector, style }));
}

export function node(id, text, classes = "", data = {}) {
  const label = clip(text.replace(/\s+/g, " "), 70).replace(/\S{24}(?=\S)/g, "$& ");
  const size = { width: Math.min(label.length * 7.2, 175) + 22, height: Math.ceil(label.length / 24) * 14 + 18 };
  return { group: "nodes", classes, data: { id, label, ...size, ...data } };
}

export const edge = (id, source, target, label = "", classes = "", data = {}) => ({ group: "edges", classes, data: { id, source, target, label, ...data } });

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
  return (elements, layout = FORCES) => {
    const places = new Map(cy.nodes().map((each) => [each.id(), { ...each.position() }]));
    const unique = [...new Map(elements.map((each) => [each.data.id, each])).values()];
    // New nodes start on a spiral and known ones where they were, so that a redraw moves little.
    const start = (index) => ({ x: 90 * Math.sqrt(index) * Math.cos(index * 2.4), y: 55 * Math.sqrt(index) * Math.sin(index * 2.4) });
    cy.elements().remove();
    cy.add(unique.map((each, index) => ({ ...each, position: places.get(each.data.id) ?? start(index) })));
    if (cy.nodes().some((each) => !places.has(each.id()))) cy.layout(layout).run();
    cy.resize().fit(undefined, 30);
    if (cy.zoom() > MOST_ZOOM_ON_FIT) cy.zoom(MOST_ZOOM_ON_FIT).center();
  };
}
