import sys

from ...schema.errors import BadInput


def argument_or_stdin(text: str | None, what: str) -> str:
    """Standard input stands in for a missing argument or `-`. It is UTF-8 whatever the locale."""
    if text not in (None, "-"):
        return text or ""
    if text is None and sys.stdin.isatty():
        raise BadInput(f"Give the {what} as an argument, or pipe it in.")
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace")
