// One fact in the Memory view: what it says, what can be done with it, and editing it in place.

import { current, href } from "../address.js";
import { badge, failure, fill, form, h, words } from "../dom.js";
import { factHref, longText, meta, sentence, turnHref } from "../records.js";
import { day } from "../times.js";

export class Row {
  isSelected = false;

  constructor({ fact, source, keptOut }, curator) {
    this.curator = curator;
    this.element = h("li.entry", { tabindex: -1 });
    this.set({ fact, source, keptOut, ...fact.standing, retracted: false });
  }

  set(changes) {
    this.state = { ...this.state, ...changes };
    this.#draw(this.#reading());
  }

  select(isSelected) {
    this.isSelected = this.box.checked = isSelected;
    this.element.classList.toggle("selected", isSelected);
  }

  edit() {
    if (this.state.retracted || this.element.querySelector("textarea")) return;
    const { text } = this.state.fact;
    const problem = h("div");
    const onkeydown = (event) => {
      if (event.key === "Escape") this.set();
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      editor.requestSubmit();
    };
    const box = h("textarea", { name: "text", required: true, "aria-label": "Sentence", onkeydown }, text);
    const save = h("button.primary", "Save");
    const submit = async () => {
      if (save.disabled) return;
      if (box.value.trim() === text) return this.set();
      save.disabled = true;
      await this.curator.correct(this, box.value).catch((error) => fill(problem, failure(error)));
      save.disabled = false;
    };
    const cancel = h("button", { type: "button", onclick: () => this.set() }, "Cancel");
    const hint = h("span.hint", "Its dates, reason, pin and evidence stay.");
    const editor = form("editor", submit, box, problem, h(".tally", save, cancel, hint));
    this.#draw(editor);
    box.focus();
    box.setSelectionRange(text.length, text.length);
  }

  #draw(body) {
    const hadFocus = this.element.contains(document.activeElement);
    const onclick = (event) => this.curator.pick(this, event.shiftKey);
    this.box = h("input", { type: "checkbox", "aria-label": "Select", checked: this.isSelected, onclick });
    fill(this.element, this.box, body).classList.toggle("retracted", this.state.retracted);
    if (hadFocus) this.element.focus({ preventScroll: true });
  }

  #reading() {
    const { fact, retracted } = this.state;
    const render = (shown) => h("p.text", { ondblclick: () => this.edit() }, sentence(shown));
    const addsReason = fact.reason && !fact.text.toLowerCase().includes(fact.reason.toLowerCase());
    const edit = !retracted && h("button", { type: "button", onclick: () => this.edit() }, "Edit");
    return h(
      ".body",
      longText(fact.text, render),
      addsReason && h("p.hint.text", `Reason: ${fact.reason}`),
      h(".beneath", this.#about(), h(".tools", edit, this.curator.buttons([this]))),
    );
  }

  #about() {
    const { fact, source, pinned, kept, keptOut, retracted } = this.state;
    const [turn] = fact.evidence;
    return meta(
      badge(words(fact.kind), fact.trust === "AGENT" ? "plain" : "accent"),
      retracted && badge("retracted", "warn"),
      fact.trust === "APPROVED" && badge("approved", "strong"),
      pinned && badge("pinned", "strong"),
      kept && badge("kept", "accent"),
      keptOut && h("a", { href: href("told", { marked: "all" }) }, badge("no longer told", "warn")),
      fact.movedOn && badge(fact.movedOn.note, "warn"),
      fact.unlanded && badge(fact.unlanded.note),
      fact.project !== current().params.get("project") &&
        badge(fact.project === "@user" ? "all projects" : `from ${fact.project}`),
      fact.trust === "AGENT" && "inferred",
      turn ? h("a", { href: turnHref(turn), title: "Where it was said" }, source) : source,
      h("a", { href: factHref(fact), title: "Its history and evidence" }, day(fact.validFrom)),
      fact.validTo && `until ${day(fact.validTo)}`,
    );
  }
}
