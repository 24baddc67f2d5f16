"""The hosts that we know, and what the adapter of each must offer. Hooks import this: keep it light."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from .event import HookEvent
    from .install.plan import Place, Setup

    class Adapter(Protocol):
        """A module in `adapters`. A hook imports its own, so what only installing needs is imported inside `setup`."""

        TITLE: str
        # Those whose name nothing else is likely to have.
        PROGRAMS: tuple[str, ...]
        HAS_PROJECT_SCOPE: bool

        def folders(self) -> list[str]:
            """Where the host keeps the user's configuration. It is on this machine if one of them exists."""

        def setup(self, place: Place) -> Setup:
            """What `everwhen install` writes."""

        def read(self, payload: dict[str, Any]) -> HookEvent | None:
            """None for an event that is of no interest."""

        def reply(self, payload: dict[str, Any], context: str) -> str:
            """What to print so that the model gets `context`."""


# By the name that `--tool` and `everwhen-hook` take.
ADAPTERS = {
    "amp": ".adapters.amp",
    "antigravity": ".adapters.antigravity",
    "claude-code": ".adapters.claude_code",
    "cline": ".adapters.cline",
    "codex": ".adapters.codex",
    "copilot": ".adapters.copilot",
    "cursor": ".adapters.cursor",
    "gemini-cli": ".adapters.gemini_cli",
    "hermes": ".adapters.hermes",
    "kiro": ".adapters.kiro",
    "openclaw": ".adapters.openclaw",
    "opencode": ".adapters.opencode",
    "pi": ".adapters.pi",
    "windsurf": ".adapters.windsurf",
    "zed": ".adapters.zed",
}


def adapter_of(host: str) -> Adapter:
    # `importlib` would bring `warnings` with it.
    name = f"{__package__}{ADAPTERS[host]}"
    __import__(name)
    return sys.modules[name]
