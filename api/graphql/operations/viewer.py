"""What the caller may do, and what its agents will be told."""

import strawberry

from ....graph.context.ask import Ask
from ....graph.context.compose import compose
from ....graph.context.ready import HOST_CAP_CHARS, read_brief
from ....graph.context.shelf import Shelf
from ....graph.settings import load
from ....schema.settings.context import Context as ContextSettings
from ..context import Info, required


@strawberry.type(description="Whoever sent this request.")
class Viewer:
    name: str = required("`owner` for the home's own token, or else the name of an issued one.")
    read_only: bool = required("Whether mutations are refused.")
    reviewer: bool = required("Whether it may approve and reject proposals.")


@strawberry.type
class Query:
    @strawberry.field(description="The rights of this token or browser session.")
    def viewer(self, info: Info) -> Viewer:
        caller = info.context.caller
        return Viewer(name=caller.name, read_only=caller.read_only, reviewer=caller.reviewer)

    @strawberry.field(
        description="The text that the start hook would hand to a new session now: the brief that is kept on disk, "
        "or else a new one. A host with a low limit on context gets fewer of its items."
    )
    async def session_brief(self, info: Info, project: str) -> str:
        context, home = info.context, info.context.runtime.home
        ask, shelf = Ask(context.backend, context.project(project), context.read_along()), Shelf(home)

        def brief() -> str:
            # The one on disk holds the owner's `@user`, which is not for other tokens.
            if ask.also == (shelf.own_user_project,) and shelf.holds(ask.project):
                return read_brief(home, project)
            return compose(ask, None, None, load(home, ContextSettings).brief_tokens, HOST_CAP_CHARS).text

        return await context.in_thread(brief)
