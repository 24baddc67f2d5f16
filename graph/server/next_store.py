"""Replacing the private Neo4j's data so that an interruption leaves the old store or the new, never neither."""

import shutil
from pathlib import Path

from ..home import sync_folder


def offer_next_store(neo4j_folder: Path, finished_data: Path) -> None:
    """One rename commits to the new store. The server must be stopped."""
    neo4j_folder.mkdir(parents=True, exist_ok=True)
    finished_data.rename(neo4j_folder / "data.next")
    sync_folder(str(neo4j_folder))
    adopt_next_store(neo4j_folder)


def adopt_next_store(neo4j_folder: Path) -> None:
    """Also called before each launch, to finish a replacement that was cut short."""
    offered, data = neo4j_folder / "data.next", neo4j_folder / "data"
    if offered.exists():
        if data.exists():
            shutil.rmtree(data)
        offered.rename(data)
