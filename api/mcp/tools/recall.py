from typing import Any

from ....schema.kinds import FactKind
from ..results import FACT_FIELDS, PAGE_FIELDS, fact_line, line, listing, more
from ..tool import CLOCKS, PROJECT, Call, Parameter, Tool

_SEARCH = f"""query($project: String!, $query: String!, $limit: Int!, $asOf: AsOf, $filter: RecallFilter) {{
  recall(project: $project, query: $query, limit: $limit, asOf: $asOf, filter: $filter) {{
    degraded hits {{ id text outdated revisited reply {{ id text }} replyTo {{ id text }}
      fact {{ {FACT_FIELDS} }} observation {{ id role author tool host at }} }} }} }}"""
_LIST = f"""query($project: String!, $kinds: [FactKind!], $limit: Int!, $after: String, $asOf: AsOf) {{
  facts(project: $project, kinds: $kinds, first: $limit, after: $after, asOf: $asOf) {{
    nodes {{ {FACT_FIELDS} }} {PAGE_FIELDS} }} }}"""
_PROPOSAL_CHARS = 490


def _recall(call: Call) -> str:
    if "query" not in call.arguments:
        return _list(call)
    call.only("query", "kinds", "limit", "since", "until", *CLOCKS, purpose="with a query")
    narrowed = {name: call.get(name) for name in ("kinds", "since", "until")}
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
    return line(hit["text"], *notes, fact and f"states {fact['id']}")


TOOL = Tool(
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
