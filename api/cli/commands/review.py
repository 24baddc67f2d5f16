"""Keep the ledger of approved facts."""

import sys
from itertools import groupby

import click

from ....schema.work.ledger import STATED
from ...client import Client
from ...reviewer import decide, propose, reviewer_client
from ..options import by_option, clock_options, json_option, project_option
from ..showing import RECEIPT_FIELDS, Record, print_receipt
from ..terminal import dim, indented, note, plain, print_json, short_time
from ..work.ledger import clashes_of, ledger_of, print_proposal, proposals_of, settle_clash, warn_of_size
from ..work.ledger_file import export, import_

_topic_option = click.option("--topic", help="architecture, invariants, performance, pitfalls, or a word of your own.")


@click.command(short_help="Show the facts that a person has approved.")
@project_option
@clock_options
@json_option
def ledger_command(project: str, as_of: Record, as_json: bool) -> None:
    """Show the facts that a person has approved, which lead every brief."""
    ledger = ledger_of(Client(), project, as_of)
    if as_json:
        print_json(ledger)
        return
    for topic, entries in groupby(ledger["entries"], lambda entry: entry["topic"]):
        click.secho(plain(topic), bold=True)
        for entry in entries:
            click.echo(indented(plain(entry["text"]), "  "))
            click.echo(dim(plain(f"    {entry['approvedBy']} · {short_time(entry['approvedAt'])} · {entry['id']}")))
    size = f"{ledger['tokens']:,} of {ledger['budgetTokens']:,} tokens."
    click.echo(size if ledger["entries"] else "The ledger is empty. `everwhen propose` and `everwhen review` fill it.")
    if ledger["warning"]:
        note(f"Warning: {ledger['warning']}")


@click.command()
@click.argument("text", required=False)
@project_option
@click.option("--reason", required=True, help="Why it should last, or why the old one should go.")
@_topic_option
@click.option("--replaces", metavar="ID", help="The fact that it takes the place of. Without TEXT, retires it.")
@json_option
def propose_command(project: str, as_json: bool, **proposal: str | None) -> None:
    """Propose a long-lived fact for the ledger. A person decides with `everwhen review`."""
    receipt = propose(Client(), project, **proposal)
    print_receipt(receipt, as_json, f"Proposed as {receipt['ids'][0]}. A person decides with `everwhen review`.")


_FORGET = f"mutation($project: String!, $id: ID!) {{ forget(project: $project, ids: [$id]) {{ {RECEIPT_FIELDS} }} }}"
_KEEP = {"1": "EARLIER", "2": "LATER", "b": "BOTH"}


@click.group(
    invoke_without_command=True,
    commands=[export, import_],
    short_help="Approve, edit or reject the facts that agents propose.",
)
@project_option
@click.option("--all", "everything", is_flag=True, help="List decided proposals too.")
@json_option
@click.pass_context
def review_command(context: click.Context, project: str, everything: bool, as_json: bool) -> None:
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
    clashes, others = clashes_of(Client(), project)
    for proposal in proposals:
        print_proposal(proposal)
        if asks:
            _ask_about(reviewer_client(), project, proposal)
    for clash in clashes:
        _show_clash(project, clash, asks)
    if not proposals and not clashes:
        click.echo("Nothing awaits review.")
    if others:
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
        if answer in _KEEP:
            settle_clash(reviewer_client(), project, clash, _KEEP[answer])


def _approve(project: str, proposal_id: str, as_json: bool, client: Client, **review: str | None) -> None:
    receipt = decide(client, project, proposal_id, True, **review)
    print_receipt(receipt, as_json, "Approved. `everwhen ledger` shows what holds.")
    if receipt["state"] == "APPLIED":
        warn_of_size(client, project)


@review_command.command()
@click.argument("proposal_id", metavar="ID")
@project_option
@click.option("--text", help="Approve this wording instead.")
@_topic_option
@click.option("--note", help="A remark for the record.")
@by_option
@json_option
def approve(proposal_id: str, project: str, as_json: bool, **review: str | None) -> None:
    """Approve a proposal."""
    _approve(project, proposal_id, as_json, reviewer_client(), **review)


@review_command.command()
@click.argument("proposal_id", metavar="ID")
@project_option
@click.option("--reason", "--note", "note", help="Why.")
@by_option
@json_option
def reject(proposal_id: str, project: str, note: str | None, by: str | None, as_json: bool) -> None:
    """Reject a proposal."""
    print_receipt(decide(reviewer_client(), project, proposal_id, False, note=note, by=by), as_json, "Rejected.")


@review_command.command(short_help="Put a fact of your own into the ledger, or reword one.")
@click.argument("text")
@project_option
@click.option("--reason", default=STATED, help="Why it should last.")
@_topic_option
@click.option("--replaces", metavar="ID", help="The fact that it takes the place of.")
@by_option
@json_option
def add(project: str, by: str | None, as_json: bool, **proposal: str | None) -> None:
    """Put a fact of your own into the ledger, or reword one with --replaces."""
    client = reviewer_client()
    _approve(project, propose(client, project, **proposal)["ids"][0], as_json, client, by=by)


@review_command.command()
@click.argument("replaces", metavar="ID")
@project_option
@click.option("--reason", default="Retired in review", help="Why it no longer holds.")
@by_option
@json_option
def retire(project: str, by: str | None, as_json: bool, **proposal: str | None) -> None:
    """End an approved fact. History keeps it."""
    client = reviewer_client()
    _approve(project, propose(client, project, **proposal)["ids"][0], as_json, client, by=by)


@review_command.command()
@click.argument("fact_id", metavar="ID")
@project_option
@by_option
@json_option
def forget(fact_id: str, project: str, by: str | None, as_json: bool) -> None:
    """Erase an approved fact for good, with its proposal."""
    print_receipt(reviewer_client().execute(_FORGET, project=project, id=fact_id)["forget"], as_json, "Forgotten.")
