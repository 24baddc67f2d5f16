import os
from typing import Any

import click

from ...client import Client
from ..common import TIME, dim, json_option, note, plain, print_json, project_option, short_time
from ..showing import ROLES
from ..stdin import argument_or_stdin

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
def command(text: str | None, explain: bool, role: str, at: str | None, project: str, as_json: bool) -> None:
    """Show the entities and facts that a text would yield. Nothing is stored."""
    from ....extractors.spacy_model import REDUCED_NOTICE
    from ....graph.folders import note_folder
    from ...project import default_project, root_of

    client, said = Client(), argument_or_stdin(text, "text")
    if project == default_project(os.getcwd()):
        note_folder(client.home, project, root_of(os.getcwd()))
    found = client.execute(_EXTRACT, project=project, text=said, role=role.upper(), at=at)["extract"]
    if found["reduced"]:
        note(f"Note: {REDUCED_NOTICE}")
    if as_json:
        print_json(found)
        return
    entities = [f"{each['name']} ({each['kind']})" if each["kind"] else each["name"] for each in found["entities"]]
    click.echo(plain(f"Entities: {', '.join(entities) or 'none'}"))
    for fact in found["facts"]:
        click.echo(plain(f"{fact['kind'].capitalize()}: {fact['text']}"))
        for label, detail in _details(fact, explain):
            click.echo(f"  {dim(label.ljust(9))}{plain(detail)}")
    if not found["facts"]:
        click.echo("No facts." + (" Tool output never yields any." if role == "tool" else ""))
    for clause in found["clauses"] if explain else ():
        verdict = clause["skipped"] or f"read by {', '.join(clause['rules'])}"
        click.echo(plain(f'"{clause["text"]}"') + dim(f": {verdict}"))


def _details(fact: dict[str, Any], explain: bool) -> list[tuple[str, str]]:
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
