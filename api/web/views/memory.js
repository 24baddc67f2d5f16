// Everything that stands, by subject, with what is new since the last visit first.

import { go, href, refresh } from "../address.js";
import { ask } from "../api.js";
import { action, count, empty, fill, h } from "../dom.js";
import { minute } from "../times.js";
import { lastVisit, markSeen, noteVisit } from "../visits.js";
import { Curator } from "./memory_actions.js";
import { filterBar, filterOf, sidebar } from "./memory_filters.js";
import { keyHelp, listenToKeys } from "./memory_keys.js";
import { LISTING } from "./memory_queries.js";
import { Row } from "./memory_row.js";

const PAGE = 50;
const MOST_AT_ONCE = 1000;
const NOTHING_YET =
  "No facts stand yet. Add one with `everwhen remember TEXT`, or bring in past sessions with `everwhen import`.";

function checkbox(label, rows, curator) {
  const box = h("input", {
    type: "checkbox",
    "aria-label": label,
    onchange: () => curator.select(rows(), box.checked),
  });
  curator.watch(() => {
    const chosen = rows().filter((row) => row.isSelected).length;
    box.checked = chosen > 0 && chosen === rows().length;
    box.indeterminate = chosen > 0 && !box.checked;
  });
  return box;
}

// Puts each entry under its subject. A further page goes on with the last group.
function grouper(list, curator, since, project, params) {
  let group = null;
  const seen = action("Mark all as seen", () => (markSeen(project), refresh()), { class: "link" });
  const heading = (isNew) =>
    isNew
      ? h(".era", h("h2", "New since your last visit"), h("span.hint.grow", minute(since)), seen)
      : h(".era", h("h2", "From before"));
  return (entry) => {
    const { subject, isNew } = entry;
    if (isNew !== (group?.isNew ?? false)) list.append(heading(isNew));
    if (group?.subject !== subject || group.isNew !== isNew) {
      const rows = [];
      const name = h("a", { href: href("memory", { ...Object.fromEntries(params), subject }) }, subject);
      const box = checkbox(`Select those on ${subject}`, () => rows, curator);
      group = { subject, isNew, rows, element: h("ul") };
      list.append(h(`section.group${isNew ? ".new" : ""}`, h(".head", box, h("h3.text", name)), group.element));
    }
    const row = new Row(entry, curator);
    group.rows.push(row);
    curator.rows.push(row);
    group.element.append(row.element);
  };
}

export async function memory(page, { project, params, signal }) {
  const since = lastVisit(project);
  const variables = { project, filter: filterOf(params), since };
  const isFiltered = Object.keys(variables.filter).length > 0;
  const found = (await ask(LISTING, { ...variables, first: PAGE, withChoices: true })).memory;
  if (signal.aborted) return;
  // What a filter hides has not been seen.
  if (!isFiltered) noteVisit(project, found.knownAt);
  if (!found.total && !isFiltered) return fill(page, h(".reading", empty(NOTHING_YET)));

  const curator = new Curator(project, signal);
  const [list, foot, selecting] = [h(".stack"), h(".pager"), h("span.grow")];
  const place = grouper(list, curator, since, project, params);
  let { pageInfo } = found;
  const take = (more) => {
    more.nodes.forEach(place);
    pageInfo = more.pageInfo;
    curator.changed();
  };
  const load = async (first) => take((await ask(LISTING, { ...variables, first, after: pageInfo.endCursor })).memory);
  const showMore = action("Show more", async () => {
    const next = curator.rows.length;
    await load(PAGE);
    curator.rows[next]?.element.focus({ preventScroll: true });
  });
  const selectAll = action(
    `Select all ${found.total.toLocaleString()}`,
    () => load(MOST_AT_ONCE).then(() => curator.select(curator.rows, true)),
    { class: "link" },
  );
  const shown = h("span.hint");
  curator.watch(() => {
    const { length } = curator.rows;
    fill(
      shown,
      pageInfo.hasNextPage ? `${length.toLocaleString()} of ${count(found.total, "fact")}` : count(length, "fact"),
    );
    showMore.hidden = !pageInfo.hasNextPage;
    selectAll.hidden = showMore.hidden || found.total > MOST_AT_ONCE || curator.selected().length < length;
  });
  const all = checkbox("Select all that are shown", () => curator.rows, curator);
  const keys = h("button.link.keys", { type: "button", onclick: keyHelp }, "Keyboard shortcuts");
  const clear = h("a", { href: href("memory") }, "Clear the filters");
  const filters = filterBar(found, params, (values) => go("memory", values));
  fill(
    page,
    h(
      ".beside",
      sidebar(found, params, variables, signal),
      h(
        ".stack",
        filters,
        h(".tally", found.total > 0 && all, fill(selecting, shown, " ", selectAll), isFiltered && clear, keys),
        found.total ? list : empty("No fact passes these filters."),
        fill(foot, showMore),
        curator.bar,
      ),
    ),
  );
  take(found);
  listenToKeys(curator, { signal, search: filters.elements.words, showMore });
}
