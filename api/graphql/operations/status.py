import strawberry

from ..context import Info, required


@strawberry.type(description="The state of this daemon. It answers also when the graph does not.")
class Status:
    graph_up: bool = required("Whether Neo4j answers.")
    starting: bool = required("True while Neo4j is on its way up and nothing is known to be wrong.")
    pending: int = required(
        "Accepted writes that are not yet fully applied, vectors, extraction and the session brief included."
    )
    parked: int = required("Accepted writes that the graph refused. They are kept with their reason.")
    notices: list[str] = required("What is reduced or wrong, with what to do about it.")
    problem: str | None = required("What keeps the graph down that waiting will not cure.")


@strawberry.type
class Query:
    @strawberry.field(description="Whether the graph is up, and how much is still to be applied.")
    async def status(self, info: Info) -> Status:
        return Status(**vars(await info.context.in_thread(info.context.runtime.status)))
