"""The kinds of record, which lead to each other. Each keeps its view, which nested fields inherit."""

import asyncio
from typing import Annotated, Any, cast

import strawberry

from ....extractors.redact_record import without_secret_value
from ....extractors.summaries.layers import document_abstract, document_overview
from ....graph.checks import picked
from ....graph.context.one_exchange import for_exchange
from ....graph.context.stored import Stored
from ....graph.context.telling import tell
from ....graph.links import changes, impact
from ....graph.links.code import Code as FoundCode
from ....graph.links.code import code_of, errors_behind
from ....graph.links.stale import StaleCause, staleness_of
from ....graph.queries import exchanges, provenance
from ....graph.queries.branches import standing_of_exchanges, standing_of_stamps
from ....graph.queries.entities import entity_at, mentioned_in, mentioning
from ....graph.queries.facts import facts_of_entities
from ....graph.queries.material import Reader
from ....graph.queries.names import Thing, things_named
from ....graph.queries.observations import around
from ....graph.queries.paging import resume
from ....graph.queries.view import View, shown_project
from ....graph.upkeep.lives import standing_of, with_lives
from ....schema.errors import NotFound
from ....schema.kinds import ExchangeKind, FactKind, Role, Tier, Trust
from ....schema.limits import check_count
from ....schema.rows import EntityRow, ExchangeRow, FactRow, ObservationRow
from ..context import Info, required
from ..scalars import DateTime, unless_open
from .parts import (
    MOST_TOKENS,
    ORIGIN,
    Origin,
    Paged,
    Record,
    Standing,
    Statement,
    Summary,
    Unlanded,
    as_statement,
    as_unlanded,
    linked,
)

_UNLANDED = "Null on the main line, and once its branch has landed."
_STANDING = "Its weight and decay, and whether it is pinned."
_WithTools = Annotated[bool, strawberry.argument(description="False leaves out tool calls.")]


@strawberry.type(description="Something that was said or done, verbatim after redaction.")
class Observation(Record, Origin):
    key: str | None = required("The caller's own id.")
    text: str = required("All of it.")
    role: Role = required("Who or what said it.")
    author: str | None = required("The speaker's name, if one was given.")
    title: str | None = required("What a document is about.")
    tier: Tier = required("Which kind of memory it is.")
    tags: list[str] = required("The caller's labels.")
    tool: str | None = required("For a tool call: the tool.")
    command: str | None = required("For a tool call: the command that it ran.")
    files: list[str] = required("For a tool call: the files that it touched.")
    symbols: list[str] = required("For an edit or a commit: the functions and types that it changed, as `PATH#NAME`.")
    failed: bool | None = required("For a tool call: whether it failed, where that is known.")
    at: DateTime = required("When it happened.")
    recorded_at: DateTime = required("When the graph learned of it.")

    @strawberry.field(description="For a note in the working tier: when recall stops finding it.")
    def expires_at(self) -> DateTime | None:
        return self.row.get("expires_at")

    @strawberry.field(description=_UNLANDED)
    async def unlanded(self, info: Info) -> Unlanded | None:
        # The fallback's rows have their label already.
        if "branch_state" in self.row or not self.row.get("unlanded"):
            return as_unlanded(self.row)
        stamp = (self.row["project"], self.branch, self.at, self.machine)
        return as_unlanded(await info.context.load(standing_of_stamps, self.view, stamp) or {})

    @strawberry.field(description="Its title and gist, if a model has written them.")
    def summary(self) -> Summary | None:
        if self.row.get("summarised_at", self.view.known_at + 1) > self.view.known_at:
            return None
        return Summary(title=self.row.get("summary_title"), gist=self.row.get("summary_gist"))

    @strawberry.field(description="Its most telling sentences, in at most 100 tokens.")
    async def abstract(self, info: Info) -> str:
        return await info.context.in_thread(document_abstract, self.text)

    @strawberry.field(description="Its headings and each section's best sentences, in at most 2,000 tokens.")
    async def overview(self, info: Info) -> str:
        return await info.context.in_thread(document_overview, self.text)

    @strawberry.field(description="True if a fact that it stated no longer holds.")
    async def outdated(self, info: Info) -> bool:
        return bool(await info.context.load(provenance.outdated, self.view, self.id))

    @strawberry.field(description=_STANDING)
    async def standing(self, info: Info) -> Standing:
        return await _standing(self, info)

    @strawberry.field(description="The entities that it names.")
    async def entities(self, info: Info, first: int = 50) -> list["Entity"]:
        return await linked(info, self, as_entity, mentioned_in, first)

    @strawberry.field(description="The facts that it is evidence for, ended ones included.")
    async def facts(self, info: Info, first: int = 50) -> list["Fact"]:
        return await linked(info, self, as_fact, provenance.facts_from, first)

    @strawberry.field(
        description="Null for a note outside a session, and for a document that is no commit or decision record."
    )
    async def exchange(self, info: Info) -> "Exchange | None":
        row = await info.context.load(exchanges.exchanges_of, self.view, self.id)
        return as_exchange(self.view, row) if row else None

    @strawberry.field(description="What came just before it in its session, in order.")
    async def before(self, info: Info, count: int = 3) -> list["Observation"]:
        return await _around(self, info, "before", count)

    @strawberry.field(description="What came just after it in its session, in order.")
    async def after(self, info: Info, count: int = 3) -> list["Observation"]:
        return await _around(self, info, "after", count)


def _exchanges_by(link: str, outgoing: bool, description: str) -> Any:
    async def follow(root: Record, info: Info, first: int = 20) -> list["Exchange"]:
        return await linked(info, root, as_exchange, exchanges.linked, first, link, outgoing)

    return strawberry.field(follow, description=f"{description} Newest first.")


@strawberry.type(description="A run of turns on one subject, a commit, or a decision record.")
class Exchange(Record):
    kind: ExchangeKind = required("Which of the three it is.")
    session: str | None = required("For a conversation: the session's key.")
    commit: str | None = required("For a commit: its hash.")
    led_to = _exchanges_by("LED_TO", True, "The commits that it made.")
    led_from = _exchanges_by("LED_TO", False, "For a commit: the conversations that made it.")
    reverts = _exchanges_by("REVERTS", True, "For a commit: those that it takes back.")
    reverted_by = _exchanges_by("REVERTS", False, "For a commit: those that take it back.")
    revisits = _exchanges_by("REVISITS", True, "Earlier exchanges on its subject.")
    revisited_by = _exchanges_by(
        "REVISITS", False, "Later exchanges on its subject, which may have changed what it settled."
    )

    @strawberry.field(description=f"As of its last turn. {_UNLANDED}")
    async def unlanded(self, info: Info) -> Unlanded | None:
        return as_unlanded(await info.context.load(standing_of_exchanges, self.view, self.id) or {})

    @strawberry.field(description="The time of its first observation.")
    async def started_at(self, info: Info) -> DateTime:
        return DateTime((await self._span(info))[0])

    @strawberry.field(description="The time of its last observation.")
    async def last_at(self, info: Info) -> DateTime:
        return DateTime((await self._span(info))[-1])

    @strawberry.field(description="What was said and done, in order.")
    async def observations(self, info: Info, first: int = 100, with_tools: _WithTools = True) -> list[Observation]:
        return await linked(info, self, as_observation, exchanges.held_observations, first, with_tools)

    @strawberry.field(description="The files and symbols that its tool calls touched or its text names.")
    async def touched(self, info: Info, first: int = 50) -> list["Entity"]:
        return await linked(info, self, as_entity, exchanges.touched, first)

    @strawberry.field(
        description="The facts that held at its time, newest first. Their own fields are read as of then."
    )
    async def held(self, info: Info, kinds: list[FactKind] | None = None, first: int = 50) -> list["Fact"]:
        check_count("first", first)
        info.context.count_records(first + 100)
        then, rows = await info.context.in_thread(changes.held_at, self.view, cast(ExchangeRow, self.row), kinds, first)
        return [as_fact(then, row) for row in rows]

    @strawberry.field(
        description="Its own sentences within a budget, fenced like `context`: those on the `query`, or else its end."
    )
    async def excerpt(self, info: Info, budget_tokens: int = 500, query: str | None = None) -> str:
        check_count("budgetTokens", budget_tokens, MOST_TOKENS)
        backend = info.context.backend
        selection = await info.context.in_thread(lambda: for_exchange(Stored(backend, self.view), self.id, query))
        return (await info.context.in_thread(tell, selection, Reader(), backend.zone, budget_tokens)).text

    async def _span(self, info: Info) -> list[int]:
        # It may have been forgotten since it was listed.
        return await info.context.load(exchanges.spans, self.view, self.id) or [self.row["at"]]


@strawberry.type(description="A thing that facts and observations name: a file, tool, service, person and so on.")
class Entity(Record):
    name: str = required("As it was first written.")

    @strawberry.field(description="Such as file, service or person.")
    async def kind(self, info: Info) -> str | None:
        return (self.row if "kind" in self.row else (await self._thing(info)).entity).get("kind")

    @strawberry.field(description="Its other names: those merged into it, and a file's other spellings and old paths.")
    async def aliases(self, info: Info) -> list[str]:
        names = {member["key"]: member["name"] for member in (await self._thing(info)).members}
        return [names[key] for key in sorted(names) if key != self.row["key"]]

    @strawberry.field(description="The facts that hold and have it as subject or object or are about it, by start.")
    async def facts(self, info: Info, first: int = 100, after: str | None = None) -> "FactPage":
        view, (last,) = resume(self.view, first, after, [""])
        keys = tuple(dict.fromkeys(member["key"] for member in (await self._thing(info, view)).members))
        page = await info.context.load(facts_of_entities, view, (keys, last), first)
        assert page is not None
        return FactPage.of(page, as_fact)

    @strawberry.field(description="The newest observations that name it.")
    async def mentions(self, info: Info, first: int = 20) -> list[Observation]:
        check_count("first", first)
        rows = await info.context.load(mentioning, self.view, tuple((await self._thing(info)).ids), first)
        return [as_observation(self.view, row) for row in rows or ()]

    async def _thing(self, info: Info, view: View | None = None) -> Thing:
        row = cast(EntityRow, self.row)
        return await info.context.load(things_named, view or self.view, row["key"]) or Thing(row, (row,), False)


@strawberry.type(description="A file that a fact is about.")
class FileTie:
    path: str = required("Its whole, present path.")
    symbols: list[str] = required("The functions and types in it that the fact is about.")
    why: str = required("Why the two are tied.")


@strawberry.type(description="The code that a fact is about.")
class Code:
    view: strawberry.Private[View]
    found: strawberry.Private[FoundCode]
    files: list[FileTie] = required("Those that it names, or that were changed for it.")

    @strawberry.field(description="The commits that stated it or carried it out.")
    async def commits(self, info: Info) -> list[Exchange]:
        rows = (info.context.load(exchanges.exchanges_by_id, self.view, each.id) for each in self.found.commits)
        return [as_exchange(self.view, row) for row in await asyncio.gather(*rows) if row]

    @strawberry.field(description="The newest stored commit when it was said.")
    async def said_at_commit(self, info: Info) -> Exchange | None:
        row = await info.context.load(changes.last_commits, self.view, self.found.fact["said_at"])
        return row and as_exchange(self.view, row)

    @strawberry.field(description="The failed command or pasted error that prompted it.")
    async def errors(self, info: Info) -> list[Observation]:
        info.context.count_records(100)
        rows = await info.context.in_thread(errors_behind, self.view, self.found)
        return [as_observation(self.view, row) for row in rows]


@strawberry.type(description="How the code that a fact is about has moved on.")
class MovedOn:
    cause: StaleCause = required("What became of it.")
    name: str = required("The file, symbol, commit or dependency.")
    commit: str | None = required("The hash of the commit that did it.")
    at: DateTime = required("When.")
    note: str = required("All that in a few words.")
    removal: "Fact | None" = required("For a file or a dependency that is gone: git's own fact about that.")


@strawberry.type(
    description="`id` is the same in every version. The four times are those of the version seen at `asOf`; "
    "null means open."
)
class Fact(Record, Origin):
    row: strawberry.Private[FactRow]
    kind: FactKind = required("What sort of thing it records.")
    text: str = required("A sentence that makes sense alone.")
    subject: Entity | None = required("Null for a sentence with no triple.")
    predicate: str | None = required("How the subject relates to the object or value.")
    object: Entity | None = required("Null if it has a `value`, or no triple.")
    value: str | None = required("A plain value such as a port, in place of an object.")
    negated: bool = required("True if it says that the triple does not hold.")
    exclusive: bool = required("True if the subject has one such object at a time.")
    reason: str | None = required("Why, where that was stated.")
    alternatives: list[str] = required("What was considered and rejected.")
    tags: list[str] = required("The caller's labels.")
    tier: Tier = required("Which kind of memory it is.")
    trust: Trust = required("The highest trust among its statements.")
    confidence: float | None = required("From 0 to 1, for an extracted or imported fact.")
    rule: str | None = required("The extraction rule or importer that found it.")
    holds: bool = required("Whether this version is true and believed at `asOf`.")
    valid_from: DateTime = required("When it became true.")
    valid_to: DateTime | None = required("When it stopped being true.")
    recorded_from: DateTime = required("When the graph began to believe this version.")
    recorded_to: DateTime | None = required("When the graph stopped believing it, if that was by `knownAt`.")

    @strawberry.field(description=_UNLANDED)
    def unlanded(self) -> Unlanded | None:
        return as_unlanded(self.row)

    @strawberry.field(description="The observations that stated it, oldest first.")
    async def evidence(self, info: Info, first: int = 20) -> list[Observation]:
        return await linked(info, self, as_observation, provenance.evidence, first, by="version_id")

    @strawberry.field(description="Each time that it was stated, oldest first.")
    async def statements(self, info: Info, first: int = 20) -> list[Statement]:
        return await linked(info, self, as_statement, provenance.statements, first, by="version_id")

    @strawberry.field(description="The versions of other facts that ended because of this one.")
    async def replaces(self, info: Info, first: int = 20) -> list["Fact"]:
        return await linked(info, self, as_fact, provenance.replaced, first)

    @strawberry.field(description="The facts that ended this version.")
    async def replaced_by(self, info: Info, first: int = 20) -> list["Fact"]:
        return await linked(info, self, as_fact, provenance.replaced_by, first, by="version_id")

    @strawberry.field(description="Further entities that it affects.")
    async def about(self, info: Info, first: int = 20) -> list[Entity]:
        return await linked(info, self, as_entity, provenance.about, first, by="version_id")

    @strawberry.field(
        description="The entities that it bears on: those that it names, and the files that it is tied to."
    )
    async def affects(self, info: Info) -> list[Entity]:
        found = await info.context.in_thread(impact.affected_entities, self.view, self.row)
        info.context.count_records(len(found) + 100)
        return [as_entity(self.view, row) for row in found]

    @strawberry.field(
        description="The facts that hold about what it names, the later ones about its code, and then those about "
        "whatever depends on that."
    )
    async def dependents(self, info: Info, first: int = 50) -> list["Fact"]:
        check_count("first", first)
        info.context.count_records(first + 100)
        found = await info.context.in_thread(impact.dependent_facts, self.view, self.row, first)
        return [as_fact(self.view, row) for row in found]

    @strawberry.field(description="Null for a fact of another project, and for those that git's history gives.")
    async def code(self, info: Info) -> Code | None:
        if not (found := await info.context.load(code_of, self.view, self.row["version_id"])):
            return None
        files = [FileTie(path=tie.path, symbols=list(tie.symbols), why=tie.why) for tie in found.ties]
        return Code(view=self.view, found=found, files=files)

    @strawberry.field(description="True if it has `movedOn`.")
    async def stale(self, info: Info) -> bool:
        return bool(await info.context.load(staleness_of, self.view, self.row["version_id"]))

    @strawberry.field(
        description="Set if, by the stored git history at `asOf`, its code is gone, renamed, reverted or rewritten, "
        "or its dependency was dropped. It holds all the same."
    )
    async def moved_on(self, info: Info) -> MovedOn | None:
        if not (found := await info.context.load(staleness_of, self.view, self.row["version_id"])):
            return None
        removal = found.removal and as_fact(self.view, found.removal)
        return MovedOn(
            cause=found.cause,
            name=found.name,
            commit=found.commit,
            at=DateTime(found.at),
            note=found.note,
            removal=removal,
        )

    @strawberry.field(description=_STANDING)
    async def standing(self, info: Info) -> Standing:
        return await _standing(self, info)


@strawberry.type(description="Some facts.")
class FactPage(Paged[Fact]): ...


def as_observation(view: View, row: ObservationRow) -> Observation:
    return Observation(
        view=view,
        row=row,
        project=shown_project(row["project"]),
        role=Role(row["role"]),
        tier=Tier(row.get("tier", Tier.EPISODIC)),
        tags=row.get("tags", []),
        files=row.get("files", []),
        symbols=row.get("symbols", []),
        **picked(row, "id", "text", "at", "recorded_at"),
        **picked(row, "key", "author", "title", "tool", "command", "failed", *ORIGIN),
    )


def as_exchange(view: View, row: ExchangeRow) -> Exchange:
    return Exchange(
        view=view,
        row=row,
        project=shown_project(row["project"]),
        kind=ExchangeKind(row["kind"]),
        **picked(row, "id", "session", "commit"),
    )


def as_entity(view: View, row: EntityRow) -> Entity:
    return Entity(view=view, row=row, project=shown_project(row["project"]), **picked(row, "id", "name"))


def as_fact(view: View, row: FactRow) -> Fact:
    # The answer may hold the value without the predicate that shows it to be a secret.
    row = cast(FactRow, {**row, **without_secret_value(row)})
    return Fact(
        view=view,
        row=row,
        project=shown_project(row["project"]),
        kind=FactKind(row["kind"]),
        tier=Tier(row["tier"]),
        trust=Trust(row["trust"]),
        subject=as_entity(view, entity_at(row, "subject")) if "subject_id" in row else None,
        object=as_entity(view, entity_at(row, "object")) if "object_id" in row else None,
        holds=view.holds(row),
        valid_to=unless_open(row["valid_to"]),
        recorded_to=DateTime(row["recorded_to"]) if row["recorded_to"] <= view.known_at else None,
        **picked(row, "id", "text", "negated", "exclusive", "valid_from", "recorded_from"),
        tags=row.get("tags", []),
        alternatives=row.get("alternatives", []),
        **picked(row, "predicate", "value", "reason", "confidence", "rule", *ORIGIN),
    )


async def _standing(root: Fact | Observation, info: Info) -> Standing:
    key = root.row.get("version_id", root.id)
    row = root.row if "life" in root.row else await info.context.load(with_lives, root.view, key)
    if row is None:
        raise NotFound(f"The record {root.id!r} has just been forgotten.")
    found = standing_of(info.context.backend.home, root.view, row)
    return Standing(**vars(found), strength=found.strength)


async def _around(root: Observation, info: Info, direction: str, count: int) -> list[Observation]:
    check_count("count", count)
    rows = await info.context.load(around, root.view, root.id, direction, count)
    return [as_observation(root.view, row) for row in rows or ()]
