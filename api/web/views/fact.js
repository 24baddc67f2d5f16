import { NOW, asOf, href } from "../address.js";
import { ask } from "../api.js";
import { advised, badge, fill, h, listOr, section } from "../dom.js";
import {
  FACT,
  OBSERVATION,
  entityLink,
  factCard,
  factLink,
  factMeta,
  fileLink,
  meta,
  observationCard,
  sentence,
  storyHref,
} from "../records.js";
import { period, second } from "../times.js";
import { factActions } from "./fact_actions.js";
import { chart } from "./fact_chart.js";

const WHY = `query($project: String!, $id: ID!, $asOf: AsOf) {
  viewer { reviewer }
  why(project: $project, id: $id, asOf: $asOf) {
    ${FACT} predicate value negated exclusive reason alternatives tags recordedBy branch
    subject { name } object { name } about { name } standing { pinned } code { files { path why } }
    evidence { ${OBSERVATION} } replaces { ${FACT} } replacedBy { ${FACT} } }
}`;
const HISTORY = `query($project: String!, $id: ID!) { history(project: $project, id: $id, first: 100) {
  nodes { id project text value negated object { name } validFrom validTo recordedFrom recordedTo } pageInfo { hasNextPage } } }`;
const MOST_RELATED = 3;
const LOCKED = "This fact is approved. To change it, sign in with `everwhen open --review`.";

// Its own versions, between those of what it replaced and what replaced it.
async function versionsAround(fact) {
  const ids = new Set(
    [...fact.replaces.slice(0, MOST_RELATED), fact, ...fact.replacedBy.slice(0, MOST_RELATED)].map(({ id }) => id),
  );
  const pages = await Promise.all(
    [...ids].map(async (id) => (await ask(HISTORY, { project: fact.project, id })).history),
  );
  return { versions: pages.flatMap(({ nodes }) => nodes), capped: pages.some(({ pageInfo }) => pageInfo.hasNextPage) };
}

function versionTable(versions) {
  const cells = (each) => [
    factLink(each),
    period(each.validFrom, each.validTo),
    period(each.recordedFrom, each.recordedTo, second),
  ];
  const head = h(
    "tr",
    ["Version", "True", "Known"].map((name) => h("th", name)),
  );
  return h(
    ".scrolls.versions",
    h(
      "table",
      h("thead", head),
      h(
        "tbody",
        versions.map((each) =>
          h(
            "tr",
            cells(each).map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );
}

export async function fact(page, { project, params }) {
  const clocks = asOf(params);
  const isNow = !clocks.validAt && !clocks.knownAt;
  const { viewer, why } = await ask(WHY, { project, id: params.get("id") ?? "", asOf: clocks });
  const present = h("a", { href: href("fact", { id: why.id, ...NOW }) }, "Show it as it is now");
  const { versions, capped } = await versionsAround(why);
  const names = new Set([why.subject, why.object, ...why.about].filter(Boolean).map(({ name }) => name));
  const related = (title, facts) =>
    facts.length > 0 &&
    section(
      title,
      facts.map((each) => factCard(each)),
    );
  const column = h(
    ".reading.stack",
    factMeta(why),
    h("h1.text", sentence(why.text)),
    why.reason && h("p.text", h("strong", "Reason: "), why.reason),
    why.alternatives.length > 0 && h("p.text", h("strong", "Turned down: "), why.alternatives.join(", ")),
    meta(
      why.holds && why.standing.pinned && badge("pinned", "accent"),
      why.recordedBy && `recorded by ${why.recordedBy}`,
      why.branch && `on ${why.branch}`,
      h("code", why.id),
      h("a", { href: storyHref(why) }, "Its story"),
      h("a", { href: href("graph", { entity: why.id }) }, "Show in graph"),
    ),
    h(
      ".chips",
      [...names].map((name) => entityLink({ name })),
      why.code?.files.filter(({ path }) => !names.has(path)).map(fileLink),
    ),
    !isNow && h("p.notice", "This is the fact at the time that you chose. ", present, " to change it."),
    isNow && (why.trust !== "APPROVED" || viewer.reviewer) && factActions(why.project, why),
    why.trust === "APPROVED" && !viewer.reviewer && h("p.notice", advised(LOCKED)),
    section(
      "Versions",
      capped && h("p.notice", "Capped at 100 versions. The history command lists them all."),
      versions.length > 0 && [h(".card.scrolls", chart(versions, why.id)), versionTable(versions)],
    ),
    related("It replaced", why.replaces),
    related("Replaced by", why.replacedBy),
    section(
      "Evidence",
      listOr(why.evidence, (each) => observationCard(each), "It was stated directly, with no conversation behind it."),
    ),
  );
  fill(page, column);
}
