"""`everwhen review export` and `import`: the ledger as a file for code review."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ....schema.errors import BadInput
from ....schema.ids import digest
from ....schema.names import sentence_key
from ....schema.work.ledger import EDITED, topic_key
from ...client import Client
from ...reviewer import decide, propose, reviewer_client
from ..options import by_option, json_option, project_option
from ..showing import Record
from ..terminal import plain, print_json
from .ledger import ledger_of, own_entries, proposals_of, warn_of_size

if TYPE_CHECKING:
    from ....extractors.sources.ledger_entries import Entry


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@project_option
def export(file: str, project: str) -> None:
    """Write the ledger as Markdown, to FILE or to standard output."""
    from ....extractors.sources.ledger_entries import Entry, write_ledger

    ledger = ledger_of(Client(), project)
    entries = own_entries(ledger, project)
    # The last approval, not the present, so that an unchanged ledger gives an unchanged file.
    known_at = max((entry["recordedAt"] for entry in entries), default=ledger["knownAt"])
    text = write_ledger([Entry(entry["text"], entry["topic"], entry["id"]) for entry in entries], known_at)
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    with click.open_file(file, "w", encoding="utf-8", atomic=file != "-") as target:
        target.write(text)


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@project_option
@click.option("--approve", is_flag=True, help="Approve the changes too, as after a code review.")
@click.option("--dry-run", is_flag=True, help="Only show the changes.")
@by_option
@json_option
def import_(file: Path, project: str, approve: bool, dry_run: bool, by: str | None, as_json: bool) -> None:
    """Read back an edited export. Each new, changed or removed item becomes a proposal."""
    from ....extractors.sources.ledger_entries import entries_of
    from ....extractors.sources.ledger_markdown import exported_at, read_ledger
    from ....extractors.sources.source import Source

    client, text = reviewer_client() if approve else Client(), Source(file).text()
    facts, known_at = read_ledger(text), exported_at(text)
    if not facts and not known_at:
        raise BadInput(f"{file} holds no facts. Write one as `everwhen review export` does.")
    entries = own_entries(ledger_of(client, project), project)
    exported = own_entries(ledger_of(client, project, {"knownAt": known_at}), project) if known_at else []
    written = entries_of(facts, as_written={sentence_key(entry["text"]) for entry in (*entries, *exported)})
    changes = list(_changes(written, entries, {entry["id"]: entry for entry in exported}))
    if not dry_run:
        _submit(client, project, file, changes, approve, by)
    if as_json:
        print_json(changes)
        return
    for change in changes:
        click.echo(plain(f"{change['action']}: {change['text'] or change['replaces']}"))
    outcome = "Nothing was written." if dry_run else "Approved." if approve else "`everwhen review` decides on them."
    click.echo(f"Changes: {len(changes)}. {outcome}" if changes else "The ledger already agrees with the file.")


def _changes(written: Sequence["Entry"], entries: list[Record], exported: dict[str, Record]) -> Iterator[Record]:
    """Only what was edited in the file counts, so an old export undoes no later review."""
    left = {entry["id"]: entry for entry in entries}
    ids_by_text = {sentence_key(entry["text"]): entry["id"] for entry in entries}
    for fact in written:
        topic = topic_key(fact.topic)
        entry = left.pop(fact.id if fact.id in left else ids_by_text.get(sentence_key(fact.text), ""), None)
        before = entry or exported.get(fact.id or "")
        if before is None or (before["text"].split(), before["topic"]) != (fact.text.split(), topic):
            action = "change" if entry else "add"
            change = {"action": action, "text": fact.text, "topic": topic, "replaces": entry and entry["id"]}
            yield change | ({"reason": fact.reason} if fact.reason else {})
    for entry_id in left.keys() & exported.keys():
        yield {"action": "retire", "text": None, "topic": left[entry_id]["topic"], "replaces": entry_id}


def _submit(client: Client, project: str, file: Path, changes: list[Record], approve: bool, by: str | None) -> None:
    for change in changes:
        proposal = {name: change[name] for name in ("text", "topic", "replaces")}
        # Reading the same file twice proposes nothing twice.
        key = digest(*map(str, proposal.values()), str(file.stat().st_mtime_ns))
        reason = change.get("reason", f"{EDITED}{file.name}")
        change["id"] = propose(client, project, **proposal, reason=reason, key=key)["ids"][0]
    if approve:
        pending = {proposal["id"] for proposal in proposals_of(client, project)}
        for proposal_id in dict.fromkeys(change["id"] for change in changes if change["id"] in pending):
            decide(client, project, proposal_id, True, by=by)
        warn_of_size(client, project)
