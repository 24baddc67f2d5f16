from pathlib import Path

from ....extractors.sources import pi
from ..sessions import folder_from, transcript_importer


def _places() -> list[Path]:
    agents = folder_from("OPENCLAW_STATE_DIR", "~/.openclaw") / "agents"
    return [*agents.glob("*/agent/openclaw-agent.sqlite"), *agents.glob("*/sessions")]


# It outranks pi, whose format it shares.
importer = transcript_importer(
    "openclaw", "OpenClaw sessions, in its database or in files", pi.detect_openclaw, pi.read, _places, priority=85
)
