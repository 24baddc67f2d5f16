"""Add, correct and erase."""

import os
import sys
from typing import Any

import click

from ....schema.errors import BadInput, NotFound
from ...client import FACT_FIELDS, Client
from ...reviewer import client_for
from ..options import KINDS, ROLES, TIERS, TIME, argument_or_stdin, json_option, project_option, said_here
from ..showing import (
    RECEIPT_FIELDS,
    fact_sentence,
    print_current_notices,
    print_each,
    print_fact,
    print_receipt,
    read_after_write,
    what_is_left,
)
from ..terminal import dim, note, plain, print_json, print_result, short_time

_REMEMBER = f"""mutation($project: String!, $fact: FactInput!) {{
  remember(project: $project, facts: [$fact]) {{ {RECEIPT_FIELDS} }} }}"""
_OUTCOME = f"""query($project: String!, $id: ID!) {{
  status {{ notices }}
  record(project: $project, id: $id) {{ ... on Fact {{ {FACT_FIELDS} replaces {{ text recordedFrom recordedTo
    }} }} }} }}"""


@click.command()
@click.argument("text", required=False)
@project_option
@click.option("--everywhere", is_flag=True, help="Keep it in @user, which is read along with every project.")
@click.option("--subject", help="With --predicate and --object or --value, states the triple yourself.")
@click.option("--predicate", help='Any text, such as "depends on".')
@click.option("--object", help="An entity's name.")
@click.option("--value", help="A plain value, such as a port.")
@click.option("--negated", is_flag=True, help="It does not hold.")
@click.option("--exclusive/--shared", default=None, help="Whether the subject has one such object at a time.")
@click.option("--kind", type=KINDS, help="Default: what the text suggests.")
@click.option("--valid-from", "validFrom", type=TIME, help="When it became true. Default: now.")
@click.option("--valid-to", "validTo", type=TIME, help="When it stops being true.")
@click.option("--replaces", "--supersedes", "supersedes", metavar="ID", help="A fact that ends where this one starts.")
@click.option("--reason", help="Why.")
@click.option("--tag", "tags", multiple=True, help="A label. Repeat it for several.")
@click.option("--key", help="Your own id for it. Sending the same key again adds nothing.")
@click.option("--tier", type=TIERS, help="Default: procedural for a lesson, else semantic.")
@click.option("--weight", type=float, help="How much it matters, from 0.1 to 5.")
@json_option
def remember_command(text: str | None, project: str, everywhere: bool, as_json: bool, **fields: Any) -> None:
    """Keep one fact: the sentence TEXT, a triple, or both."""
    if text is not None or fields["subject"] is None:
        fields["text"] = argument_or_stdin(text, "sentence").strip()
    fields |= {name: fields[name].upper() for name in ("kind", "tier") if fields[name]}
    project, client = "@user" if everywhere else project, Client()
    receipt = client.execute(_REMEMBER, project=project, fact=fields | said_here(project))["remember"]
    print_receipt(receipt, as_json, "Remembered:")
    if receipt["state"] == "APPLIED" and not as_json:
        if outcome := read_after_write(client, _OUTCOME, project=project, id=receipt["ids"][0]):
            _print_outcome(outcome["record"], receipt)
        else:
            click.echo(f"  {receipt['ids'][0]}")
        print_current_notices(client)


def _print_outcome(fact: dict[str, Any] | None, receipt: dict[str, Any]) -> None:
    if fact is None:
        click.echo(
            f"  {receipt['ids'][0]}, which holds at no time: a later statement contradicts it, or it was forgotten."
        )
        return
    print_fact(fact, "  ")
    for old in fact["replaces"]:
        if receipt["recordedAt"] in (old["recordedFrom"], old["recordedTo"]):
            click.echo(f"It replaces: {fact_sentence(old)}")


_OBSERVE = f"""mutation($project: String!, $observation: ObservationInput!, $wait: Boolean!) {{
  observe(project: $project, observations: [$observation], wait: $wait) {{ {RECEIPT_FIELDS} }} }}"""


@click.command(short_help="Record something that was said or done.")
@click.argument("text", required=False)
@project_option
@click.option("--role", type=ROLES, default="user", show_default=True, help="Who or what said it.")
@click.option("--session", help="The conversation that it belongs to.")
@click.option("--author", help="The speaker's name.")
@click.option("--title", help="What a document is about.")
@click.option("--key", help="Your own id for it. Sending the same key again adds nothing.")
@click.option("--at", type=TIME, help="When it happened. Default: now.")
@click.option("--tier", type=TIERS, help="Default: episodic. A working note expires.")
@click.option("--tag", "tags", multiple=True, help="A label. Repeat it for several.")
@click.option("--no-wait", is_flag=True, help="Return once it is safe in the outbox.")
@json_option
def observe_command(
    text: str | None, project: str, role: str, tier: str | None, no_wait: bool, as_json: bool, **fields: Any
) -> None:
    """Record TEXT, or standard input, as something that was said or done."""
    fields |= {"text": argument_or_stdin(text, "text"), "role": role.upper(), "tier": tier and tier.upper()}
    client = Client(wait_for_start=not no_wait)
    receipt = client.execute(_OBSERVE, project=project, observation=fields | said_here(project), wait=not no_wait)[
        "observe"
    ]
    if no_wait and not as_json:
        click.echo(f"Queued as {receipt['ids'][0]}.")
    else:
        print_receipt(receipt, as_json, f"Observed as {receipt['ids'][0]}.")
        print_current_notices(client)


_CORRECT = f"""mutation($project: String!, $id: ID!, $text: String, $validFrom: DateTime, $validTo: DateTime,
  $reason: String) {{ correctFact(project: $project, id: $id, text: $text, validFrom: $validFrom, validTo: $validTo,
  reason: $reason) {{ {RECEIPT_FIELDS} }} }}"""


@click.command(short_help="Put a fact's sentence, dates or reason right.")
@click.argument("fact_id", metavar="ID")
@click.argument("text", required=False)
@project_option
@click.option("--valid-from", "validFrom", type=TIME, help="When it became true.")
@click.option("--valid-to", "validTo", type=TIME, help="When it stopped being true.")
@click.option("--reason", help="Why it holds.")
@json_option
def correct_command(fact_id: str, project: str, as_json: bool, **fields: str | None) -> None:
    """Put a fact right. TEXT is the whole sentence as it should read. What you leave out stays as it is."""
    given = {name: value for name, value in fields.items() if value is not None}
    receipt = Client().execute(_CORRECT, project=project, id=fact_id, **given)["correctFact"]
    print_receipt(receipt, as_json, f"Corrected, as {receipt['ids'][0]}.")


_END = f"""mutation($project: String!, $id: ID!, $at: DateTime, $branch: String) {{
  endFact(project: $project, id: $id, at: $at, branch: $branch) {{ {RECEIPT_FIELDS} }} }}"""


@click.command()
@click.argument("fact_id", metavar="ID")
@project_option
@click.option("--at", type=TIME, help="When it stopped being true. Default: now.")
@json_option
def end_command(fact_id: str, project: str, at: str | None, as_json: bool) -> None:
    """Say that a fact was true and has stopped being true."""
    branch = here["branch"] if (here := said_here(project)).get("unlanded") else None
    receipt = Client().execute(_END, project=project, id=fact_id, at=at, branch=branch)["endFact"]
    print_receipt(receipt, as_json, f"Ended{f' on {branch}' if branch else ''}. `everwhen history` still shows it.")


_RETRACT = f"mutation($project: String!, $id: ID!) {{ retractFact(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"


@click.command()
@click.argument("fact_id", metavar="ID")
@project_option
@json_option
def retract_command(fact_id: str, project: str, as_json: bool) -> None:
    """Say that a fact was never true."""
    receipt = Client().execute(_RETRACT, project=project, id=fact_id)["retractFact"]
    print_receipt(receipt, as_json, "Retracted. An earlier --known-at still shows it.")


_FORGET_PREVIEW = """query($project: String!, $ids: [ID!]) {
  forgetPreview(project: $project, ids: $ids) { observations facts sentences sessions examples } }"""
_SESSION = "query($project: String!, $id: ID!) { record(project: $project, id: $id) { ... on Session { id } } }"
_FORGET = f"mutation($project: String!, $ids: [ID!]!) {{ forget(project: $project, ids: $ids) {{ {RECEIPT_FIELDS} }} }}"
_FORGET_PROJECT = f"mutation($project: String!) {{ forget: forgetProject(project: $project) {{ {RECEIPT_FIELDS} }} }}"


@click.command(short_help="Erase records for good.")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@project_option
@click.option("--session", "sessions", multiple=True, help="A whole session, by its key or id.")
@click.option("--all", "--everything", "everything", is_flag=True, help="The whole project.")
@click.option("--dry-run", is_flag=True, help="Only show what would be erased.")
@click.option(
    "--yes", "-y", is_flag=True, help="Do not ask before erasing a session, an exchange, an entity or a project."
)
@click.option("--by", metavar="NAME", help="The person who decided. Needed if approved facts would go.")
@json_option
def forget_command(
    ids: tuple[str, ...],
    project: str,
    sessions: tuple[str, ...],
    everything: bool,
    dry_run: bool,
    yes: bool,
    by: str | None,
    as_json: bool,
) -> None:
    """Erase records for good: from history, from what was derived from them, and from the outbox.

    To say that a fact stopped being true, use `end`; that it never was, `retract`.
    """
    if everything == bool(ids or sessions):
        raise BadInput("Give ids or --session, or else --all.")
    client = client_for(by)
    targets = None if everything else [*ids, *(_session_id(client, project, key) for key in sessions)]
    in_bulk = targets is None or any(each.startswith(("ses_", "exc_", "ent_")) for each in targets)
    if dry_run or (in_bulk and not yes):
        preview = client.execute(_FORGET_PREVIEW, project=project, ids=targets)["forgetPreview"]
        if dry_run:
            print_result(as_json, preview, _describe_erasure(preview, project))
            return
        note(_describe_erasure(preview, project))
        if not sys.stdin.isatty():
            raise BadInput("Nothing was erased. Add --yes to go ahead.")
        click.confirm("Erase it?", abort=True, err=True)
    if everything:
        answer = client.execute(_FORGET_PROJECT, project=project)
    else:
        answer = client.execute(_FORGET, project=project, ids=targets)
    print_receipt(answer["forget"], as_json, f"Forgotten. {what_is_left(client.home)}")


def _session_id(client: Client, project: str, key: str) -> str:
    session = client.execute(_SESSION, project=project, id=key)["record"]
    if not session:
        raise NotFound(f"The session {key!r} was not found in project {project!r}. `everwhen sessions` lists them.")
    return str(session["id"])


def _describe_erasure(preview: dict[str, Any], project: str) -> str:
    kinds = ("sessions", "observations", "facts", "sentences")
    counts = ", ".join(f"{kind}: {preview[kind]:,}" for kind in kinds if preview[kind]) or "only the records named"
    return plain("\n  ".join([f"This erases from {project}: {counts}.", *preview["examples"]]))


_PIN = f"mutation($project: String!, $id: ID!) {{ pin(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"
_PINNED = """query($project: String!) {
  pinned(project: $project) { id project ... on Fact { text } ... on Observation { text } } }"""
_PINNED_CHARS = 200


@click.command()
@click.argument("record_id", metavar="[ID]", required=False)
@project_option
@json_option
def pin_command(record_id: str | None, project: str, as_json: bool) -> None:
    """Keep a memory from decaying, and put it first in the brief. Without ID, list what is pinned."""
    if record_id is not None:
        print_receipt(Client().execute(_PIN, project=project, id=record_id)["pin"], as_json, "Pinned.")
        return
    records = Client().execute(_PINNED, project=project)["pinned"]
    if_none = f"Nothing is pinned in {project}. `everwhen pin ID` pins a fact or an observation."
    print_each(as_json, records, _print_pinned, if_none)


def _print_pinned(record: dict[str, Any]) -> None:
    click.echo(f"{record['id']}  {plain(' '.join(record['text'].split())[:_PINNED_CHARS])}")


_UNPIN = f"mutation($project: String!, $id: ID!) {{ unpin(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"


@click.command()
@click.argument("record_id", metavar="ID")
@project_option
@json_option
def unpin_command(record_id: str, project: str, as_json: bool) -> None:
    """Let a pinned memory decay again."""
    print_receipt(Client().execute(_UNPIN, project=project, id=record_id)["unpin"], as_json, "Unpinned.")


_FEEDBACK = f"""mutation($project: String!, $id: ID!, $score: Float!) {{
  feedback(project: $project, id: $id, score: $score) {{ {RECEIPT_FIELDS} }} }}"""


def _score(ctx: click.Context, parameter: click.Parameter, score: float) -> float:
    # `FloatRange` lets "nan" through.
    if not 0 <= score <= 1:
        raise click.BadParameter("it must be from 0 (misleading) to 1 (just what was needed).")
    return score


@click.command()
@click.argument("record_id", metavar="ID")
@click.argument("score", type=float, callback=_score)
@project_option
@json_option
def feedback_command(record_id: str, score: float, project: str, as_json: bool) -> None:
    """Say how useful a memory was, from 0 (misleading) to 1. It then ranks lower or higher among close results."""
    receipt = Client().execute(_FEEDBACK, project=project, id=record_id, score=score)["feedback"]
    print_receipt(receipt, as_json, "Noted. `everwhen recall --explain` shows what weight adds to a score.")


_EXTRACT = """query($project: String!, $text: String!, $role: Role!, $at: DateTime) {
  extract(project: $project, text: $text, role: $role, at: $at) {
    reduced entities { name kind } clauses { text rules skipped }
    facts { text kind subject predicate object value negated exclusive reason alternatives about validFrom validTo
      confidence rule retires { object scope predicate } } } }"""


@click.command()
@click.argument("text", required=False)
@click.option("--explain", is_flag=True, help="Also show each fact's rule, and why other clauses gave none.")
@click.option("--role", type=ROLES, default="user", show_default=True, help="Who said it.")
@click.option("--at", type=TIME, help="When it was said. Default: now.")
@project_option
@json_option
def extract_command(text: str | None, explain: bool, role: str, at: str | None, project: str, as_json: bool) -> None:
    """Show the entities and facts that a text would yield. Nothing is stored."""
    from ....graph.folders import note_folder
    from ...project import default_project, root_of

    client, said = Client(), argument_or_stdin(text, "text")
    if project == default_project(os.getcwd()):
        note_folder(client.home, project, root_of(os.getcwd()))
    found = client.execute(_EXTRACT, project=project, text=said, role=role.upper(), at=at)["extract"]
    if found["reduced"]:
        note("Note: Extraction is reduced, because a model is missing. Run `everwhen fetch`, then `everwhen restart`.")
    if as_json:
        print_json(found)
        return
    entities = [f"{each['name']} ({each['kind']})" if each["kind"] else each["name"] for each in found["entities"]]
    click.echo(plain(f"Entities: {', '.join(entities) or 'none'}"))
    for fact in found["facts"]:
        click.echo(plain(f"{fact['kind'].capitalize()}: {fact['text']}"))
        for label, detail in _extracted_details(fact, explain):
            click.echo(f"  {dim(label.ljust(9))}{plain(detail)}")
    if not found["facts"]:
        click.echo("No facts." + (" Tool output never yields any." if role == "tool" else ""))
    for clause in found["clauses"] if explain else ():
        verdict = clause["skipped"] or f"read by {', '.join(clause['rules'])}"
        click.echo(plain(f'"{clause["text"]}"') + dim(f": {verdict}"))


def _extracted_details(fact: dict[str, Any], explain: bool) -> list[tuple[str, str]]:
    triple = f"{fact['subject']} · {'not ' * fact['negated']}{fact['predicate']} · {fact['object'] or fact['value']}"
    retires = [f"any other {fact['predicate']!r} of {fact['subject']}"] * fact["exclusive"] + [
        f"facts that affirm {each['object']}" + (f" for {each['scope']}" if each["scope"] else "")
        for each in fact["retires"]
    ]
    details = {
        "triple": fact["subject"] and triple,
        "because": fact["reason"],
        "rejects": ", ".join(fact["alternatives"]),
        "about": ", ".join(fact["about"]),
        "from": short_time(fact["validFrom"]),
        "until": short_time(fact["validTo"]),
        "retires": "; ".join(retires),
        "rule": explain and f"{fact['rule']}, confidence {fact['confidence']}",
    }
    return [(label, detail) for label, detail in details.items() if detail]
