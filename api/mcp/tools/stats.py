from ....schema.errors import GraphUnavailable
from ..results import as_json, without_blanks
from ..tool import PROJECT, Call, Tool

_STATUS = "{ status { graphUp pending parked notices } }"
_STATS = """query($project: String!) { stats(project: $project) {
  observations facts sessions tokensInjected kinds { name count } tiers { name count } hosts { name count } } }"""


def _stats(call: Call) -> str:
    found = {"project": call.project, **call.execute(_STATUS)["status"]}
    try:
        counts = call.execute(_STATS)["stats"]
    except GraphUnavailable:
        counts = {}  # The status says why.
    for name, value in counts.items():
        found[name] = {each["name"]: each["count"] for each in value} if isinstance(value, list) else value
    return as_json(without_blanks(found))


TOOL = Tool("What memory holds, and whether it is healthy.", PROJECT, _stats, "reads")
