"""Where the backups from before migrations are. Commands import this, so it needs no driver."""

from pathlib import Path

from ..home import Home

_PREFIX = "before-migration-from-"


def migration_backup(home: Home, stored_format: int) -> Path:
    return Path(home.file("backups", f"{_PREFIX}{stored_format}.zip"))


def migration_backups(home: Home) -> list[Path]:
    return sorted(Path(home.file("backups")).glob(f"{_PREFIX}*.zip"))
