"""Moving in from AgentMesh Runtime."""

import os
from pathlib import Path

from ....extractors.sources.peers import agentmesh
from ....extractors.sources.peers.agentmesh_goals import checkpoint_files
from ....extractors.sources.peers.database import Tables
from ....extractors.sources.peers.store import Store
from ....extractors.sources.source import Source
from ..importer import Importer
from ..moving_in import move_in
from ..sink import Sink


def _detect(source: Source) -> bool:
    if not source.is_folder:
        return source.name == agentmesh.LEDGER or {"chunks", "files"} <= source.tables
    has_goals = any('"goal_id"' in Source(path).head for path in checkpoint_files(source.path)[:5])
    return (has_goals or (source.path / agentmesh.LEDGER).is_file()) and not (source.path / ".git").exists()


def _fill(source: Source, store: Store) -> None:
    if source.is_sqlite:
        state = Path(os.environ.get("ARS_STATE_DIR") or source.path.parent)
        _read_index(source, state, store)
        return
    folder = source.path if source.is_folder else source.path.parent
    agentmesh.read_state(folder, store)
    for index in map(Source, sorted(folder.glob("*.sqlite"))):
        if "chunks" in index.tables:
            _read_index(index, folder, store)


def _read_index(index: Source, state: Path, store: Store) -> None:
    with index.database() as connection:
        agentmesh.read_index(Tables(connection), agentmesh.read_ledger(state), store)


def _read(source: Source, sink: Sink) -> None:
    move_in("agentmesh", source, sink, lambda store: _fill(source, store))


importer = Importer(
    "agentmesh", "An AgentMesh Runtime state folder, or OpenClaw's memory index", _detect, _read, priority=70
)
