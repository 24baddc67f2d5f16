import { href } from "../address.js";
import { ask, subscribe } from "../api.js";
import { badge, clip, count, failure, fill, h, listOr, section, words } from "../dom.js";
import { FACT, OBSERVATION, extracted, meta, observationCard, plainly } from "../records.js";
import { minute, second } from "../times.js";

const ACTIVITY =
  "subscription($project: String!) { activity(project: $project) { state at total events { id kind text } } }";
const HEALTH = `{ status { graphUp notices }
  sync { queued megabytes limitMegabytes missingVectors parked parkedEvents(first: 5) { kind reason } } }`;
const BRIEF = "query($project: String!) { sessionBrief(project: $project) }";
const RECENT = `query($project: String!) {
  observations(project: $project, newestFirst: true, first: 12) {
    nodes { ${OBSERVATION} facts(first: 5) { ${FACT} } entities(first: 8) { name } } }
  sessions(project: $project, first: 8) { nodes { key host lastAt observationCount opening } } }`;
const MOST_EVENTS = 12;
// Extraction and the brief follow a write without an event of their own.
const SETTLE_MILLISECONDS = 1500;
const QUIET_MILLISECONDS = 15000;

function healthCard({ status, sync }) {
  const figure = (value, name) => h(".figure", h("strong", value), h("span.hint", name));
  return h(
    ".card",
    h(
      ".row",
      figure(status.graphUp ? "up" : "down", "graph"),
      figure(sync.queued, "queued"),
      figure(sync.parked, "parked"),
      figure(sync.missingVectors, "to embed"),
      figure(`${sync.megabytes.toFixed(1)} MB`, `outbox, of ${sync.limitMegabytes}`),
    ),
    [...status.notices, ...sync.parkedEvents.map(({ kind, reason }) => `Parked ${words(kind)}: ${reason}`)].map(
      (text) => h("p.notice", text),
    ),
  );
}

function sessionCard({ key, host, lastAt, observationCount, opening }) {
  const link = h("a.text", { href: href("conversation", { session: key }) }, clip(plainly(opening || key), 120));
  return h("article.card", link, meta(minute(lastAt), host, count(observationCount, "observation")));
}

const eventLine = ({ state, at, kind, text }) =>
  h(
    "li",
    meta(second(at).slice(11), badge(words(state), state === "APPLIED" ? "accent" : "warn"), words(kind)),
    text && h("p.text", text),
  );

// Leaves a part alone while its data is the same, so that a selection or an opened card stays.
function part(element, load, show) {
  let shown;
  return async () => {
    const data = await load().catch((error) => error);
    const now = data.message ?? JSON.stringify(data);
    if (now !== shown) fill(element, data instanceof Error ? failure(data) : show(data));
    shown = now;
  };
}

function followActivity(project, signal, { feed, connection, onActivity }) {
  const events = new Map();
  const show = () =>
    fill(
      feed,
      listOr(
        [...events.values()].reverse(),
        eventLine,
        "Writes appear here as they happen. Work with an agent, or run `everwhen remember TEXT`.",
      ),
    );
  const onData = ({ activity }) => {
    if (activity.events.some(({ kind }) => kind.startsWith("forget"))) events.clear();
    for (const event of activity.events) events.set(event.id, { ...activity, ...event });
    for (const id of [...events.keys()].slice(0, -MOST_EVENTS)) events.delete(id);
    show();
    onActivity();
  };
  const onConnection = (open) => {
    fill(connection, open ? badge("connected", "accent") : badge("reconnecting", "warn"));
    if (open) onActivity();
  };
  show();
  subscribe(ACTIVITY, { project }, { signal, onData, onConnection });
}

export async function live(page, { project, signal }) {
  const [health, brief, captured, sessions, connection] = [h("div"), h("div"), h(".stack"), h(".stack"), h("span")];
  const feed = h("ul.card.feed", { "aria-label": "Feed" });
  const left = h(".stack", section(["Feed ", connection], feed), section("Latest captured", captured));
  const right = h(
    ".stack",
    section("Health", health),
    section("The next session's brief", brief),
    section("Sessions", sessions),
  );
  fill(page, h(".columns", left, right));
  const showRecent = (found) => {
    fill(
      sessions,
      listOr(found.sessions.nodes, sessionCard, "No sessions yet. Run `everwhen install` to connect your agents."),
    );
    return listOr(
      found.observations.nodes,
      (each) => observationCard(each, extracted(each)),
      "Nothing is captured yet. Run `everwhen import` to bring in past sessions.",
    );
  };
  const showBrief = ({ sessionBrief }) =>
    listOr(
      sessionBrief ? [sessionBrief] : [],
      (text) => h("pre.card.brief", { tabindex: 0 }, text),
      "It is empty until there are facts, tasks or sessions.",
    );
  const parts = [
    part(health, () => ask(HEALTH), healthCard),
    part(brief, () => ask(BRIEF, { project }), showBrief),
    part(captured, () => ask(RECENT, { project }), showRecent),
  ];
  let dueAt = 0;
  const update = async () => {
    if (Date.now() >= dueAt && !document.hidden) {
      dueAt = Date.now() + QUIET_MILLISECONDS;
      await Promise.all(parts.map((each) => each()));
      if (page.querySelector("[role=alert]")) dueAt = 0;
    }
    setTimeout(() => signal.aborted || update(), SETTLE_MILLISECONDS);
  };
  followActivity(project, signal, { feed, connection, onActivity: () => (dueAt = 0) });
  await update();
}
