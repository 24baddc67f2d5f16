"""Who sent a request. The guard decides that; the GraphQL layer enforces it."""

from dataclasses import dataclass

REVIEW_TOKEN_FILE = "review-token"


@dataclass(frozen=True)
class Caller:
    name: str = "owner"
    read_only: bool = False
    # None allows every project.
    projects: frozenset[str] | None = None
    reviewer: bool = False
