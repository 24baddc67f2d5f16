"""The backup that is made of a private store before it is migrated."""

import logging

from ...schema.errors import EverwhenError, GraphUnavailable, SetupError
from ..home import Home
from ..server.managed import ManagedNeo4j
from .backup import write_backup
from .kept_backups import migration_backup

log = logging.getLogger(__name__)


def back_up_before_migrating(home: Home, server: ManagedNeo4j, stored_format: int) -> None:
    """Returns if the backup is there. Otherwise makes it, and raises `GraphUnavailable` as Neo4j starts again."""
    target = migration_backup(home, stored_format)
    if target.exists():
        return
    log.info("Backing the store up to %s before it is migrated.", target)
    server.stop()
    try:
        target.parent.mkdir(exist_ok=True)
        write_backup(home, target)
    except (OSError, EverwhenError) as error:
        raise SetupError(
            f"The store must be migrated, but its backup could not be written to {target} ({error}). "
            "Free some disk space; until then writes are queued"
        ) from error
    finally:
        server.start()
    raise GraphUnavailable("Neo4j is starting again after the backup.")
