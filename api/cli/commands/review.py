import sys

import click

from ...client import Client
from ...reviewer import decide, propose, reviewer_client
from ..common import json_option, note, plain, print_json, project_option
from ..showing import RECEIPT_FIELDS, Record, print_receipt
from ..work.ledger import print_proposal, proposals_of, warn_of_size
from ..work.ledger_file import by_option, export, import_

_FORGET = f"mutation($project: String!, $id: ID!) {{ forget(project: $project, ids: [$id]) {{ {RECEIPT_FIELDS} }} }}"
_CLASHES = """query($project: String!) { conflicts(project: $project) {
  id earlier { id text trust } later { id text trust } } }"""
_RESOLVE = """mutation($project: String!, $id: ID!, $keep: Keep!) {
  resolveConflict(project: $project, id: $id, keep: $keep) { state } }"""
_KEEP = {"1": "EARLIER", "2": "LATER", "b": "BOTH"}

_topic_option = click.option("--topic", help="architecture, invariants, performance, pitfalls, or a word of your own.")


@click.group(invoke_without_command=True, commands=[export, import_])
@project_option
@click.option("--all", "everything", is_flag=True, help="List decided proposals too.")
@json_option
@click.pass_context
def command(context: click.Context, project: str, everything: bool, as_json: bool) -> None:
    """Approve, edit or reject the facts that agents propose for the ledger.

    In a terminal it asks about each proposal in turn; otherwise it lists them.
    """
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"project": project, "as_json": as_json}}
        return
    proposals = proposals_of(Client(), project, ["PENDING", "APPROVED", "REJECTED"] if everything else None)
    if as_json:
        print_json(proposals)
        return
    asks = sys.stdin.isatty() and sys.stdout.isatty() and not everything
    conflicts = Client().execute(_CLASHES, project=project)["conflicts"]
    clashes = [each for each in conflicts if "APPROVED" in (each["earlier"]["trust"], each["later"]["trust"])]
    for proposal in proposals:
        print_proposal(proposal)
        if asks:
            _ask_about(reviewer_client(), project, proposal)
    for clash in clashes:
        _show_clash(project, clash, asks)
    if not proposals and not clashes:
        click.echo("Nothing awaits review.")
    if len(conflicts) > len(clashes):
        note("Some facts outside the ledger may contradict each other. See `everwhen conflicts`.")
    warn_of_size(Client(), project)


def _ask_about(client: Client, project: str, proposal: Record) -> None:
    answer = click.prompt("[a]pprove, [e]dit, [r]eject or [s]kip", type=click.Choice(list("aers")), show_choices=False)
    if answer == "e" and (text := click.edit(proposal["text"] or "", extension=".md")):
        decide(client, project, proposal["id"], True, text=text)
    elif answer == "r":
        decide(client, project, proposal["id"], False, note=click.prompt("Why", default="", show_default=False))
    elif answer == "a":
        decide(client, project, proposal["id"], True)
    else:
        click.echo("Left for later.")


def _show_clash(project: str, clash: Record, asks: bool) -> None:
    click.echo("These two clash:")
    for number, fact in enumerate((clash["earlier"], clash["later"]), 1):
        click.echo(plain(f"  {number}. {fact['text']} ({fact['trust'].lower()}, {fact['id']})"))
    if asks:
        answer = click.prompt("Keep [1], [2], [b]oth, or [s]kip", type=click.Choice(list("12bs")), show_choices=False)
        if answer == "2" and clash["later"]["trust"] != "APPROVED":
            # It takes the place of the approved one, in the ledger too.
            client, change = reviewer_client(), {"text": clash["later"]["text"], "replaces": clash["earlier"]["id"]}
            decide(client, project, propose(client, project, reason="Chosen in review", **change)["ids"][0], True)
        elif answer in _KEEP:
            reviewer_client().execute(_RESOLVE, project=project, id=clash["id"], keep=_KEEP[answer])


def _approve(project: str, proposal_id: str, as_json: bool, client: Client, **review: str | None) -> None:
    receipt = decide(client, project, proposal_id, True, **review)
    print_receipt(receipt, as_json, "Approved. `everwhen ledger` shows what holds.")
    if receipt["state"] == "APPLIED":
        warn_of_size(client, project)


@command.command()
@click.argument("proposal_id", metavar="ID")
@project_option
@click.option("--text", help="Approve this wording instead.")
@_topic_option
@click.option("--note", help="A remark for the record.")
@by_option
@json_option
def approve(proposal_id: str, project: str, as_json: bool, **review: str | None) -> None:
    """Approve a proposal."""
    _approve(project, proposal_id, as_json, reviewer_client(review["by"]), **review)


@command.command()
@click.argument("proposal_id", metavar="ID")
@project_option
@click.option("--note", help="Why.")
@by_option
@json_option
def reject(proposal_id: str, project: str, note: str | None, by: str | None, as_json: bool) -> None:
    """Reject a proposal."""
    print_receipt(decide(reviewer_client(by), project, proposal_id, False, note=note, by=by), as_json, "Rejected.")


@command.command()
@click.argument("text")
@project_option
@click.option("--reason", default="Stated in review", help="Why it should last.")
@_topic_option
@click.option("--replaces", metavar="ID", help="The fact that it takes the place of.")
@by_option
@json_option
def add(project: str, by: str | None, as_json: bool, **proposal: str | None) -> None:
    """Put a fact of your own into the ledger, or reword one with --replaces."""
    client = reviewer_client(by)
    _approve(project, propose(client, project, **proposal)["ids"][0], as_json, client, by=by)


@command.command()
@click.argument("replaces", metavar="ID")
@project_option
@click.option("--reason", default="Retired in review", help="Why it no longer holds.")
@by_option
@json_option
def retire(project: str, by: str | None, as_json: bool, **proposal: str | None) -> None:
    """End an approved fact. History keeps it."""
    client = reviewer_client(by)
    _approve(project, propose(client, project, **proposal)["ids"][0], as_json, client, by=by)


@command.command()
@click.argument("fact_id", metavar="ID")
@project_option
@by_option
@json_option
def forget(fact_id: str, project: str, by: str | None, as_json: bool) -> None:
    """Erase an approved fact for good, with its proposal."""
    print_receipt(reviewer_client(by).execute(_FORGET, project=project, id=fact_id)["forget"], as_json, "Forgotten.")
