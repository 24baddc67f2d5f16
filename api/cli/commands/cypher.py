import csv
import io
import json
from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, note, print_json, print_table
from ..json_input import json_object
from ..showing import choice_of
from ..stdin import argument_or_stdin

_CYPHER = """query($query: String!, $parameters: JSON, $asOf: AsOf) {
  cypher(query: $query, parameters: $parameters, asOf: $asOf) { columns rows truncated } }"""
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@click.command()
@click.argument("query", required=False)
@click.option("--parameters", metavar="JSON", default="{}", callback=json_object, help="Values for the query's $names.")
@click.option("--project", "-p", metavar="NAME", help="Bound as $project. Default: that of the current folder.")
@as_of_options
@click.option(
    "--format", "form", type=choice_of("table json csv"), default="table", show_default=True, help="How to print."
)
@json_option
def command(
    query: str | None, parameters: dict[str, Any], project: str | None, as_of: dict[str, Any], form: str, as_json: bool
) -> None:
    """Run a read-only Cypher QUERY, or standard input. $validAt, $knownAt and $project are bound."""
    from ...project import default_project

    given = {"project": project or default_project(".")} | parameters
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
