"""From the extractors to the graph: mentions, and the statements that a text makes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...extractors.pipeline import Extractor
from ...schema.bodies import body_of, draft_of
from ...schema.drafts import FactDraft, Findings, FoundFact, Mention, ObservationDraft
from ...schema.forgotten import MARK
from ...schema.kinds import Role, Trust
from ...schema.names import entity_key
from ...schema.rows import AssertionRow, ObservationRow
from ..priority import in_background
from ..store.backend import Backend
from ..store.database import Row
from .echoes import earlier_echoes_of, without_echoes
from .entities import ensure_entities
from .exchanges.links import link_touched
from .facts.endings import retract_assertions
from .facts.rivals import settle_rivals
from .facts.slots import refresh_slots
from .facts.statements import Statement, record_statements
from .known_names import known_names
from .write import Write

_TITLE_QUALIFIER = re.compile(r" \([^()]{1,60}\)$")


def find_in_observations(backend: Backend, project: str, drafts: Sequence[ObservationDraft]) -> list[Findings]:
    extract = partial(backend.models.extractor().extract, known_names=known_names(backend.home, project), doubtful=True)
    return backend.models.on_free_cores(extract, drafts) if in_background() else extract(drafts)


def interpret(backend: Backend, draft: FactDraft, said_at: int, project: str = "") -> FoundFact:
    """Complete a sentence given to `remember`. Whatever the caller stated is kept, and so is an importer's reading."""
    if draft.text is None or draft.host == "git" or (draft.subject is not None and draft.rule is None):
        return FoundFact(draft, (0, 0))
    extractor, names = backend.models.extractor(), known_names(backend.home, project)
    if draft.negated or draft.rule is not None:
        mentions = extractor.mentions(draft.text, names)
        about = tuple(dict.fromkeys((*draft.about, *(mention.name for mention in mentions))))
        return FoundFact(replace(draft, about=about), (0, 0), mentions=tuple(mentions))
    found = extractor.interpret(draft.text, said_at, names)
    merged = draft_of(FactDraft, body_of(found.draft) | body_of(draft) | {"negated": found.draft.negated})
    start = said_at if merged.valid_from is None else merged.valid_from
    if merged.valid_to is not None and merged.valid_to <= start:
        merged = replace(merged, valid_from=draft.valid_from, valid_to=draft.valid_to)
    return replace(found, draft=merged)


def as_prose(observation: ObservationRow) -> ObservationDraft:
    """The mark of a forgotten sentence is no part of the next one. Line breaks of its length keep the spans right."""
    return draft_of(ObservationDraft, observation | {"text": observation["text"].replace(MARK, "\n" * len(MARK))})


def record_extracted(
    write: Write,
    statements: Sequence[Statement],
    instead_of: Sequence[AssertionRow] = (),
    still_found: Sequence[Statement] = (),
) -> None:
    """All assertions change before any slot is refreshed, since a slot has one state for each recorded time."""
    slots = retract_assertions(write, [*instead_of, *earlier_echoes_of(write, statements)])
    fresh = without_echoes(write, statements)
    unwanted, ended = settle_rivals(write, [*still_found, *fresh])
    record_statements(write, [each for each in fresh if each.id not in unwanted])
    refresh_slots(write, slots | ended)


def with_canonical_names(extractor: Extractor, fact: FoundFact) -> FoundFact:
    def spelt(name: str | None) -> str | None:
        technology = extractor.canonical(name) if name else None
        return technology.name if technology else name

    return replace(fact, draft=replace(fact.draft, subject=spelt(fact.draft.subject), object=spelt(fact.draft.object)))


def link_mentions(
    write: Write, found: Sequence[tuple[ObservationRow, Sequence[Mention]]], first_time: bool = True
) -> None:
    """`about` marks the entity that the observation's title names."""
    links = [(observation["id"], mention, False) for observation, mentions in found for mention in mentions]
    links += [
        (observation["id"], Mention(_TITLE_QUALIFIER.sub("", observation["title"])), True)
        for observation, _ in found
        if first_time and observation.get("title")
    ]
    entities = ensure_entities(write, (mention for _, mention, _ in links))
    about = {
        (observation_id, entities[key].id): is_title
        for observation_id, mention, is_title in links
        if (key := entity_key(mention.name)) in entities
    }
    write.each(
        [[*pair, is_title] for pair, is_title in about.items()],
        "MATCH (o:Observation {id: row[0]}), (e:Entity {id: row[1]}) "
        + ("" if first_time else "WHERE NOT EXISTS { (o)-[:MENTIONS]->(e) } ")
        + "CREATE (o)-[:MENTIONS {recorded_at: $now, about: row[2]}]->(e)",
    )
    if not first_time:
        link_touched(write, [observation["id"] for observation, _ in found])


def statement_from(observation: ObservationRow, statement_id: str, fact: FoundFact) -> Statement:
    origin: Row = {name: observation.get(name) for name in ("host", "session", "branch", "unlanded", "source")}
    return Statement(
        id=statement_id,
        draft=replace(fact.draft, evidence=observation["id"], **origin),
        said_at=observation["at"],
        position=observation["position"],
        trust=Trust.USER if observation["role"] == Role.USER else Trust.AGENT,
        role=observation["role"],
        machine=observation.get("machine"),
        recorded_by=observation.get("recorded_by"),
        span=fact.span,
        withdraws=fact.withdraws,
        must_replace=fact.must_replace,
    )
