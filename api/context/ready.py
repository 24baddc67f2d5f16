"""The start brief that the daemon keeps on disk, so that it arrives while Neo4j is still starting.

Hooks import this module: keep it light.
"""

import json
import time

from ...graph.home import Home
from ...schema.ids import digest
from .layout import lay_out_within

FOLDER = "briefs"
# Hosts replace a longer injection with a preview.
HOST_CAP_CHARS = 9_500
_USER_PROJECT = "@user"


def brief_path(home: Home, project: str) -> str:
    return home.file(FOLDER, digest(project) + ".json")


def read_brief(home: Home, project: str, max_chars: int = HOST_CAP_CHARS) -> str:
    """Fenced text, or "" if there is none. A project with no memories yet gets what the user wants everywhere."""
    now = time.time_ns() // 1_000
    for name in (project, _USER_PROJECT):
        try:
            with open(brief_path(home, name), "rb") as file:
                items = json.load(file)["items"]
            # A fact can run out while the daemon is not there to rewrite the brief.
            entries = [(item["heading"], item["line"]) for item in items if (item["until"] or now + 1) > now]
        except (OSError, ValueError, KeyError, TypeError):
            continue
        return lay_out_within(entries, max_chars)
    return ""
