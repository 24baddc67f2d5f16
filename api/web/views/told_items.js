// One injection and its items: where each came from, why it was chosen, and marking it.

import { href } from "../address.js";
import { ask } from "../api.js";
import { action, badge, count, empty, fill, h, words } from "../dom.js";
import { inline } from "../markdown.js";
import { longText, meta, turnHref } from "../records.js";
import { minute } from "../times.js";

const MARK = `mutation($project: String!, $id: ID!, $verdict: Verdict) {
  markTold(project: $project, id: $id, verdict: $verdict) { state } }`;
const CAUSES = {
  start: "At the start",
  prompt: "On a prompt",
  file: "On first touching",
  loops: "After a failed command",
  request: "A request to restate",
};
const SCORES = `A score adds up how near the meaning is (meaning, less what is usual here), the prompt's rare words in the
  best passages (words, covered), words that the project has never seen (unseen), and how specific the prompt is.`;
const FOLDED_TURNS = 5;
const FOLDED_CHARS = 800;
const RECORD_ID = /\b((?:fact|obs|exc)_[0-9a-f]{20})\b/;
const NOTED = /^(.*) \[([^[\]]*)\]$/s;
// An excerpt repeats its caveat on each line, after the speaker if there is one.
const CAVEAT = /^([^:(]*?) ?\(((?:may be )?outdated[^)]*)\): /;
const SPOKEN = /^([^:]{1,40}): (.*)$/s;

const sourceHref = (id, source) =>
  href(id.startsWith("fact_") ? "fact" : "conversation", { id, ...(source && { project: source.project }) });
// An excerpt has a turn on one line, where a code fence would pair up with other backticks.
const paragraph = (text) => h("p.text", inline(text.replace(/`{3,}\w*/g, "")));
const prose = (text) => longText(text, paragraph);

// A line ends with its notes in brackets. The id among them becomes a link.
function apart(line) {
  const [, text = line, notes = ""] = line.match(NOTED) ?? [];
  return { text, notes: notes.split(", ").filter((note) => !RECORD_ID.test(note)) };
}

function turnOf(line, isTalk) {
  const plain = line.replace(CAVEAT, (_, speaker) => speaker && `${speaker}: `);
  const [, speaker, text = plain] = (isTalk && plain.match(SPOKEN)) || [];
  return h(speaker === "user" ? ".spoken.by-user" : ".spoken", speaker && h(".spoken-by", speaker), paragraph(text));
}

function excerpt(title, lines) {
  const isLong = lines.length > FOLDED_TURNS || lines.join().length > FOLDED_CHARS;
  const caveat = lines[0].match(CAVEAT)?.[2];
  const turns = lines.map((line) => turnOf(line, title.startsWith("Conversation")));
  const quoted = h(isLong ? ".excerpt.folded" : ".excerpt", turns);
  const onclick = () => (quoted.classList.remove("folded"), more.remove());
  const more = h("button.link", { type: "button", onclick }, "Show the whole excerpt");
  return [h("p", h("strong", title), " ", caveat && badge(caveat, "warn")), quoted, isLong && more];
}

function content({ id, heading, lines, source }) {
  if (RECORD_ID.test(heading)) {
    const { text, notes } = apart(heading);
    return { body: excerpt(text, lines), notes };
  }
  if (lines.length) {
    const { text, notes } = apart(lines.join("\n"));
    return { body: prose(text), notes };
  }
  const text = source?.text ?? source?.observations[0]?.text;
  const unknown = id.startsWith("line_")
    ? "A line of the brief, known by its words."
    : "Its source was forgotten, or the graph is down.";
  return {
    body: text ? prose(text) : h("p.hint", unknown),
    notes: [source?.observations && "a conversation that begins so"],
  };
}

export function itemCard(project, item) {
  const { id, why, source } = item;
  const { body, notes } = content(item);
  const [tools, state] = [h(".tools.shown"), h("span")];
  const isFact = id.startsWith("fact_");
  const origin = id.startsWith("line_")
    ? /\b(task|goal)_\w+/.test(item.lines[0]) && h("a", { href: href("work") }, "Source")
    : h("a", { href: sourceHref(id, source) }, "Source");
  const element = h(
    "li.told",
    { "data-item": id },
    body,
    why && h("p.hint.text", h("strong", "Why: "), inline(why)),
    h(".beneath", meta(state, notes, origin), tools),
  );
  const mark = (verdict) => async () => {
    await ask(MARK, { project, id, verdict });
    // A session may have been told the same item again after a compaction.
    for (const same of document.querySelectorAll(`[data-item="${id}"]`))
      same.dispatchEvent(new CustomEvent("marked", { detail: verdict }));
    tools.querySelector("button")?.focus();
  };
  const show = (verdict) => {
    element.classList.toggle("marked", Boolean(verdict));
    const effect = verdict === "WRONG" && isFact ? "retracted" : "no longer told";
    const hasLapsed = !verdict && !item.verdict && source?.holds === false;
    fill(
      state,
      verdict && badge(`${words(verdict)}: ${effect}`, "warn"),
      hasLapsed && badge("no longer holds", "warn"),
    );
    state.parentElement.hidden = !state.hasChildNodes();
    const wrong = isFact
      ? "Retract it, so that no agent is told it again"
      : "Keep it, and what was drawn from it, from agents";
    fill(
      tools,
      verdict
        ? action("Undo", mark(null))
        : !hasLapsed && [
            action("Unhelpful", mark("UNHELPFUL"), { title: "Do not tell it unasked again. A search still finds it" }),
            action("Wrong", mark("WRONG"), { class: "risky", title: wrong }),
          ],
    );
  };
  element.addEventListener("marked", (event) => show(event.detail));
  show(item.verdict);
  return element;
}

function items(project, found) {
  return found.map((item, index) => {
    const opensSection = item.heading && !RECORD_ID.test(item.heading) && item.heading !== found[index - 1]?.heading;
    return [opensSection && h("li.part", item.heading), itemCard(project, item)];
  });
}

const linked = (note) =>
  note
    .split(RECORD_ID)
    .map((part, index) => (index % 2 ? h("a", { href: sourceHref(part) }, part.slice(0, 12)) : part));

export function injectionCard(project, injection) {
  const { at, cause, file, tokens, text, notes, turn } = injection;
  const [kind, ...ofWhom] = cause.split(" ");
  const prompt = injection.prompt ?? (turn?.role === "USER" ? turn.text : null);
  const title = [
    [CAUSES[kind] ?? kind, ...ofWhom].join(" "),
    kind === "file" && [" ", file ? h("code", file) : "a file"],
  ];
  const when = at && (turn ? h("a", { href: turnHref(turn) }, minute(at)) : minute(at));
  const weighed = h(
    ".stack",
    notes.map((note) => h("p.hint.text", linked(note))),
    h("p.hint", SCORES),
  );
  const hasItems = injection.items.length > 0;
  return h(
    "section.group",
    h(".head", h("h2.text.grow", title), meta(when, badge(count(tokens, "token"), "accent"))),
    prompt && h(".prompt", longText(prompt)),
    text === null &&
      h(
        "p.hint.aside",
        "The wording was erased when something in the project was forgotten. Sources are shown as they are now.",
      ),
    text === "" &&
      h(".aside", empty(`It would be told nothing. ${kind === "prompt" ? "Most prompts get nothing." : ""}`)),
    hasItems ? h("ul", items(project, injection.items)) : text && h("pre.brief.aside", text),
    notes.length > 0 && h("details.aside", { open: !text }, h("summary", "What else was weighed"), weighed),
    hasItems && text && h("details.aside", h("summary", "The text as the agent gets it"), h("pre.brief", text)),
  );
}
