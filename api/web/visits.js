// When this browser last looked at a project's memory, in the graph's recorded time.

// A visit goes on until the page has been left alone for this long, so that a reload keeps what is new.
const AWAY_MILLISECONDS = 3600 * 1000;

const stored = (project) => JSON.parse(localStorage.getItem(`visit ${project}`)) ?? {};
const store = (project, visit) => localStorage.setItem(`visit ${project}`, JSON.stringify(visit));

// What was known at the end of the last visit or, during the first, at its start.
export function lastVisit(project) {
  const { since, knownAt, lookedAt } = stored(project);
  return (Date.now() - lookedAt > AWAY_MILLISECONDS ? knownAt : since) ?? null;
}

export const noteVisit = (project, knownAt) =>
  store(project, { since: lastVisit(project) ?? knownAt, knownAt, lookedAt: Date.now() });

export const markSeen = (project) => store(project, { ...stored(project), since: stored(project).knownAt });
