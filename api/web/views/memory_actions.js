// Choosing rows in the Memory view, acting on them, and taking that back.

import { href, refresh } from "../address.js";
import { ask } from "../api.js";
import { change } from "../changes.js";
import { count, failure, fill, h } from "../dom.js";
import { forgetAll } from "./fact_actions.js";
import { AS_THEY_ARE } from "./memory_queries.js";

const CURATE = `mutation($project: String!, $ids: [ID!]!, $action: Curation!) {
  curate(project: $project, ids: $ids, action: $action) { state } }`;
const CORRECT = `mutation($project: String!, $id: ID!, $text: String) {
  correctFact(project: $project, id: $id, text: $text) { state ids } }`;
const FACT_STATED_BY = "query($project: String!, $id: ID!) { why(project: $project, id: $id) { id } }";
// For each state of a row: what sets it, and what clears it.
const SWITCHES = {
  kept: [
    { action: "KEEP", label: "Keep", done: "Kept", title: "You have read it, and it is right" },
    { action: "UNKEEP", label: "Unkeep", done: "No longer keeping" },
  ],
  pinned: [
    { action: "PIN", label: "Pin", done: "Pinned", title: "Tell it to every session" },
    { action: "UNPIN", label: "Unpin", done: "Unpinned" },
  ],
  retracted: [
    { action: "RETRACT", label: "Retract", done: "Retracted", title: "It was never true" },
    { action: "REINSTATE", label: "Reinstate", done: "Reinstated" },
  ],
};
const MOST_IN_AN_ADDRESS = 100;
// By project. They outlast a change of filter.
const undoing = new Map();
// What was still to be said when the view was drawn anew.
let unsaid = null;

// What a switch would do to these rows: it sets the state, unless all of them have it.
function plan(state, rows) {
  const open = rows.filter((row) => state === "retracted" || !row.state.retracted);
  const without = open.filter((row) => !row.state[state]);
  const [step, back] = without.length ? SWITCHES[state] : SWITCHES[state].toReversed();
  return { step, back, rows: without.length ? without : open };
}

export class Curator {
  rows = [];
  bar = h(".dock");
  #watchers = [];
  #lastPicked = null;
  #message = unsaid;
  #queue = Promise.resolve();

  constructor(project, signal) {
    Object.assign(this, { project, signal });
    unsaid = null;
    if (!undoing.has(project)) undoing.set(project, []);
    this.undos = undoing.get(project);
    this.status = h("span.grow", { role: "status" });
    this.watch(() => this.#drawBar());
  }

  watch = (watcher) => this.#watchers.push(watcher);
  changed = () => this.#watchers.forEach((watcher) => watcher());
  selected = () => this.rows.filter((row) => row.isSelected);

  select(rows, isSelected) {
    for (const row of rows) row.select(isSelected);
    this.changed();
  }

  pick(row, asRange = false) {
    const ends = [row, (asRange && this.#lastPicked) || row].map((each) => this.rows.indexOf(each));
    this.#lastPicked = row;
    this.select(this.rows.slice(Math.min(...ends), Math.max(...ends) + 1), !row.isSelected);
  }

  buttons(rows) {
    const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
    const switches = Object.keys(SWITCHES).map((state) => {
      const { step, rows: concerned } = plan(state, rows);
      return concerned.length > 0 && button(step.label, () => this.flip(state, rows), { title: step.title });
    });
    return [switches, button("Forget", () => this.forget(rows), { class: "risky", title: "Erase it for good" })];
  }

  flip(state, chosen) {
    const { step, back, rows } = plan(state, chosen);
    if (!rows.length) return;
    this.#inTurn(async () => {
      // A key that was pressed twice has nothing left to do the second time.
      const ids = rows
        .filter((row) => row.state[state] === (step === SWITCHES[state][1]))
        .map((row) => row.state.fact.id);
      if (!ids.length || !(await this.#curate(step, ids))) return;
      const facts = count(ids.length, "fact");
      this.undos.push(async (now) => (await now.#curate(back, ids)) && `Undone. ${back.done} ${facts}.`);
      this.select(chosen, false);
      return `${step.done} ${facts}.`;
    });
  }

  async correct(row, text) {
    const { id, project, text: before } = row.state.fact;
    const corrected = await this.#reword(project, id, text);
    if (!corrected) return row.set();
    // Putting the sentence back may give the fact yet another id, which earlier steps to undo do not know.
    const earlier = this.undos.splice(0);
    this.undos.push(async (now) => {
      const restored = await now.#reword(project, corrected, before);
      if (restored === id) this.undos.unshift(...earlier);
      return restored && "Undone. The sentence is as it was.";
    });
    this.#say("Corrected.");
  }

  forget(rows) {
    const facts = rows.map((row) => row.state.fact);
    // It may take other facts along, and nothing that was done to them can be undone.
    const erased = () => (this.undos.splice(0), refresh());
    if (rows.length) this.#inTurn(() => forgetAll(facts, erased).then(() => null));
  }

  undo() {
    this.#inTurn(async () => {
      const step = this.undos.at(-1);
      if (!step) return "There is nothing to undo.";
      // One that is refused, as in an outage, can be tried again.
      const message = await step(this);
      this.undos.splice(this.undos.indexOf(step), 1);
      return message;
    });
  }

  // Keys come faster than answers, so each waits for the one before. `act` gives what to say.
  #inTurn(act) {
    this.#queue = this.#queue.then(act).then(
      (message) => message && this.#say(message),
      (error) => this.#say(failure(error)),
    );
  }

  // These two give nothing while the change is only queued.
  async #curate({ action }, ids) {
    let isApplied = false;
    await change(CURATE, { project: this.project, ids, action }, () => (isApplied = true));
    if (isApplied) await this.#reread(new Map(ids.map((id) => [id, id])));
    return isApplied;
  }

  async #reword(project, id, text) {
    let corrected;
    await change(CORRECT, { project, id, text }, ({ ids }) => ([corrected] = ids));
    if (!corrected) return null;
    const { why } = await ask(FACT_STATED_BY, { project, id: corrected });
    await this.#reread(new Map([[id, why.id]]));
    return why.id;
  }

  // Rows show what the graph says, not what was asked of it. `ids` leads from a row's fact to the one now in its place.
  async #reread(ids) {
    const rows = this.rows.filter((row) => ids.has(row.state.fact.id));
    if (rows.length < ids.size) return this.signal.aborted || refresh();
    const { nodes } = (await ask(AS_THEY_ARE, { project: this.project, ids: [...ids.values()] })).memory;
    const standing = new Map(nodes.map((entry) => [entry.fact.id, entry]));
    for (const row of rows) {
      const entry = standing.get(ids.get(row.state.fact.id));
      row.set({ ...entry, ...entry?.fact.standing, retracted: !entry });
    }
    dispatchEvent(new Event("curated"));
  }

  #say(message) {
    this.#message = message;
    if (this.signal.aborted) unsaid = message;
    this.changed();
  }

  #drawBar() {
    const rows = this.selected();
    const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
    const id = rows.map((row) => row.state.fact.id);
    const sharing = id.length <= MOST_IN_AN_ADDRESS && h("a", { href: href("share", { id }) }, "Share");
    const chosen = h(
      ".tally",
      { role: "toolbar", "aria-label": "Selected facts" },
      h("strong.grow", `${rows.length.toLocaleString()} selected`),
      sharing,
      this.buttons(rows),
      button("×", () => this.select(rows, false), { "aria-label": "Select none" }),
    );
    const said = h(
      ".tally",
      { hidden: !this.#message },
      fill(this.status, this.#message),
      this.undos.length > 0 && button("Undo", () => this.undo()),
      button("×", () => this.#say(null), { "aria-label": "Dismiss" }),
    );
    fill(this.bar, said, rows.length > 0 && chosen).hidden = !rows.length && !this.#message;
  }
}
