import { refresh } from "../address.js";
import { PAGE_INFO, ask, askAll, subscribe } from "../api.js";
import { change } from "../changes.js";
import { action, advised, badge, count, empty, fill, h, listOr, section, words } from "../dom.js";
import { canvas, edge, node } from "../drawing.js";
import { longText, meta } from "../records.js";
import { day, minute } from "../times.js";

const TASKS = `query($project: String!, $after: String) {
  tasks(project: $project, statuses: [OPEN, IN_PROGRESS, BLOCKED, DEFERRED], first: 500, after: $after) { ${PAGE_INFO} nodes {
    id key title description type priority status ready stale labels files claimedBy deferUntil
    blockedBy { id title } notes { text by at } } } }`;
const GOALS = `query($project: String!, $statuses: [GoalStatus!], $after: String) {
  goals(project: $project, statuses: $statuses, after: $after) { ${PAGE_INFO} nodes {
    id title doneWhen status reason iteration maxIterations warning
    steps { phase text action approach evidence next risky passed warning at } } } }`;
const GO_ON = `mutation($project: String!, $id: ID!, $reason: String!, $refuse: Boolean!) {
  setGoalStatus(project: $project, id: $id, status: ACTIVE, reason: $reason, refuse: $refuse) { state } }`;
const ACTIVITY = "subscription($project: String!) { activity(project: $project) { events { kind } } }";
const WORK_EVENTS = ["task", "goal", "step", "forget", "forget_project"];
const LOCKED = "To decide, sign in with `everwhen open --review`.";
const MOST_DRAWN = 200;
const COLUMNS = {
  Ready: "Nothing is ready. Add a task with `everwhen task add TITLE`.",
  Claimed: "Nobody is working on a task. An agent claims one before it starts.",
  Blocked: "No task waits for another.",
};
const TONES = { Ready: "", Claimed: "root", Blocked: "warn" };

const columnOf = (task) => (task.ready ? "Ready" : task.status === "IN_PROGRESS" ? "Claimed" : "Blocked");

function taskCard(task) {
  return h(
    "article.card",
    { id: task.id, tabindex: -1 },
    h("strong.text", task.title),
    meta(
      badge(`P${task.priority}`, task.priority < 2 ? "warn" : "plain"),
      task.type,
      task.labels,
      task.claimedBy && `claimed by ${task.claimedBy}`,
      task.stale && badge("stale", "warn"),
      task.deferUntil ? `deferred until ${day(task.deferUntil)}` : task.status === "DEFERRED" && "deferred",
      task.key && h("code", task.key),
      h("code", task.id),
      task.files,
    ),
    task.notes.map(({ text, by, at }) => h("p.text", text, h("span.hint", ` (${by}, ${minute(at)})`))),
    task.blockedBy.map(({ title }) => h("p.hint.text", `Waits for: ${title}`)),
    task.description !== "" && h("details", h("summary", "Description"), longText(task.description)),
  );
}

function decision(project, { id }, reviewer) {
  const choice = (label, reason, refuse) =>
    action(label, () => change(GO_ON, { project, id, reason, refuse }), { disabled: !reviewer });
  return h(
    ".actions",
    choice("Approve", "approved", false),
    choice("Go on without it", "refused", true),
    !reviewer && h("span.hint", advised(LOCKED)),
  );
}

function goalCard(project, goal, reviewer) {
  const detail = (label, text) => text && h("p.text.hint", `${label}: ${text}`);
  const outcome = ({ passed }) => passed != null && badge(passed ? "passed" : "failed", passed ? "accent" : "warn");
  const step = (each) =>
    h(
      "li",
      meta(badge(words(each.phase)), outcome(each), each.risky && badge("risky", "warn"), minute(each.at)),
      longText(each.text),
      each.action && h("p.text", h("code", each.action)),
      detail("Approach", each.approach),
      each.evidence.map((text) => detail("Evidence", text)),
      detail("Next", each.next),
      each.warning && h("p.notice", each.warning),
    );
  return h(
    "article.card",
    h("strong.text", goal.title),
    meta(
      badge(words(goal.status), goal.status === "ACTIVE" ? "accent" : "plain"),
      `iteration ${goal.iteration} of ${goal.maxIterations}`,
      goal.reason,
      h("code", goal.id),
    ),
    goal.doneWhen && h("p.text.hint", `Done when: ${goal.doneWhen}`),
    goal.warning && h("p.notice", goal.warning),
    h(
      "details",
      { open: ["ACTIVE", "WAITING"].includes(goal.status) },
      h("summary", count(goal.steps.length, "step")),
      h("ol.steps", goal.steps.map(step)),
    ),
    goal.status === "WAITING" && decision(project, goal, reviewer),
  );
}

function dependencies(tasks, waiting) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const box = ({ id, title }) => node(id, title, byId.has(id) ? TONES[columnOf(byId.get(id))] : "plain");
  return waiting.flatMap((task) =>
    task.blockedBy.flatMap((blocker) => [
      box(blocker),
      box(task),
      edge(`${blocker.id} ${task.id}`, blocker.id, task.id, "blocks"),
    ]),
  );
}

// A page of them, and a button for the next.
async function finishedGoals(project, after = null) {
  const { nodes, pageInfo } = (await ask(GOALS, { project, statuses: ["DONE", "ABORTED"], after })).goals;
  const more = action("Earlier goals", async () =>
    more.replaceWith(...(await finishedGoals(project, pageInfo.endCursor))),
  );
  return [...nodes.map((goal) => goalCard(project, goal)), ...(pageInfo.hasNextPage ? [more] : [])];
}

const openWork = (project) =>
  Promise.all([askAll(TASKS, { project }), askAll(GOALS, { project, statuses: ["WAITING", "BLOCKED", "ACTIVE"] })]);

// It also looks on connecting, since what happened before that is not told.
function follow(project, signal, shown) {
  let [looking, isDue] = [false, false];
  const look = async () => {
    isDue = true;
    if (looking) return;
    looking = true;
    while (isDue && !signal.aborted) {
      isDue = false;
      const now = await openWork(project).catch(() => null); // The banner tells of a failure.
      if (now && !signal.aborted && JSON.stringify(now) !== shown) refresh();
    }
    looking = false;
  };
  const onData = ({ activity }) => activity.events.some(({ kind }) => WORK_EVENTS.includes(kind)) && look();
  subscribe(ACTIVITY, { project }, { signal, onData, onConnection: (open) => open && look() });
}

export async function work(page, { project, signal }) {
  const [[tasks, unfinished], finished, { viewer }] = await Promise.all([
    openWork(project),
    finishedGoals(project),
    ask("{ viewer { reviewer } }"),
  ]);
  follow(project, signal, JSON.stringify([tasks, unfinished]));
  const column = ([name, advice]) => {
    const own = tasks.filter((task) => columnOf(task) === name);
    return section(name, h(".stack.lane", listOr(own, taskCard, advice)));
  };
  const waiting = tasks.filter(({ blockedBy }) => blockedBy.length);
  const elements = dependencies(tasks, waiting.slice(0, MOST_DRAWN));
  const picture = h(".canvas.short", { role: "img", "aria-label": "Which task blocks which. The cards say the same." });
  const capped = waiting.length > MOST_DRAWN && h("p.notice", `The drawing is capped at ${MOST_DRAWN} waiting tasks.`);
  unfinished.sort((a, b) => (b.status === "WAITING") - (a.status === "WAITING"));
  const goals = [...unfinished.map((goal) => goalCard(project, goal, viewer.reviewer)), ...finished];
  const content = [
    h(".columns", Object.entries(COLUMNS).map(column)),
    elements.length > 0 && section("Dependencies", capped, picture),
    section("Goals", goals.length ? goals : empty("No goals yet. Start one with `everwhen goal start TITLE`.")),
  ];
  fill(page, h(".stack", content));
  if (!elements.length) return;
  const { draw } = canvas(picture, signal, ({ id }) => document.getElementById(id)?.focus());
  draw(elements, { oneWay: true });
}
