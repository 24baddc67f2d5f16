from ....schema.limits import ROWS_PER_PAGE
from ...client import Client

_CONFLICTS = "query($project: String!, $first: Int!) { conflicts(project: $project, first: $first) { id } }"


def lines(client: Client, project: str) -> dict[str, object]:
    return {"conflicts": len(client.execute(_CONFLICTS, project=project, first=ROWS_PER_PAGE)["conflicts"])}
