// What `everwhen share` would write into the repository: all that qualifies, or the facts with the given `id`s.

import { go, href } from "../address.js";
import { ask } from "../api.js";
import { badge, count, empty, field, fill, form, h, listOr } from "../dom.js";
import { FACT, factLink, meta, sentence } from "../records.js";

const PLAN = `query($project: String!, $folder: String, $ids: [ID!]) { sharePlan(project: $project, folder: $folder, ids: $ids) {
  folder problems additions { id path text markdown origin } removals { path text }
  withheld { because explanation fact { ${FACT} } } } }`;
// Asking for these by their ids overcomes the reason.
const BY_CHOICE = ["FIRST_PERSON", "NOT_LASTING", "OTHER_BRANCH", "DECLINED", "REMOVED"];

// Headings, ids and dates are the frame around what an entry states.
const FRAME = /^(#|- <!--.*-->$|\s+- Since: )/;

function lines(text, sign, tone) {
  const line = (each) => h(FRAME.test(each) ? "span.frame" : "span", { "data-sign": sign }, each);
  return h(`pre.diff.${tone}`, text.trimEnd().split("\n").map(line));
}

const file = (path, about, body) => h("section.group", h(".head", h("h3.text.grow", h("code", path)), about), body);

const addition = ({ id, path, markdown, origin }) =>
  file(
    path,
    meta(badge("new", "accent"), h("a", { href: href("fact", { id }) }, origin)),
    lines(markdown, "+", "added"),
  );
const removal = ({ path, text }) => file(path, meta(badge("no longer holds", "warn")), lines(text, "−", "removed"));

function leftOut(withheld, folder, isOpen) {
  const line = ({ fact, because }) =>
    h(
      "li.told",
      h(
        ".beneath",
        factLink(fact),
        BY_CHOICE.includes(because) &&
          h("a.hint", { href: href("share", { id: fact.id, folder }) }, "Preview it anyway"),
      ),
    );
  return [...Map.groupBy(withheld, ({ explanation }) => explanation)].map(([why, facts]) =>
    h(
      "details.group",
      { open: isOpen },
      h("summary.aside", `${count(facts.length, "fact")}: `, sentence(why)),
      h("ul", listOr(facts, line, "")),
    ),
  );
}

function planned({ folder, problems, additions, removals, withheld }, params) {
  const ids = params.getAll("id");
  const command = ["everwhen share", ...(ids.length ? additions.map(({ id }) => id) : [])].join(" ");
  const changes = [
    additions.length && count(additions.length, "new file"),
    removals.length && count(removals.length, "removal"),
  ].filter(Boolean);
  const how = h(
    ".card",
    h("strong", changes.join(" and ")),
    h("p.text", "Nothing is written from here. In ", h("code", folder), " this shows the same lines, and asks first:"),
    h("pre.brief", command),
  );
  return [
    problems.map((problem) => h("p.notice", problem)),
    changes.length ? how : empty(ids.length ? "None of the chosen facts can go." : "There is nothing new to share."),
    ids.length > 0 &&
      h("a", { href: href("share", { folder: params.get("folder") }) }, "Show all that would go unasked"),
    removals.map(removal),
    additions.length > 0 && listOr(additions, addition, ""),
    withheld.length > 0 && [h(".era", h("h2", "Left out")), leftOut(withheld, params.get("folder"), ids.length > 0)],
  ];
}

export async function share(page, { project, params }) {
  const ids = params.getAll("id");
  const box = h("input", {
    name: "folder",
    value: params.get("folder"),
    placeholder: "A folder on the daemon's machine",
  });
  const chooser = form(
    "row.trial",
    ({ folder }) => go("share", { folder, id: ids }),
    h(".grow", field("Working tree", box)),
    h("button", "Preview"),
  );
  const plan = h(".stack");
  const about =
    "Lasting decisions, rules and lessons can go into the repository, where every clone's agents read them.";
  fill(page, h(".reading.stack", h("h1", "Share with the repository"), h("p.hint", about), chooser, plan));
  try {
    const { sharePlan } = await ask(PLAN, { project, folder: params.get("folder"), ids });
    box.value = box.defaultValue = sharePlan.folder;
    fill(plan, planned(sharePlan, params));
  } catch (error) {
    if (error.code !== "BAD_INPUT") throw error;
    fill(plan, h("p.empty.text", error.message));
  }
}
