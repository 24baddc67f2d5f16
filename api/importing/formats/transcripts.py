"""The agents whose sessions can be imported, and where each keeps them."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ....extractors.sources import claude_code, codex, cursor, gemini_cli, hermes, opencode, pi
from ....extractors.sources.source import Source
from ....extractors.sources.transcript import recency
from ...hosts.adapters.hermes import folders as hermes_folders
from ..importer import Importer
from ..sessions import Reader, read_transcript


def _host(
    name: str,
    description: str,
    detect: Callable[[Source], bool],
    read: Reader,
    places: Callable[[], Iterable[Path]],
    priority: int = 80,
) -> Importer:
    read_into = partial(read_transcript, name, read)
    return Importer(
        name, description, detect, read_into, priority=priority, speaks_for_user=True, places=places, recency=recency
    )


def _folder(variable: str, otherwise: str) -> Path:
    return Path(os.environ.get(variable) or otherwise).expanduser()


def _hermes_places() -> list[Path]:
    folder = Path(hermes_folders()[0])
    return [folder / "state.db", *folder.glob("profiles/*/state.db")]


def _openclaw_places() -> list[Path]:
    agents = _folder("OPENCLAW_STATE_DIR", "~/.openclaw") / "agents"
    return [*agents.glob("*/agent/openclaw-agent.sqlite"), *agents.glob("*/sessions")]


IMPORTERS = (
    _host(
        "claude-code",
        "Claude Code sessions",
        claude_code.detect,
        claude_code.read,
        lambda: [_folder("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"],
    ),
    _host(
        "codex",
        "Codex sessions",
        codex.detect,
        codex.read,
        lambda: [_folder("CODEX_HOME", "~/.codex") / name for name in ("sessions", "archived_sessions")],
    ),
    _host(
        "cursor",
        "Cursor agent transcripts",
        cursor.detect,
        cursor.read,
        lambda: Path.home().glob(".cursor/projects/*/agent-transcripts"),
    ),
    _host(
        "gemini-cli",
        "Gemini CLI chats",
        gemini_cli.detect,
        gemini_cli.read,
        lambda: _folder("GEMINI_CLI_HOME", "~").glob(".gemini/tmp/*/chats"),
    ),
    _host("hermes", "Hermes Agent's state.db", hermes.detect, hermes.read, _hermes_places),
    # It outranks pi, whose format it shares.
    _host(
        "openclaw",
        "OpenClaw sessions, in its database or in files",
        pi.detect_openclaw,
        pi.read,
        _openclaw_places,
        priority=85,
    ),
    _host(
        "opencode",
        "OpenCode's database, or an exported session",
        opencode.detect,
        opencode.read,
        lambda: _folder("XDG_DATA_HOME", "~/.local/share").glob("opencode/opencode*.db"),
    ),
    _host(
        "pi", "pi sessions", pi.detect, pi.read, lambda: [_folder("PI_CODING_AGENT_DIR", "~/.pi/agent") / "sessions"]
    ),
)
