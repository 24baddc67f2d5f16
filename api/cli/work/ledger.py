"""How the ledger and proposals are asked for, settled and shown in a terminal."""

import click

from ...client import Client
from ..showing import PAGE_INFO, Record, take
from ..terminal import dim, indented, note, plain, short_time

_LEDGER = """query($project: String!, $asOf: AsOf) { ledger(project: $project, asOf: $asOf) {
  tokens budgetTokens warning knownAt
  entries { id text reason topic approvedBy approvedAt recordedAt fact { id project } } } }"""
_PROPOSALS = f"""query($project: String!, $statuses: [ProposalStatus!], $first: Int!, $after: String) {{
  proposals(project: $project, statuses: $statuses, first: $first, after: $after) {{ {PAGE_INFO} nodes {{
    id text topic reason status proposedBy host at reviewedBy reviewedAt note factId replaces {{ id text }} }} }} }}"""
_CLASHES = """query($project: String!) { conflicts(project: $project) {
  id earlier { id text trust } later { id text trust } } }"""
_RESOLVE = """mutation($project: String!, $id: ID!, $keep: Keep!) {
  resolveConflict(project: $project, id: $id, keep: $keep) { state } }"""


def ledger_of(client: Client, project: str, as_of: Record | None = None) -> Record:
    return dict(client.execute(_LEDGER, project=project, asOf=as_of)["ledger"])


def own_entries(ledger: Record, project: str) -> list[Record]:
    """Without those of `@user`, which are read along."""
    return [entry for entry in ledger["entries"] if entry["fact"]["project"] == project]


def proposals_of(client: Client, project: str, statuses: list[str] | None = None) -> list[Record]:
    return take(client, _PROPOSALS, "proposals", None, project=project, statuses=statuses)


def clashes_of(client: Client, project: str) -> tuple[list[Record], int]:
    """The conflicts that involve an approved fact, and the number of others."""
    conflicts = client.execute(_CLASHES, project=project)["conflicts"]
    clashes = [each for each in conflicts if "APPROVED" in (each["earlier"]["trust"], each["later"]["trust"])]
    return clashes, len(conflicts) - len(clashes)


def settle_clash(client: Client, project: str, clash: Record, keep: str) -> None:
    client.execute(_RESOLVE, project=project, id=clash["id"], keep=keep)


def warn_of_size(client: Client, project: str) -> None:
    if warning := ledger_of(client, project)["warning"]:
        note(f"Warning: {warning}")


def print_proposal(proposal: Record) -> None:
    proposer = " in ".join(filter(None, (proposal["proposedBy"], proposal["host"])))
    details = [proposal["id"], proposal["topic"], proposer, short_time(proposal["at"])]
    if proposal["status"] != "PENDING":
        details.append(
            f"{proposal['status'].lower()} by {proposal['reviewedBy']}, {short_time(proposal['reviewedAt'])}"
        )
    click.echo(dim(plain(" · ".join(filter(None, details)))))
    if proposal["replaces"]:
        click.secho(indented(plain(proposal["replaces"]["text"]), "  - "), fg="red")
    if proposal["text"]:
        click.secho(indented(plain(proposal["text"]), "  + "), fg="green")
    for label, name in (("Reason", "reason"), ("Note", "note")):
        if proposal[name]:
            click.echo(indented(plain(f"{label}: {proposal[name]}"), "  "))
