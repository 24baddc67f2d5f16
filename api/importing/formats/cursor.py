from pathlib import Path

from ....extractors.sources import cursor
from ..sessions import transcript_importer

importer = transcript_importer(
    "cursor",
    "Cursor agent transcripts",
    cursor.detect,
    cursor.read,
    places=lambda: Path.home().glob(".cursor/projects/*/agent-transcripts"),
)
