"""A set of decision records as facts: what each decided and for how long, its status, and its links."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ....schema.drafts import FactDraft
from ....schema.kinds import FactKind
from ..contents import BOOKKEEPING_WEIGHT, Claim, Contents
from .decision_links import SUPERSEDES, Link
from .decision_record import ENDED, DecisionRecord

# A record that states no status is taken as accepted, as MADR means it.
_TOOK_EFFECT = (None, "accepted", "partly superseded", *ENDED)
_RULE = "decision record"


def read_log(records: Sequence[DecisionRecord], links: Sequence[Link]) -> list[Contents]:
    by_source = {record.document.source: record for record in records}
    return [_contents(record, links, by_source) for record in records]


def _start(record: DecisionRecord) -> int:
    return record.document.created_at if record.date is None else record.date


def _contents(record: DecisionRecord, links: Sequence[Link], by_source: Mapping[str, DecisionRecord]) -> Contents:
    document = record.document
    own = [link for link in links if link.newer == document.source]
    end, cause = _end(record, links, by_source)
    replaced = [
        link.older
        for link in own
        if link.relation == SUPERSEDES and _is_ended_by(by_source[link.older], record, links, by_source)
    ]
    claims = [*_decisions(record, end, cause, replaced), *_statuses(record, end, cause)]
    for link in own:
        older = by_source[link.older]
        text = f"The decision record {_named(record, older)} {link.relation} {_named(older, record)}."
        draft = replace(_about(record, link.relation, text), object=link.older, object_kind="file", exclusive=False)
        claims.append(Claim(draft, (text, link.older, record.date)))
    observations = document.observations(extract=False, at=_start(record), tags=("decision-record",))
    return Contents(document.source, document.changed_at, observations, claims)


def _named(record: DecisionRecord, other: DecisionRecord) -> str:
    """A record often keeps the title of the one that it replaces."""
    return f'"{record.title}"' + (f" ({record.document.path.name})" if record.title == other.title else "")


def _end(
    record: DecisionRecord, links: Sequence[Link], by_source: Mapping[str, DecisionRecord]
) -> tuple[int | None, object]:
    """When it stopped being in force, and what says so. File times differ between clones, so they are no cause."""
    if record.ended_at is not None:
        return record.ended_at, record.ended_at
    successors = [
        by_source[link.newer] for link in links if link.older == record.document.source and link.relation == SUPERSEDES
    ]
    # A proposal ends nothing, unless the older record itself says that it is over.
    effective = [each for each in successors if each.status in _TOOK_EFFECT] or (
        successors if record.status in ENDED else []
    )
    if effective:
        first = min(effective, key=_start)
        return _start(first), (first.document.source, first.date)
    return (record.document.changed_at, record.status) if record.status in ENDED else (None, None)


def _is_ended_by(
    older: DecisionRecord, newer: DecisionRecord, links: Sequence[Link], by_source: Mapping[str, DecisionRecord]
) -> bool:
    end, _ = _end(older, links, by_source)
    return older.status in _TOOK_EFFECT and end is not None and _start(older) < end <= _start(newer)


def _about(record: DecisionRecord, predicate: str, text: str) -> FactDraft:
    start = _start(record)
    return FactDraft(
        text,
        record.document.source,
        predicate,
        kind=FactKind.FACT,
        valid_from=start,
        said_at=start,
        subject_kind="file",
        rule=_RULE,
    )


def _decisions(record: DecisionRecord, end: int | None, cause: object, replaced: Sequence[str]) -> Iterator[Claim]:
    if record.status not in _TOOK_EFFECT or (end is not None and end <= _start(record)):
        return
    text = f"{record.title.rstrip('.')}: {record.decision}" if record.decision else record.title
    draft = replace(
        _about(record, "decides", text),
        value=record.title,
        kind=FactKind.DECISION,
        exclusive=False,
        valid_to=end,
        reason=record.reason,
        alternatives=record.alternatives,
        tags=("decision-record",),
    )
    # A statement supersedes one fact, so the decision is stated once for each that it replaces.
    for older in replaced or (None,):
        yield Claim(draft, (text, record.date, cause, record.reason, record.alternatives, older), older)


def _statuses(record: DecisionRecord, end: int | None, cause: object) -> Iterator[Claim]:
    start = _start(record)
    stages: list[tuple[str | None, int, int | None]] = [(record.status, start, None)]
    if end is not None:
        last = record.status if record.status in ENDED else "superseded"
        first = "accepted" if record.status in ENDED else record.status
        stages = [(first, start, end), (last, end, None)] if start < end else [(last, start, None)]
    for status, since, until in stages:
        if status:
            text = f'The decision record "{record.title}" is {status}.'
            draft = replace(
                _about(record, "status", text), value=status, exclusive=True, valid_from=since, valid_to=until
            )
            yield Claim(replace(draft, weight=BOOKKEEPING_WEIGHT), (text, record.date, cause))
