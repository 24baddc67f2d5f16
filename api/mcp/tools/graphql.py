import re

from ....schema.errors import BadInput, NotFound
from ..results import as_json
from ..tool import PROJECT, Call, Parameter, Tool


def _graphql(call: Call) -> str:
    query = call.get("query").strip()
    if query.isidentifier():
        return _definition(call, query)
    variables = call.get("variables") or {}
    if not isinstance(variables, dict):
        raise BadInput("`variables` must be a JSON object.")
    if re.search(r"\$project\b", query) and "project" not in variables:
        variables["project"] = call.project
    response = call.connection.request(query, variables)
    if response.get("errors") and not response.get("data"):
        faults = (f"{error.get('extensions', {}).get('code')}: {error['message']}" for error in response["errors"])
        raise BadInput("\n".join(faults))
    return as_json(response)


def _definition(call: Call, name: str) -> str:
    from graphql import build_client_schema, get_introspection_query, print_type

    response = call.connection.request(get_introspection_query(), {})
    types = build_client_schema(response["data"]).type_map
    for known, definition in types.items():
        if known.lower() == name.lower():
            return print_type(definition)
    raise NotFound(f"There is no type {name[:80]}. Start with Query or Mutation.")


TOOL = Tool(
    "Run GraphQL; $project is filled in. A type's name alone, such as Query, gives its definition.",
    {"query": Parameter(required=True), "variables": Parameter("json", "JSON"), **PROJECT},
    _graphql,
    "destroys",
)
