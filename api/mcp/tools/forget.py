from ..results import acknowledged
from ..tool import PROJECT, Call, Parameter, Tool

_FORGET = "mutation($project: String!, $id: ID!) { forget(project: $project, ids: [$id]) { state ids } }"


def _forget(call: Call) -> str:
    return acknowledged("Forgot", call.execute(_FORGET, id=call.get("id"))["forget"])


TOOL = Tool(
    "Erase a record for good, from history too. Only when the user asks.",
    {"id": Parameter(required=True), **PROJECT},
    _forget,
    "destroys",
)
