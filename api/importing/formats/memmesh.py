"""Moving in from MemMesh."""

from ....extractors.sources.peers.database import Tables
from ....extractors.sources.peers.memmesh import ITEMS, read_items, read_memmesh
from ....extractors.sources.peers.store import Store, records_of
from ....extractors.sources.source import Source
from ..importer import Importer
from ..moving_in import move_in
from ..sink import Sink


def _detect(source: Source) -> bool:
    printed = source.head.lstrip().startswith("[") and all(
        f'"{key}"' in source.head for key in ("platformId", "learnedAt")
    )
    return printed or ITEMS in source.tables


def _read(source: Source, sink: Sink) -> None:
    def fill(store: Store) -> None:
        if not source.is_sqlite:
            read_items(records_of(source.json(), "items"), store)
            return
        with source.database() as connection:
            read_memmesh(Tables(connection), store)

    move_in("memmesh", source, sink, fill)


importer = Importer("memmesh", "A MemMesh database", _detect, _read, priority=70)
