from typing import Any

import click

from ...client import FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..common import as_of_options, json_option, plain, print_json, project_option, short_time
from ..showing import print_fact, print_observation

_WHY = f"""query($project: String!, $id: ID!, $asOf: AsOf) {{ why(project: $project, id: $id, asOf: $asOf) {{
  {FACT_FIELDS} holds alternatives evidence {{ {OBSERVATION_FIELDS} }}
  statements {{ id saidAt recordedAt role recordedBy machine host session source rule }}
  replaces {{ {FACT_FIELDS} }} replacedBy {{ {FACT_FIELDS} }} }} }}"""
_EVIDENCE_CHARS = 600
_ORIGIN = {
    "recordedBy": "recorded by",
    "machine": "on",
    "host": "through",
    "session": "in session",
    "source": "from",
    "rule": "by rule",
}


@click.command()
@click.argument("fact_id", metavar="ID")
@project_option
@as_of_options
@json_option
def command(fact_id: str, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show who stated a fact, its evidence, and what it replaced."""
    fact = Client().execute(_WHY, project=project, id=fact_id, asOf=as_of)["why"]
    if as_json:
        print_json(fact)
        return
    print_fact(fact)
    if not fact["holds"]:
        click.echo("It does not hold at that time.")
    if fact["alternatives"]:
        click.echo(plain(f"Rejected: {', '.join(fact['alternatives'])}"))
    click.echo("Stated:")
    for statement in fact["statements"]:
        where = " ".join(f"{phrase} {statement[field]}" for field, phrase in _ORIGIN.items() if statement[field])
        click.echo(plain(f"  {short_time(statement['saidAt'])}, {statement['role'].lower()}, {where}"))
    if fact["evidence"]:
        click.echo("Evidence:")
    for observation in fact["evidence"]:
        print_observation(observation, "  ", _EVIDENCE_CHARS)
    for heading, field in (("Replaces:", "replaces"), ("Replaced by:", "replacedBy")):
        if fact[field]:
            click.echo(heading)
        for other in fact[field]:
            print_fact(other, "  ")
