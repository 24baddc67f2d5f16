import { go, refresh } from "../address.js";
import { ask } from "../api.js";
import { action, confirmThen, count, field, h } from "../dom.js";

const RETRACT = "mutation($project: String!, $id: ID!) { retractFact(project: $project, id: $id) { state } }";
const PIN = "mutation($project: String!, $id: ID!) { pin(project: $project, id: $id) { state } }";
const UNPIN = "mutation($project: String!, $id: ID!) { unpin(project: $project, id: $id) { state } }";
const END =
  "mutation($project: String!, $id: ID!, $at: DateTime) { endFact(project: $project, id: $id, at: $at) { state } }";
const REMEMBER =
  "mutation($project: String!, $fact: FactInput!) { remember(project: $project, facts: [$fact]) { ids } }";
const PREVIEW =
  "query($project: String!, $id: ID!) { forgetPreview(project: $project, ids: [$id]) { observations facts sentences } }";
const FORGET = "mutation($project: String!, $id: ID!) { forget(project: $project, ids: [$id]) { state } }";

function correct(project, fact) {
  const { id, kind, tags, subject, predicate, negated, exclusive } = fact;
  const side = subject && predicate && (fact.object ? "object" : fact.value != null && "value");
  const body = [
    side
      ? field(
          `${subject.name} ${predicate.replaceAll("_", " ")}`,
          h("input", { name: side, required: true, value: fact.object?.name ?? fact.value }),
        )
      : field("What is true instead", h("textarea", { name: "text", required: true, rows: 3 }, fact.text)),
    field("True since (now, if empty)", h("input", { name: "validFrom", type: "date" })),
    field("Reason (optional)", h("input", { name: "reason" })),
  ];
  confirmThen({ title: "Correct this fact", body, verb: "Save correction" }, async (values) => {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    const slot = side ? { subject: subject.name, predicate, negated, exclusive } : {};
    const { remember } = await ask(REMEMBER, { project, fact: { ...slot, ...given, kind, tags, supersedes: id } });
    go("fact", { id: remember.ids[0] });
  });
}

function end(project, id) {
  const body = [
    h("p", "It was true, and has stopped being so."),
    field("Ended on (now, if empty)", h("input", { name: "at", type: "date" })),
  ];
  confirmThen({ title: "End this fact", body, verb: "End it" }, ({ at }) =>
    ask(END, { project, id, at: at || null }).then(refresh),
  );
}

function retract(project, id) {
  const body = h("p", "It was never true. Its history keeps that it was once believed.");
  confirmThen({ title: "Retract this fact", body, verb: "Retract it" }, () =>
    ask(RETRACT, { project, id }).then(refresh),
  );
}

export async function forget(project, id) {
  const { facts, observations, sentences } = (await ask(PREVIEW, { project, id })).forgetPreview;
  const erased = `${count(facts, "fact")}, ${count(observations, "observation")} and ${count(sentences, "source sentence")}`;
  const body = h("p", `This erases ${erased}, from history too. It cannot be undone.`);
  confirmThen({ title: "Forget for good", body, verb: "Forget it", danger: true }, () =>
    ask(FORGET, { project, id }).then(() => go("search")),
  );
}

export function factActions(project, fact) {
  const { id, standing } = fact;
  return h(
    ".actions",
    action("Correct", () => correct(project, fact)),
    action("End", () => end(project, id)),
    action("Retract", () => retract(project, id)),
    action(standing.pinned ? "Unpin" : "Pin", () =>
      ask(standing.pinned ? UNPIN : PIN, { project, id }).then(refresh),
    ),
    action("Forget", () => forget(project, id), { class: "risky" }),
  );
}
