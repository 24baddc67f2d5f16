// Five questions about code, each answered by one query. docs/code.md has the same five.

export const QUESTIONS = [
  `# Why is this function as it is?
query Why($project: String!, $path: String!, $symbol: String) {
  story(project: $project, path: $path, symbol: $symbol) {
    at why exchange { id commit } quotes { role text } facts { text holds }
  }
}`,
  `# Which decisions touch the files that this error came from?
query Error($project: String!, $error: String!) {
  filesOfError(project: $project, error: $error) {
    path facts(kinds: [DECISION, LESSON]) { text movedOn { note } }
  }
}`,
  `# What was tried here and reverted?
query Undone($project: String!, $path: String!) {
  story(project: $project, path: $path, undone: true) {
    why quotes { text } facts { text replacedBy { text } } revertedBy { commit observations { text } }
  }
}`,
  `# What rests on this decision?
query Rests($project: String!, $id: ID!) {
  impact(project: $project, id: $id) {
    fact { code { files { path symbols } commits { commit } } dependents { text } }
    tasks { title status } revisitedBy { id startedAt }
  }
}`,
  `# What held at this commit?
query Held($project: String!, $hash: String!) {
  commit(project: $project, hash: $hash) {
    startedAt held(kinds: [DECISION, RULE, LESSON]) { text validTo }
  }
}`,
];
