"""What agents were told and why, and keeping an item from being told again."""

from enum import Enum
from typing import Annotated, Any

import strawberry

from ....extractors.tokens import count_tokens
from ....graph.context import told_items
from ....graph.context.compose import compose, start_brief
from ....graph.context.journal import entries_at, told_sessions, told_to
from ....graph.context.marks import MARKING, marks_for
from ....graph.context.ready import HOST_CAP_CHARS
from ....graph.queries import exchanges, history, observations
from ....graph.queries.targets import owners_of
from ....graph.queries.view import View, shown_project
from ....schema import limits
from ....schema.errors import BadInput, Conflict, GraphUnavailable
from ....schema.events import Event
from ....schema.ids import is_id, prefix_of
from ....schema.kinds import Trust
from ...hooks.inject import FILE_TOKENS, PROMPT_TOKENS, QUERY_CHARS
from ..context import Context, Info, Receipt, Wait, require_owner, require_reviewer, required
from ..scalars import DateTime
from ..types.parts import Record
from ..types.records import as_exchange, as_fact, as_observation


@strawberry.enum(description="What a person thinks of an item. Either keeps it out of what agents are told unasked.")
class Verdict(Enum):
    WRONG = strawberry.enum_value(
        "WRONG", description="A fact is also retracted. The facts drawn from an exchange also leave the brief."
    )
    UNHELPFUL = strawberry.enum_value("UNHELPFUL", description="It stays true, and a search still finds it.")


class _Lookup:
    """What the items of one answer need from the graph. In an outage they do without."""

    def __init__(self, context: Context, project: str) -> None:
        ask = context.ask(project)
        self.marks = marks_for(ask)
        self.verdicts = {each: Verdict(mark["verdict"]) for mark in self.marks for each in mark["ids"]}
        try:
            self.view: View | None = ask.view()
        except GraphUnavailable:
            self.view = None

    async def record(self, context: Context, record_id: str) -> Record | None:
        if (view := self.view) is None:
            return None
        match prefix_of(record_id):
            case "fact":
                context.count_records(10)
                fact = await context.in_thread(history.find_fact, view, record_id)
                return as_fact(view, fact) if fact else None
            case "obs":
                turn = await context.load(observations.observations_by_id, view, record_id)
                return as_observation(view, turn) if turn else None
            case "exc":
                exchange = await context.load(exchanges.exchanges_by_id, view, record_id)
                return as_exchange(view, exchange) if exchange else None
        return None


@strawberry.type(description="A fact, an excerpt or another line that an agent was told.")
class ToldItem:
    lookup: strawberry.Private[_Lookup]
    id: strawberry.ID = required("What `markTold` takes: a record's id, or one that follows from the line's words.")
    heading: str = required("What it stood under.")
    lines: list[str] = required("Word for word. Empty once the text was erased.")
    why: str = required("Why it was chosen.")

    @strawberry.field(description="How it is marked now.")
    def verdict(self) -> Verdict | None:
        return self.lookup.verdicts.get(self.id)

    @strawberry.field(
        description="As it is now. Null for a line that is no record's, once forgotten, and in an outage."
    )
    async def source(self, info: Info) -> Record | None:
        return await self.lookup.record(info.context, self.id)


@strawberry.type(description="One text that a hook gave to an agent, or would give.")
class Injection:
    lookup: strawberry.Private[_Lookup]
    turn_id: strawberry.Private[str | None]
    at: DateTime | None = required("Null for a preview.")
    cause: str = required("Such as start, prompt, file, loops or request.")
    prompt: str | None = required("The start of the prompt that it came with.")
    file: str | None = required("The file whose first touch brought it.")
    tokens: int = required("A count that errs on the high side.")
    text: str | None = required("Null if it was erased, because something in the project was forgotten.")
    items: list[ToldItem] = required("Its parts, in order.")
    notes: list[str] = required("What else was weighed, and why that was left out.")

    @strawberry.field(description="The prompt or tool call that it came with. Null once forgotten, and in an outage.")
    async def turn(self, info: Info) -> Record | None:
        return await self.lookup.record(info.context, self.turn_id) if self.turn_id else None


@strawberry.type(description="A session that hooks on the daemon's machine told something.")
class ToldSession:
    key: str = required("The session's key.")
    host: str | None = required("The agent.")
    last_at: DateTime = required("When it was last told something.")
    prompt: str | None = required("The start of the first prompt that brought something.")
    injections: int = required("How often it was told something.")
    tokens: int = required("What that cost in all.")


@strawberry.type(description="Some sessions, the one that was told something last first.")
class ToldSessions:
    nodes: list[ToldSession] = required("This page.")
    total: int = required("How many there are on all pages.")


def _injection(lookup: _Lookup, entry: dict[str, Any]) -> Injection:
    reasons = entry.get("reasons", ())
    items = told_items.items_of(entry["text"], entry["cause"], reasons, entry.get("ids", ()))
    return Injection(
        lookup=lookup,
        turn_id=entry.get("turn"),
        items=[ToldItem(lookup=lookup, **vars(item)) for item in items],
        notes=told_items.other_reasons(reasons),
        **{name: entry.get(name) for name in ("at", "cause", "prompt", "file", "tokens", "text")},  # type: ignore[arg-type]
    )


def _session(entries: list[dict[str, Any]]) -> ToldSession:
    return ToldSession(
        key=entries[0]["session"],
        host=entries[-1].get("host"),
        last_at=entries[-1]["at"],
        prompt=next(filter(None, (each.get("prompt") for each in entries)), None),
        injections=len(entries),
        tokens=sum(each["tokens"] for each in entries),
    )


def _marking(context: Context, project: str, item_id: str, verdict: Verdict | None) -> list[Event]:
    mark = context.event(MARKING, project, {"id": item_id, "verdict": verdict and verdict.value})
    if prefix_of(item_id) != "fact":
        return [mark]
    ask = context.ask(project)
    owner = owners_of(context.backend, (ask.project, *ask.also), [item_id])[item_id]
    if owner.trust == Trust.APPROVED:
        if verdict == Verdict.UNHELPFUL:
            raise BadInput("An approved fact leads every brief. If it should not, end or retract it.")
        require_reviewer(context, "Changing an approved fact")
    was_wrong = any(item_id in each["ids"] and each["verdict"] == "WRONG" for each in marks_for(ask))
    # Taking such a mark away would bring back what somebody else had retracted.
    if verdict and not (owner.is_believed or was_wrong):
        raise Conflict(f"The fact {item_id} is no longer believed, so agents are not told it.")
    change = "retract_fact" if verdict == Verdict.WRONG else "reinstate_fact" if was_wrong else None
    return [context.event(change, shown_project(owner.project), {"id": item_id}), mark] if change else [mark]


@strawberry.type
class Query:
    @strawberry.field(name="toldSessions", description="The sessions of the last 90 days that were told something.")
    async def list_told_sessions(self, info: Info, project: str, first: int = 30, skip: int = 0) -> ToldSessions:
        context = info.context
        require_owner(context, "Reading what agents were told")
        limits.check_count("first", first)
        limits.check_count("skip", skip, 2**31)
        context.project(project)

        def read() -> ToldSessions:
            paths = told_sessions(context.runtime.home, project)
            found = filter(None, map(entries_at, paths[skip : skip + first]))
            return ToldSessions(nodes=list(map(_session, found)), total=len(paths))

        return await context.in_thread(read)

    @strawberry.field(description="All that hooks on the daemon's machine told a session, in order.")
    async def told(self, info: Info, project: str, session: str) -> list[Injection]:
        context = info.context
        require_owner(context, "Reading what agents were told")
        # A session may have moved between projects, and all of it is shown.
        context.require_every_project("What a session was told")
        lookup = await context.in_thread(_Lookup, context, project)
        entries = await context.in_thread(told_to, context.runtime.home, project, session)
        return [_injection(lookup, entry) for entry in entries]

    @strawberry.field(
        description="What hooks would tell a new session: on its first `prompt`, on first touching a `file`, "
        "or with neither at its start."
    )
    async def told_preview(
        self, info: Info, project: str, prompt: str | None = None, file: str | None = None
    ) -> Injection:
        context = info.context
        ask, reasons = context.ask(project), []
        if prompt is None and file is None:
            cause, text = "start", await context.in_thread(start_brief, ask, project)
        else:
            prompt = prompt and prompt[:QUERY_CHARS]
            cause, tokens = ("prompt", PROMPT_TOKENS) if file is None else ("file", FILE_TOKENS)
            composed = await context.in_thread(compose, ask, prompt, file, tokens, HOST_CAP_CHARS)
            text, reasons = composed.text, composed.reasons
        entry = {"cause": cause, "prompt": prompt, "file": file, "text": text, "reasons": reasons}
        return _injection(await context.in_thread(_Lookup, context, project), entry | {"tokens": count_tokens(text)})

    @strawberry.field(description="The items that are marked, the last first. They have no lines, only a source.")
    async def marked(self, info: Info, project: str) -> list[ToldItem]:
        lookup = await info.context.in_thread(_Lookup, info.context, project)
        ids = [strawberry.ID(mark["ids"][0]) for mark in reversed(lookup.marks)]
        return [ToldItem(lookup=lookup, id=each, heading="", lines=[], why="") for each in ids]


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Keep an item out of this project's brief and `context` from now on, also in an outage. "
        "A turn stands for its exchange."
    )
    async def mark_told(
        self,
        info: Info,
        project: str,
        id: strawberry.ID,
        verdict: Annotated[
            Verdict | None, strawberry.argument(description="Null takes the mark away, and undoes what it did.")
        ] = None,
        wait: Wait = True,
    ) -> Receipt:
        context = info.context
        if not is_id(id) or prefix_of(id) not in ("fact", "obs", "exc", "line"):
            raise BadInput("Give the id of a told item: a fact's, an observation's, an exchange's or a line's.")
        return await context.submit(await context.in_thread(_marking, context, project, id, verdict), wait, [id])
