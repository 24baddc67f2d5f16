"""The tools that follow the graph: `graph` for set questions, and `graphql` for any other."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ....schema.errors import BadInput, NotFound
from ..results import FACT_FIELDS, PAGE_FIELDS, as_json, branch_note, fact_line, line, listing, more
from ..tool import CLOCKS, PROJECT, Call, Parameter, Tool

_AROUND = f"""query($project: String!, $name: String!, $predicates: [String!], $hops: Int!, $asOf: AsOf) {{
  neighbourhood(project: $project, name: $name, predicates: $predicates, hops: $hops, asOf: $asOf, first: 60) {{
    truncated facts {{ {FACT_FIELDS} }} links {{ why to {{ type: __typename ... on Record {{ id }} }} }} }} }}"""
_PATHS = f"""query($project: String!, $name: String!, $to: String!, $hops: Int!, $asOf: AsOf) {{
  paths(project: $project, from: $name, to: $to, maxHops: $hops, asOf: $asOf, first: 5) {{
    facts {{ {FACT_FIELDS} }} links {{ kind why }} }} }}"""
_STORY = f"""query($project: String!, $path: String, $symbol: String, $asOf: AsOf) {{
  story(project: $project, path: $path, symbol: $symbol, asOf: $asOf) {{
    at why exchange {{ id commit unlanded {{ note }} }}
    quotes {{ role text }} facts {{ {FACT_FIELDS} }} revertedBy {{ commit }} }} }}"""
_HISTORY = f"""query($project: String!, $name: String!, $predicate: String, $after: String, $asOf: AsOf) {{
  history(project: $project, subject: $name, predicate: $predicate, asOf: $asOf, first: 50, after: $after) {{
    nodes {{ {FACT_FIELDS} recordedFrom recordedTo }} {PAGE_FIELDS} }} }}"""
_CHANGES = f"""query($project: String!, $since: DateTime!, $after: String, $asOf: AsOf) {{
  changes(project: $project, since: $since, asOf: $asOf, first: 50, after: $after) {{
    nodes {{ kind at fact {{ {FACT_FIELDS} }} }} {PAGE_FIELDS} }} }}"""


def _around(call: Call) -> str:
    name, predicate = _entity(call, "predicate", "hops"), call.get("predicate")
    asked = {"name": name, "predicates": predicate and [predicate], "hops": call.get("hops", 1)}
    found = call.execute(_AROUND, asOf=call.as_of, **asked)["neighbourhood"]
    warning = "\nThere is more: give a predicate, or fewer hops." if found["truncated"] else ""
    others = (link for link in found["links"][::-1] if link["to"]["type"] not in ("Entity", "Fact"))
    reached = {link["to"].get("id", link["why"]): line(link["why"], link["to"].get("id")) for link in others}
    lines = [*map(fact_line, found["facts"]), *list(reached.values())[::-1]]
    return listing(lines, "Nothing names it. Try `recall`.") + warning


def _path(call: Call) -> str:
    asked = {"name": _entity(call, "to", "hops"), "to": call.need("to", "for a path"), "hops": call.get("hops", 4)}
    paths = call.execute(_PATHS, asOf=call.as_of, **asked)["paths"]
    return listing((" -> ".join(_hops(path)) for path in paths), "No chain of links joins them.")


def _hops(path: dict[str, Any]) -> Iterable[str]:
    if all(link["kind"] in ("TRIPLE", "ABOUT") for link in path["links"]):
        return map(fact_line, path["facts"])
    return (line(link["why"]) for link in path["links"])


def _why(call: Call) -> str:
    path, _, symbol = _entity(call).partition(":")
    if symbol[:1].isdigit():
        raise BadInput("Give PATH, PATH:SYMBOL or SYMBOL. For a line, run `everwhen why PATH:LINE`.")
    asked = {"path": path, "symbol": symbol} if symbol or re.search(r"[/.]", path) else {"symbol": path}
    chapters = call.execute(_STORY, asOf=call.as_of, **asked)["story"]
    return listing((each for chapter in chapters for each in _chapter_lines(chapter)), "Nothing of it is on record.")


def _chapter_lines(chapter: dict[str, Any]) -> Iterator[str]:
    if exchange := chapter["exchange"]:
        commit = exchange["commit"] and f"commit {exchange['commit'][:7]}"
        revert = chapter["revertedBy"] and f"REVERTED by {chapter['revertedBy']['commit'][:7]}"
        yield line(chapter["why"], chapter["at"][:10], commit, revert, branch_note(exchange), exchange["id"])
    yield from (line(f"{quote['role'].lower()}: {quote['text']}") for quote in chapter["quotes"])
    yield from map(fact_line, chapter["facts"])


def _history(call: Call) -> str:
    asked = {"name": _entity(call, "predicate", "after"), **call.given("predicate", "after")}
    page = call.execute(_HISTORY, asOf=call.as_of, **asked)["history"]
    lines = (
        fact_line(fact, f"believed from {fact['recordedFrom']}", fact["recordedTo"] and f"to {fact['recordedTo']}")
        for fact in page["nodes"]
    )
    return listing(lines, "It has no history.") + more(page)


def _changes(call: Call) -> str:
    call.only("question", "since", "after", *CLOCKS, purpose="for changes")
    since = call.need("since", "for changes")
    page = call.execute(_CHANGES, since=since, after=call.get("after"), asOf=call.as_of)["changes"]
    lines = (fact_line(change["fact"], f"{change['kind'].lower()} {change['at']}") for change in page["nodes"])
    return listing(lines, "Nothing has changed.") + more(page)


def _entity(call: Call, *others: str) -> str:
    purpose = f"for the question `{call.get('question')}`"
    call.only("question", "entity", *others, *CLOCKS, purpose=purpose)
    return str(call.need("entity", purpose))


_QUESTIONS = {"around": _around, "path": _path, "why": _why, "history": _history, "changes": _changes}

GRAPH = Tool(
    "What is around an entity, a path to another, why FILE[:SYMBOL] is as it is, history, or changes since a time.",
    {
        "question": Parameter(choices=tuple(_QUESTIONS), required=True),
        **dict.fromkeys(("entity", "to", "predicate", "since", "after"), Parameter()),
        "hops": Parameter("integer"),
        **CLOCKS,
        **PROJECT,
    },
    lambda call: _QUESTIONS[call.get("question")](call),
    "reads",
)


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


GRAPHQL = Tool(
    "Run GraphQL; $project is filled in. A type's name alone, such as Query, gives its definition.",
    {"query": Parameter(required=True), "variables": Parameter("json", "JSON"), **PROJECT},
    _graphql,
    "destroys",
)
