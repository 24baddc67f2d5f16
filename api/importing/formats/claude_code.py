from ....extractors.sources import claude_code
from ..sessions import folder_from, transcript_importer

importer = transcript_importer(
    "claude-code",
    "Claude Code sessions",
    claude_code.detect,
    claude_code.read,
    places=lambda: [folder_from("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"],
)
