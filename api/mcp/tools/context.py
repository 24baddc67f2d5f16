from ....graph.context.usage import note_injection
from ....schema import limits
from ..tool import CLOCKS, PROJECT, Call, Parameter, Tool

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


TOOL = Tool(
    "What bears on a query or, without one, the brief: rules, decisions, open work.",
    {"query": Parameter(), "budget_tokens": Parameter("integer"), **CLOCKS, **PROJECT},
    _context,
    "reads",
)
