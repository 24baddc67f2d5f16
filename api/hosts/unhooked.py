"""The hook half of an adapter, for a host that gets only the MCP server."""

from __future__ import annotations


def read(payload: object) -> None:
    return None


def reply(payload: object, context: str) -> str:
    return ""
