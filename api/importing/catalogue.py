"""Every format that `everwhen import` reads. Telling which one a file is in takes them all, so none is loaded late."""

from .formats import beads, documents, export, fact_tables, git_history, memory_stores, mneme, transcripts
from .importer import Importer

_IMPORTERS = (
    *transcripts.IMPORTERS,
    *memory_stores.IMPORTERS,
    beads.importer,
    documents.importer,
    export.importer,
    fact_tables.importer,
    git_history.importer,
    mneme.importer,
)


def all_importers() -> list[Importer]:
    return sorted(_IMPORTERS, key=lambda importer: (-importer.priority, importer.name))
