"""The start brief that the daemon keeps on disk, so that it arrives while Neo4j is still starting.

Hooks import this module: keep it light.
"""

from __future__ import annotations

import json
import time

from ...extractors.fence import host_length
from ...extractors.redact import redact
from ...schema.files import SHARED_FOLDER
from ...schema.ids import digest
from ..home import Home
from .layout import lay_out, lay_out_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Entries = list[tuple[str, str]]

FOLDER = "briefs"
# Hosts replace a longer injection with a preview.
HOST_CAP_CHARS = 9_500
LEDGER = "Approved facts"
SHARED_HEADING = f"Shared in the repository's {SHARED_FOLDER} folder"
_USER_PROJECT = "@user"


def brief_path(home: Home, project: str) -> str:
    return home.file(FOLDER, digest(project) + ".json")


def read_brief(
    home: Home,
    project: str,
    max_chars: int = HOST_CAP_CHARS,
    news: Callable[[int | None], Entries] | None = None,
    fresh: Entries | None = None,
    branch: str | None = None,
) -> str:
    """Fenced text, or "" if there is none. A project with no memories yet gets what the user wants everywhere.

    `news` is given the time when work stopped, and adds (heading, line) pairs. `fresh` stands in for the stored ones.
    """
    now = time.time_ns() // 1_000
    for name in (project, _USER_PROJECT):
        try:
            with open(brief_path(home, name), "rb") as file:
                stored = json.load(file)
            # A fact can run out while the daemon is not there to rewrite the brief.
            items = [item for item in stored["items"] if (item["until"] or now + 1) > now]
            items = [item for item in items if branch not in item.get("retired_on", ())]
            entries = [(item["heading"], redact(item["line"])) for item in items] if fresh is None else fresh
        except (OSError, ValueError, KeyError, TypeError):
            continue
        if news and (added := news(stored.get("since") if name == project else None)):
            ledger = sum(item.get("section") == "ledger" for item in items)
            entries = making_room([*entries, *added], ledger, stored.get("budget"), max_chars)
        return lay_out_within(entries, max_chars)
    return ""


def overruled_keys(home: Home, project: str) -> list[str]:
    """Of the entries of the shared folder that this user has ended, replaced, retracted or forgotten."""
    try:
        with open(brief_path(home, project), "rb") as file:
            return list(json.load(file)["overruled"])
    except (OSError, ValueError, KeyError, TypeError):
        return []


def making_room(entries: Entries, spared: int, budget_tokens: int | None, max_chars: int) -> Entries:
    """The heading with the most lines gives up its last, until the text fits. The first `spared` entries stay."""
    from ...extractors.tokens import count_tokens

    while len(entries) > spared:
        text = lay_out(entries)
        if host_length(text) <= max_chars and (budget_tokens is None or count_tokens(text) <= budget_tokens):
            break
        headings = [heading for heading, _ in reversed(entries[spared:])]
        del entries[-1 - headings.index(max(headings, key=headings.count))]
    return entries
