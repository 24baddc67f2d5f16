"""Which predicates are exclusive: their subject has one object at a time. Any other is allowed, and is not."""

from .names import predicate_key
from .settings import Vocabulary

# The rule of an extracted fact whose predicate usually has one object. If it replaced none, a second one is a conflict.
FILLS_ROLE = "role"

EXCLUSIVE = frozenset(
    {
        "build tool",
        "default branch",
        "deployed on",
        "formatter",
        "hosted on",
        "licence",
        "license",
        "located in",
        "named",
        "package manager",
        "port",
        "primary database",
        "status",
        "test runner",
        "timeout",
        "version",
    }
)


def predicate_parts(predicate: str) -> tuple[str, str]:
    """A predicate found in text carries its qualifiers: `timeout (production)` is `timeout` and `production`."""
    base, _, qualifiers = predicate_key(predicate).partition(" (")
    return base, qualifiers.removesuffix(")")


def is_exclusive(predicate: str, additions: Vocabulary) -> bool:
    key = predicate_key(predicate)
    if key in map(predicate_key, additions.shared):
        return False
    return key in EXCLUSIVE or key in map(predicate_key, additions.exclusive)
