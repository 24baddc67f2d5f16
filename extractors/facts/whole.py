"""A text that must become exactly one fact, however much or little the rules find in it."""

from collections.abc import Sequence
from dataclasses import replace

from ...schema.drafts import FoundFact
from ...schema.names import entity_key
from .finder import Reading


def as_one_fact(plain: FoundFact, found: Sequence[FoundFact], readings: Sequence[Reading]) -> FoundFact:
    """It gets a triple only if that sums up all of it. Otherwise an update of one part would retire the rest."""
    if not found:
        return plain
    best = max(found, key=lambda fact: fact.draft.confidence or 0)
    withdraws = tuple(dict.fromkeys(withdrawal for fact in found for withdrawal in fact.withdraws))
    covered = len((plain.draft.text or "")[slice(*best.span)].split()) >= len((plain.draft.text or "").split()) - 1
    stated = [reading.clause for reading in readings]
    if len(found) == 1 and covered and all(clause.may_explain or clause is stated[0] for clause in stated):
        draft = replace(best.draft, text=plain.draft.text, confidence=None)
    else:
        objects = [fact.draft.object for fact in found if fact.draft.object]
        draft = replace(plain.draft, kind=best.draft.kind, reason=best.draft.reason, about=tuple(objects))
    own = {entity_key(name) for name in (draft.subject, draft.object) if name}
    about = {entity_key(name): name for name in (*draft.about, *plain.draft.about) if entity_key(name) not in own}
    return FoundFact(replace(draft, about=tuple(about.values())), plain.span, withdraws)
