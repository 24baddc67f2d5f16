// A story's chapters, and all that they tell of, as events in order of time. Pure.

import { micros } from "../times.js";

function* fateOf(fact) {
  // A correction takes effect when it is made. A replacement has the date from which the new fact holds.
  const replacement = (old, next) => ({
    type: old.recordedTo ? "correction" : "replacement",
    key: `${old.id} ${next.id}`,
    at: old.recordedTo ?? old.validTo ?? next.validFrom,
    old,
    next,
  });
  for (const old of fact.replaces) yield replacement(old, fact);
  for (const next of fact.replacedBy) yield replacement(fact, next);
  const at = fact.recordedTo ?? fact.validTo;
  if (at && !fact.holds && !fact.replacedBy.length)
    yield { type: fact.recordedTo ? "retraction" : "end", key: fact.id, at, old: fact };
  // A revert is an event already.
  if (fact.movedOn && fact.movedOn.cause !== "REVERTED")
    yield { type: "change", key: `moved ${fact.id}`, at: fact.movedOn.at, old: fact };
}

function* eventsOf(chapter, told) {
  const { at, exchange, errors, facts, revertedBy } = chapter;
  const type = !exchange ? "fact" : exchange.reverts.length ? "revert" : exchange.kind.toLowerCase();
  yield { type, key: exchange?.id ?? `stated ${facts[0].id}`, at, chapter };
  // They stand under their conversation, though the first may have come before it touched the subject.
  const after = (time) => (micros(time) > micros(at) ? time : at);
  if (errors.length) yield { type: "error", key: errors[0].failure.id, at: after(errors[0].failure.at), errors };
  for (const fact of facts) yield* fateOf(fact);
  if (revertedBy && !told.has(revertedBy.id)) {
    const own = { exchange: revertedBy, why: "Took it back.", quotes: [], facts: [] };
    yield { type: "revert", key: revertedBy.id, at: revertedBy.startedAt, chapter: own };
  }
}

export function events(chapters) {
  const told = new Set(chapters.map(({ exchange }) => exchange?.id));
  const all = new Map(chapters.flatMap((chapter) => [...eventsOf(chapter, told)]).map((each) => [each.key, each]));
  // What was said comes before what it did.
  return [...all.values()].sort((a, b) => micros(a.at) - micros(b.at) || !a.chapter - !b.chapter);
}
