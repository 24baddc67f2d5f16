from ...client import Client

_COUNTS = """query($project: String!) {
  ledger(project: $project) { warning entries { id } }
  proposals(project: $project, first: 1000) { nodes { id } }
  taskCounts(project: $project) { open ready inProgress blocked }
  goals(project: $project, statuses: [ACTIVE, WAITING, BLOCKED], first: 100) { nodes { id } } }"""


def lines(client: Client, project: str) -> dict[str, object]:
    found = client.execute(_COUNTS, project=project)
    tasks = found["taskCounts"]
    return {
        "approved_facts": len(found["ledger"]["entries"]),
        "ledger_warning": found["ledger"]["warning"],
        "proposals": len(found["proposals"]["nodes"]),
        "open_tasks": tasks["open"],
        "ready_tasks": tasks["ready"],
        "claimed_tasks": tasks["inProgress"],
        "blocked_tasks": tasks["blocked"],
        "unfinished_goals": len(found["goals"]["nodes"]),
    }
