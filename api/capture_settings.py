"""The `[capture]` settings at a price that a hook can pay: TOML is parsed only after it changed."""

from __future__ import annotations

import json
import os

from ..graph.home import Home, replace_private_file
from ..schema.errors import SetupError
from ..schema.ids import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFAULTS = {"inject": "prompt", "opt_in": False, "ignore": ()}
_CACHE = "capture-settings.json"


def capture_settings(home: Home) -> dict[str, Any]:
    """The fields of `schema.settings.Capture`. While the file has a mistake, the last good ones."""
    overrides = [f"{key}={value}" for key in DEFAULTS if (value := os.environ.get(f"EVERWHEN_CAPTURE_{key.upper()}"))]
    try:
        with open(home.file("settings.toml"), "rb") as file:
            content = file.read().decode("latin-1")
    except (FileNotFoundError, NotADirectoryError):
        content = ""
    if not overrides and "capture" not in content.replace("\0", ""):
        return dict(DEFAULTS)
    stamp, cached = digest(content, *overrides), _read_cache(home)
    if cached.get("stamp") != stamp:
        try:
            cached = {"stamp": stamp, "settings": _load(home)}
        except SetupError:
            if not cached:
                raise
        else:
            home.ensure()
            replace_private_file(home.file(_CACHE), json.dumps(cached))
    return {**DEFAULTS, **cached["settings"]}


def _load(home: Home) -> dict[str, Any]:
    from ..graph.settings import load
    from ..schema.settings import Capture

    return vars(load(home, Capture))


def _read_cache(home: Home) -> dict[str, Any]:
    try:
        with open(home.file(_CACHE), "rb") as file:
            cached = json.load(file)
    except (OSError, ValueError):
        return {}
    return cached if isinstance(cached, dict) and "settings" in cached else {}
