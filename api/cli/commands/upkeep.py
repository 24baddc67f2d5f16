"""Tidy up."""

import sys
from functools import partial
from typing import Any

import click

from ....graph.home import Home
from ....schema.errors import BadInput
from ...client import Client
from ...reviewer import client_for
from ..options import TIME, json_option, limit_option, project_option
from ..showing import PAGE_INFO, RECEIPT_FIELDS, print_current_notices, print_receipt, print_rows, take, what_is_left
from ..terminal import dim, indented, note, plain, print_json, print_result, short_time

_COUNTS = "observations facts summaries procedures"
_CONSOLIDATED = f"id state {_COUNTS} duplicates {{ originalId copies text }} summaryTexts procedureTexts"
_CONSOLIDATE = f"mutation($project: String!) {{ report: consolidate(project: $project) {{ {_CONSOLIDATED} }} }}"
_PREVIEW_CONSOLIDATION = f"""query($project: String!) {{
  report: consolidationPreview(project: $project) {{ {_CONSOLIDATED} }} }}"""
_RUNS = f"""query($project: String!) {{
  consolidations(project: $project) {{ id automatic recordedAt undoneAt {_COUNTS} }} }}"""
_UNDO = f"""mutation($project: String!, $id: ID) {{
  undoConsolidation(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"""


@click.command(short_help="Merge duplicates and fold old sessions. Erases nothing.")
@project_option
@click.option("--dry-run", is_flag=True, help="Show what would be done, and do nothing.")
@click.option("--undo", metavar="[ID]", is_flag=False, flag_value="", help="Take back a run, by default the last.")
@click.option("--list", "listing", is_flag=True, help="List past runs.")
@json_option
def consolidate_command(project: str, dry_run: bool, undo: str | None, listing: bool, as_json: bool) -> None:
    """Merge duplicates, fold related old sessions, and keep recurring commands as procedures. Erases nothing."""
    if dry_run + listing + (undo is not None) > 1:
        raise click.UsageError("Give only one of --dry-run, --undo and --list.")
    client = Client()
    if undo is not None:
        receipt = client.execute(_UNDO, project=project, id=undo or None)["undoConsolidation"]
        print_receipt(receipt, as_json, f"Undid {plain(receipt['ids'][0])}.")
    elif listing:
        runs = client.execute(_RUNS, project=project)["consolidations"]
        columns = ("When", "Id", *_COUNTS.title().split(), "Ran", "Undone")
        print_rows(as_json, runs, columns, map(_run_row, runs), f"No consolidation has changed {project}.")
    else:
        report = client.execute(_PREVIEW_CONSOLIDATION if dry_run else _CONSOLIDATE, project=project)["report"]
        print_json(report) if as_json else _print_consolidation(report, dry_run)


def _run_row(run: dict[str, Any]) -> tuple[object, ...]:
    counts = (run[name] for name in _COUNTS.split())
    ran = "when idle" if run["automatic"] else "on request"
    return short_time(run["recordedAt"]), run["id"], *counts, ran, short_time(run["undoneAt"])


def _print_consolidation(report: dict[str, Any], dry_run: bool) -> None:
    if not any(report[name] for name in _COUNTS.split()):
        click.echo("Nothing to consolidate.")
        return
    click.echo(f"Duplicates: {report['observations']:,} of observations, {report['facts']:,} of facts")
    for group in report["duplicates"]:
        click.echo(f"  {group['copies'] + 1:>5,} × {plain(group['text'])}")
    click.echo(f"Folds of old sessions: {report['summaries']:,}")
    for text in report["summaryTexts"]:
        click.echo(indented(plain(text.partition("\n")[0]), "  "))
    click.echo(f"Procedures: {report['procedures']:,}")
    for text in report["procedureTexts"]:
        click.echo(indented(plain(text), "  "))
    if dry_run:
        click.echo(dim("Nothing was changed. Run it without --dry-run to do this."))
    else:
        outcome = "Done" if report["state"] == "APPLIED" else "Queued"
        click.echo(dim(f"{outcome}. `everwhen consolidate --undo {report['id']}` takes it back."))


_ERASED = "enabled state observations byRule { name count } spared megabytes megabytesLeft exampleIds"
_PREVIEW_RETENTION = f"""query($project: String!, $rules: RetentionRules) {{
  report: retentionPreview(project: $project, rules: $rules) {{ {_ERASED} }} }}"""
_APPLY_RETENTION = f"""mutation($project: String!, $rules: RetentionRules) {{
  report: applyRetention(project: $project, rules: $rules) {{ {_ERASED} }} }}"""


def _amount(ctx: click.Context, parameter: click.Parameter, amount: float | None) -> float | None:
    if amount is not None and not 0 <= amount <= 1e6:
        raise click.BadParameter("it must be from 0 to 1000000.")
    return amount


_amount_option = partial(click.option, type=float, callback=_amount)


@click.command()
@project_option
@_amount_option("--ttl-days", "ttlDays", help="Erase observations that are older than this.")
@_amount_option("--tool-output-days", "toolOutputDays", help="Erase tool calls that are older than this.")
@_amount_option("--max-megabytes", "maxMegabytes", help="Erase the oldest while there is more text.")
@click.option("--apply", "erasing", is_flag=True, help="Erase it, for good. Without this, only show what would go.")
@click.option("--dry-run", is_flag=True, help="Only show what would go, as is the default.")
@json_option
def retention_command(project: str, erasing: bool, dry_run: bool, as_json: bool, **rules: float | None) -> None:
    """Preview or apply retention. Without options the rules are those of [retention] in the settings."""
    if erasing and dry_run:
        raise click.UsageError("Give only one of --apply and --dry-run.")
    operation = _APPLY_RETENTION if erasing else _PREVIEW_RETENTION
    report = Client().execute(operation, project=project, rules=rules)["report"]
    if as_json:
        print_json(report)
    elif report["enabled"]:
        _print_retention(report)
    else:
        note(
            f"Retention is off for {plain(project)}, so everything is kept. `everwhen retention --help` has the rules."
        )


def _print_retention(report: dict[str, Any]) -> None:
    verb = {None: "Would erase", "QUEUED": "Will erase", "APPLIED": "Erased"}[report["state"]]
    if report["observations"]:
        click.echo(f"{verb} {report['observations']:,} observations ({report['megabytes']:.2f} MB of text):")
    else:
        click.echo("Nothing to erase.")
    for rule in report["byRule"]:
        click.echo(f"  {rule['count']:>9,}  {rule['name']}")
    if report["spared"]:
        click.echo(f"Spared {report['spared']:,}: evidence for current facts, pins and imported documents.")
    click.echo(f"Text that stays: {report['megabytesLeft']:.2f} MB.")
    if report["observations"] and report["state"] is None:
        click.echo(dim(f"Such as {', '.join(report['exampleIds'][:3])}. Add --apply to erase them for good."))


_AUDIT_LOG = f"""query($project: String!, $since: DateTime, $actions: [String!], $id: ID, $first: Int!,
  $after: String) {{
  auditLog(project: $project, since: $since, actions: $actions, id: $id, first: $first, after: $after) {{
    nodes {{ id action targets recordedBy machine automatic recordedAt }} {PAGE_INFO} }} }}"""
_SHOWN_TARGETS = 2


@click.command(short_help="Show who changed or removed what.")
@click.argument("record_id", metavar="[ID]", required=False)
@project_option
@click.option("--since", type=TIME, help="Only from this time on.")
@click.option("--action", "actions", multiple=True, help="Only this action, such as forget. Can be repeated.")
@limit_option("entries", 50)
@json_option
def audit_command(
    record_id: str | None, project: str, since: str | None, actions: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Show who changed or removed what, newest first, or only what was done to one record."""
    entries = take(Client(), _AUDIT_LOG, "auditLog", limit, project=project, since=since, actions=actions, id=record_id)
    columns = ("When", "Who", "Machine", "Did", "To")
    print_rows(as_json, entries, columns, map(_audit_row, entries), f"No such change is logged in {project}.")


def _audit_row(entry: dict[str, Any]) -> tuple[object, ...]:
    who = "the daemon" if entry["automatic"] else entry["recordedBy"]
    more = len(entry["targets"]) - _SHOWN_TARGETS
    targets = ", ".join(entry["targets"][:_SHOWN_TARGETS]) + (f" and {more:,} more" if more > 0 else "")
    return short_time(entry["recordedAt"]), who, entry["machine"], entry["action"], targets


@click.command(short_help="Make every vector anew, after a change of model.")
@click.option("--no-wait", is_flag=True, help="Return once it has begun. `everwhen sync status` shows what is left.")
@json_option
def reembed_command(no_wait: bool, as_json: bool) -> None:
    """Make every vector anew with the model in the [embedding] settings.

    Search goes on meanwhile: by words over everything, and by meaning over what is done. On a shared Neo4j this
    changes the model for everyone.
    """
    from ....extractors.embed import fetch_model, model_name
    from ....graph import settings
    from ....schema.settings import Embedding
    from ...control.lifecycle import stop
    from ...control.state import read_state
    from ..waiting import drain

    home = Home()
    settings.check_all(home)
    wanted = settings.load(home, Embedding)
    fetch_model(home.cache, wanted)
    if (state := read_state(home)) and state.settings_digest != settings.digest(home):
        note("Restarting the daemon, which was started with other settings.")
        stop(home)
    client = Client(home)
    passages = client.execute("mutation { reembed }")["reembed"]
    if not no_wait:
        drain(client, "Embedding")
    notices = client.execute("{ status { notices } }")["status"]["notices"]
    for notice in notices:
        note(f"Note: {notice}")
    model = model_name(wanted)
    done = f"{'Embedding' if no_wait else 'Embedded'} {passages:,} passages with {model}."
    print_result(as_json, {"model": model, "passages": passages, "notices": notices}, done)


_REEXTRACT = """mutation($project: String!, $since: DateTime) {
  reextract(project: $project, since: $since) { observations receipt { state } } }"""


@click.command()
@click.option("--since", type=TIME, help="Only what happened from then on.")
@click.option("--no-wait", is_flag=True, help="Return once the work is queued.")
@project_option
@json_option
def reextract_command(since: str | None, no_wait: bool, project: str, as_json: bool) -> None:
    """Run today's extractors over the stored observations.

    Use it after an upgrade, or after adding a lexicon or an extractor. Earlier --known-at answers stay as they were,
    and so does whatever was forgotten, retracted, ended or approved.
    """
    client = Client()
    count = client.execute(_REEXTRACT, project=project, since=since)["reextract"]["observations"]
    if not no_wait:
        client.wait_until_applied()
    print_current_notices(client)
    if as_json:
        print_json({"observations": count, "state": "QUEUED" if no_wait else "APPLIED"})
    elif no_wait:
        click.echo(f"Queued {count:,} observations.")
    else:
        click.echo(f"Read {count:,} observations again. `everwhen changes` shows what differs.")


_PROJECTS = f"""query($first: Int!, $after: String) {{
  projects(first: $first, after: $after) {{ nodes {{ name }} {PAGE_INFO} }} }}"""
_STORED_SECRETS = "query($project: String!) { storedSecrets(project: $project) { id kind text } }"
_FORGET_SECRETS = "mutation($project: String!) { forgetSecrets(project: $project) { state } }"


@click.command(short_help="Show the secrets that are stored, or erase them.")
@project_option
@click.option("--all-projects", is_flag=True, help="Every project.")
@click.option("--erase", is_flag=True, help="Erase them for good, and keep the text around them.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before erasing.")
@click.option("--by", metavar="NAME", help="The person who decided. Needed if approved facts would change.")
@json_option
def secrets_command(project: str, all_projects: bool, erase: bool, yes: bool, by: str | None, as_json: bool) -> None:
    """Show the records that hold secrets by today's rules, as they will read without them.

    With --erase the secrets go from history, from what was derived from them, and from the outbox, as in `forget`.
    """
    client = client_for(by)
    projects = [each["name"] for each in take(client, _PROJECTS, "projects", None)] if all_projects else [project]
    found = [
        {"project": name, **record}
        for name in projects
        for record in client.execute(_STORED_SECRETS, project=name)["storedSecrets"]
    ]
    if not (erase and as_json):
        rows = ((each["project"], each["id"], each["kind"], each["text"]) for each in found)
        print_rows(as_json, found, ("Project", "Id", "Kind", "Text"), rows, "No secrets were found.")
    if not erase:
        if found and not as_json:
            note("Add --erase to erase them.")
        return
    if found and not yes:
        if not sys.stdin.isatty():
            raise BadInput("Nothing was erased. Add --yes to go ahead.")
        click.confirm("Erase these secrets?", abort=True, err=True)
    leaking = dict.fromkeys(each["project"] for each in found)
    states = {client.execute(_FORGET_SECRETS, project=name)["forgetSecrets"]["state"] for name in leaking}
    if as_json:
        print_json({"state": "QUEUED" if "QUEUED" in states else "APPLIED", "records": found})
    elif found:
        done = (
            "Queued, and will be applied when Neo4j can be reached."
            if "QUEUED" in states
            else f"Erased. {what_is_left(client.home)}"
        )
        click.echo(f"{done}\nAgents may have been given them before, so change these secrets all the same.")
