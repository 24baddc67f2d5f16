from typing import Any

from ....schema.errors import NotFound
from ...client import EXCHANGE_LINKS
from ..results import as_json, fenced, without_blanks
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
    ... on Exchange {{ exchangeKind: kind startedAt touched(first: 20) {{ name }}
      {" ".join(f"{link}(first: 5) {{ id startedAt }}" for link in EXCHANGE_LINKS)}
      turns: observations(first: 1000, withTools: false) {{ id role author outdated text }} }}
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


TOOL = Tool(
    "One record in full: its text, source, history and what replaced it.",
    {"id": Parameter(required=True), **CLOCKS, **PROJECT},
    _get,
    "reads",
)
