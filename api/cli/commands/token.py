import click

from ....graph.home import Home
from ..common import json_option, note, print_json, print_table


@click.group()
def command() -> None:
    """Issue and revoke tokens for other people and programs."""


@command.command()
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


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the issued tokens."""
    from ...http.access.tokens import issued_tokens

    issued = issued_tokens(Home())
    if as_json:
        print_json([{key: value for key, value in vars(token).items() if key != "sha256"} for token in issued])
    elif issued:
        rows = [
            (t.name, "read" if t.read_only else "read, write", ", ".join(t.projects or ["(all)"]), t.issued_at[:10])
            for t in issued
        ]
        print_table(("Name", "May", "Projects", "Issued"), rows)
    else:
        note("No token has been issued. `everwhen token issue NAME` makes one.")


@command.command()
@click.argument("name")
@json_option
def revoke(name: str, as_json: bool) -> None:
    """Withdraw the token called NAME, at once."""
    from ...http.access import tokens

    tokens.revoke(Home(), name)
    if as_json:
        print_json({"revoked": name})
    else:
        click.echo(f"Revoked {name}.")
