import sys
from typing import Any

import click

from ....schema.errors import BadInput, NotFound
from ...client import Client
from ...reviewer import client_for
from ..common import json_option, note, plain, print_json, project_option
from ..showing import RECEIPT_FIELDS, print_receipt

_PREVIEW = """query($project: String!, $ids: [ID!]) {
  forgetPreview(project: $project, ids: $ids) { observations facts sentences sessions examples } }"""
_SESSION = "query($project: String!, $id: ID!) { record(project: $project, id: $id) { ... on Session { id } } }"
_FORGET = f"mutation($project: String!, $ids: [ID!]!) {{ forget(project: $project, ids: $ids) {{ {RECEIPT_FIELDS} }} }}"
_FORGET_PROJECT = f"mutation($project: String!) {{ forget: forgetProject(project: $project) {{ {RECEIPT_FIELDS} }} }}"


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@project_option
@click.option("--session", "sessions", multiple=True, help="A whole session, by its key or id.")
@click.option("--everything", is_flag=True, help="The whole project.")
@click.option("--dry-run", is_flag=True, help="Only show what would be erased.")
@click.option(
    "--yes", "-y", is_flag=True, help="Do not ask before erasing a session, an exchange, an entity or a project."
)
@click.option("--by", metavar="NAME", help="The person who decided. Needed if approved facts would go.")
@json_option
def command(
    ids: tuple[str, ...],
    project: str,
    sessions: tuple[str, ...],
    everything: bool,
    dry_run: bool,
    yes: bool,
    by: str | None,
    as_json: bool,
) -> None:
    """Erase records for good: from history, from what was derived from them, and from the outbox.

    To say that a fact stopped being true, use `end`; that it never was, `retract`.
    """
    if everything == bool(ids or sessions):
        raise BadInput("Give ids or --session, or else --everything.")
    client = client_for(by)
    targets = None if everything else [*ids, *(_session_id(client, project, key) for key in sessions)]
    in_bulk = targets is None or any(each.startswith(("ses_", "exc_", "ent_")) for each in targets)
    if dry_run or (in_bulk and not yes):
        preview = client.execute(_PREVIEW, project=project, ids=targets)["forgetPreview"]
        if dry_run:
            print_json(preview) if as_json else click.echo(_describe(preview, project))
            return
        note(_describe(preview, project))
        if not sys.stdin.isatty():
            raise BadInput("Nothing was erased. Add --yes to go ahead.")
        click.confirm("Erase it?", abort=True, err=True)
    answer = (
        client.execute(_FORGET_PROJECT, project=project)
        if everything
        else client.execute(_FORGET, project=project, ids=targets)
    )
    print_receipt(answer["forget"], as_json, "Forgotten. To clear it from Neo4j's files too, run `everwhen rebuild`.")


def _session_id(client: Client, project: str, key: str) -> str:
    session = client.execute(_SESSION, project=project, id=key)["record"]
    if not session:
        raise NotFound(f"The session {key!r} was not found in project {project!r}. `everwhen sessions` lists them.")
    return str(session["id"])


def _describe(preview: dict[str, Any], project: str) -> str:
    counts = ", ".join(
        f"{name}: {preview[name]:,}" for name in ("sessions", "observations", "facts", "sentences") if preview[name]
    )
    return plain(
        "\n  ".join([f"This erases from {project}: {counts or 'only the records named'}.", *preview["examples"]])
    )
