from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Capture:
    """What hooks and imports take in, and what hooks give to agents."""

    # When hooks give memories to the agent: `off`; `start`, at session start and after compaction; or `prompt`,
    # also when a prompt opens a subject that memory knows, and on first touching a file.
    inject: Literal["off", "start", "prompt"] = "prompt"
    # Capture, import and inject only in projects that were turned on with `everwhen resume`.
    opt_in: bool = False
    # More paths to leave alone, as in `.gitignore`. `!PATTERN` takes back a built-in one.
    ignore: tuple[str, ...] = ()
