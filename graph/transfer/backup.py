"""A backup is a zip file: a dump of the private Neo4j, the writes still queued, and whose `@user` it holds."""

import contextlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from ...extractors.sources.sizes import TooLarge, most_expanded
from ...schema.errors import BadInput, StoreTooNew
from ..home import Home, replace_private_file
from ..outbox.connection import HELD, PARKED, QUEUED
from ..outbox.store import EVENT_COLUMNS, Outbox, event_from
from ..server.installation import neo4j_folder
from ..server.managed import ManagedNeo4j
from .files import replacing
from .staging import replacement_store, running, staging_home

_FORMAT = {"format": "everwhen-backup", "version": 1}
_DUMP, _MANIFEST, _QUEUED = "neo4j.dump", "manifest.json", "queued.jsonl"


def write_backup(home: Home, path: Path) -> None:
    """The home must be stopped."""
    if not (neo4j_folder(home) / "data" / "databases" / "neo4j").exists():
        raise BadInput(f"The home {home.path} holds no graph yet, so there is nothing to back up.")
    with replacing(path) as draft, staging_home(home) as staging:
        folder = staging.path
        with running(home):  # A dump needs a clean stop, which a killed server has not had.
            pass
        ManagedNeo4j(home).installation.run_admin("database", "dump", "neo4j", f"--to-path={folder}")
        with zipfile.ZipFile(draft, "w") as archive, contextlib.closing(Outbox(home.outbox_path)) as outbox:
            archive.writestr(_MANIFEST, json.dumps(_FORMAT | {"user_id": home.user_id}))
            archive.write(Path(folder, _DUMP), _DUMP)
            outbox.append([])  # This takes in the spool.
            rows = outbox.select(
                f"SELECT {EVENT_COLUMNS} FROM events WHERE state IN (?, ?, ?) ORDER BY position", QUEUED, PARKED, HELD
            )
            archive.writestr(_QUEUED, "".join(json.dumps(row) + "\n" for row in rows), zipfile.ZIP_DEFLATED)


@contextlib.contextmanager
def opened_backup(path: Path) -> Iterator[zipfile.ZipFile]:
    """Checks all of it first."""
    with contextlib.ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(path))
            if sum(each.file_size for each in archive.infolist()) > (limit := most_expanded(path.stat().st_size)):
                raise TooLarge(f"{path} expands to", limit)
            manifest = json.loads(archive.read(_MANIFEST))
            whole = (
                manifest["format"] == _FORMAT["format"]
                and {_DUMP, _QUEUED} <= set(archive.namelist())
                and not archive.testzip()
            )
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
            whole = False
        if not whole:
            raise BadInput(f"{path} is not a whole backup. Nothing was changed. For an export, use `everwhen import`.")
        if manifest["version"] != _FORMAT["version"]:
            raise StoreTooNew(f"{path} was written by a newer everwhen. Upgrade to restore it.")
        yield archive


def restore_backup(home: Home, archive: zipfile.ZipFile) -> None:
    """The home must be stopped. Its outbox stays, and refills the graph with what was written after the backup."""
    with replacement_store(home) as staging:
        archive.extract(_DUMP, staging.path)
        installation = ManagedNeo4j(staging).installation
        installation.prepare()
        installation.run_admin("database", "load", "neo4j", f"--from-path={staging.path}")
    replace_private_file(home.file("user-id"), json.loads(archive.read(_MANIFEST))["user_id"] + "\n")
    with contextlib.closing(Outbox(home.outbox_path)) as outbox:
        outbox.append([event_from(json.loads(line)) for line in archive.read(_QUEUED).splitlines()])
