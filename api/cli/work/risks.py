"""What would be lost if an agent's context went now."""

from collections.abc import Iterator
from pathlib import Path

from ....extractors.sources.git.command import git, has_commits, names
from ....graph.outbox.counts import count_waiting
from ....schema.errors import BadInput, GraphUnavailable
from ....schema.times import parse_instant
from ...client import Client
from ..showing import Record

_CLAIMED = """query($project: String!) { tasks(project: $project, statuses: [IN_PROGRESS], first: 1000) {
  nodes { id key title claimedAt notes { at } } } }"""


def risks_in(client: Client, project: str, folder: Path) -> list[Record]:
    return [*_in_git(folder), *_in_tasks(client, project), *_in_outbox(client)]


def _risk(kind: str, message: str, items: list[str], advice: str) -> Record:
    return {"kind": kind, "message": message, "items": items, "advice": advice}


def _in_git(folder: Path) -> Iterator[Record]:
    try:
        changed = [entry[3:] for entry in names(git(folder, "status", "--porcelain", "--no-renames", "-z"))]
        can_push = has_commits(folder) and git(folder, "remote").strip()
        unpushed = git(folder, "log", "-z", "--format=%h %s", "HEAD", "--not", "--remotes") if can_push else b""
    except BadInput:  # Outside a repository.
        return
    if changed:
        yield _risk("uncommitted", "Uncommitted changes", changed, "Commit them, or say in a checkpoint what they are.")
    if unpushed:
        yield _risk("unpushed", "Unpushed commits", names(unpushed), "Push them.")


def _in_tasks(client: Client, project: str) -> Iterator[Record]:
    try:
        tasks = client.execute(_CLAIMED, project=project)["tasks"]["nodes"]
    except GraphUnavailable:
        yield _risk("unchecked", "Claimed tasks could not be checked", [], "The graph is down; see `everwhen status`.")
        return
    silent = [
        f"{task['key'] or task['id']} ({task['title']})"
        for task in tasks
        if not any(parse_instant(note["at"]) >= parse_instant(task["claimedAt"]) for note in task["notes"])
    ]
    if silent:
        advice = "Say where each stands: `everwhen task update ID --note TEXT`."
        yield _risk("unnoted", "Tasks without a note since they were claimed", silent, advice)


def _in_outbox(client: Client) -> Iterator[Record]:
    pending, parked = count_waiting(client.home)
    if pending:
        advice = "They are safe on this machine, and other machines do not see them yet."
        yield _risk("queued", f"Writes that have not reached the graph ({pending:,})", [], advice)
    if parked:
        yield _risk("parked", f"Writes that the graph refused ({parked:,})", [], "See `everwhen doctor`.")
