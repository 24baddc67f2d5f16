"""Paths that are left alone. Hooks import this: keep it light."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

BUILT_IN = (
    *(".env", ".env.*", "*.env", ".envrc", "!.env.example", "!.env.sample", "!.env.template"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"),
    *(".netrc", ".pgpass", ".npmrc", ".pypirc", ".git-credentials", ".aws/credentials", ".kube/config", ".gnupg"),
)
# These fit `*.env` and `*.key`, but in a command they are code.
_CODE = ("process.env", "import.meta.env", "os.env", "self.key", "this.key", "e.key", "event.key", ".key")
# At either end. What has more is no path, but a word of a command may have any number of slashes.
_MOST_NAMES = 200


class IgnoredPaths:
    """A pattern matches names in a row anywhere in a path, and all that lies below them. One that starts with `/` or
    `~` matches only from the top. `!` takes a match back, and the last pattern that matches decides.
    """

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._rules = [(pattern[:1] != "!", _names(pattern.removeprefix("!"))) for pattern in (*BUILT_IN, *patterns)]

    def __contains__(self, path: str) -> bool:
        names = _names(path)
        del names[_MOST_NAMES:-_MOST_NAMES]
        if names[-1] in _CODE:
            names.pop()
        for ignores, pattern in reversed(self._rules):
            if pattern != [""] and any(_fits(pattern, names, start) for start in range(len(names))):
                return ignores
        return False


def _names(path: str) -> list[str]:
    return os.path.expanduser(path.replace("\0", "")).replace("\\", "/").lower().rstrip("/").split("/")


def _fits(pattern: list[str], names: list[str], start: int) -> bool:
    for offset, wanted in enumerate(pattern):
        if wanted == "**":
            return any(_fits(pattern[offset + 1 :], names, later) for later in range(start + offset, len(names)))
        if start + offset >= len(names) or not _name_fits(wanted, names[start + offset]):
            return False
    return True


def _name_fits(wanted: str, name: str) -> bool:
    # `fnmatch` compiles each pattern, which the common forms can do without.
    if "?" in wanted or "[" in wanted or wanted.count("*") > 1:
        from fnmatch import fnmatchcase

        return fnmatchcase(name, wanted)
    head, star, tail = wanted.partition("*")
    return name.startswith(head) and name[len(head) :].endswith(tail) if star else name == wanted
