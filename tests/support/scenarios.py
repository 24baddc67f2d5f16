"""Which of a series of statements, said days apart, are evidence for a fact that holds at the end."""

from collections import defaultdict

from everwhen.schema import timeline
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.endings import withdraws
from everwhen.schema.names import entity_key, predicate_key
from everwhen.schema.times import DAY, OPEN, parse_instant

_FIRST_DAY = parse_instant("2025-05-07T10:00:00Z")
_FACTS = "query($p: String!) { facts(project: $p) { nodes { evidence { key } } } }"


def drafts_of(statements):
    return [ObservationDraft(text, key=str(n), at=_FIRST_DAY + 3 * n * DAY) for n, text in enumerate(statements)]


def current_statements(client, project, statements, backwards=False):
    for draft in drafts_of(statements)[:: -1 if backwards else 1]:
        client.observe(project, [draft], wait=True)
    facts = client.execute(_FACTS, p=project)["facts"]["nodes"]
    return {int(observation["key"]) for fact in facts for observation in fact["evidence"]}


def stored_in_memory(extractor, statements):
    """The same from the extractor and the timeline alone, with the statements that gave any fact."""
    drafts = drafts_of(statements)
    facts = [(n, fact) for n, findings in enumerate(extractor.extract(drafts)) for fact in findings.facts]
    slots = defaultdict(list)
    for number, (n, fact) in enumerate(facts):
        draft = fact.draft
        target = entity_key(draft.object or draft.value or "")
        gaps = tuple(
            (drafts[later].at, OPEN)
            for later, other in facts
            for withdrawal in other.withdraws
            if later > n and not draft.negated and entity_key(withdrawal.object) == target
            if withdraws(withdrawal, draft.subject, draft.predicate)
        )
        slot = (entity_key(draft.subject), predicate_key(draft.predicate)) if draft.subject else draft.text
        flags = {"negated": draft.negated, "exclusive": bool(draft.exclusive), "gaps": gaps}
        slots[slot].append(timeline.Assertion(f"{n}.{number}", target, drafts[n].at, **flags))
    held = {name: spans for assertions in slots.values() for name, spans in timeline.holding(assertions).items()}
    return {n for n, _ in facts}, {
        int(name.split(".")[0]) for name, spans in held.items() if spans and spans[-1][1] == OPEN
    }
