// The playground's first tabs, with names and times from the user's own project.

import { ask, projectNames } from "./api.js";

const SAMPLE =
  "query($project: String!) { facts(project: $project, first: 50) { nodes { validFrom subject { name } object { name } } } }";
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
  `# All within three facts of one entity.
query MultiHop {
  neighbourhood(
    project: ${project}
    name: ${name}
    hops: 3
    first: 25
  ) {
    facts { text predicate object { name } }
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

// With an empty store or during an outage, the examples stand with placeholders.
export async function exampleTabs(wanted) {
  const project = wanted || (await projectNames().catch(() => []))[0] || "my-project";
  const facts = (await ask(SAMPLE, { project }).catch(() => null))?.facts.nodes ?? [];
  const fact = facts.find((each) => each.subject && each.object) ?? facts.find((each) => each.subject);
  const since = new Date(Date.now() - WEEK_MILLISECONDS).toISOString().slice(0, 10);
  const values = [project, fact?.subject.name ?? "database", (fact ?? facts[0])?.validFrom ?? since, since];
  return { project, tabs: examples(...values.map((value) => quoted(value))).map((query) => ({ query })) };
}
