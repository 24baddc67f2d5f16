"""Three plain HTTP routes for scripts, described by OpenAPI. Each is one GraphQL operation."""

from importlib.metadata import version
from typing import Any, Literal, TypeVar

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.openapi.utils import get_openapi
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ....graph.context.usage import note_injection
from ....schema.kinds import FactKind, Role
from ...client import data_of
from ...graphql.execution import execute
from ...runtime import Runtime

Answer = TypeVar("Answer", bound=BaseModel)

_OBSERVE = """mutation($project: String!, $observation: ObservationInput!, $wait: Boolean!) {
  answer: observe(project: $project, observations: [$observation], wait: $wait) { state ids recordedAt } }"""
_RECALL = """query($project: String!, $query: String!, $limit: Int!, $asOf: AsOf, $filter: RecallFilter) {
  answer: recall(project: $project, query: $query, limit: $limit, asOf: $asOf, filter: $filter) {
    degraded
    hits { id text score outdated fact { kind validFrom validTo } observation { role session at } } } }"""
_CONTEXT = """query($project: String!, $query: String, $budget: Int!, $asOf: AsOf) {
  answer: context(project: $project, query: $query, budgetTokens: $budget, asOf: $asOf) { text tokens degraded } }"""


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid")


class ObserveRequest(_Model):
    project: str
    text: str
    role: Role = Role.USER
    key: str | None = Field(None, description="Your own id for it. Sending the same again changes nothing.")
    session: str | None = None
    author: str | None = None
    title: str | None = None
    at: str | None = Field(None, description="When it happened, in ISO 8601. Default: now.")
    wait: bool = Field(False, description="Answer only once it is searchable.")


class _Question(_Model):
    project: str
    valid_at: str | None = Field(None, description="When it was true, in ISO 8601. Default: now.")
    known_at: str | None = Field(None, description="What was known by then. Default: now.")

    def variables(self) -> dict[str, Any]:
        return {"project": self.project, "asOf": {"validAt": self.valid_at, "knownAt": self.known_at}}


class RecallRequest(_Question):
    query: str
    limit: int = 10
    kinds: list[FactKind] | None = Field(None, description="Only facts of these kinds.")


class ContextRequest(_Question):
    query: str | None = Field(None, description="Without it, the brief for a new session.")
    budget_tokens: int = 2000


class Receipt(_Model):
    state: Literal["QUEUED", "APPLIED"]
    ids: list[str]
    recorded_at: str | None


class Fact(_Model):
    kind: FactKind
    valid_from: str
    valid_to: str | None


class Observation(_Model):
    role: Role
    session: str | None
    at: str


class Hit(_Model):
    id: str
    text: str
    score: float
    outdated: bool = Field(description="A fact that it stated has since been retired.")
    fact: Fact | None
    observation: Observation | None


class Recall(_Model):
    hits: list[Hit]
    degraded: bool = Field(description="The graph is down, and the answer may be incomplete.")


class Context(_Model):
    text: str = Field(description="Ready for a prompt. Empty when nothing is relevant.")
    tokens: int
    degraded: bool


class Failure(_Model):
    errors: list[dict[str, Any]] = Field(description="As in GraphQL: each has `message` and `extensions.code`.")


def attach(app: FastAPI, runtime: Runtime) -> None:
    router = APIRouter(
        prefix="/v1",
        # The guard checks the token; this tells readers of the description about it.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        generate_unique_id_function=lambda route: route.name,
    )

    async def run(request: Request, model: type[Answer], query: str, /, **variables: Any) -> Answer:
        response = await execute(runtime, query, variables, request.state.caller)
        return model.model_validate(data_of(response)["answer"])

    @router.post("/observe")
    async def observe(body: ObserveRequest, request: Request) -> Receipt:
        """Store something that was said or happened. Facts are drawn from it."""
        observation = {name: value for name, value in body if name not in ("project", "wait")}
        return await run(request, Receipt, _OBSERVE, project=body.project, observation=observation, wait=body.wait)

    @router.post("/recall")
    async def recall(body: RecallRequest, request: Request) -> Recall:
        """Ranked search over observations and facts."""
        asked = {"query": body.query, "limit": body.limit, "filter": {"kinds": body.kinds}}
        return await run(request, Recall, _RECALL, **asked, **body.variables())

    @router.post("/context")
    async def context(body: ContextRequest, request: Request) -> Context:
        """Text for a prompt, within a budget of tokens."""
        found = await run(request, Context, _CONTEXT, query=body.query, budget=body.budget_tokens, **body.variables())
        note_injection(runtime.home, body.project, found.text)
        return found

    @app.get("/openapi.json")
    async def describe() -> dict[str, Any]:
        return get_openapi(title="everwhen", version=version("everwhen"), routes=router.routes)

    app.include_router(router)
