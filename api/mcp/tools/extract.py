from ..results import acknowledged, as_json, without_blanks
from ..tool import PROJECT, Call, Parameter, Tool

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


TOOL = Tool(
    "Fetch passages to find facts in, then commit what you found.",
    {"limit": Parameter("integer"), "commit": Parameter("json", "JSON, as the fetch explains"), **PROJECT},
    _extract,
    "adds",
)
