"""Hooks and importers cut oversize text and say so, where the API would refuse it. Hooks import this: keep it light."""

from __future__ import annotations

from ..schema.limits import OBSERVATION_BYTES
from .redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Room for the mark, and for a mask that is longer than the secret it replaces.
_SPARE_BYTES = 200


def redacted_within(text: str, limit_bytes: int = OBSERVATION_BYTES, mask: Callable[[str], str] = redact) -> str:
    """The text redacted, and if that is too long its start with a mark that says how long it was."""
    # Redacting a little past the limit recognises a secret that straddles it, without reading all the rest.
    window = text[: limit_bytes + 10_000]
    redacted = mask(window)
    content = redacted.encode()
    if len(content) <= limit_bytes and len(window) == len(text):
        return redacted
    kept = content[: limit_bytes - min(_SPARE_BYTES, limit_bytes // 4)].decode("utf-8", "ignore")
    return f"{kept}\n[cut from {len(text):,} characters]"
