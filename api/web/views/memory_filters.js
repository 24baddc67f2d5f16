// The Memory view's filters. The address holds them, and each value shows how many facts it leaves.

import { href } from "../address.js";
import { ask } from "../api.js";
import { clip, form, h, words } from "../dom.js";
import { COUNTS } from "./memory_queries.js";

const TRUST = { APPROVED: "approved", USER: "a person's word", AGENT: "an agent's" };
const MENUS = {
  kind: { label: "Kind", any: "Any kind", show: words },
  source: { label: "Source", any: "Any source" },
  trust: { label: "Trust", any: "Any trust", show: (name) => TRUST[name] },
  branch: { label: "Branch", any: "Any branch" },
};
const STATES = {
  NEW: "New",
  STALE: "The code has changed",
  NOT_KEPT: "Not kept yet",
  KEPT: "Kept",
  PINNED: "Pinned",
  KEPT_OUT: "No longer told",
};
const LISTED = [...Object.keys(MENUS), "subject"];
const FIRST_SUBJECTS = 12;
let lastUsed = null;

export const filterOf = (params) =>
  Object.fromEntries([...LISTED, "only", "words"].map((name) => [name, params.get(name)]).filter(([, value]) => value));

export function filterBar(found, params, apply) {
  // The view is drawn anew, and the keyboard goes on where it was.
  const wasUsed = lastUsed;
  lastUsed = null;
  const submit = (values) => {
    lastUsed = document.activeElement.name;
    apply({ ...filterOf(params), ...values });
  };
  const menu = ([name, { label, any, show = (value) => clip(value, 40) }]) => {
    const chosen = params.get(name);
    const isListed = !chosen || found[name].some((each) => each.name === chosen);
    const options = [...found[name], ...(isListed ? [] : [{ name: chosen, count: 0 }])].map(({ name: value, count }) =>
      h("option", { value, selected: value === chosen }, `${show(value)} (${count.toLocaleString()})`),
    );
    const attributes = { name, "aria-label": label, autofocus: name === wasUsed, onchange: () => bar.requestSubmit() };
    return h(chosen ? "select.chosen" : "select", attributes, h("option", { value: "" }, any), options);
  };
  const typed = h("input", {
    name: "words",
    type: "search",
    value: params.get("words"),
    placeholder: "Filter by words",
    "aria-label": "Filter by words",
    autofocus: wasUsed === "words",
    oninput: () => typed.value === "" && params.get("words") && bar.requestSubmit(),
  });
  const bar = form("filters", submit, typed, Object.entries(MENUS).map(menu));
  return bar;
}

export function sidebar(found, params, { project, filter, since }, signal) {
  const link = (name, value, label, number) => {
    const isChosen = params.get(name) === value;
    const address = href("memory", { ...filter, [name]: isChosen ? null : value });
    return h("a", { href: address, title: label, "aria-current": isChosen && "true" }, h("span", label), number);
  };
  const number = (value) => h("span.number", value?.toLocaleString());
  const numbers = Object.fromEntries(["ALL", ...Object.keys(STATES)].map((state) => [state, number()]));
  const show = ({ memory }) => {
    for (const [state, value] of Object.entries({ ...memory, ALL: memory.KEPT + memory.NOT_KEPT }))
      numbers[state].replaceChildren(value.toLocaleString());
  };
  // Finding the stale ones reads the whole history, so the page does not wait. The banner tells of a failure.
  const recount = () => ask(COUNTS, { project, filter, since }).then(show, () => {});
  recount();
  addEventListener("curated", recount, { signal });
  const states = Object.entries(STATES).map(([state, label]) => link("only", state, label, numbers[state]));
  const subjects = found.subject.map(({ name, count }) => link("subject", name, name, number(count)));
  const rest = subjects.slice(FIRST_SUBJECTS);
  const isAmongRest = rest.some((each) => each.hasAttribute("aria-current"));
  return h(
    "aside.menu",
    h(".choices", link("only", null, "Everything", numbers.ALL), states),
    subjects.length > 0 && h("h2", "Subjects"),
    h(
      ".choices",
      subjects.slice(0, FIRST_SUBJECTS),
      rest.length > 0 && h("details", { open: isAmongRest }, h("summary", "More subjects"), h(".choices", rest)),
    ),
  );
}
