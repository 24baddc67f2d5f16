"""The one way to run git: it changes nothing and never reaches the network. Hooks import this: keep it light."""

from __future__ import annotations

import os
import subprocess

from ....schema.errors import BadInput

_SETTINGS = (
    "core.fsmonitor=false",
    "log.showSignature=false",
    "log.showRoot=true",
    "log.follow=false",
    "protocol.allow=never",
)
# These would point git at another repository when we run inside one of its hooks.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def git(
    top: str | os.PathLike[str],
    *arguments: str,
    stdin: bytes = b"",
    allowed: tuple[int, ...] = (0,),
    seconds: float | None = None,
) -> bytes:
    """What it printed. Every failure is a `BadInput`."""
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATORS}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            ["git", *settings, *arguments], cwd=top, input=stdin, capture_output=True, env=environment, timeout=seconds
        )
    except FileNotFoundError:
        raise BadInput("git is not installed, so its history cannot be read. Install git and import again.") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BadInput(f"git cannot read it: {error}") from None
    if done.returncode not in allowed:
        raise BadInput(f"git cannot read it: {done.stderr.decode('utf-8', 'replace').strip()[:500]}")
    return done.stdout


def names(output: bytes) -> list[str]:
    return [name for name in output.decode("utf-8", "replace").split("\0") if name]


def has_commits(top: str | os.PathLike[str]) -> bool:
    return bool(git(top, "rev-parse", "--quiet", "--verify", "HEAD", allowed=(0, 1)))
