"""The copy of a private store that is made before it is migrated."""

import logging
import shutil
from pathlib import Path

from ...schema.errors import GraphUnavailable, SetupError
from ..home import Home
from ..server.installation import neo4j_folder
from ..server.managed import ManagedNeo4j

_PREFIX = "before-migration-from-"

log = logging.getLogger(__name__)


def migration_backups(home: Home) -> list[Path]:
    return sorted(Path(home.file("backups")).glob(f"{_PREFIX}*"))


def back_up_before_migrating(home: Home, server: ManagedNeo4j, stored_format: int) -> None:
    """Returns if the copy is there. Otherwise makes it, and raises `GraphUnavailable` as Neo4j starts again."""
    target = Path(home.file("backups", f"{_PREFIX}{stored_format}"))
    if target.exists():
        return
    draft = target.with_name("unfinished")
    log.info("Copying the store to %s before it is migrated.", target)
    server.stop()
    try:
        shutil.rmtree(draft, ignore_errors=True)
        shutil.copytree(neo4j_folder(home) / "data", draft)
        draft.rename(target)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        raise SetupError(
            f"The store must be migrated, but its backup could not be written to {target} ({str(error)[:200]}). "
            "Free some disk space; until then writes are queued"
        ) from error
    finally:
        server.start()
    raise GraphUnavailable("Neo4j is starting again after the backup.")
