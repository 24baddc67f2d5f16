from typing import Any

import click

from ....schema.limits import ROWS_PER_PAGE
from ...client import FACT_FIELDS, Client
from ..common import as_of_options, json_option, note, print_json, project_option
from ..showing import RECEIPT_FIELDS, choice_of, print_fact, print_receipt

_LIST = f"""query($project: String!, $asOf: AsOf, $first: Int!) {{
  conflicts(project: $project, asOf: $asOf, first: $first) {{
    id cause earlier {{ {FACT_FIELDS} trust }} later {{ {FACT_FIELDS} trust }} }} }}"""
_RESOLVE = f"""mutation($project: String!, $id: ID!, $keep: Keep!) {{
  resolveConflict(project: $project, id: $id, keep: $keep) {{ {RECEIPT_FIELDS} }} }}"""
_CAUSES = {
    "RIVALS": "nothing said that one replaces the other",
    "SCOPE": "it was dropped in one place, and may be in use in others",
    "TRUST": "the later one lacks the authority to replace the earlier",
}
_OUTCOMES = {
    "earlier": "Retracted the later fact.",
    "later": "Ended the earlier fact where the later one starts.",
    "both": "Kept both.",
}


@click.command()
@click.argument("conflict_id", metavar="[ID]", required=False)
@click.option("--keep", type=choice_of("earlier later both"), help="Resolve the conflict ID: which fact is right.")
@click.option(
    "--limit", "-n", type=click.IntRange(1, ROWS_PER_PAGE), default=100, show_default=True, help="Show this many."
)
@project_option
@as_of_options
@json_option
def command(
    conflict_id: str | None, keep: str | None, limit: int, project: str, as_of: dict[str, Any], as_json: bool
) -> None:
    """List the facts that may contradict each other, or resolve one such conflict."""
    if (conflict_id is None) != (keep is None):
        raise click.UsageError("To resolve a conflict, give both its ID and --keep.")
    if keep:
        if any(as_of.values()):
            raise click.UsageError("A conflict is resolved now. Leave out --valid-at and --known-at.")
        receipt = Client().execute(_RESOLVE, project=project, id=conflict_id, keep=keep.upper())["resolveConflict"]
        print_receipt(receipt, as_json, _OUTCOMES[keep])
        return
    found = Client().execute(_LIST, project=project, asOf=as_of, first=limit)["conflicts"]
    if as_json:
        print_json(found)
        return
    for conflict in found:
        click.echo(f"{conflict['id']}: {_CAUSES[conflict['cause']]}")
        for side in ("earlier", "later"):
            click.echo(f"  {side} ({conflict[side]['trust'].lower()})")
            print_fact(conflict[side], "    ")
    note("Resolve one with `everwhen conflicts ID --keep earlier|later|both`." if found else "No conflicts.")
