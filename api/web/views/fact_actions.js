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
const PREVIEW = `query($project: String!, $id: ID!) {
  forgetPreview(project: $project, ids: [$id]) { observations facts sentences examples } }`;
const FORGET = "mutation($project: String!, $id: ID!) { forget(project: $project, ids: [$id]) { state } }";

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

export async function forget(project, id) {
  const { facts, observations, sentences, examples } = (await ask(PREVIEW, { project, id })).forgetPreview;
  const erased = `${count(facts, "fact")}, ${count(observations, "observation")} and ${count(sentences, "source sentence")}`;
  const body = [
    examples.map(quoted),
    facts > examples.length && h("p.hint", `And ${count(facts - examples.length, "more fact")}.`),
    h("p", `This erases ${erased}, from history too. It cannot be undone.`),
  ];
  confirmThen({ title: "Forget for good", body, verb: "Forget it", danger: true }, () =>
    change(FORGET, { project, id }, () => go("search")),
  );
}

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
