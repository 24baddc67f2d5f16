from typing import Any

import click

from ...client import Client
from ..common import dim, json_option, note, plain, print_json, print_table, project_option, short_time
from ..showing import RECEIPT_FIELDS, indented, print_receipt

_COUNTS = "observations facts summaries procedures"
_REPORT = f"id state {_COUNTS} duplicates {{ originalId copies text }} summaryTexts procedureTexts"
_RUN = f"mutation($project: String!) {{ report: consolidate(project: $project) {{ {_REPORT} }} }}"
_PREVIEW = f"query($project: String!) {{ report: consolidationPreview(project: $project) {{ {_REPORT} }} }}"
_LIST = (
    f"query($project: String!) {{ consolidations(project: $project) {{ id automatic recordedAt undoneAt {_COUNTS} }} }}"
)
_UNDO = (
    f"mutation($project: String!, $id: ID) {{ undoConsolidation(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"
)


@click.command()
@project_option
@click.option("--dry-run", is_flag=True, help="Show what would be done, and do nothing.")
@click.option("--undo", metavar="[ID]", is_flag=False, flag_value="", help="Take back a run, by default the last.")
@click.option("--list", "listing", is_flag=True, help="List past runs.")
@json_option
def command(project: str, dry_run: bool, undo: str | None, listing: bool, as_json: bool) -> None:
    """Merge duplicates, fold related old sessions, and keep recurring commands as procedures. Erases nothing."""
    if dry_run + listing + (undo is not None) > 1:
        raise click.UsageError("Give only one of --dry-run, --undo and --list.")
    client = Client()
    if undo is not None:
        receipt = client.execute(_UNDO, project=project, id=undo or None)["undoConsolidation"]
        print_receipt(receipt, as_json, f"Undid {plain(receipt['ids'][0])}.")
    elif listing:
        runs = client.execute(_LIST, project=project)["consolidations"]
        print_json(runs) if as_json else _print_runs(runs, project)
    else:
        report = client.execute(_PREVIEW if dry_run else _RUN, project=project)["report"]
        print_json(report) if as_json else _print_report(report, dry_run)


def _print_runs(runs: list[dict[str, Any]], project: str) -> None:
    rows = [
        (
            short_time(run["recordedAt"]),
            run["id"],
            *(run[name] for name in _COUNTS.split()),
            "when idle" if run["automatic"] else "on request",
            short_time(run["undoneAt"]),
        )
        for run in runs
    ]
    if rows:
        print_table(("When", "Id", *_COUNTS.title().split(), "Ran", "Undone"), rows)
    else:
        note(f"No consolidation has changed {plain(project)}.")


def _print_report(report: dict[str, Any], dry_run: bool) -> None:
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
