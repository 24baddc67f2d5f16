"""Moving in from mneme. Its tasks are kept in beads, which has an importer of its own."""

from ....extractors.sources.peers import mneme
from ....extractors.sources.source import Source
from ....schema.errors import BadInput, Conflict, NotFound
from ....schema.ids import digest
from ....schema.names import sentence_key
from ....schema.times import format_instant
from ....schema.work.ledger import DEFAULT_TOPIC, ProposalStatus
from ...client import Client
from ...reviewer import decide, inside_agent, propose, reviewer_client
from ..importer import Importer
from ..sink import Sink

_REVIEWER = "mneme"


def _read(source: Source, sink: Sink) -> None:
    root = source.path.resolve()
    project = sink.project_for(root.parent) if root.name.startswith(".") else sink.project
    # A ledger that merely lay in a folder may be anybody's.
    chosen = source.named and source.path not in sink.strays and not inside_agent()
    reviewer = reviewer_client(sink.client.home) if chosen else None
    held_back = 0
    for entry in mneme.read(root, sink.zone, sink.reading):
        if not chosen and not entry.path.resolve().is_relative_to(root):
            sink.summary.skip("link that leads out of its project", str(entry.path))
            continue
        if (entry.status == ProposalStatus.REJECTED and not reviewer) or not sink.admits(project, entry.proposed_at):
            continue
        held_back += entry.status == ProposalStatus.APPROVED and not reviewer
        kind = "approved facts" if entry.status == ProposalStatus.APPROVED and reviewer else "proposals"
        try:
            is_new = sink.dry_run or _take(entry, project, sink.client, reviewer)
        except BadInput as error:
            sink.summary.skip(f"refused: {error}", str(entry.path))
        else:
            sink.count(kind, project, is_new, not is_new)
    if held_back:
        sink.warn(f"Facts that await review: {held_back}. To approve them all, a person names it with --format mneme.")


def _take(entry: mneme.Entry, project: str, client: Client, reviewer: Client | None) -> bool:
    is_rejected = entry.status == ProposalStatus.REJECTED
    receipt = propose(
        client,
        project,
        text=entry.text,
        reason=entry.reason,
        topic=entry.topic or DEFAULT_TOPIC,
        key=f"mneme:{digest(sentence_key(entry.text), entry.path.name * is_rejected)}",
        at=_iso(entry.proposed_at),
        source=str(entry.path),
    )
    if reviewer is None or entry.status == ProposalStatus.PENDING:
        return not receipt["known"]
    try:
        decide(reviewer, project, receipt["ids"][0], not is_rejected, by=_REVIEWER, at=_iso(entry.reviewed_at))
    except (Conflict, NotFound):  # It has been decided, or forgotten, since an earlier import.
        return False
    return True


def _iso(instant: int | None) -> str | None:
    return None if instant is None else format_instant(instant)


importer = Importer("mneme", "A mneme ledger: the folder .ledger", mneme.detect, _read, priority=80)
