"""Other memory tools' stores: how each is recognised, and which of its files are read."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ....extractors.sources.peers import agentmesh, aoms
from ....extractors.sources.peers.agentmemory import read_agentmemory
from ....extractors.sources.peers.files import Tables, objects_in
from ....extractors.sources.peers.memmesh import ITEMS, read_items, read_memmesh
from ....extractors.sources.peers.store import Store, records_of
from ....extractors.sources.source import Source
from ..importer import Importer
from ..moving_in import move_in

_KEY = re.compile(r'"(\w+)"\s*:')
_STANDALONE = re.compile(r'\s*\{\s*"mem:')
_AOMS_DOCUMENTS = Path("index", "cortex_tiers.db")


def _detect_agentmemory(source: Source) -> bool:
    """By its first keys, so that an export that was cut short is still refused by name."""
    if not source.head.lstrip().startswith("{"):
        return False
    keys = set(_KEY.findall(source.head))
    starts = re.match(r'\s*\{\s*"(version|exportedAt|sessions|memories|observations|summaries|success)"', source.head)
    marks = (
        {"version", "sessions", "memories"},
        {"exportedAt", "sessions", "observationCount"},
        {"memories", "isLatest"},
        {"oversized", "limitBytes"},
    )
    return bool(_STANDALONE.match(source.head) or marks[0] <= keys or (starts and any(mark <= keys for mark in marks)))


def _fill_agentmemory(source: Source, store: Store) -> None:
    read_agentmemory(source.json(), store)


def _detect_agentmesh(source: Source) -> bool:
    if not source.is_folder:
        return source.name == agentmesh.LEDGER or {"chunks", "files"} <= source.tables
    has_goals = any('"goal_id"' in Source(path).head for path in agentmesh.checkpoint_files(source.path)[:5])
    return (has_goals or (source.path / agentmesh.LEDGER).is_file()) and not (source.path / ".git").exists()


def _fill_agentmesh(source: Source, store: Store) -> None:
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


def _is_manifest(path: Path) -> bool:
    return path.name == "manifest.json" and path.is_file() and f'"{aoms.EXPORT_FORMAT}"' in Source(path).head


def _is_tier_file(source: Source) -> bool:
    header = source.head_records[0].get("fields") if source.head_records else None
    return ('"_tier"' in source.head and '"_type"' in source.head and source.head.lstrip().startswith("{")) or (
        isinstance(header, list) and '"openclaw.' in source.head[:200]
    )


def _detect_aoms(source: Source) -> bool:
    if source.is_folder:
        # A repository that holds a store is more than the store, whose files are found one by one.
        marked = (
            _is_manifest(source.path / "manifest.json")
            or aoms.tier_files(source.path)
            or (source.path / _AOMS_DOCUMENTS).is_file()
        )
        return bool(marked) and not (source.path / ".git").exists()
    if source.is_sqlite:
        return bool({"memories", "documents"} & source.tables and {"record_json", "l2_file_path"} & _columns(source))
    portable = any({"provenance", "scope", "content"} <= record.keys() for record in source.head_records[:1])
    return _is_manifest(source.path) or portable or _is_tier_file(source)


def _columns(source: Source) -> set[str]:
    with source.database() as database:
        query = "SELECT name FROM pragma_table_info('memories') UNION SELECT name FROM pragma_table_info('documents')"
        return {row[0] for row in database.execute(query)}


def _fill_aoms(source: Source, store: Store) -> None:
    folder = source.path if source.is_folder else source.path.resolve().parent
    if source.is_sqlite:
        with source.database() as connection:
            if "memories" in source.tables:
                aoms.read_database(Tables(connection), store)
            else:
                aoms.read_documents(Tables(connection), folder.parent, store)
    elif _is_manifest(folder / "manifest.json") and (
        source.is_folder or source.name in ("manifest.json", "records.jsonl")
    ):
        aoms.read_export(folder, store)
    elif source.is_folder:
        aoms.read_tiers(aoms.tier_files(folder), store)
        if (folder / _AOMS_DOCUMENTS).is_file():
            _fill_aoms(Source(folder / _AOMS_DOCUMENTS), store)
    elif any("provenance" in record for record in source.head_records[:1]):
        aoms.read_records(objects_in(source), store)
    else:
        aoms.read_tiers([source.path], store)


def _detect_memmesh(source: Source) -> bool:
    printed = source.head.lstrip().startswith("[") and all(
        f'"{key}"' in source.head for key in ("platformId", "learnedAt")
    )
    return printed or ITEMS in source.tables


def _fill_memmesh(source: Source, store: Store) -> None:
    if not source.is_sqlite:
        read_items(records_of(source.json(), "items"), store)
        return
    with source.database() as connection:
        read_memmesh(Tables(connection), store)


def _tool(
    name: str, description: str, detect: Callable[[Source], bool], fill: Callable[[Source, Store], None]
) -> Importer:
    return Importer(name, description, detect, partial(move_in, name, fill), priority=70, speaks_for_user=True)


IMPORTERS = (
    _tool("agentmemory", "An agentmemory export, or its standalone.json", _detect_agentmemory, _fill_agentmemory),
    _tool(
        "agentmesh", "An AgentMesh Runtime state folder, or OpenClaw's memory index", _detect_agentmesh, _fill_agentmesh
    ),
    _tool("aoms", "An AOMS (cortex-mem) store or export", _detect_aoms, _fill_aoms),
    _tool("memmesh", "A MemMesh database", _detect_memmesh, _fill_memmesh),
)
