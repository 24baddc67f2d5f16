from ....extractors.sources import codex
from ..sessions import folder_from, transcript_importer

importer = transcript_importer(
    "codex",
    "Codex sessions",
    codex.detect,
    codex.read,
    places=lambda: [folder_from("CODEX_HOME", "~/.codex") / name for name in ("sessions", "archived_sessions")],
)
