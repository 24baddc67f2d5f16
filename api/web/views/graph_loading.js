// From what the graph view's address says to a scene, and to the stops of its sliders.

import { empty } from "../dom.js";
import { around, doubtOf, isRecordId, landmarks, pathsBetween, versionsOf } from "./graph_data.js";
import { KINDS } from "./graph_look.js";
import { Scene, shortest } from "./graph_scene.js";

const MOST_HISTORIES = 32;
const NO_FACT = "No fact holds here at this time. Move the time controls, or add one with `everwhen remember TEXT`.";
const NO_LINK = "Nothing is linked to it at this time. Move the time controls.";
const NO_PATH = "No path of up to six hops joins them at this time.";

// Answers are kept while the clocks and the kinds of link stay, so that expanding asks for one thing only.
export function loader(project) {
  let [kept, keptFor] = [new Map(), null];
  return async ({ entity, open, hide, from, to, validAt, knownAt }) => {
    const asOf = { validAt, knownAt };
    const variables = { project, asOf, via: Object.keys(KINDS).filter((kind) => !hide.includes(kind)) };
    if (keptFor !== JSON.stringify(variables)) [kept, keptFor] = [new Map(), JSON.stringify(variables)];
    const once = async (key, load) => kept.get(key) ?? kept.set(key, await load()).get(key);
    const near = (names) =>
      Promise.all(names.map((name) => variables.via.length > 0 && once(name, () => around(name, variables))));
    const overview = !entity.length && once(null, () => landmarks({ project, asOf }));
    const [whole, starts, opened] = await Promise.all([overview, near(entity), near(open)]);
    const scene = new Scene(
      whole.things,
      whole.links?.filter(({ kind }) => !hide.includes(kind)),
    );
    for (const found of starts.filter(({ centre }) => centre)) {
      scene.roots.add(found.centre.key);
      scene.expand(found);
    }
    // What was reached through something that is collapsed since goes with that.
    for (const found of opened) if (scene.things.has(found.centre?.key)) scene.expand(found);
    const start = from ?? entity[0];
    const doubts = async (names) => (await Promise.all(names.map((name) => doubtOf(project, name)))).join(" ").trim();
    if (!(start && to)) {
      const isBare = entity.length ? !scene.links.length : !scene.things.size;
      return { scene, lack: isBare && ((await doubts(entity)) || empty(entity.length ? NO_LINK : NO_FACT)) };
    }
    const along = (via) =>
      via.length ? once([start, to, via].join("\n"), () => pathsBetween(start, to, { ...variables, via })) : [];
    // Turns that happen to name the same thing join almost anything, so they are the last resort.
    const sure = shortest(await along(variables.via.filter((kind) => kind !== "MENTION")), scene.route(start, to));
    const paths = sure.length || hide.includes("MENTION") ? sure : await along(variables.via);
    const way = new Scene([], paths.flat());
    for (const path of paths) way.roots.add(path[0].near.key).add(path.at(-1).far.key);
    return { scene: way, paths, lack: !paths.length && ((await doubts([start, to])) || empty(NO_PATH)) };
  };
}

// The sliders stop wherever something in view changed.
export function stopper(project, valid, known) {
  const asked = new Set();
  return async (scene) => {
    const [facts, roots] = [scene.ofType("Fact"), [...scene.roots].filter((key) => !isRecordId(key))];
    const subjects = [...new Set([...roots, ...facts.flatMap(({ subject }) => subject?.name ?? [])])];
    // A sentence has no subject whose history would hold it, or what it replaced.
    const ids = facts.flatMap((fact) => [...fact.replaces, ...(fact.subject ? [] : [fact])].map(({ id }) => id));
    const unasked = (keys) =>
      keys
        .filter((key) => !asked.has(key))
        .slice(0, MOST_HISTORIES)
        .filter((key) => asked.add(key));
    const fresh = [...unasked(subjects).map((subject) => ({ subject })), ...unasked(ids).map((id) => ({ id }))];
    const histories = await Promise.allSettled(fresh.map((which) => versionsOf(project, which)));
    const versions = [...facts, ...histories.flatMap(({ value }) => value ?? [])];
    const happened = scene.ofType("Exchange", "Observation").map(({ at }) => at);
    valid.addStops([...happened, ...versions.flatMap((each) => [each.validFrom, each.validTo])]);
    known.addStops(versions.flatMap((each) => [each.recordedFrom, each.recordedTo]));
  };
}
