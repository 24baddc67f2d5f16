// The playground's first tabs, with names and times from the user's own project.

import { ask, projectNames } from "./api.js";
import { QUESTIONS } from "./questions.js";

const SAMPLE =
  "query($project: String!) { facts(project: $project, first: 50) { nodes { validFrom subject { name } object { name } } } }";
const CODE = `query($project: String!) {
  facts(project: $project, kinds: [DECISION], first: 50) { nodes { id code { files { path symbols } } } }
  exchanges(project: $project, kinds: [COMMIT], first: 1) { nodes { commit } } }`;
const WEEK_MILLISECONDS = 7 * 24 * 3600 * 1000;

// A JSON string is also a GraphQL string.
const quoted = JSON.stringify;

const examples = (project, name, validAt, since) => [
  `# Ctrl-Enter runs, and Ctrl-Space completes.
# The book on the left is the reference.
query Recall {
  recall(
    project: ${project}
    query: ${name}
    limit: 5
  ) {
    hits { text outdated score lanes }
  }
}`,
  `# All within three hops of one entity.
query MultiHop {
  neighbourhood(
    project: ${project}
    name: ${name}
    hops: 3
    first: 25
  ) {
    facts { text predicate object { name } }
    links { kind why }
    truncated
  }
}`,
  `# What was true then. Add knownAt to see
# it as the memory knew it at some time.
query PointInTime {
  facts(
    project: ${project}
    asOf: { validAt: ${validAt} }
    first: 20
  ) {
    nodes { text validFrom validTo }
  }
}`,
  `# Every version, on both clocks.
query History {
  history(
    project: ${project}
    subject: ${name}
  ) {
    nodes {
      text
      validFrom validTo
      recordedFrom recordedTo
    }
  }
}`,
  `# What was learned or corrected lately.
query Changes {
  changes(
    project: ${project}
    since: ${since}
    first: 20
  ) {
    nodes { kind at fact { text } }
  }
}`,
  `# Run it, then remember something.
subscription Live {
  activity(project: ${project}) {
    state at events { kind text }
  }
}`,
];

async function questionTabs(project) {
  const found = await ask(CODE, { project }).catch(() => null);
  const decisions = found?.facts.nodes ?? [];
  const decision = decisions.findLast((each) => each.code?.files.length) ?? decisions[0];
  const { path = "src/main.py", symbols = [] } = decision?.code?.files[0] ?? {};
  const values = {
    project,
    path,
    symbol: symbols[0] ?? null,
    error: `${path}:1: paste an error here`,
    id: decision?.id ?? "fact_id",
    hash: found?.exchanges.nodes[0]?.commit ?? "0000000",
  };
  return QUESTIONS.map((query) => {
    const used = Object.entries(values).filter(([name]) => query.includes(`$${name}:`));
    return { query, variables: JSON.stringify(Object.fromEntries(used), null, 2) };
  });
}

// With an empty store or during an outage, the examples stand with placeholders.
export async function exampleTabs(wanted) {
  const project = wanted || (await projectNames().catch(() => []))[0] || "my-project";
  const facts = (await ask(SAMPLE, { project }).catch(() => null))?.facts.nodes ?? [];
  const fact = facts.find((each) => each.subject && each.object) ?? facts.find((each) => each.subject);
  const since = new Date(Date.now() - WEEK_MILLISECONDS).toISOString().slice(0, 10);
  const values = [project, fact?.subject.name ?? "database", (fact ?? facts[0])?.validFrom ?? since, since];
  const tabs = examples(...values.map((value) => quoted(value))).map((query) => ({ query }));
  return { project, tabs: [...tabs, ...(await questionTabs(project))] };
}
