// The story of some code (`of`, as PATH, PATH:SYMBOL or SYMBOL) or of a `fact`, on one time line.

import { asOf, go, href } from "../address.js";
import { ask } from "../api.js";
import { count, empty, field, fill, form, h, section, words } from "../dom.js";
import { entityInput } from "../entity_input.js";
import { FACT, factLink, factMeta, fileLink, meta, sentence, storyHref } from "../records.js";
import { day } from "../times.js";
import { doubtOf } from "./graph_data.js";
import { eventItem } from "./story_cards.js";
import { events } from "./story_events.js";

const EXCHANGE =
  "id project kind commit session startedAt unlanded { note } reverts { commit } ledTo(first: 4) { commit }";
const STORY = `story(project: $project, path: $path, symbol: $symbol, fact: $fact, undone: $undone, asOf: $asOf, first: $first) {
  at why exchange { ${EXCHANGE} } quotes { role text observationId }
  revertedBy { ${EXCHANGE} message: observations(first: 1) { text } }
  errors { lines fixedAt failure { id project at command } }
  facts(first: 20) { ${FACT} reason movedOn { cause at } replaces { ${FACT} } replacedBy { ${FACT} reason } } }`;
const GIVEN = "$project: String!, $path: String, $symbol: String, $fact: ID, $undone: Boolean!, $asOf: AsOf, $first: Int!";
const OF_CODE = `query(${GIVEN}, $name: String!) { ${STORY}
  entity(project: $project, name: $name, asOf: $asOf) { name aliases } }`;
const OF_FACT = `query(${GIVEN}, $name: ID!) { ${STORY}
  why(project: $project, id: $name, asOf: $asOf) { ${FACT} reason alternatives code { files { path why } } } }`;
const STARTS = `query($project: String!, $asOf: AsOf) {
  landmarks(project: $project, asOf: $asOf, first: 24) { entities { name kind } facts { ${FACT} } } }`;
const CHAPTERS = 12;
const NOTHING = "Nothing about it is on record at this time. `everwhen import .` reads a repository's history.";

function subjectForm(project, params) {
  const input = { name: "of", value: params.get("of"), placeholder: "PATH or PATH:SYMBOL", required: true };
  return form(
    "row.subject",
    ({ of }) => go("story", { of: of.trim() }),
    field("File, folder or symbol", entityInput(project, input)),
    h("button.primary", "Tell its story"),
  );
}

async function starts(project, clocks) {
  const { entities, facts } = (await ask(STARTS, { project, asOf: clocks })).landmarks;
  const code = entities.filter(({ kind }) => kind === "file");
  const card = (fact) => h("article.card", factMeta(fact), h("a.text", { href: storyHref(fact) }, sentence(fact.text)));
  if (!code.length && !facts.length)
    return empty("There is no story yet. Run `everwhen import` in the project's folder.");
  return [
    code.length > 0 &&
      section(
        "The most connected files",
        h(
          ".chips",
          code.map(({ name }) => fileLink({ path: name })),
        ),
      ),
    facts.length > 0 && section("The most connected decisions", facts.map(card)),
  ];
}

function codeHead(of, entity, symbol) {
  // The same file in other checkouts is no news.
  const aliases = (entity?.aliases ?? []).filter((name) => !/^([/~.]|\w:)/.test(name) && !entity.name.endsWith(name));
  return [
    h("h1.text", symbol ? of : (entity?.name ?? of)),
    aliases.length > 0 && meta(`Also known as ${aliases.join(", ")}`),
  ];
}

const factHead = (fact) => [
  factMeta(fact),
  h("h1", factLink(fact)),
  fact.reason && h("p.text", h("strong", "Reason: "), fact.reason),
  fact.alternatives.length > 0 && h("p.text", h("strong", "Turned down: "), fact.alternatives.join(", ")),
  fact.code?.files.length > 0 && h(".chips", fact.code.files.map(fileLink)),
];

function summary(all) {
  const counts = new Map();
  for (const { type, errors } of all) counts.set(type, (counts.get(type) ?? 0) + (errors?.length ?? 1));
  const days = [...new Set([all[0], all.at(-1)].map(({ at }) => day(at)))];
  return [days.join(" to "), ...[...counts].map(([type, number]) => count(number, words(type)))];
}

// A bare word is a symbol, unless nothing is told of one: it may be a folder.
async function tell(variables, of) {
  const [, given, symbol] = of.match(/^((?:\w:[\\/])?[^:]*):*(.*)$/s);
  if (/^\d/.test(symbol)) throw new Error(`For a line, run everwhen why ${of} in the repository.`);
  const told = async (code) => ({ ...code, ...(await ask(OF_CODE, { ...variables, ...code, name: symbol || given })) });
  const asSymbol = !symbol && !/[/\\.]/.test(given) && (await told({ symbol: given }));
  return asSymbol.story?.length ? asSymbol : told({ path: given || null, symbol: symbol || null });
}

export async function story(page, { project, params }) {
  const [of, fact, undone, clocks] = [params.get("of"), params.get("fact"), params.has("undone"), asOf(params)];
  const column = h(".reading.stack", !fact && subjectForm(project, params));
  const add = (...parts) => column.append(fill(h(".stack"), parts));
  fill(page, column);
  if (!of && !fact) return add(await starts(project, clocks));
  const first = Number(params.get("limit")) || CHAPTERS;
  const variables = { project, undone, asOf: clocks, first };
  const found = await (fact ? ask(OF_FACT, { ...variables, fact, name: fact }) : tell(variables, of));
  const all = events(found.story);
  const again = (values) => href("story", { of, fact, undone: undone && "1", ...values });
  const start = fact ?? found.entity?.name;
  const doubt = !all.length && !undone && !start && (await doubtOf(project, found.symbol ?? found.path));
  const isPartial = found.story.length === first && first < 1000;
  const more = (label) => h("a", { href: again({ limit: Math.min(first * 3, 1000) }) }, label);
  add(
    fact ? factHead(found.why) : codeHead(of, found.entity, found.symbol),
    meta(
      all.length > 0 && summary(all),
      h("a", { href: again({ undone: !undone && "1" }) }, undone ? "The whole story" : "Only what was taken back"),
      start && h("a", { href: href("graph", { entity: start }) }, "Show in graph"),
    ),
    (clocks.validAt || clocks.knownAt) &&
      h(
        "p.notice",
        "This is the story at the time that you chose. ",
        h("a", { href: again({ validAt: null, knownAt: null }) }, "Tell it up to now"),
      ),
    isPartial && h("p.hint", `These are its ${first} most telling chapters. `, more("Tell more")),
    all.length
      ? h(
          "ol.story",
          all.map((event) => eventItem(event, clocks)),
        )
      : doubt
        ? h("p.empty", doubt)
        : empty(undone ? "Nothing of it was reverted or replaced." : NOTHING),
  );
}
