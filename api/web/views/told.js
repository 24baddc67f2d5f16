// What agents were told: a `session`'s injections, what a `prompt` or `file` would get, and the items that are `marked`.

import { go, href } from "../address.js";
import { ask } from "../api.js";
import { action, clip, count, empty, fill, form, h } from "../dom.js";
import { meta, sessionName } from "../records.js";
import { day } from "../times.js";
import { injectionCard, itemCard } from "./told_items.js";
import { MARKED, PREVIEW, SESSIONS, TOLD } from "./told_queries.js";

const NO_SESSION =
  "Hooks on this machine have told no session of this project anything yet. `everwhen install` connects your agents.";

function tryForm(params) {
  const kinds = { prompt: "a prompt", file: "a file" };
  const chosen = params.has("file") ? "file" : "prompt";
  const placeholders = { prompt: "Type a prompt to see what it would get", file: "A file's path in the repository" };
  const box = h("input.grow.large", {
    name: "text",
    value: params.get(chosen),
    required: true,
    placeholder: placeholders[chosen],
    "aria-label": "What to try",
  });
  const options = Object.entries(kinds).map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  const onchange = (event) => (box.placeholder = placeholders[event.target.value]);
  return form(
    "row.trial",
    ({ kind, text }) => go("told", { [kind]: text }),
    box,
    h("select.large", { name: "kind", "aria-label": "Try it as", onchange }, options),
    h("button.primary.large", "Try"),
  );
}

function sessionLinks(project, { total, nodes }, chosen, skipped = 0) {
  const links = nodes.map(({ key, host, lastAt, prompt, tokens }) =>
    h(
      "a.session",
      { href: href("told", { session: key }), "aria-current": key === chosen && "true" },
      h("span", prompt ? clip(prompt, 120) : sessionName(key)),
      meta(day(lastAt), host, count(tokens, "token")),
    ),
  );
  const skip = skipped + nodes.length;
  if (skip >= total || !nodes.length) return links;
  const more = action("Earlier sessions", async () =>
    more.replaceWith(...sessionLinks(project, (await ask(SESSIONS, { project, skip })).toldSessions, chosen, skip)),
  );
  return [...links, more];
}

async function ofSession(project, session) {
  const { told } = await ask(TOLD, { project, session });
  if (!told.length) return empty("Hooks on this machine have told that session nothing in the last 90 days.");
  const tokens = told.reduce((sum, each) => sum + each.tokens, 0);
  const whole = h("a", { href: href("conversation", { session }) }, "Read the whole session");
  const times = told.length === 1 ? "once" : `${told.length} times`;
  return [
    h(".era", h("h1", `What ${sessionName(session)} was told`), meta(times, count(tokens, "token"), whole)),
    told.map((injection) => injectionCard(project, injection)),
  ];
}

async function preview(project, prompt, file) {
  const { toldPreview } = await ask(PREVIEW, { project, prompt, file });
  return [h(".era", h("h1", "What a new session would be told")), injectionCard(project, toldPreview)];
}

async function marked(project) {
  const items = (await ask(MARKED, { project })).marked;
  return [
    h(".era", h("h1", "No longer told")),
    items.length
      ? h(
          "section.group",
          h(
            "ul",
            items.map((item) => itemCard(project, item)),
          ),
        )
      : empty("Nothing is marked as wrong or unhelpful."),
  ];
}

export async function told(page, { project, params }) {
  const { toldSessions } = await ask(SESSIONS, { project, skip: 0 });
  const isTrial = params.has("prompt") || params.has("file");
  const isOther = isTrial || params.has("marked") || params.has("start");
  const session = isOther ? null : (params.get("session") ?? toldSessions.nodes[0]?.key);
  const isStart = !session && !isTrial && !params.has("marked");
  const link = (label, values, isChosen) =>
    h("a", { href: href("told", values), "aria-current": isChosen && "true" }, h("span", label));
  const menu = h(
    "aside.menu",
    h(
      ".choices",
      link("The next session's brief", { start: "next" }, isStart),
      link("No longer told", { marked: "all" }, params.has("marked")),
    ),
    h("h2", "Sessions"),
    toldSessions.total ? h(".choices", sessionLinks(project, toldSessions, session)) : empty(NO_SESSION),
  );
  const shown = h(".stack");
  fill(page, h(".beside.wide-menu", menu, h(".stack", tryForm(params), shown)));
  if (session) fill(shown, await ofSession(project, session));
  else if (params.has("marked")) fill(shown, await marked(project));
  else fill(shown, await preview(project, params.get("prompt"), params.get("file")));
}
