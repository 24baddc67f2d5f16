from ....extractors.sources import pi
from ..sessions import folder_from, transcript_importer

importer = transcript_importer(
    "pi",
    "pi sessions",
    pi.detect,
    pi.read,
    places=lambda: [folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent") / "sessions"],
)
