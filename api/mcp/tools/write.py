"""The tools that change memory: `remember`, `correct`, `forget` and `extract`."""

from ....schema.kinds import FactKind
from ..results import acknowledged, as_json, without_blanks
from ..tool import PROJECT, Call, Parameter, Tool

_REMEMBER = """mutation($project: String!, $fact: FactInput!) {
  remember(project: $project, facts: [$fact]) { state ids } }"""
_FIELDS = {"valid_from": "validFrom", "valid_to": "validTo"}


def _remember(call: Call) -> str:
    fact = {_FIELDS.get(name, name): value for name, value in call.arguments.items() if name != "project"}
    fact |= {"host": call.host, **call.said_here()}
    return acknowledged("Remembered as", call.execute(_REMEMBER, fact=fact)["remember"])


REMEMBER = Tool(
    "Store one lasting fact. Add subject, predicate and object (or a plain value) to link it.",
    {
        "text": Parameter(description="A sentence that stands alone", required=True),
        "kind": Parameter(choices=tuple(FactKind)),
        **dict.fromkeys(("reason", "subject", "predicate", "object", "value"), Parameter()),
        "exclusive": Parameter("boolean", "Replaces the subject's other values"),
        "supersedes": Parameter(description="Id of the fact it replaces"),
        "restates": Parameter(description="Id of the user's turn"),
        **dict.fromkeys(_FIELDS, Parameter()),
        **PROJECT,
    },
    _remember,
    "adds",
)


_END = """mutation($project: String!, $id: ID!, $at: DateTime, $branch: String) {
  answer: endFact(project: $project, id: $id, at: $at, branch: $branch) { state ids } }"""
_RETRACT = "mutation($project: String!, $id: ID!) { answer: retractFact(project: $project, id: $id) { state ids } }"
_RATE = """mutation($project: String!, $id: ID!, $score: Float!) {
  answer: feedback(project: $project, id: $id, score: $score) { state ids } }"""
_EDIT = """mutation($project: String!, $id: ID!, $text: String, $at: DateTime) {
  answer: correctFact(project: $project, id: $id, text: $text, validFrom: $at) { state ids } }"""
_CORRECTIONS = {
    "edit": ("Corrected, as", _EDIT, ("text", "at")),
    "end": ("Ended", _END, ("at",)),
    "retract": ("Retracted", _RETRACT, ()),
    "rate": ("Rated", _RATE, ("score",)),
}


def _correct(call: Call) -> str:
    action = call.get("action")
    done, mutation, takes = _CORRECTIONS[action]
    call.only("id", "action", *takes, purpose=f"to {action}")
    if action == "rate":
        call.need("score", "to rate")
    given = call.given("id", *takes)
    if action == "end" and (here := call.said_here()).get("unlanded"):
        given["branch"] = here["branch"]
    return acknowledged(done, call.execute(mutation, **given)["answer"])


CORRECT = Tool(
    "edit: new text or start. end: it stopped being true. retract: it never was. rate: 0 (misleading) to 1.",
    {
        "id": Parameter(required=True),
        "action": Parameter(choices=tuple(_CORRECTIONS), required=True),
        "text": Parameter(),
        "at": Parameter(),
        "score": Parameter("number"),
        **PROJECT,
    },
    _correct,
    "adds",
)


_FORGET = "mutation($project: String!, $id: ID!) { forget(project: $project, ids: [$id]) { state ids } }"

FORGET = Tool(
    "Erase a record for good, from history too. Only when the user asks.",
    {"id": Parameter(required=True), **PROJECT},
    lambda call: acknowledged("Forgot", call.execute(_FORGET, id=call.get("id"))["forget"]),
    "destroys",
)


_PENDING = """query($project: String!, $limit: Int!) {
  pendingPassages(project: $project, first: $limit) { observationId hash role at text knownFacts } }"""
_COMMIT = """mutation($project: String!, $passages: [ExtractionInput!]!) {
  commitExtraction(project: $project, passages: $passages) { state ids } }"""
# Given with the passages, so that the tool list need not carry it into every session.
_HOW = (
    "Find lasting decisions, rules, preferences, lessons and facts that are not among knownFacts. Call again with "
    'commit=[{"observationId", "hash", "entities": [{"name", "kind"}], "facts": [{"text", "quote", "kind", "subject", '
    '"predicate", "object" or "value", "negated", "reason"}]}]. A fact needs `text`, which stands alone, and `quote`, '
    "the passage's own words. Its kind is FACT, DECISION, PREFERENCE, RULE or LESSON. An entry with no facts marks "
    "its passage as read."
)


def _extract(call: Call) -> str:
    if "commit" in call.arguments:
        call.only("commit", purpose="to commit")
        return acknowledged("Committed", call.execute(_COMMIT, passages=call.get("commit"))["commitExtraction"])
    passages = call.execute(_PENDING, limit=call.get("limit", 5))["pendingPassages"]
    return f"{as_json(without_blanks(passages))}\n{_HOW}" if passages else "No passage awaits extraction."


EXTRACT = Tool(
    "Fetch passages to find facts in, then commit what you found.",
    {"limit": Parameter("integer"), "commit": Parameter("json", "JSON, as the fetch explains"), **PROJECT},
    _extract,
    "adds",
)
