from typing import Any

import click

from ...client import Client
from ..common import dim, json_option, note, plain, print_json, project_option

_REPORT = "enabled state observations byRule { name count } spared megabytes megabytesLeft exampleIds"
_PREVIEW = f"""query($project: String!, $rules: RetentionRules) {{
  report: retentionPreview(project: $project, rules: $rules) {{ {_REPORT} }} }}"""
_APPLY = f"""mutation($project: String!, $rules: RetentionRules) {{
  report: applyRetention(project: $project, rules: $rules) {{ {_REPORT} }} }}"""


def _amount(ctx: click.Context, parameter: click.Parameter, amount: float | None) -> float | None:
    if amount is not None and not 0 <= amount <= 1e6:
        raise click.BadParameter("it must be from 0 to 1000000.")
    return amount


@click.command()
@project_option
@click.option("--ttl-days", type=float, callback=_amount, help="Erase observations that are older than this.")
@click.option("--tool-output-days", type=float, callback=_amount, help="Erase tool calls that are older than this.")
@click.option("--max-megabytes", type=float, callback=_amount, help="Erase the oldest while there is more text.")
@click.option("--apply", "erasing", is_flag=True, help="Erase it, for good. Without this, only show what would go.")
@json_option
def command(project: str, erasing: bool, as_json: bool, **given: float | None) -> None:
    """Preview or apply retention. Without options the rules are those of [retention] in the settings."""
    rules = {
        "ttlDays": given["ttl_days"],
        "toolOutputDays": given["tool_output_days"],
        "maxMegabytes": given["max_megabytes"],
    }
    report = Client().execute(_APPLY if erasing else _PREVIEW, project=project, rules=rules)["report"]
    if as_json:
        print_json(report)
    elif report["enabled"]:
        _print_report(report)
    else:
        note(
            f"Retention is off for {plain(project)}, so everything is kept. `everwhen retention --help` has the rules."
        )


def _print_report(report: dict[str, Any]) -> None:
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
