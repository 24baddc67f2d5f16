"""What the store holds, and what it has given to agents."""

import strawberry

from ....graph.context.usage import injections
from ....graph.queries.observations import project_names
from ....graph.queries.view import USER_PROJECT, View, open_view, shown_project
from ....graph.upkeep.stats import bytes_under, tally
from ....schema.times import DAY, SECOND
from ..context import AsOf, Context, Info, required
from .habits import NamedCount, named_counts

_RECENT = 30 * DAY


@strawberry.type(description="Counts of the observations, current facts and folds of one project, or of all.")
class Stats:
    observations: int = required("Those that have not expired or been replaced.")
    facts: int = required("Those that hold.")
    sessions: int = required("How many sessions there are. Each has a summary, which is drawn when asked for.")
    folds: int = required("Summaries that stand for several old sessions.")
    tiers: list[NamedCount] = required("By tier.")
    kinds: list[NamedCount] = required("Facts by kind, and observations by role.")
    hosts: list[NamedCount] = required("By the agent that they came through.")
    projects: list[NamedCount] = required("By project.")
    growth: list[NamedCount] = required("By the month in which they happened or were said, oldest first.")
    text_megabytes: float = required("Their text, in millions of characters.")
    disk_bytes: float = required("This home's folder now, for all projects, with Neo4j's files if it manages them.")
    injections: int = required("How often this home has given memories to an agent.")
    tokens_injected: float = required("The tokens in all of those.")
    tokens_injected_recently: float = required("The tokens in those of the last 30 days.")


def _readable(context: Context, view: View) -> list[str]:
    names = project_names(view.graph)
    return [n for n in names if n in context.read_along() or (shown_project(n) != USER_PROJECT and context.may_use(n))]


def _stats(context: Context, project: str | None, as_of: AsOf) -> Stats:
    home, stored = context.backend.home, "" if project is None else context.project(project)
    view = open_view(context.backend.graph, stored, (), as_of.valid_at, as_of.known_at)
    names = [stored] if stored else _readable(context, view)
    found = tally(view, names, context.runtime.zone)
    given = [(at * SECOND, tokens) for name in names for at, tokens in injections(home, shown_project(name))]
    given = [(at, tokens) for at, tokens in given if at <= view.valid_at]
    return Stats(
        **{name: found.totals[name] for name in ("observations", "facts", "sessions", "folds")},
        tiers=named_counts(found.tiers.items()),
        kinds=named_counts(found.kinds.most_common()),
        hosts=named_counts(found.hosts.most_common()),
        projects=named_counts((shown_project(name), count) for name, count in found.projects.most_common()),
        growth=named_counts(sorted(found.months.items())),
        text_megabytes=found.chars / 1e6,
        disk_bytes=bytes_under(home.path),
        injections=len(given),
        tokens_injected=sum(tokens for _, tokens in given),
        tokens_injected_recently=sum(tokens for at, tokens in given if at > view.valid_at - _RECENT),
    )


@strawberry.type
class Query:
    @strawberry.field(description="Counts for a project or, without one, for all that this token may read.")
    async def stats(self, info: Info, project: str | None = None, as_of: AsOf | None = None) -> Stats:
        return await info.context.in_thread(_stats, info.context, project, as_of or AsOf())
