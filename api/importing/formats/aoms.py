"""Moving in from AOMS (cortex-mem)."""

from pathlib import Path

from ....extractors.sources.peers import aoms
from ....extractors.sources.peers.database import Tables
from ....extractors.sources.peers.store import Store, objects_in
from ....extractors.sources.source import Source
from ..importer import Importer
from ..moving_in import move_in
from ..sink import Sink

_DOCUMENTS = Path("index", "cortex_tiers.db")


def _is_manifest(path: Path) -> bool:
    return path.name == "manifest.json" and path.is_file() and f'"{aoms.EXPORT_FORMAT}"' in Source(path).head


def _is_tier_file(source: Source) -> bool:
    header = source.head_records[0].get("fields") if source.head_records else None
    return ('"_tier"' in source.head and '"_type"' in source.head and source.head.lstrip().startswith("{")) or (
        isinstance(header, list) and '"openclaw.' in source.head[:200]
    )


def _detect(source: Source) -> bool:
    if source.is_folder:
        # A repository that holds a store is more than the store, whose files are found one by one.
        marked = (
            _is_manifest(source.path / "manifest.json")
            or aoms.tier_files(source.path)
            or (source.path / _DOCUMENTS).is_file()
        )
        return bool(marked) and not (source.path / ".git").exists()
    if source.is_sqlite:
        return (
            bool({"memories", "documents"} & source.tables)
            and _columns(source) & {"record_json", "l2_file_path"} != set()
        )
    portable = any({"provenance", "scope", "content"} <= record.keys() for record in source.head_records[:1])
    return _is_manifest(source.path) or portable or _is_tier_file(source)


def _columns(source: Source) -> set[str]:
    with source.database() as database:
        query = "SELECT name FROM pragma_table_info('memories') UNION SELECT name FROM pragma_table_info('documents')"
        return {row[0] for row in database.execute(query)}


def _fill(source: Source, store: Store) -> None:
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
        if (folder / _DOCUMENTS).is_file():
            _fill(Source(folder / _DOCUMENTS), store)
    elif any("provenance" in record for record in source.head_records[:1]):
        aoms.read_records(objects_in(source.text(), source.name), store)
    else:
        aoms.read_tiers([source.path], store)


def _read(source: Source, sink: Sink) -> None:
    move_in("aoms", source, sink, lambda store: _fill(source, store))


importer = Importer("aoms", "An AOMS (cortex-mem) store or export", _detect, _read, priority=70)
