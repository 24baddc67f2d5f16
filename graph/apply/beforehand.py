"""What is looked up before a sweeping write is accepted: whether a project may move, and what would be forgotten."""

from collections.abc import Sequence

from ...schema.errors import BadInput, Forbidden, NotFound
from ..queries.observations import project_counts, project_names, require_projects
from ..queries.view import USER_PROJECT, View, open_view, shown_project
from ..records.facts.plan import fact_identity
from ..store.database import Graph, Row
from ..work.queries.ledger import ledger_entries
from .forgetting.doomed import find_doomed

_EXAMPLES = 100


def check_move(graph: Graph, source: str, target: str, merging: bool, by_reviewer: bool) -> None:
    if source == target or USER_PROJECT in map(shown_project, (source, target)):
        raise BadInput(f"Give two different projects, neither of them {USER_PROJECT}.")
    names = project_names(graph)
    require_projects((source, target) if merging else (source,), names)
    if not merging and target in names:
        raise BadInput(f"The project {target!r} exists already. To join the two, merge them.")
    # The ledger would leave this project's briefs, and enter another's unreviewed.
    if not by_reviewer and ledger_entries(open_view(graph, source)):
        raise Forbidden(
            f"The project {source!r} has approved facts, so moving it takes a person, with the review token. "
            "That person runs `everwhen projects` with --by NAME."
        )


def forget_preview(view: View, ids: Sequence[str] | None) -> Row:
    """Without `ids`, for the whole project."""
    if ids is None:
        require_projects([view.project], project_names(view.graph))
        counts = project_counts(view, [view.project])[view.project]
        return {"sentences": 0, "examples": []} | {name: counts[name] for name in ("observations", "facts", "sessions")}
    doomed = find_doomed(view.read, ids)
    for unknown in doomed.unknown:
        raise NotFound(f"The record {unknown!r} was not found in project {shown_project(view.project)!r}.")
    texts = {(each["slot"], fact_identity(each)): each["text"] for each in doomed.assertions.values()}
    return {
        "observations": len(doomed.observations),
        "facts": len(texts),
        "sentences": sum(len(set(spans)) for spans in doomed.cuts.values()),
        "sessions": len(doomed.session_keys),
        "examples": list(texts.values())[:_EXAMPLES],
    }
