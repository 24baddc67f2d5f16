// The frame: navigation, the choice of project, and showing the view that the address names.

import { FRONT_PAGE, current, go, href, refresh, replace } from "./address.js";
import { projectNames } from "./api.js";
import { clearNews, isQueued } from "./changes.js";
import { empty, failure, fill, h } from "./dom.js";
import { watchHealth } from "./health.js";
import { conversation } from "./views/conversation.js";
import { cypher } from "./views/cypher.js";
import { fact } from "./views/fact.js";
import { graph } from "./views/graph.js";
import { live } from "./views/live.js";
import { memory } from "./views/memory.js";
import { review } from "./views/review.js";
import { search } from "./views/search.js";
import { share } from "./views/share.js";
import { story } from "./views/story.js";
import { told } from "./views/told.js";
import { work } from "./views/work.js";

// The navigation, in order: what to go through, ways to look things up, what waits for a person, and the tools.
const GROUPS = [
  { memory, told },
  { search, story, graph },
  { review, work, share },
  { live, cypher },
];
const TABS = Object.assign({}, ...GROUPS);
// These are reached by links.
const PAGES = { fact, conversation };
const VIEWS = new Map(Object.entries({ ...TABS, ...PAGES }));
const NO_PROJECT =
  "Nothing is remembered yet. Run `everwhen install` to connect your agents, or `everwhen import` to bring in past sessions.";
const PROJECTS_MILLISECONDS = 10000;
const OUTAGES = ["DAEMON_UNAVAILABLE", "UNAVAILABLE_RETRY"];

const [main, nav, chooser] = ["main", "nav", "#project"].map((selector) => document.querySelector(selector));
const titled = (name) => name[0].toUpperCase() + name.slice(1);
let projects = [];
let showing = new AbortController();
let awaitsRecovery = false;
let shownPlace = null;
let projectsDueAt = 0;

function placeInAddress() {
  const { view, params } = current();
  params.delete("limit");
  params.sort();
  return `${view}?${params}`;
}

function showFrame(view, project) {
  const tab = (name) => h("a", { href: href(name), "aria-current": name === view && "page" }, titled(name));
  const playground = h("a", { href: `/graphql#${new URLSearchParams(project ? { project } : {})}` }, "Playground");
  const groups = GROUPS.map((group) => h("span", Object.keys(group).map(tab)));
  groups.at(-1).append(playground);
  fill(nav, groups);
  const names = [...new Set([project, ...projects])].filter(Boolean).sort();
  fill(
    chooser,
    names.map((name) => h("option", { value: name, selected: name === project }, name)),
  );
  chooser.hidden = !names.length;
  document.title = [titled(view), project, "everwhen"].filter(Boolean).join(" · ");
}

const showCurrentFrame = () => showFrame(current().view, current().params.get("project"));

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const page = h("div");
  // A dialog is about what was in view.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  clearNews();
  // While the same view loads again it keeps its height, and so its place.
  main.style.minHeight = placeInAddress() === shownPlace ? `${main.offsetHeight}px` : "";
  const keptScroll = main.style.minHeight ? scrollY : null;
  fill(main, page).setAttribute("aria-busy", "true");
  awaitsRecovery = false;
  try {
    if (!current().params.get("project")) {
      projects = await projectNames();
      if (signal.aborted) return;
      replace(current().view, { ...Object.fromEntries(current().params), project: projects[0] });
    }
    const { view, params } = current();
    const project = params.get("project");
    showFrame(view, project);
    awaitsRecovery = !project;
    if (!project) fill(page, empty(NO_PROJECT));
    else if (!VIEWS.has(view)) fill(page, empty("There is no such view. Choose one above."));
    else await VIEWS.get(view)(page, { project, params, signal });
  } catch (error) {
    if (signal.aborted) return;
    awaitsRecovery = OUTAGES.includes(error.code);
    page.append(failure(error));
  }
  if (signal.aborted) return;
  shownPlace = placeInAddress();
  main.style.minHeight = "";
  if (keptScroll !== null) scrollTo(scrollX, keptScroll);
  main.removeAttribute("aria-busy");
  if (document.activeElement === document.body)
    (page.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function switchTheme() {
  const dark = (localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "")) === "dark";
  document.documentElement.dataset.theme = localStorage.theme = dark ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}

async function offerProjects() {
  projectsDueAt = Date.now() + PROJECTS_MILLISECONDS;
  const before = [...projects].sort().join();
  projects = await projectNames().catch(() => projects); // The banner tells of a failure.
  if ([...projects].sort().join() !== before) showCurrentFrame();
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
document.querySelector("#theme").onclick = switchTheme;
document.querySelector("#skip").onclick = () => main.focus();
chooser.onchange = () => go(current().view in TABS ? current().view : FRONT_PAGE, { project: chooser.value });
addEventListener("hashchange", show);
addEventListener("addresschange", showCurrentFrame);
watchHealth(document.querySelector("#banner"), (recovered) => {
  if (recovered || Date.now() >= projectsDueAt) offerProjects();
  const typed = [...main.querySelectorAll("form input, form textarea")].some((box) => box.value !== box.defaultValue);
  // The Live view mends itself, and its feed cannot be had again.
  const isBehind = awaitsRecovery || isQueued() || (recovered && current().view !== "live");
  if (isBehind && !document.querySelector("dialog") && !typed) refresh();
});
if (current().params.get("project")) offerProjects();
show();
