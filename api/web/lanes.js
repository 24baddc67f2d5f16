// Places boxes in columns, each box in its own `lane` and near those that it is linked to. A line that crosses a lane
// gets a slot there, so that it passes between the boxes. The same graph always looks the same.

const [LANE_GAP, ROW_GAP, SLOT_GAP, BEND, MOST_BOW] = [104, 10, 5, 44, 70];
const SWEEPS = 8;
// Rows move apart into height that would stay empty.
const MOST_SPREAD = 1.6;

const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;
const roomFor = (item) => (item.height ? item.height + ROW_GAP : SLOT_GAP);

function stack(items, top) {
  for (const item of items) item.y = (top += roomFor(item)) - roomFor(item) / 2;
}

// As near to where each `wants` to be as their order allows: runs that would overlap move as one.
function settle(items) {
  const runs = [];
  for (const item of items) {
    let run = { items: [item], room: roomFor(item), tops: [item.wants - roomFor(item) / 2] };
    while (runs.length && mean(runs.at(-1).tops) + runs.at(-1).room > mean(run.tops)) {
      const { items, room, tops } = runs.pop();
      run = {
        items: [...items, ...run.items],
        room: room + run.room,
        tops: [...tops, ...run.tops.map((y) => y - room)],
      };
    }
    runs.push(run);
  }
  for (const run of runs) stack(run.items, mean(run.tops));
}

// Depth first, so that what belongs together starts out together.
function inOrder(items, seen = new Set()) {
  for (const item of items) if (!seen.has(item)) inOrder(item.near, seen.add(item));
  return [...seen];
}

function arrange(lanes) {
  const heightOf = (lane) => lane.items.reduce((total, item) => total + roomFor(item), 0);
  // The fullest lane is packed tight, so the others cannot pull the drawing apart.
  const fullest = lanes.toSorted((a, b) => heightOf(b) - heightOf(a))[0];
  const place = (lane) => {
    for (const item of lane.items) item.wants = item.near.length ? mean(item.near.map(({ y }) => y)) : item.y;
    lane.items.sort((a, b) => a.wants - b.wants);
    if (lane === fullest) stack(lane.items, -heightOf(lane) / 2);
    else settle(lane.items);
  };
  for (const lane of lanes) stack(lane.items, -heightOf(lane) / 2);
  const others = lanes.filter((lane) => lane !== fullest);
  for (let sweep = 0; sweep < SWEEPS; sweep++) [...others, fullest].forEach(place);
  others.forEach(place);
  // Nor may they stand out above or below it.
  for (const { items } of others) {
    let [least, most] = [-heightOf(fullest) / 2, heightOf(fullest) / 2];
    for (const item of items) least = (item.y = Math.max(item.y, least + roomFor(item) / 2)) + roomFor(item) / 2;
    for (const item of items.toReversed())
      most = (item.y = Math.min(item.y, most - roomFor(item) / 2)) - roomFor(item) / 2;
  }
  return -heightOf(fullest) / 2;
}

// The sides by which a line leaves and arrives, 1 for the right, and the points that bend it.
function route([from, ...rest], isOutermost) {
  const to = rest.pop();
  const beside = ({ lane, y }, side, gap) => ({ x: lane.x + side * (lane.width / 2 + gap), y });
  if (from.lane === to.lane) {
    const [side, bow] = [isOutermost ? -1 : 1, Math.min(22 + Math.abs(from.y - to.y) / 8, MOST_BOW)];
    return { sides: [side, side], points: [beside(from, side, bow), beside(to, side, bow)] };
  }
  const side = Math.sign(to.lane.x - from.lane.x);
  const through = (slot) => [
    beside(slot, -side, BEND),
    beside(slot, -side, 0),
    beside(slot, side, 0),
    beside(slot, side, BEND),
  ];
  return {
    sides: [side, -side],
    points: [beside(from, side, BEND), ...rest.flatMap(through), beside(to, -side, BEND)],
  };
}

// Each box's centre and width and each link's route by their ids, and the place of each lane's heading.
// `shape` is the canvas's width over its height.
export function inLanes(boxes, links, shape) {
  const numbers = [...new Set(boxes.map(({ lane }) => lane))].sort();
  const lanes = numbers.map((number) => ({ number, items: [] }));
  const items = new Map(boxes.map((box) => [box.id, { ...box, lane: lanes[numbers.indexOf(box.lane)], near: [] }]));
  const chains = links.map(({ source, target }) => {
    const ends = [items.get(source), items.get(target)];
    const [from, to] = ends.map(({ lane }) => lanes.indexOf(lane));
    const crossed = lanes.filter((_, index) => (index - from) * (index - to) < 0);
    const chain = [ends[0], ...crossed.map((lane) => ({ lane, width: 0, near: [] })), ends[1]];
    chain.slice(1).forEach((item, index) => item.near.push(chain[index]) && chain[index].near.push(item));
    return chain;
  });
  for (const item of inOrder([...items.values()])) item.lane.items.push(item);
  let left = 0;
  for (const lane of lanes) {
    lane.width = Math.max(...lane.items.map(({ width }) => width));
    lane.x = left + lane.width / 2;
    left += lane.width + LANE_GAP;
  }
  const top = arrange(lanes);
  const spread = Math.max(1, Math.min((0.88 * (left - LANE_GAP)) / shape / (-2 * top), MOST_SPREAD));
  for (const item of lanes.flatMap((lane) => lane.items)) item.y *= spread;
  return {
    places: new Map([...items].map(([id, { lane, y }]) => [id, { x: lane.x, y, width: lane.width }])),
    routes: new Map(links.map(({ id }, index) => [id, route(chains[index], chains[index][0].lane === lanes[0])])),
    headings: lanes.map(({ number, x }) => ({ number, x, y: top * spread - 14 })),
  };
}
