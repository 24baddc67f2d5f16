// A slider whose stops are the moments at which something changed, and a box for any other moment.
// A linear scale would not do: an import records years of facts within a second.

import { h } from "../dom.js";
import { distinct, micros, second } from "../times.js";

export function timeControl(label, hint, chosen, onChange) {
  let stops = [];
  const choose = (time) => {
    chosen = time || null;
    show();
    onChange(chosen);
  };
  const slider = h("input", { type: "range", min: 0, "aria-label": label, oninput: () => choose(stops[slider.value]) });
  const box = h("input", {
    type: "datetime-local",
    step: 1,
    max: "9999-12-31T00:00",
    "aria-label": `${label}, exactly`,
    onchange: () => choose(box.value),
  });
  const now = h("button", { "aria-label": `${label} now`, onclick: () => choose(null) }, "Now");
  const [reading, first] = [h("output"), h("span")];

  function show() {
    slider.max = stops.length;
    slider.value = chosen ? stops.findLastIndex((stop) => micros(stop) <= micros(chosen)) : stops.length;
    reading.textContent = chosen ? second(chosen) : "now";
    slider.setAttribute("aria-valuetext", reading.textContent);
    first.textContent = stops.length ? second(stops[0]) : "";
    if (document.activeElement !== box)
      box.value = chosen?.length === 10 ? `${chosen}T00:00` : (chosen?.slice(0, 19) ?? "");
  }

  show();
  return {
    element: h(
      ".card.time-control",
      h(".row", h("strong", label), reading, h("span.hint.grow", hint), box, now),
      slider,
      h(".foot.hint", first, "now"),
    ),
    addStops(times) {
      stops = distinct([...stops, ...times]);
      show();
    },
  };
}
