from ....schema.kinds import FactKind
from ..results import acknowledged
from ..tool import PROJECT, Call, Parameter, Tool

_REMEMBER = """mutation($project: String!, $fact: FactInput!) {
  remember(project: $project, facts: [$fact]) { state ids } }"""
_FIELDS = {"valid_from": "validFrom", "valid_to": "validTo"}


def _remember(call: Call) -> str:
    fact = {_FIELDS.get(name, name): value for name, value in call.arguments.items() if name != "project"}
    fact |= {"host": call.host, "branch": call.connection.branch()}
    return acknowledged("Remembered as", call.execute(_REMEMBER, fact=fact)["remember"])


TOOL = Tool(
    "Store one lasting fact. Add subject, predicate and object (or a plain value) to link it.",
    {
        "text": Parameter(description="A sentence that stands alone", required=True),
        "kind": Parameter(choices=tuple(FactKind)),
        **dict.fromkeys(("reason", "subject", "predicate", "object", "value"), Parameter()),
        "exclusive": Parameter("boolean", "Replaces the subject's other values"),
        "supersedes": Parameter(description="Id of the fact it replaces"),
        **dict.fromkeys(_FIELDS, Parameter()),
        **PROJECT,
    },
    _remember,
    "adds",
)
