from ....extractors.sources import gemini_cli
from ..sessions import folder_from, transcript_importer

importer = transcript_importer(
    "gemini-cli",
    "Gemini CLI chats",
    gemini_cli.detect,
    gemini_cli.read,
    places=lambda: folder_from("GEMINI_CLI_HOME", "~").glob(".gemini/tmp/*/chats"),
)
