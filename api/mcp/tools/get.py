from ....schema.errors import NotFound
from ..results import as_json, without_blanks
from ..tool import CLOCKS, PROJECT, Call, Parameter, Tool

_TIMES = "validFrom validTo recordedFrom recordedTo"
_RECORD = f"""query($project: String!, $id: ID!, $asOf: AsOf) {{
  record(project: $project, id: $id, asOf: $asOf) {{
    type: __typename id project
    ... on Origin {{ host session branch source recordedBy }}
    ... on Fact {{
      kind text holds subject {{ name }} predicate object {{ name }} value negated reason alternatives tags trust
      {_TIMES}
      replaces {{ id text }} replacedBy {{ id text }} statements(first: 5) {{ text role saidAt observationId }} }}
    ... on Observation {{ role author title at recordedAt outdated tool command failed facts {{ id text holds }}
      before(count: 1) {{ id role }} after(count: 1) {{ id role }} text }}
    ... on Entity {{ name aliases known: facts(first: 30) {{ nodes {{ id text }} }} }}
    ... on Session {{ key startedAt lastAt observationCount opening }} }} }}"""
_HISTORY = f"""query($project: String!, $id: ID!, $knownAt: DateTime) {{
  history(project: $project, id: $id, asOf: {{knownAt: $knownAt}}, first: 30) {{ nodes {{ {_TIMES} }} }} }}"""


def _get(call: Call) -> str:
    record = call.execute(_RECORD, id=call.get("id"), asOf=call.as_of)["record"]
    if record is None:
        raise NotFound(f"The record {call.get('id')!r} was not found in project {call.project!r}.")
    if record["type"] == "Fact":
        history = call.execute(_HISTORY, id=call.get("id"), knownAt=call.get("known_at"))["history"]
        record["versions"] = history["nodes"]
    return as_json(without_blanks(record))


TOOL = Tool(
    "One record in full: its text, source, history and what replaced it.",
    {"id": Parameter(required=True), **CLOCKS, **PROJECT},
    _get,
    "reads",
)
