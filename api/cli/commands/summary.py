from typing import Any

import click

from ....schema.errors import NotFound
from ...client import Client
from ..common import as_of_options, json_option, plain, print_json, project_option

_LINES = " ".join(
    f"{part} {{ text at sourceId outdated }}" for part in ("asked", "decided", "changed", "failed", "left")
)
_LAST = (
    """query($project: String!, $asOf: AsOf) { sessions(project: $project, asOf: $asOf, first: 1) { nodes { id } } }"""
)
_LAYERS = """query($project: String!, $id: ID!, $asOf: AsOf) { record(project: $project, id: $id, asOf: $asOf) { id
  ... on Session { key %s } ... on Observation { title %s } } }"""
_FIELDS = {"abstract": ("abstract", "abstract"), "overview": ("overview", "overview"), "full": ("fullText", "text")}


@click.command()
@click.argument("record_id", metavar="[ID]", required=False)
@project_option
@click.option(
    "--layer",
    type=click.Choice(list(_FIELDS)),
    default="overview",
    show_default=True,
    help="Up to 100 tokens, up to 2,000, or everything.",
)
@as_of_options
@json_option
def command(record_id: str | None, project: str, layer: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Summarise a session, by its id or key, or a document. Without ID, the last session."""
    client = Client()
    if record_id is None:
        sessions = client.execute(_LAST, project=project, asOf=as_of)["sessions"]["nodes"]
        if not sessions:
            raise NotFound(
                f"The project {project!r} has no sessions. `everwhen import` reads your agents' transcripts."
            )
        record_id = sessions[0]["id"]
    of_session, of_document = _FIELDS[layer]
    details = f" summary {{ {_LINES} files topics }}" if as_json else ""
    query = _LAYERS % (f"text: {of_session}{details}", f"text: {of_document}")
    record = client.execute(query, project=project, id=record_id, asOf=as_of)["record"]
    if record is None or "text" not in record:
        raise NotFound(f"No session or observation {record_id!r} is in project {project!r}. See `everwhen sessions`.")
    if as_json:
        print_json(record)
    else:
        click.echo(plain(record["text"]) or "It has no sentence to summarise. `--layer full` shows all of it.")
