// Where the nodes of a drawing stand and how its edges run: in lanes, as chains or as trees. Pure.

import { inLanes } from "./lanes.js";
import { positions } from "./layout.js";

const [CHAIN_ROW, CHAIN_GAP] = [96, 24];
const SIDES = { 1: "90deg", "-1": "270deg" };

const heading = (label) => ({
  group: "nodes",
  classes: "heading",
  data: { id: `\n${label}`, label, width: 200, height: 20 },
});

function asTrees(boxes, links, shape, oneWay) {
  const places = positions(boxes, links, shape, oneWay);
  const widths = new Map(boxes.map(({ id, width }) => [id, width]));
  const route = ({ source, target }) => {
    const across = places.get(target).x - places.get(source).x;
    const isClear = Math.abs(across) > (widths.get(source) + widths.get(target)) / 2;
    return { sides: isClear && [Math.sign(across), -Math.sign(across)] };
  };
  return { places, routes: new Map(links.map((link) => [link.id, route(link)])), headings: [] };
}

// Each chain of ids runs from top to bottom, and those that differ stand side by side.
function asChains(boxes, links, chains) {
  const steps = Math.max(...chains.map(({ length }) => length - 1));
  const rowOf = (id) =>
    Math.max(...chains.map((chain) => Math.round((chain.indexOf(id) * steps) / (chain.length - 1))));
  const places = new Map();
  for (const [row, own] of Map.groupBy(boxes, ({ id }) => rowOf(id))) {
    let left = -own.reduce((total, { width }) => total + width + CHAIN_GAP, 0) / 2;
    for (const { id, width } of own)
      places.set(id, { x: (left += width + CHAIN_GAP) - (width + CHAIN_GAP) / 2, y: row * CHAIN_ROW });
  }
  return { places, routes: new Map(links.map(({ id }) => [id, {}])), headings: [] };
}

// Cytoscape wants each point as a share of the way between two centres, and a distance from that line.
function routed({ sides, points }, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const bends = points &&
    length > 0 && {
      weights: points.map(({ x, y }) => ((x - from.x) * dx + (y - from.y) * dy) / length ** 2),
      distances: points.map(({ x, y }) => ((y - from.y) * dx - (x - from.x) * dy) / length),
    };
  return { ...(sides && { leaves: SIDES[sides[0]], arrives: SIDES[sides[1]] }), ...bends };
}

// The elements with their positions, and the headings of `lanes`. `shape` is the canvas's width over its height.
export function placed(elements, shape, { oneWay, lanes, chains }) {
  const unique = [...new Map(elements.map((each) => [each.data.id, each])).values()];
  const [nodes, edges] = ["nodes", "edges"].map((name) => unique.filter(({ group }) => group === name));
  const [boxes, links] = [nodes, edges].map((list) => list.map(({ data }) => data));
  const { places, routes, headings } = lanes
    ? inLanes(boxes, links, shape)
    : chains
      ? asChains(boxes, links, chains)
      : asTrees(boxes, links, shape, oneWay);
  const at = (each, { x, y, width = each.data.width }) => ({
    ...each,
    data: { ...each.data, width },
    position: { x, y },
  });
  const along = ({ id, source, target }) => routed(routes.get(id), places.get(source), places.get(target));
  return [
    ...nodes.map((each) => at(each, places.get(each.data.id))),
    ...headings.map((place) => at(heading(lanes[place.number]), place)),
    ...edges.map((each) => ({ ...each, data: { ...each.data, ...along(each.data) } })),
  ];
}
