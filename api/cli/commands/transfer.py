"""Move data in and out."""

from __future__ import annotations

import contextlib
import gzip
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

import click

from ....graph.home import Home
from ....schema.errors import BadInput, DaemonUnavailable, error_for
from ...client import Client
from ...reviewer import client_for, require_person
from ..options import TIME, choice_of, json_option
from ..showing import PAGE_INFO, RECEIPT_FIELDS, file_size, print_receipt, print_rows, take
from ..terminal import note, plain, print_json, print_result, progress, short_time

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
def import_command(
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


@click.command(short_help="Write memory to a file, with all its history.")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--project", "-p", "projects", metavar="NAME", multiple=True, help="Only this project. Default: all.")
@click.option(
    "--format", "form", type=choice_of("jsonl markdown"), help="Default: markdown for a .md file, else jsonl."
)
@json_option
def export_command(file: Path, projects: tuple[str, ...], form: str | None, as_json: bool) -> None:
    """Write memory to FILE, with its ids, both clocks and all history. `everwhen import` reads it back.

    A name that ends in .gz is compressed, and - is standard output. Markdown is for reading only.
    """
    form = form or ("markdown" if file.suffix.lower() == ".md" else "jsonl")
    client = Client()
    client.wait_until_applied()
    with _opened(file) as output:
        size = sum(map(output.write, _download(client, {"project": list(projects), "format": form})))
    if str(file) != "-":
        size = file.stat().st_size or size  # A compressed file is smaller, and a pipe has no size.
        print_json({"file": str(file), "bytes": size}) if as_json else note(f"Wrote {file} ({file_size(size)}).")


def _download(client: Client, parameters: dict[str, str | list[str]]) -> Iterator[bytes]:
    import httpx

    from ...control.lifecycle import ensure_running

    url, headers = f"{ensure_running(client.home)}/export", {"Authorization": f"Bearer {client.home.token()}"}
    try:
        with httpx.stream("GET", url, params=parameters, headers=headers, timeout=None, trust_env=False) as response:
            if response.is_error:
                response.read()
                error = response.json()["errors"][0]
                raise error_for(error["extensions"]["code"], error["message"])
            yield from response.iter_bytes()
    except httpx.HTTPError as error:
        raise DaemonUnavailable(f"The export broke off ({error}). Try again, or read `everwhen logs`.") from error


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    """An earlier export of that name is replaced only by a whole one."""
    from ....graph.transfer.files import replacing

    if str(file) == "-":
        yield sys.stdout.buffer
        return
    with replacing(file) as draft, (gzip.open if file.suffix == ".gz" else open)(draft, "wb") as output:
        yield cast(IO[bytes], output)


@contextlib.contextmanager
def _store_to_itself(command: str) -> Iterator[Home]:
    """Stops the daemon, and starts it again afterwards if it was running. Hooks go on queueing meanwhile."""
    from ....graph.transfer.staging import require_private_store
    from ...control import lifecycle

    home = Home()
    require_private_store(home, command)
    was_running = False
    try:
        with lifecycle.stopped(home) as was_running:
            yield home
    finally:
        if was_running:
            note("Starting again.")
            lifecycle.ensure_running(home)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def backup_command(file: Path, as_json: bool) -> None:
    """Copy the private store to FILE, vectors included. The daemon stops meanwhile."""
    from ....graph.server.erasure import pending_since
    from ....graph.transfer.backup import write_backup
    from ....graph.transfer.files import require_folder

    require_folder(file)
    with _store_to_itself("backup") as home:
        if pending_since(home) is not None:  # A dump would keep the forgotten text.
            _rebuild(home)
        write_backup(home, file)
    size = file.stat().st_size
    print_result(as_json, {"file": str(file), "bytes": size}, f"Wrote {file} ({file_size(size)}).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Do not ask before replacing a store.")
@json_option
def restore_command(file: Path, yes: bool, as_json: bool) -> None:
    """Replace the private store with the backup FILE.

    What this home's outbox still holds, by default the last week of writes, is then applied again.
    """
    from ....graph.server.installation import neo4j_folder
    from ....graph.transfer.backup import opened_backup, restore_backup
    from ...control.lifecycle import running_url

    require_person("The decision to restore a backup, with its approved facts,")
    with opened_backup(file) as archive:
        if not yes and (neo4j_folder(Home()) / "data").exists():
            if not sys.stdin.isatty():
                raise BadInput(f"This would replace the store in {Home().path}. Add --yes to go ahead.")
            click.confirm(f"Replace the store in {Home().path}?", abort=True, err=True)
        with _store_to_itself("restore") as home:
            restore_backup(home, archive)
    if running_url(home):
        # Until then, what was written or forgotten since the backup is missing or back.
        Client(home).wait_until_applied()
    print_result(as_json, {"restored": str(file)}, f"Restored {file}.")


_PROJECTS = f"""query($first: Int!, $after: String) {{
  projects(first: $first, after: $after) {{ nodes {{ name sessions observations facts lastAt }} {PAGE_INFO} }} }}"""
_RENAME = f"mutation($old: String!, $new: String!) {{ renameProject(project: $old, to: $new) {{ {RECEIPT_FIELDS} }} }}"
_MERGE = f"mutation($old: String!, $new: String!) {{ mergeProject(project: $old, into: $new) {{ {RECEIPT_FIELDS} }} }}"
_by_option = click.option("--by", metavar="NAME", help="The person who decided. Needed if it has approved facts.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects_command(context: click.Context, as_json: bool) -> None:
    """List the projects, or rename or merge one."""
    if context.invoked_subcommand:
        return
    projects = take(Client(), _PROJECTS, "projects", None)
    rows = ((p["name"], p["sessions"], p["observations"], p["facts"], short_time(p["lastAt"])) for p in projects)
    if_none = "There are no projects yet. Start with `everwhen import` or `everwhen remember`."
    print_rows(as_json, projects, ("Project", "Sessions", "Observations", "Facts", "Last activity"), rows, if_none)


@projects_command.command()
@click.argument("old")
@click.argument("new")
@_by_option
@json_option
def rename(old: str, new: str, by: str | None, as_json: bool) -> None:
    """Give a project a new name. Its ids and history are kept."""
    receipt = client_for(by).execute(_RENAME, old=old, new=new)["renameProject"]
    print_receipt(receipt, as_json, plain(f"{old} is now {new}."))


@projects_command.command(short_help="Move everything from SOURCE into TARGET.")
@click.argument("source")
@click.argument("target")
@_by_option
@json_option
def merge(source: str, target: str, by: str | None, as_json: bool) -> None:
    """Move everything from SOURCE into TARGET, where it is recorded as of now."""
    receipt = client_for(by).execute(_MERGE, old=source, new=target)["mergeProject"]
    print_receipt(receipt, as_json, plain(f"{source} is now part of {target}."))


def _rebuild(home: Home) -> dict[str, int]:
    from ....graph.transfer.rebuild import rebuild

    with progress() as show:
        return rebuild(home, lambda done, total: show("Copying", done, total))


@click.command(short_help="Rewrite the store now, so that forgotten text leaves the disk.")
@json_option
def rebuild_command(as_json: bool) -> None:
    """Move everything into a fresh store, so that forgotten text is gone from the disk too.

    The daemon does this by itself within minutes of a `forget`. Ids, both clocks and vectors are kept. It is safe to
    interrupt, and needs as much free space as the store takes.
    """
    with _store_to_itself("rebuild") as home:
        counts = _rebuild(home)
    copied = f"{counts['nodes']:,} nodes, {counts['links']:,} links"
    print_result(as_json, counts, f"Rebuilt the store: {copied}. Your own backups and exports are unchanged.")


@click.command()
@json_option
def migrate_command(as_json: bool) -> None:
    """Bring a shared Neo4j to this release's format. Back it up first.

    Other machines queue their writes meanwhile, and until they are upgraded too. A private store is backed up and
    migrated by itself.
    """
    from ..waiting import wait_after_migration

    client = Client(Home(), timeout_seconds=24 * 3_600)
    done = client.execute("mutation { migrate { before after } }")["migrate"]
    wait_after_migration(client)
    if as_json:
        print_json(done)
    elif done["before"] == done["after"]:
        click.echo(f"The store has format {done['after']}, and needs no migration.")
    else:
        click.echo(f"Migrated the store from format {done['before']} to {done['after']}.")
