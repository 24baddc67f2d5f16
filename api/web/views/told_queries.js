// What the Told view reads.

const ITEM = `id heading lines why verdict source { project
  ... on Fact { text holds } ... on Observation { text }
  ... on Exchange { observations(first: 1, withTools: false) { text } } }`;
const INJECTION = `at cause prompt file tokens text notes turn { id project ... on Observation { text role } }
  items { ${ITEM} }`;

export const SESSIONS = `query($project: String!, $skip: Int!) {
  toldSessions(project: $project, skip: $skip) { total nodes { key host lastAt prompt injections tokens } } }`;
export const TOLD = `query($project: String!, $session: String!) { told(project: $project, session: $session) { ${INJECTION} } }`;
export const PREVIEW = `query($project: String!, $prompt: String, $file: String) {
  toldPreview(project: $project, prompt: $prompt, file: $file) { ${INJECTION} } }`;
export const MARKED = `query($project: String!) { marked(project: $project) { ${ITEM} } }`;
