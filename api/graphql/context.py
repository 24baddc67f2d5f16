"""What every resolver is given: the caller's rights, views of a project, batch loading, and the write path."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum
from typing import Annotated, Any, ParamSpec, TypeVar

import strawberry
from strawberry.dataloader import DataLoader

from ...graph.accept import Accepted
from ...graph.context.ask import Ask
from ...graph.nesting import projects_around
from ...graph.queries.paging import Page
from ...graph.queries.view import STAGING_PREFIX, USER_PROJECT, View, stored_project
from ...schema import limits
from ...schema.errors import Forbidden, LimitExceeded
from ...schema.events import Event
from ..caller import Caller
from ..runtime import Runtime
from .answer_size import AnswerSize
from .scalars import DateTime

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


def described(description: str, default: Any = None, name: str | None = None) -> Any:
    """A field that holds a plain value."""
    return strawberry.field(description=description, default=default, name=name)


def required(description: str) -> Any:
    return strawberry.field(description=description)


@strawberry.input(
    description="A point on both clocks; by default now, as of the last commit. Nested fields inherit it, "
    "and a cursor keeps it."
)
class AsOf:
    valid_at: DateTime | None = described("When it was true.")
    known_at: DateTime | None = described("What the graph knew by then.")
    branch: str | None = described(
        "The reader's git branch. What has been replaced there is left out, though that has not landed."
    )


@strawberry.enum(description="Whether a write is only safe in the outbox, or in the graph too.")
class WriteState(Enum):
    QUEUED = "QUEUED"
    APPLIED = "APPLIED"


@strawberry.type(description="The acknowledgement of a write, which from then on is not lost.")
class Receipt:
    state: WriteState = required("QUEUED without `wait`, or when the graph cannot be reached.")
    ids: list[strawberry.ID] = required("One for each input, in order. Known even while QUEUED.")
    known: list[strawberry.ID] = required("The ids whose keys were sent before, so that nothing was added.")
    recorded_at: DateTime | None = required("Null while QUEUED. A read with this `knownAt` sees the write.")


Wait = Annotated[
    bool, strawberry.argument(description="Answer once the graph has applied it, unless the graph cannot be reached.")
]


class Context:
    def __init__(self, runtime: Runtime, caller: Caller) -> None:
        self.runtime = runtime
        self.backend = runtime.backend
        self.caller = caller
        self.answer_size = AnswerSize()
        self._loaders: dict[Hashable, DataLoader[Any, Any]] = {}
        self._records_left = limits.RECORDS_PER_RESPONSE
        self.has_written = False

    async def in_thread(
        self, work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Work that is still waiting for a thread when the answer has grown too large is not done."""

        def unless_too_large() -> Value:
            self.answer_size.check()
            return work(*args, **kwargs)

        return await self.runtime.in_thread(unless_too_large)

    def may_use(self, project: str) -> bool:
        return self.caller.projects is None or project in self.caller.projects

    def project(self, name: str) -> str:
        """The name under which a project is stored, if the caller may use it."""
        if not self.may_use(name):
            raise Forbidden(f"This token is not for the project {name!r}.")
        # Whoever holds an issued token is another person, with a `@user` of their own.
        person = self.runtime.home.user_id + ("" if self.caller.name == Caller.name else f":{self.caller.name}")
        return stored_project(person, name)

    def read_along(self) -> tuple[str, ...]:
        return (self.project(USER_PROJECT),) if self.may_use(USER_PROJECT) else ()

    def read_with(self, project: str, known_at: int | None = None) -> tuple[str, ...]:
        """The projects around this one, and the caller's `@user`."""
        around = projects_around(self.runtime.home, project, known_at)
        return *filter(self.may_use, around), *self.read_along()

    def visible_projects(self, stored_names: Sequence[str]) -> list[str]:
        """Leaves out other people's `@user`, and the staging projects of imports."""
        hidden = (f"{USER_PROJECT}:", STAGING_PREFIX)
        own = self.read_along()
        return [name for name in stored_names if name in own or (self.may_use(name) and not name.startswith(hidden))]

    def require_every_project(self, what: str) -> None:
        if self.caller.projects is not None:
            raise Forbidden(f"{what} reaches every project, and this token is limited to some.")

    async def view(self, project: str, as_of: AsOf | None = None) -> View:
        return await self.in_thread(self.ask(project, as_of).view)

    def ask(self, project: str, as_of: AsOf | None = None) -> Ask:
        """Unlike a view, it can be had in an outage."""
        as_of = as_of or AsOf()
        also = self.read_with(project, as_of.known_at)
        return Ask(self.backend, self.project(project), also, as_of.valid_at, as_of.known_at, as_of.branch)

    async def load(
        self, batch: Callable[..., Mapping[Any, Value]], view: View, key: Hashable, *arguments: Hashable
    ) -> Value | None:
        """Calls `batch(view, keys, *arguments)` once for all the keys that one level of the query asks for."""
        identity = (batch, view, arguments)
        if identity not in self._loaders:

            async def load_all(keys: list[Hashable]) -> list[Value | None]:
                found = await self.in_thread(batch, view, keys, *arguments)
                return [found.get(each) for each in keys]

            self._loaders[identity] = DataLoader(load_all)
        self.count_records(1)
        value: Value | None = await self._loaders[identity].load(key)
        self.count_records(len(value.rows) if isinstance(value, Page) else len(value) if isinstance(value, list) else 0)
        return value

    def count_records(self, count: int) -> None:
        self._records_left -= count
        if self._records_left < 0:
            raise LimitExceeded(
                f"The response would hold over {limits.RECORDS_PER_RESPONSE:,} records, which is the limit."
            )

    def event(
        self, kind: str, project: str, body: dict[str, Any], event_id: str | None = None, bulk: bool = False
    ) -> Event:
        """`project` is the caller's name for it. The body is redacted, and says whether a reviewer sent it."""
        body = {name: value for name, value in body.items() if value is not None}
        if self.caller.reviewer:
            body["reviewer"] = True
        return self.runtime.acceptor(self.caller).event(kind, self.project(project), body, event_id, bulk)

    async def submit(self, events: Sequence[Event], wait: bool, ids: Sequence[str] | None = None) -> Receipt:
        return await self.write(
            lambda: Accepted([event.id for event in events] if ids is None else list(ids), list(events)), wait
        )

    async def submit_once(self, event: Event, wait: bool) -> Receipt:
        """For a record whose id may follow from a key."""
        return await self.write(lambda: self.runtime.writer.unless_sent_before([event]), wait)

    async def write(self, accept: Callable[[], Accepted], wait: bool) -> Receipt:
        """Runs `accept` off the event loop, stores what it gives, and waits if asked."""
        receipt = await self.in_thread(lambda: self.runtime.writer.submit(accept(), wait))
        self.has_written = True
        return Receipt(
            state=WriteState.APPLIED if receipt.applied else WriteState.QUEUED,
            ids=[strawberry.ID(each) for each in receipt.ids],
            known=[strawberry.ID(each) for each in receipt.known],
            recorded_at=None if receipt.recorded_at is None else DateTime(receipt.recorded_at),
        )


Info = strawberry.Info[Context, None]


def require_reviewer(context: Context, what: str) -> None:
    if not context.caller.reviewer:
        raise Forbidden(f"{what} takes a person, with the review token. Ask the user to run `everwhen review`.")


def require_owner(context: Context, what: str) -> None:
    if context.caller.name != Caller.name and not context.caller.reviewer:
        raise Forbidden(f"{what} takes the home's own token, not an issued one.")
