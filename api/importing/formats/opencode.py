from ....extractors.sources import opencode
from ..sessions import folder_from, transcript_importer

importer = transcript_importer(
    "opencode",
    "OpenCode's database, or an exported session",
    opencode.detect,
    opencode.read,
    places=lambda: folder_from("XDG_DATA_HOME", "~/.local/share").glob("opencode/opencode*.db"),
)
