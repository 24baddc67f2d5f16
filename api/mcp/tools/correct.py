from ..results import acknowledged
from ..tool import PROJECT, Call, Parameter, Tool

_END = """mutation($project: String!, $id: ID!, $at: DateTime) {
  answer: endFact(project: $project, id: $id, at: $at) { state ids } }"""
_RETRACT = "mutation($project: String!, $id: ID!) { answer: retractFact(project: $project, id: $id) { state ids } }"
_RATE = """mutation($project: String!, $id: ID!, $score: Float!) {
  answer: feedback(project: $project, id: $id, score: $score) { state ids } }"""
_ACTIONS = {
    "end": ("Ended", _END, ("at",)),
    "retract": ("Retracted", _RETRACT, ()),
    "rate": ("Rated", _RATE, ("score",)),
}


def _correct(call: Call) -> str:
    action = call.get("action")
    done, mutation, takes = _ACTIONS[action]
    call.only("id", "action", *takes, purpose=f"to {action}")
    if action == "rate":
        call.need("score", "to rate")
    return acknowledged(done, call.execute(mutation, **{name: call.get(name) for name in ("id", *takes)})["answer"])


TOOL = Tool(
    "end: a fact stopped being true. retract: it never was. rate: score 0 (misleading) to 1 (useful).",
    {
        "id": Parameter(required=True),
        "action": Parameter(choices=tuple(_ACTIONS), required=True),
        "at": Parameter(),
        "score": Parameter("number"),
        **PROJECT,
    },
    _correct,
    "adds",
)
