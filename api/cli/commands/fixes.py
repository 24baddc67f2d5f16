import click

from ...client import Client
from ..common import dim, json_option, plain, print_json, project_option
from ..showing import indented
from ..stdin import argument_or_stdin

_FIXES = """query($project: String!, $error: String, $first: Int!) {
  fixes(project: $project, error: $error, first: $first) {
    id at error advice failure { id command session host } changes { id tool command files } } }"""


@click.command()
@click.argument("error", required=False)
@project_option
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="At most this many.")
@json_option
def command(error: str | None, project: str, limit: int, as_json: bool) -> None:
    """Show how an error was fixed before. Give its output, or `-` to pipe it in; without it, the newest fixes."""
    output = error and argument_or_stdin(error, "error")
    fixes = Client().execute(_FIXES, project=project, error=output, first=limit)["fixes"]
    if as_json:
        print_json(fixes)
        return
    for fix in fixes:
        click.echo(dim(plain(f"{fix['id']} · {fix['failure']['command'].splitlines()[0][:100]}")))
        click.secho(indented(plain("\n".join(fix["error"])), "  "), fg="red")
        click.echo(indented(plain(fix["advice"]), "  "))
    if not fixes:
        click.echo("No fix is known." if error else "No fixed error has been captured yet.")
