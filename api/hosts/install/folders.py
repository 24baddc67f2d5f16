"""Where hosts keep the user's configuration. Host modules import this, and hooks import them: keep it light."""

import os
import sys


def user_folder(default: str, variable: str | None = None) -> str:
    """The folder that `variable` names, else `default` in the user's home."""
    named = os.environ.get(variable, "").strip() if variable else ""
    return os.path.abspath(os.path.expanduser(named or os.path.join("~", default)))


def windows_folder(variable: str, name: str) -> str | None:
    """None on other systems."""
    base = os.environ.get(variable) if sys.platform == "win32" else None
    return os.path.join(base, name) if base else None
