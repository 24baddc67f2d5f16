// Going through the Memory view by keyboard.

import { h } from "../dom.js";
import { factHref } from "../records.js";

const KEYS = [
  ["j k ↓ ↑", "Next or previous fact"],
  ["x", "Select it; with Shift, all up to it"],
  ["a", "Select all that are shown"],
  ["Esc", "Select none"],
  ["e", "Edit its sentence"],
  ["o Enter", "Open its history"],
  ["y", "Keep"],
  ["p", "Pin"],
  ["r", "Retract"],
  ["f", "Forget"],
  ["u", "Undo"],
  ["/", "Filter by words"],
];

export function keyHelp() {
  const lines = KEYS.map(([keys, what]) =>
    h(
      "tr",
      h(
        "td",
        keys.split(" ").map((key) => h("kbd", key)),
      ),
      h("td", what),
    ),
  );
  const note = h("p.hint", "Keep, pin, retract and forget act on the selected facts, or else on the one in focus.");
  const close = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const dialog = h(
    "dialog",
    { "aria-label": "Keyboard shortcuts", onclose: () => dialog.remove() },
    h(".stack", h("h2", "Keyboard shortcuts"), h("table", lines), note, h(".actions", close)),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function listenToKeys(curator, { signal, search, showMore }) {
  const onKey = (event) => {
    const { target, shiftKey } = event;
    const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (isTyping || (isChord && !isUndo) || document.querySelector("dialog")) return;
    const { rows } = curator;
    const row = rows.find((each) => each.element.contains(target));
    const chosen = curator.selected().length ? curator.selected() : row ? [row] : [];
    const move = (step) => {
      const inView = rows.find((each) => each.element.getBoundingClientRect().top >= 0);
      const next = row ? rows[rows.indexOf(row) + step] : inView;
      if (next) next.element.focus({ preventScroll: true });
      else if (step > 0 && !showMore.hidden) showMore.click();
      next?.element.scrollIntoView({ block: "nearest" });
    };
    const open = () => row && (location.hash = factHref(row.state.fact));
    const acts = {
      j: () => move(1),
      k: () => move(-1),
      x: () => row && curator.pick(row, shiftKey),
      a: () => curator.select(rows, curator.selected().length < rows.length),
      escape: () => curator.select(rows, false),
      e: () => row?.edit(),
      o: open,
      y: () => curator.flip("kept", chosen),
      p: () => curator.flip("pinned", chosen),
      r: () => curator.flip("retracted", chosen),
      f: () => curator.forget(chosen),
      u: () => curator.undo(),
      "/": () => search.focus(),
      "?": keyHelp,
      ...(row && { arrowdown: () => move(1), arrowup: () => move(-1) }),
      ...(row?.element === target && { enter: open, " ": () => curator.pick(row, shiftKey) }),
    };
    const act = acts[isUndo ? "u" : event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    // Only moving repeats while a key is held.
    if (!event.repeat || /^(j|k|Arrow.*)$/.test(event.key)) act();
  };
  document.addEventListener("keydown", onKey, { signal });
}
