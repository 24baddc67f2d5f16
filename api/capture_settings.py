"""The settings that capture goes by, at a price that a hook can pay: TOML is parsed only after it changed."""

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


def capture_settings(home: Home) -> dict[str, Any]:
    return cached_settings(home, "capture", DEFAULTS)


def cached_settings(home: Home, name: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """Some keys of the section `name`. While the file has a mistake, the last good ones."""
    path = home.file(f"{name}-settings.json")
    overrides = [f"{key}={value}" for key in defaults if (value := os.environ.get(f"EVERWHEN_{name}_{key}".upper()))]
    try:
        with open(home.file("settings.toml"), "rb") as file:
            content = file.read().decode("latin-1")
    except (FileNotFoundError, NotADirectoryError):
        content = ""
    if not overrides and name not in content.replace("\0", ""):
        return dict(defaults)
    stamp, cached = digest(content, *overrides), _read_cache(path)
    if cached.get("stamp") != stamp:
        try:
            cached = {"stamp": stamp, "settings": _load(home, name, defaults)}
        except SetupError:
            if not cached:
                raise
        else:
            _write_cache(home, path, cached)
    return {**defaults, **cached["settings"]}


def _load(home: Home, name: str, defaults: dict[str, Any]) -> dict[str, Any]:
    from ..graph.settings import all_sections, load

    loaded: object = load(home, all_sections()[name])
    return {key: getattr(loaded, key) for key in defaults}


def _write_cache(home: Home, path: str, cached: dict[str, Any]) -> None:
    home.ensure()
    try:  # noqa: SIM105 (contextlib is slow to import)
        replace_private_file(path, json.dumps(cached))
    except OSError:  # A full disk must not cost a hook its event.
        pass


def _read_cache(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            cached = json.load(file)
    except (OSError, ValueError):
        return {}
    return cached if isinstance(cached, dict) and "settings" in cached else {}
