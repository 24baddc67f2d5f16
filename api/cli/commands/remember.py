from typing import Any

import click

from ...client import FACT_FIELDS, Client
from ..common import TIME, json_option, project_option
from ..showing import KINDS, RECEIPT_FIELDS, TIERS, fact_sentence, print_fact, print_notices, print_receipt
from ..stdin import argument_or_stdin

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
@click.option("--supersedes", metavar="ID", help="A fact that ends where this one starts.")
@click.option("--reason", help="Why.")
@click.option("--tag", "tags", multiple=True, help="A label. Repeat it for several.")
@click.option("--key", help="Your own id for it. Sending the same key again adds nothing.")
@click.option("--tier", type=TIERS, help="Default: procedural for a lesson, else semantic.")
@click.option("--weight", type=float, help="How much it matters, from 0.1 to 5.")
@json_option
def command(text: str | None, project: str, everywhere: bool, as_json: bool, **fields: Any) -> None:
    """Keep one fact: the sentence TEXT, a triple, or both."""
    if text is not None or fields["subject"] is None:
        fields["text"] = argument_or_stdin(text, "sentence").strip()
    fields |= {name: fields[name].upper() for name in ("kind", "tier") if fields[name]}
    project, client = "@user" if everywhere else project, Client()
    receipt = client.execute(_REMEMBER, project=project, fact=fields)["remember"]
    print_receipt(receipt, as_json, "Remembered:")
    if receipt["state"] == "APPLIED" and not as_json:
        outcome = client.execute(_OUTCOME, project=project, id=receipt["ids"][0])
        _print_outcome(outcome["record"], receipt)
        print_notices(outcome["status"]["notices"])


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
