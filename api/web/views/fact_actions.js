import { NOW, go } from "../address.js";
import { ask } from "../api.js";
import { change } from "../changes.js";
import { action, confirmThen, count, field, h } from "../dom.js";
import { day } from "../times.js";

const RETRACT = "mutation($project: String!, $id: ID!) { retractFact(project: $project, id: $id) { state } }";
const PIN = "mutation($project: String!, $id: ID!) { pin(project: $project, id: $id) { state } }";
const UNPIN = "mutation($project: String!, $id: ID!) { unpin(project: $project, id: $id) { state } }";
const END =
  "mutation($project: String!, $id: ID!, $at: DateTime) { endFact(project: $project, id: $id, at: $at) { state } }";
const CORRECT = `mutation($project: String!, $id: ID!, $text: String, $validFrom: DateTime, $validTo: DateTime, $reason: String) {
  correctFact(project: $project, id: $id, text: $text, validFrom: $validFrom, validTo: $validTo, reason: $reason) { state ids } }`;
const PREVIEW = `query($project: String!, $ids: [ID!]) {
  forgetPreview(project: $project, ids: $ids) { observations facts sentences examples } }`;
const FORGET = "mutation($project: String!, $ids: [ID!]!) { forget(project: $project, ids: $ids) { state } }";

const quoted = (text) => h("blockquote.text", text);

function correct(project, { id, text, validFrom, validTo, reason, trust }) {
  const shown = { text, validFrom: day(validFrom), validTo: day(validTo ?? ""), reason: reason ?? "" };
  const date = (name) => h("input", { name, type: "date", value: shown[name], required: name === "validFrom" });
  const body = [
    field("Sentence", h("textarea", { name: "text", required: true, rows: 3 }, text)),
    trust !== "APPROVED" && [
      field("True since", date("validFrom")),
      h("p.hint", "If something else became true later, give that date. The old sentence then holds until it."),
      field("True until (empty if it still is)", date("validTo")),
    ],
    field("Reason (optional)", h("input", { name: "reason", value: shown.reason })),
  ];
  confirmThen({ title: "Correct this fact", body, verb: "Save correction" }, (values) => {
    // A date that was left alone keeps its time of day.
    const edited = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== shown[name]));
    if (edited.validTo === "") edited.validTo = null;
    if (values.validTo && values.validTo < values.validFrom) throw new Error("The end is before the start.");
    return change(CORRECT, { project, id, ...edited }, ({ ids }) => go("fact", { id: ids[0], ...NOW }));
  });
}

function end(project, { id, text }) {
  const body = [
    quoted(text),
    h("p", "It was true, and has stopped being so."),
    field("Ended on (now, if empty)", h("input", { name: "at", type: "date" })),
  ];
  confirmThen({ title: "End this fact", body, verb: "End it" }, ({ at }) =>
    change(END, { project, id, at: at || null }),
  );
}

function retract(project, { id, text }) {
  const body = [quoted(text), h("p", "It was never true. Its history keeps that it was once believed.")];
  confirmThen({ title: "Retract this fact", body, verb: "Retract it" }, () => change(RETRACT, { project, id }));
}

// Each record has its `id` and its `project`.
export async function forgetAll(records, then) {
  const lots = [...Map.groupBy(records, ({ project }) => project)].map(([project, own]) => ({
    project,
    ids: own.map(({ id }) => id),
  }));
  const previews = await Promise.all(lots.map(async (lot) => (await ask(PREVIEW, lot)).forgetPreview));
  const total = (name) => previews.reduce((sum, preview) => sum + preview[name], 0);
  const [facts, examples] = [total("facts"), previews.flatMap((preview) => preview.examples)];
  const erased = `${count(facts, "fact")}, ${count(total("observations"), "observation")} and ${count(total("sentences"), "source sentence")}`;
  const body = [
    h(".stack.lane", examples.map(quoted)),
    facts > examples.length && h("p.hint", `And ${count(facts - examples.length, "more fact")}.`),
    h("p", `This erases ${erased}, from history too. It cannot be undone.`),
  ];
  confirmThen(
    { title: "Forget for good", body, verb: records.length > 1 ? "Forget them" : "Forget it", danger: true },
    async () => {
      for (const lot of lots) await change(FORGET, lot, lot === lots.at(-1) ? then : () => {});
    },
  );
}

export const forget = (project, id) => forgetAll([{ project, id }], () => go("search"));

// Only those that apply to it as it stands.
export function factActions(project, fact) {
  const { id, standing, holds, recordedTo } = fact;
  const pinning = () => change(standing.pinned ? UNPIN : PIN, { project, id });
  return h(
    ".actions",
    !recordedTo && action("Correct", () => correct(project, fact)),
    holds && action("End", () => end(project, fact)),
    !recordedTo && action("Retract", () => retract(project, fact)),
    holds && action(standing.pinned ? "Unpin" : "Pin", pinning),
    action("Forget", () => forget(project, id), { class: "risky" }),
  );
}
