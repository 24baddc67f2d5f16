// Which things and links are in view. Pure.

const [MOST_OWN_ENTITIES, MOST_FURTHER_ENTITIES, MOST_PATHS] = [12, 6, 3];
const NAMING = ["TRIPLE", "ABOUT", "CODE", "MENTION"];

const isEntity = ({ type }) => type === "Entity";
const endsOf = ({ source, target }) => [source, target];
export const touches = (link, key) => endsOf(link).some((end) => end.key === key);
export const otherEnd = ({ source, target }, key) => (source.key === key ? target : source);
export const linkKey = ({ source, verb, target }) => JSON.stringify([source.key, verb, target.key]);

export class Scene {
  things = new Map();
  // The keys of those that it was opened on, and of those whose neighbours are shown.
  roots = new Set();
  open = new Set();
  // Of those that have more neighbours than are shown.
  capped = new Set();
  #links = new Map();

  constructor(things = [], links = []) {
    this.#add([...things, ...links.flatMap(({ near, far }) => [near, far])], links);
  }

  // A link that is known shows as soon as both its ends do.
  get links() {
    return [...this.#links.values()].filter((link) => endsOf(link).every(({ key }) => this.things.has(key)));
  }

  ofType(...types) {
    return [...this.things.values()].filter(({ type }) => types.includes(type));
  }

  // Adds what is next to the `centre`, the ends of its triples, and the few other entities that its facts share most.
  expand({ centre, links, truncated }) {
    const direct = links.filter((link) => touches(link, centre.key));
    // As in a path, a turn that only names something is the last resort.
    const hasFacts = isEntity(centre) && direct.some(({ source }) => source.type === "Fact");
    const next = direct.filter(({ kind }) => !hasFacts || kind !== "MENTION").map((link) => otherEnd(link, centre.key));
    const entities = next.filter(isEntity).sort((a, b) => (b.sort === "file") - (a.sort === "file"));
    const records = new Map(next.filter((thing) => !isEntity(thing)).map((thing) => [thing.key, thing]));
    const named = links.filter(({ kind, source }) => NAMING.includes(kind) && records.has(source.key));
    const onward = named.filter(({ target }) => target.key !== centre.key);
    const worth = ({ key, sort }) => onward.filter(({ target }) => target.key === key).length + (sort === "file") / 2;
    const further = [...new Map(onward.map(({ target }) => [target.key, target])).values()].sort(
      (a, b) => worth(b) - worth(a),
    );
    const triples = onward.filter(({ kind }) => kind === "TRIPLE").map(({ target }) => target);
    const beyond = isEntity(centre) ? [...triples, ...further.slice(0, MOST_FURTHER_ENTITIES)] : [];
    this.#add([centre, ...records.values(), ...entities.slice(0, MOST_OWN_ENTITIES), ...beyond], links);
    this.open.add(centre.key);
    if (truncated || entities.length > MOST_OWN_ENTITIES) this.capped.add(centre.key);
  }

  // The fewest links in view that join two things, in order, or null.
  route(from, to) {
    const [start, goal] = [from, to].map((name) =>
      [...this.things.keys()].find((key) => key.toLowerCase() === name.toLowerCase()),
    );
    const [links, ways] = [this.links, new Map(start ? [[start, []]] : [])];
    for (const [key, way] of ways) {
      for (const link of links.filter((each) => touches(each, key))) {
        const far = otherEnd(link, key);
        if (!ways.has(far.key)) ways.set(far.key, [...way, { ...link, near: this.things.get(key), far }]);
      }
    }
    return start !== goal ? (ways.get(goal) ?? null) : null;
  }

  #add(things, links) {
    for (const thing of things) if (!this.things.has(thing.key)) this.things.set(thing.key, thing);
    for (const link of links) this.#links.set(linkKey(link), link);
  }
}

// A search of the whole graph passes no hub and no negated fact, so the way that is `drawn` competes with those `found`.
export function shortest(found, drawn) {
  const hops = (path) => path.filter(({ far }) => !isEntity(far)).length;
  const paths = new Map(
    [...(drawn ? [drawn] : []), ...found].map((path) => [path.map(({ far }) => far.key).join("\n"), path]),
  );
  const fewest = Math.min(...[...paths.values()].map(hops));
  return [...paths.values()].filter((path) => hops(path) === fewest).slice(0, MOST_PATHS);
}
