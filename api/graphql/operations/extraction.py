"""Trying the extractors on a text, and running them again over what is stored."""

from collections.abc import Sequence

import strawberry

from ....extractors.facts.finder import Reading
from ....graph.accept import redacted
from ....graph.outbox.append import now
from ....graph.queries.excerpts import observation_ids
from ....graph.records.known_names import known_names
from ....schema import limits
from ....schema.drafts import FoundFact, ObservationDraft
from ....schema.kinds import FactKind, Role
from ..context import Info, Receipt, Wait, required
from ..scalars import DateTime

_OBSERVATIONS_PER_EVENT = 100


@strawberry.type(description="An entity that a text names.")
class FoundEntity:
    name: str = required("Its usual spelling.")
    kind: str | None = required("Such as file, technology or person.")


@strawberry.type(description="Earlier facts that a statement would end.")
class Retirement:
    object: str = required("Those that affirm this object or value.")
    scope: str | None = required("Only those whose subject and qualifiers have all these words.")
    predicate: str | None = required("Only those with this predicate.")


@strawberry.type(description="A fact that a text would yield.", name="FoundFact")
class Found:
    text: str = required("A sentence that makes sense alone.")
    kind: FactKind = required("What sort of thing it records.")
    subject: str | None = required("Null for a sentence with no triple.")
    predicate: str | None = required("With its qualifiers in brackets.")
    object: str | None = required("An entity's name.")
    value: str | None = required("A plain value, in place of an object.")
    negated: bool = required("True if it says that the triple does not hold.")
    exclusive: bool = required("True if it would replace other objects of this subject and predicate.")
    reason: str | None = required("Why, where that was stated.")
    alternatives: list[str] = required("What was rejected.")
    about: list[str] = required("Further entities that it affects.")
    retires: list[Retirement] = required("What else it would end.")
    valid_from: DateTime | None = required("A start that the text states.")
    valid_to: DateTime | None = required("An end that the text states.")
    confidence: float | None = required("From 0 to 1.")
    rule: str | None = required("The rule that found it.")


@strawberry.type(description="What became of one clause.")
class ClauseVerdict:
    text: str = required("As it was written.")
    rules: list[str] = required("The rules that read it.")
    skipped: str | None = required("Why it gave no fact.")


@strawberry.type(description="What the extractors find in a text.")
class Extraction:
    entities: list[FoundEntity] = required("The most telling first.")
    facts: list[Found] = required("In the order of the text.")
    clauses: list[ClauseVerdict] = required(
        "Those of its prose. Code, logs, quotations and lists of options are not read."
    )
    reduced: bool = required("True if the spaCy model is missing.")


@strawberry.type(description="A second reading that was queued.")
class Reextraction:
    observations: int = required("How many will be read.")
    receipt: Receipt = required("Its ids are those of the queued events.")


def _as_found(fact: FoundFact) -> Found:
    draft = fact.draft
    plain = ("text", "kind", "subject", "predicate", "object", "value", "negated", "reason", "confidence", "rule")
    return Found(
        **{name: getattr(draft, name) for name in (*plain, "valid_from", "valid_to")},
        exclusive=bool(draft.exclusive),
        alternatives=list(draft.alternatives),
        about=list(draft.about),
        retires=[
            Retirement(object=each.object, scope=each.subject, predicate=each.predicate) for each in fact.withdraws
        ],
    )


def _verdict(reading: Reading, facts: Sequence[FoundFact]) -> ClauseVerdict:
    text = reading.sentence.text[reading.clause.start : reading.clause.end].strip()
    is_reason = any(text.rstrip(".!") in (fact.draft.reason or "") for fact in facts)
    skipped = "a reason" if is_reason else reading.skipped or "no rule applies"
    rules = sorted({claim.rule for claim in reading.claims})
    return ClauseVerdict(text=text, rules=rules, skipped=None if rules else skipped)


@strawberry.type
class Query:
    @strawberry.field(description="What observing this text would yield, and why. Nothing is stored.")
    async def extract(
        self, info: Info, project: str, text: str, role: Role = Role.USER, at: DateTime | None = None
    ) -> Extraction:
        limits.check_at_most(
            "The size of the text, in bytes,", len(text.encode("utf-8", "replace")), limits.OBSERVATION_BYTES
        )
        backend, stored = info.context.backend, info.context.project(project)

        def read() -> Extraction:
            draft = ObservationDraft(redacted(text), role, at=now() if at is None else at)
            extractor, names = backend.models.extractor(), known_names(backend.home, stored)
            (findings,) = extractor.extract([draft], names)
            clauses = [_verdict(each, findings.facts) for each in extractor.readings(draft, names)]
            return Extraction(
                entities=[FoundEntity(name=mention.name, kind=mention.kind) for mention in findings.mentions],
                facts=[_as_found(fact) for fact in findings.facts],
                clauses=clauses,
                reduced=extractor.reduced,
            )

        return await info.context.in_thread(read)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Run today's extractors over the stored observations. No earlier `knownAt` answer changes."
    )
    async def reextract(
        self, info: Info, project: str, since: DateTime | None = None, wait: Wait = False
    ) -> Reextraction:
        context = info.context
        ids = await context.in_thread(observation_ids, context.backend.graph, context.project(project), since)
        pages = (ids[start : start + _OBSERVATIONS_PER_EVENT] for start in range(0, len(ids), _OBSERVATIONS_PER_EVENT))
        events = await context.in_thread(
            lambda: [context.event("reextract", project, {"observations": page}, bulk=True) for page in pages]
        )
        return Reextraction(observations=len(ids), receipt=await context.submit(events, wait))
