// What each thing and each kind of link is called and looks like, and how a scene becomes nodes and edges.

import { href } from "../address.js";
import { words } from "../dom.js";
import { edge, node } from "../drawing.js";
import { factHref, plainly, turnHref } from "../records.js";
import { day } from "../times.js";
import { touches } from "./graph_scene.js";

// The name in the legend, and the classes of the line.
export const KINDS = {
  TRIPLE: ["subject or object", "accent"],
  ABOUT: ["is about", "accent"],
  CODE: ["is tied to", "accent dashed"],
  SUPERSEDES: ["replaced", "warn"],
  TASK: ["task", "task"],
  FIX: ["error and fix", "bad"],
  COMMIT: ["led to or reverts", "work dashed"],
  CHANGED: ["changed", "work"],
  EVIDENCE: ["was stated in", "dashed"],
  EXCHANGE: ["came up in or comes back to", ""],
  MENTION: ["names", "dotted"],
};
const LANES = ["Conversations and other work", "Decisions and other facts", "Code and other things"];
const LETTERS = [38, 56, 42];
const TURNS = { USER: "prompt", ASSISTANT: "reply", DOCUMENT: "document", TOOL: "failure" };

// Its `noun`, `text`, `tone` and `lane`, and the `page` that shows it whole.
export function looks(thing) {
  switch (thing.type) {
    case "Entity":
      return { noun: thing.sort ?? "entity", text: thing.name, tone: "accent", lane: 2 };
    case "Fact": {
      const tone = !thing.holds ? "warn" : thing.kind === "DECISION" ? "strong" : "plain";
      return { noun: words(thing.kind), text: thing.text, tone, lane: 1, page: factHref(thing) };
    }
    case "Exchange": {
      const [turn] = thing.opening;
      const text = thing.commit
        ? `${thing.commit.slice(0, 7)} ${turn?.text.split("\n")[0]}`
        : (turn?.text ?? "Tool calls");
      return { noun: words(thing.form), text, tone: "work", lane: 0, page: turn && turnHref(turn) };
    }
    case "Observation": {
      const [text, tone] = [thing.command ?? thing.title ?? thing.text, thing.role === "TOOL" ? "bad" : "plain"];
      return { noun: TURNS[thing.role], text, tone, lane: 0, page: turnHref(thing) };
    }
    default:
      return { noun: "task", text: thing.task, tone: "task", lane: 0, page: href("work") };
  }
}

function box(scene, thing) {
  const { text, tone, lane } = looks(thing);
  const marks = [tone, scene.open.has(thing.key) && "open", scene.roots.has(thing.key) && "root"];
  const dated = thing.at && !thing.commit ? `${day(thing.at)} · ${text}` : text;
  return node(
    thing.key,
    lane === 2 ? text : plainly(dated),
    marks.filter(Boolean).join(" "),
    { key: thing.key, lane },
    LETTERS[lane],
  );
}

// A line from its subject to its object or value, for a fact that has no other link in view.
function asLine(scene, fact, links) {
  const own = links.filter((link) => touches(link, fact.key));
  const [subject, object] = ["has the subject", "has the object"].map((wanted) =>
    own.find(({ verb }) => verb === wanted),
  );
  const isAlone = own.every(({ kind }) => kind === "TRIPLE") && !scene.open.has(fact.key) && !scene.roots.has(fact.key);
  if (!isAlone || !subject || !(object || fact.value)) return null;
  const [value, data] = [`value ${fact.key}`, { key: fact.key }];
  const line = edge(fact.key, subject.target.key, object?.target.key ?? value, words(fact.predicate), "", data);
  return object ? [line] : [node(value, fact.value, "plain", data), line];
}

// Triples alone read best as a tree of entities. Otherwise `paths` run downwards, or each sort of thing has its lane.
export function pictureOf(scene, paths) {
  const { links } = scene;
  const [entities, records] = [scene.ofType("Entity"), scene.ofType("Fact", "Exchange", "Observation", "Task")];
  const lines = records.map((record) => asLine(scene, record, links));
  if (lines.every(Boolean)) return { elements: [...entities.map((each) => box(scene, each)), ...lines.flat()] };
  const line = ({ kind, verb, source, target }) =>
    edge([kind, source.key, target.key].join("\n"), source.key, target.key, paths ? verb : "", KINDS[kind][1]);
  const elements = [...[...scene.things.values()].map((each) => box(scene, each)), ...links.map(line)];
  if (!paths) return { elements, lanes: LANES };
  return { elements, chains: paths.map((path) => [path[0].near.key, ...path.map(({ far }) => far.key)]) };
}
