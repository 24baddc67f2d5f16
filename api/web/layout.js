// Places boxes so that none overlap and the same graph always looks the same: each connected part is a tree
// that grows sideways, and the parts are packed into columns. Cytoscape's force layout overlaps wide labels.

const [ROW_GAP, PART_GAP, LEAST_GAP, LABEL_CHAR] = [12, 26, 50, 6.5];
// Rows move apart into height that would stay empty.
const MOST_SPREAD = 1.8;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const heightOf = (trees) => sum(trees.map(({ height }) => height));

function spanningTree(root, neighbours, seen) {
  const trees = [{ box: root, gap: 0 }];
  seen.add(root.id);
  for (const tree of trees) {
    tree.children = neighbours.get(tree.box.id).filter(({ box }) => !seen.has(box.id) && seen.add(box.id));
    trees.push(...tree.children);
  }
  for (const tree of trees.toReversed()) tree.height = Math.max(tree.box.height + ROW_GAP, heightOf(tree.children));
  return trees[0];
}

// `side` is 1 to grow to the right of `parent`, and -1 to its left.
function branch(trees, parent, side) {
  const gap = Math.max(...trees.map((tree) => tree.gap), trees.length * 9);
  let top = parent.y - heightOf(trees) / 2;
  return trees.flatMap(({ box, children, height }) => {
    const placed = { ...box, x: parent.x + side * (parent.width / 2 + gap + box.width / 2), y: top + height / 2 };
    top += height;
    return [placed, ...branch(children, placed, side)];
  });
}

function part({ box, children }, oneSided) {
  const [right, left] = [[], []];
  for (const child of children) (oneSided || heightOf(right) <= heightOf(left) ? right : left).push(child);
  const root = { ...box, x: 0, y: 0 };
  const boxes = [root, ...branch(right, root, 1), ...branch(left, root, -1)];
  const span = (axis, size) => [
    Math.min(...boxes.map((each) => each[axis] - each[size] / 2)),
    Math.max(...boxes.map((each) => each[axis] + each[size] / 2)),
  ];
  const [[x1, x2], [y1, y2]] = [span("x", "width"), span("y", "height")];
  return { boxes, x1, y1, width: x2 - x1 + PART_GAP, height: y2 - y1 + PART_GAP };
}

function packed(parts, mostHeight) {
  const places = new Map();
  let [left, top, width, height] = [0, 0, 0, 0];
  for (const each of parts) {
    if (top && top + each.height > mostHeight) [left, top] = [width, 0];
    for (const { id, x, y } of each.boxes) places.set(id, { x: left + x - each.x1, y: top + y - each.y1 });
    top += each.height;
    [width, height] = [Math.max(width, left + each.width), Math.max(height, top)];
  }
  return { places, width, height };
}

// Each box's centre by its id. `shape` is the canvas's width over its height; `oneWay` follows the arrows.
export function positions(boxes, links, shape, oneWay) {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const neighbours = new Map(boxes.map(({ id }) => [id, []]));
  for (const { source, target, label } of links) {
    const gap = LEAST_GAP + label.length * LABEL_CHAR;
    neighbours.get(source).push({ box: byId.get(target), gap });
    if (!oneWay) neighbours.get(target).push({ box: byId.get(source), gap });
  }
  const targets = new Set(links.map(({ target }) => target));
  const rank = ({ id }) => (targets.has(id) ? 0 : oneWay ? boxes.length : 0.5) + neighbours.get(id).length;
  const roots = boxes.toSorted((a, b) => rank(b) - rank(a) || a.id.localeCompare(b.id));
  const seen = new Set();
  const trees = roots.flatMap((box) => (seen.has(box.id) ? [] : spanningTree(box, neighbours, seen)));
  const tries = (oneWay ? [true] : [true, false]).flatMap((oneSided) => {
    const parts = trees.map((tree) => part(tree, oneSided)).sort((a, b) => b.width - a.width);
    return parts.map((_, index) => packed(parts, heightOf(parts.slice(0, index + 1))));
  });
  const extent = ({ width, height }) => Math.max(width / shape, height);
  const best = tries.sort((a, b) => extent(a) - extent(b))[0];
  if (!best) return new Map();
  const spread = Math.min(extent(best) / best.height, MOST_SPREAD);
  return new Map([...best.places].map(([id, { x, y }]) => [id, { x, y: y * spread }]));
}
