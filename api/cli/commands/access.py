"""Explore, query and share."""

import csv
import io
import json
import sys
from typing import Any
from urllib.parse import urlencode

import click

from ....graph.home import Home
from ...client import Client
from ..options import argument_or_stdin, as_of_options, choice_of, json_object, json_option, project_option
from ..showing import print_rows
from ..terminal import note, plain, print_json, print_result, print_table


@click.command()
@click.option("--playground", is_flag=True, help="Open GraphiQL instead of the explorer.")
@click.option("--review", is_flag=True, help="Let this browser session approve and reject facts.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@project_option
@json_option
def open_command(project: str, playground: bool, review: bool, no_browser: bool, as_json: bool) -> None:
    """Open the explorer in a browser, already signed in."""
    from ..browser import show_link, sign_in_link

    link = sign_in_link(Home(), playground, review)
    if not playground:
        link += f"#?{urlencode({'project': project})}"
    if as_json:
        print_json({"url": link})
    else:
        show_link(link, open_browser=not no_browser)


@click.command(short_help="Run a GraphQL operation.")
@click.argument("operation", required=False)
@click.option("--variables", metavar="JSON", default="{}", callback=json_object, help="The operation's variables.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def query_command(operation: str | None, variables: dict[str, Any], as_json: bool) -> None:
    """Run a GraphQL OPERATION, or standard input, and print the response as JSON."""
    response = Client().request(argument_or_stdin(operation, "operation"), variables)
    print_json(response)
    if response.get("errors"):
        note(plain(f"Error: {response['errors'][0]['message']}"))
        sys.exit(1)


_CYPHER = """query($query: String!, $parameters: JSON, $asOf: AsOf) {
  cypher(query: $query, parameters: $parameters, asOf: $asOf) { columns rows truncated } }"""
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@click.command()
@click.argument("query", required=False)
@click.option("--parameters", metavar="JSON", default="{}", callback=json_object, help="Values for the query's $names.")
@project_option
@as_of_options
@click.option(
    "--format", "form", type=choice_of("table json csv"), default="table", show_default=True, help="How to print."
)
@json_option
def cypher_command(
    query: str | None, parameters: dict[str, Any], project: str, as_of: dict[str, Any], form: str, as_json: bool
) -> None:
    """Run a read-only Cypher QUERY, or standard input. $validAt, $knownAt and $project are bound."""
    given = {"project": project} | parameters
    result = Client().execute(_CYPHER, query=argument_or_stdin(query, "query"), parameters=given, asOf=as_of)["cypher"]
    if as_json or form == "json":
        print_json(result)
    elif form == "csv":
        text = io.StringIO()
        # With both characters in the terminator, a cell that holds either one is quoted.
        csv.writer(text, lineterminator="\r\n").writerows(
            map(_spreadsheet_cell, row) for row in (result["columns"], *result["rows"])
        )
        click.echo(text.getvalue().encode("utf-8", "replace"), nl=False)
    else:
        print_table(result["columns"], [[_cell(value) for value in row] for row in result["rows"]])
    if result["truncated"]:
        note(f"Only the first {len(result['rows']):,} rows are shown. Use SKIP and LIMIT for the rest.")


def _cell(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _spreadsheet_cell(value: object) -> str:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_formula else _cell(value)


@click.group()
def token_command() -> None:
    """Issue and revoke tokens for other people and programs."""


@token_command.command()
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It cannot change anything.")
@click.option(
    "--project", "-p", "projects", metavar="NAME", multiple=True, help="Limit it to a project. May be repeated."
)
@json_option
def issue(name: str, read_only: bool, projects: tuple[str, ...], as_json: bool) -> None:
    """Make a token called NAME and print it, this once."""
    from ...http.access import tokens

    if not all(project.strip() for project in projects):
        raise click.BadParameter("A project's name cannot be empty.", param_hint="--project")
    allowed = sorted(set(projects)) or None
    token = tokens.issue(Home(), name, read_only, allowed)
    if as_json:
        print_json({"name": name, "token": token, "read_only": read_only, "projects": allowed})
    else:
        click.echo(token)
        note("It is sent as `Authorization: Bearer ...`, and cannot be shown again.")


@token_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the issued tokens."""
    from ...http.access.tokens import issued_tokens

    issued = issued_tokens(Home())
    public = [{key: value for key, value in vars(token).items() if key != "sha256"} for token in issued]
    rows = (
        (t.name, "read" if t.read_only else "read, write", ", ".join(t.projects or ["(all)"]), t.issued_at[:10])
        for t in issued
    )
    if_none = "No token has been issued. `everwhen token issue NAME` makes one."
    print_rows(as_json, public, ("Name", "May", "Projects", "Issued"), rows, if_none)


@token_command.command()
@click.argument("name")
@json_option
def revoke(name: str, as_json: bool) -> None:
    """Withdraw the token called NAME, at once."""
    from ...http.access import tokens

    tokens.revoke(Home(), name)
    print_result(as_json, {"revoked": name}, f"Revoked {name}.")


@click.command(short_help="Print Neo4j's address, user and password.")
@json_option
def bolt_command(as_json: bool) -> None:
    """Print Neo4j's address, user and password, for cypher-shell, Neo4j Browser or a driver.

    The managed server is started if need be. Read with these as you like, but write only through everwhen.
    """
    from ....graph import settings
    from ....graph.server.installation import private_address
    from ....graph.server.ports import kept_port
    from ....schema.settings import Neo4j
    from ...reviewer import require_person
    from ..waiting import wait_until_ready

    require_person("The decision to hand out Neo4j's password")
    home = Home()
    given = settings.load(home, Neo4j)
    if not given.uri:
        wait_until_ready(home, managed=True)
    port = kept_port(home, "bolt")
    server = private_address(home, port) if port and not given.uri else given
    details = {"uri": server.uri, "user": server.user, "password": server.password, "database": server.database}
    if as_json:
        print_json(details)
        return
    for name, value in details.items():
        click.echo(f"{name:<8}  {value}")
    note("Whoever has these can read and change every project.")
