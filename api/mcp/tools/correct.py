from ..results import acknowledged
from ..tool import PROJECT, Call, Parameter, Tool

_END = """mutation($project: String!, $id: ID!, $at: DateTime) {
  answer: endFact(project: $project, id: $id, at: $at) { state ids } }"""
_RETRACT = "mutation($project: String!, $id: ID!) { answer: retractFact(project: $project, id: $id) { state ids } }"


def _correct(call: Call) -> str:
    if call.get("action") == "end":
        return acknowledged("Ended", call.execute(_END, id=call.get("id"), at=call.get("at"))["answer"])
    call.only("id", "action", purpose="to retract")
    return acknowledged("Retracted", call.execute(_RETRACT, id=call.get("id"))["answer"])


TOOL = Tool(
    "end: a fact stopped being true (at, default now). retract: it never was. History is kept.",
    {
        "id": Parameter(required=True),
        "action": Parameter(choices=("end", "retract"), required=True),
        "at": Parameter(),
        **PROJECT,
    },
    _correct,
    "adds",
)
