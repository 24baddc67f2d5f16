import { ask } from "../api.js";
import { change } from "../changes.js";
import { action, advised, badge, confirmThen, field, fill, h, listOr, section } from "../dom.js";
import { FACT, factLink, factMeta, longText, meta } from "../records.js";
import { minute } from "../times.js";

const OPEN = `query($project: String!) {
  viewer { reviewer }
  proposals(project: $project, statuses: [PENDING]) {
    nodes { id text topic reason proposedBy host at replaces { ${FACT} } } pageInfo { hasNextPage } }
  conflicts(project: $project) { id cause earlier { ${FACT} } later { ${FACT} } }
  ledger(project: $project) { warning entries { topic approvedBy approvedAt fact { ${FACT} } } } }`;
const REVIEW = `mutation($project: String!, $id: ID!, $approve: Boolean!, $text: String, $note: String) {
  reviewProposal(project: $project, id: $id, approve: $approve, text: $text, note: $note) { state } }`;
const RESOLVE =
  "mutation($project: String!, $id: ID!, $keep: Keep!) { resolveConflict(project: $project, id: $id, keep: $keep) { state } }";
const CAUSES = {
  RIVALS: "Two of a kind, and nothing said that one replaces the other.",
  SCOPE: "It was dropped in one place, and may be in use in others.",
  TRUST: "The later one contradicts a more trusted fact.",
};

const side = (title, ...content) => h(".side", h("h3", title), content);
const factSide = (title, fact) => side(title, factLink(fact), factMeta(fact));

function proposalCard(project, proposal, reviewer) {
  const decide = (approve, values) => change(REVIEW, { project, id: proposal.id, approve, ...values });
  const wording = () => field("Wording", h("textarea", { name: "text", rows: 4, required: true }, proposal.text));
  const edit = () =>
    confirmThen({ title: "Edit and approve", body: wording(), verb: "Approve this wording" }, (values) =>
      decide(true, values),
    );
  const reject = () => {
    const body = field("Note for the agent (optional)", h("input", { name: "note" }));
    confirmThen({ title: "Reject this proposal", body, verb: "Reject it" }, ({ note }) =>
      decide(false, { note: note || null }),
    );
  };
  const disabled = !reviewer;
  return h(
    "article.card",
    meta(badge(proposal.topic), proposal.proposedBy, proposal.host, minute(proposal.at)),
    h(
      ".pair",
      proposal.replaces && factSide("Now", proposal.replaces),
      side("Proposed", longText(proposal.text ?? "Retire it, with nothing in its place.")),
    ),
    proposal.reason && h("p.text.hint", `Reason: ${proposal.reason}`),
    h(
      ".actions",
      action("Approve", () => decide(true), { disabled, class: "primary" }),
      proposal.text && action("Edit", edit, { disabled }),
      action("Reject", reject, { disabled }),
    ),
  );
}

function conflictCard(project, { id, cause, earlier, later }, reviewer) {
  const keep = (label, choice, ...overruled) =>
    action(label, () => change(RESOLVE, { project, id, keep: choice }), {
      disabled: !reviewer && overruled.some(({ trust }) => trust === "APPROVED"),
    });
  return h(
    "article.card",
    h("p.hint", CAUSES[cause]),
    h(".pair", factSide("Earlier", earlier), factSide("Later", later)),
    h(
      ".actions",
      keep("Keep earlier", "EARLIER", later),
      keep("Keep later", "LATER", earlier),
      keep("Keep both", "BOTH", earlier, later),
    ),
  );
}

const entryCard = (entry) =>
  h(
    "article.card",
    meta(badge(entry.topic), `approved by ${entry.approvedBy}`, minute(entry.approvedAt)),
    factLink(entry.fact),
  );

export async function review(page, { project }) {
  const { viewer, proposals, conflicts, ledger } = await ask(OPEN, { project });
  const proposed = section(
    "Proposals",
    listOr(
      proposals.nodes,
      (each) => proposalCard(project, each, viewer.reviewer),
      "Nothing waits for review. Rules that agents propose for every session appear here.",
    ),
    proposals.pageInfo.hasNextPage && h("p.notice", "More follow once these are decided."),
  );
  const clashing = section(
    "Conflicts",
    listOr(
      conflicts,
      (each) => conflictCard(project, each, viewer.reviewer),
      "No facts contradict each other. When two do, choose between them here.",
    ),
  );
  const approved = section(
    "Approved",
    ledger.warning && h("p.notice", ledger.warning),
    listOr(ledger.entries, entryCard, "Approve a proposal, and every new session starts with it."),
  );
  const locked =
    !viewer.reviewer && h("p.notice", advised("To approve, edit or reject, sign in with `everwhen open --review`."));
  fill(page, h(".stack", locked, h(".columns", proposed, clashing), approved));
}
