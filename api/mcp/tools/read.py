"""The tools that read memory: `recall`, `context`, `get` and `stats`."""

from typing import Any

from ....graph.context.usage import note_injection
from ....schema import limits
from ....schema.errors import GraphUnavailable, NotFound
from ....schema.kinds import FactKind
from ...client import EXCHANGE_LINKS
from ..results import (
    FACT_FIELDS,
    PAGE_FIELDS,
    as_json,
    branch_note,
    fact_line,
    fenced,
    line,
    listing,
    more,
    stale_note,
    without_blanks,
)
from ..tool import CLOCKS, PROJECT, Call, Parameter, Tool

_SEARCH = f"""query($project: String!, $query: String!, $limit: Int!, $asOf: AsOf, $filter: RecallFilter) {{
  recall(project: $project, query: $query, limit: $limit, asOf: $asOf, filter: $filter) {{
    degraded hits {{ id text outdated revisited reply {{ id text }} replyTo {{ id text }}
      fact {{ {FACT_FIELDS} }} observation {{ id role author tool host at unlanded {{ note }} }} }} }} }}"""
_LIST = f"""query($project: String!, $kinds: [FactKind!], $limit: Int!, $after: String, $asOf: AsOf) {{
  facts(project: $project, kinds: $kinds, first: $limit, after: $after, asOf: $asOf) {{
    nodes {{ {FACT_FIELDS} }} {PAGE_FIELDS} }} }}"""
_PROPOSAL_CHARS = 490


def _recall(call: Call) -> str:
    if "query" not in call.arguments:
        return _list(call)
    call.only("query", "kinds", "limit", "since", "until", *CLOCKS, purpose="with a query")
    narrowed = call.given("kinds", "since", "until")
    found = call.execute(_SEARCH, query=call.get("query"), limit=call.get("limit", 8), asOf=call.as_of, filter=narrowed)
    warning = "\nThe graph is down, so this may be incomplete." if found["recall"]["degraded"] else ""
    return listing(map(_hit_lines, found["recall"]["hits"]), "Nothing found.") + warning


def _list(call: Call) -> str:
    call.only("kinds", "limit", "after", *CLOCKS, purpose="without a query")
    asked = {"kinds": call.get("kinds"), "limit": call.get("limit", 30), "after": call.get("after")}
    page = call.execute(_LIST, asOf=call.as_of, **asked)["facts"]
    return listing(map(fact_line, page["nodes"]), "No such facts.") + more(page)


def _hit_lines(hit: dict[str, Any]) -> str:
    lines = [_hit_line(hit)]
    if asked := hit["replyTo"]:
        # Its end is what was answered.
        text = asked["text"] if len(asked["text"]) <= _PROPOSAL_CHARS else "… " + asked["text"][-_PROPOSAL_CHARS:]
        lines.append(f"  In reply to: {line(text, asked['id'])}")
    if reply := hit["reply"]:
        lines.append(f"  The user replied: {line(reply['text'], reply['id'])}")
    return "\n".join(lines)


def _hit_line(hit: dict[str, Any]) -> str:
    fact, said = hit["fact"], hit["observation"]
    doubt = "may be outdated" if hit["revisited"] else None
    if fact and (fact["id"] == hit["id"] or len(hit["text"]) < 1.5 * len(fact["text"])):
        return fact_line(fact, doubt)
    speaker = said["author"] or said["tool"] or said["role"].lower()
    notes = ("OUTDATED" if hit["outdated"] else doubt, said["at"][:10], speaker, said["host"], hit["id"])
    return line(hit["text"], branch_note(said), *notes, fact and f"states {fact['id']}", stale_note(fact))


RECALL = Tool(
    "Search facts and past sessions. Without a query, list facts.",
    {
        "query": Parameter(),
        "kinds": Parameter("array", "Only facts of these kinds", choices=tuple(FactKind)),
        "limit": Parameter("integer"),
        **dict.fromkeys(("since", "until", "after"), Parameter()),
        **CLOCKS,
        **PROJECT,
    },
    _recall,
    "reads",
)


_CONTEXT = """query($project: String!, $query: String, $budget: Int!, $asOf: AsOf) {
  context(project: $project, query: $query, budgetTokens: $budget, asOf: $asOf) { text degraded } }"""
# What hosts let a tool's result hold, with a margin.
_MOST_TOKENS = 20_000


def _context(call: Call) -> str:
    budget = call.get("budget_tokens", 2000)
    limits.check_count("budget_tokens", budget, _MOST_TOKENS)
    context = call.execute(_CONTEXT, query=call.get("query"), budget=budget, asOf=call.as_of)["context"]
    note_injection(call.connection.home, call.project, context["text"])
    warning = "\nThe graph is down, so this may be incomplete." if context["degraded"] else ""
    return str(context["text"] or "Nothing relevant is remembered.") + warning


CONTEXT = Tool(
    "What bears on a query or, without one, the brief: rules, decisions, open work.",
    {"query": Parameter(), "budget_tokens": Parameter("integer"), **CLOCKS, **PROJECT},
    _context,
    "reads",
)


_TIMES = "validFrom validTo recordedFrom recordedTo"
_RECORD = f"""query($project: String!, $id: ID!, $asOf: AsOf) {{
  record(project: $project, id: $id, asOf: $asOf) {{
    type: __typename id project
    ... on Origin {{ host session branch source recordedBy }}
    ... on Fact {{
      kind text holds subject {{ name }} predicate object {{ name }} value negated reason alternatives tags trust
      {_TIMES} unlanded {{ note }} movedOn {{ note }}
      code {{ files {{ path symbols }} commits {{ commit }} errors {{ id }} }}
      replaces {{ id text }} replacedBy {{ id text }} statements(first: 5) {{ text role saidAt observationId }} }}
    ... on Observation {{ role author title at recordedAt outdated tool command failed facts {{ id text holds }}
      unlanded {{ note }} before(count: 1) {{ id role }} after(count: 1) {{ id role }} text }}
    ... on Entity {{ name aliases known: facts(first: 30) {{ nodes {{ id text unlanded {{ note }} }} }} }}
    ... on Exchange {{ exchangeKind: kind startedAt touched(first: 20) {{ name }}
      {" ".join(f"{link}(first: 5) {{ id startedAt }}" for link in EXCHANGE_LINKS)}
      turns: observations(first: 1000, withTools: false) {{ id role author outdated unlanded {{ note }} text }} }}
    ... on Session {{ key startedAt lastAt observationCount opening }} }} }}"""
_HISTORY = f"""query($project: String!, $id: ID!, $knownAt: DateTime) {{
  history(project: $project, id: $id, asOf: {{knownAt: $knownAt}}, first: 30) {{ nodes {{ {_TIMES} }} }} }}"""
# Within what a result may hold, so that a long exchange keeps its end.
_TURNS_BYTES = 34_000
_BYTES_AROUND_A_TURN = 80


def _get(call: Call) -> str:
    record = call.execute(_RECORD, id=call.get("id"), asOf=call.as_of)["record"]
    if record is None:
        raise NotFound(f"The record {call.get('id')!r} was not found in project {call.project!r}.")
    if record["type"] == "Exchange":
        return fenced(_conversation(record))
    if record["type"] == "Fact":
        history = call.execute(_HISTORY, id=call.get("id"), knownAt=call.get("known_at"))["history"]
        record["versions"] = history["nodes"]
    return as_json(without_blanks(record))


def _conversation(exchange: dict[str, Any]) -> str:
    lines = [f"{exchange['exchangeKind'].replace('_', ' ').capitalize()} of {exchange['startedAt'][:10]}"]
    related = {"touched": [each["name"] for each in exchange["touched"]]}
    for link, words in EXCHANGE_LINKS.items():
        related[words] = [f"{each['id']} ({each['startedAt'][:10]})" for each in exchange[link]]
    lines += [f"{words.capitalize()}: {', '.join(names)}" for words, names in related.items() if names]
    most = _longest_turn([len(turn["text"].encode()) for turn in exchange["turns"]])
    for turn in exchange["turns"]:
        text = turn["text"].encode()[:most].decode(errors="ignore")
        rest = "" if text == turn["text"] else f" … (the rest is in {turn['id']})"
        outdated = " (partly outdated)" if turn["outdated"] else ""
        lines.append(f"\n{turn['author'] or turn['role'].lower()}{outdated}: {text}{rest}")
    return "\n".join(lines)


def _longest_turn(sizes: list[int]) -> int:
    """Short turns stay whole, and the long ones share the room that is left."""
    room = _TURNS_BYTES - _BYTES_AROUND_A_TURN * len(sizes)
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return max(share, 0)
        room -= size
    return _TURNS_BYTES


GET = Tool(
    "One record in full: its text, source, history and what replaced it.",
    {"id": Parameter(required=True), **CLOCKS, **PROJECT},
    _get,
    "reads",
)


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


STATS = Tool("What memory holds, and whether it is healthy.", PROJECT, _stats, "reads")
