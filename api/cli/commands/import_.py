from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..common import TIME, json_option

if TYPE_CHECKING:
    from ...importing.importer import Importer


class _ImportCommand(click.Command):
    """Takes its formats, and their options, from the importers."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        added = {option.name: option for importer in _importers() for option in importer.options}
        return [*super().get_params(ctx), *added.values()]

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Formats"):
            formatter.write_dl(sorted((importer.name, importer.description) for importer in _importers()))


def _importers() -> list[Importer]:
    from ...importing.catalogue import all_importers

    return all_importers()


@click.command(cls=_ImportCommand)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="The project. Default: that of each session's folder.")
@click.option("--format", "format_name", metavar="NAME", help="Read only this format. Default: detect it.")
@click.option("--since", type=TIME, help='Leave out what is older: an ISO time, "30 days ago" or a git revision.')
@click.option("--dry-run", is_flag=True, help="Count what would be taken, and store nothing.")
@click.option("--yes", "-y", is_flag=True, help="With no path, take what is found without asking.")
@click.option("--watch", is_flag=True, help="Keep importing as the files change, until interrupted.")
@json_option
def command(
    paths: tuple[Path, ...],
    project: str | None,
    format_name: str | None,
    since: str | None,
    dry_run: bool,
    yes: bool,
    watch: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Import agent sessions, documents and other tools' memories.

    PATHS are files or folders, plain or compressed. With none, it offers what it finds on this machine. Importing
    again adds only what is new. It returns once everything is searchable.
    """
    from ....graph.settings import zone_of
    from ....schema.times import parse_instant
    from ...client import Client
    from ...importing.sink import Sink
    from ..importing import ImportRun

    if project is not None and not project.strip():
        raise click.BadParameter("A project needs a name.", param_hint="--project")
    if watch and dry_run:
        raise click.UsageError("--watch stores what it sees, so it cannot go with --dry-run.")
    client = Client()
    earliest = parse_instant(since, zone_of(client.home)) if since else None
    run = ImportRun(lambda: Sink(client, project, earliest, dry_run, options), paths, format_name, as_json)
    if watch:
        run.watch(ask=not yes)
    elif run.once(ask=not (yes or dry_run)).failures:
        raise SystemExit(1)
