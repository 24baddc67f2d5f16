import { ask } from "../api.js";
import { badge, count, fill, h, listOr, section, words } from "../dom.js";
import { canvas, edge, node } from "../drawing.js";
import { longText, meta } from "../records.js";
import { day, minute } from "../times.js";

const WORK = `query($project: String!) {
  tasks(project: $project, statuses: [OPEN, IN_PROGRESS, BLOCKED, DEFERRED], first: 200) {
    total nodes { id title description type priority status ready stale labels claimedBy deferUntil blockedBy { id title } } }
  goals(project: $project) {
    nodes { title doneWhen status reason iteration maxIterations warning steps { phase text passed warning at } } } }`;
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
      h("code", task.id),
    ),
    task.blockedBy.map(({ title }) => h("p.hint.text", `Waits for: ${title}`)),
    task.description !== "" && h("details", h("summary", "Description"), longText(task.description)),
  );
}

function goalCard(goal) {
  const outcome = ({ passed }) => passed != null && badge(passed ? "passed" : "failed", passed ? "accent" : "warn");
  const step = (each) =>
    h(
      "li",
      meta(badge(words(each.phase)), outcome(each), minute(each.at)),
      longText(each.text),
      each.warning && h("p.notice", each.warning),
    );
  return h(
    "article.card",
    h("strong.text", goal.title),
    meta(
      badge(words(goal.status), goal.status === "ACTIVE" ? "accent" : "plain"),
      `iteration ${goal.iteration} of ${goal.maxIterations}`,
      goal.reason,
    ),
    goal.doneWhen && h("p.text.hint", `Done when: ${goal.doneWhen}`),
    goal.warning && h("p.notice", goal.warning),
    h(
      "details",
      { open: goal.status === "ACTIVE" },
      h("summary", count(goal.steps.length, "step")),
      h("ol.steps", goal.steps.map(step)),
    ),
  );
}

function dependencies(tasks) {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const box = ({ id, title }) => node(id, title, byId.has(id) ? TONES[columnOf(byId.get(id))] : "plain");
  return tasks.flatMap((task) =>
    task.blockedBy.flatMap((blocker) => [
      box(blocker),
      box(task),
      edge(`${blocker.id} ${task.id}`, blocker.id, task.id, "blocks"),
    ]),
  );
}

export async function work(page, { project, signal }) {
  const { tasks, goals } = await ask(WORK, { project });
  const column = ([name, advice]) =>
    section(
      name,
      h(
        ".stack.lane",
        listOr(
          tasks.nodes.filter((task) => columnOf(task) === name),
          taskCard,
          advice,
        ),
      ),
    );
  const elements = dependencies(tasks.nodes);
  const picture = h(".canvas.short", { role: "img", "aria-label": "Which task blocks which. The cards say the same." });
  const content = [
    tasks.total > tasks.nodes.length &&
      h("p.notice", `Capped at ${tasks.nodes.length} of ${tasks.total} unfinished tasks.`),
    h(".columns", Object.entries(COLUMNS).map(column)),
    elements.length > 0 && section("Dependencies", picture),
    section("Goals", listOr(goals.nodes, goalCard, "No goals yet. Start one with `everwhen goal start TITLE`.")),
  ];
  fill(page, h(".stack", content));
  if (!elements.length) return;
  const draw = canvas(picture, signal, ({ id }) => document.getElementById(id)?.focus());
  draw(elements, { oneWay: true });
}
