"""What a person marked as wrong or unhelpful, as the daemon keeps it on disk. Hooks import this: keep it light."""

from __future__ import annotations

import json
import re

from ...schema.ids import derived_id, digest
from ..home import Home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    class Mark(TypedDict):
        verdict: str
        at: int
        # The item's id, and then the others that name it, such as an exchange's turns.
        ids: list[str]
        # What would say the same again: the facts drawn from an exchange, or the stretches that a fact came from.
        echoes: list[str]


FOLDER = "kept-out"
_RECORD_ID = r"\b((?:fact|obs|exc)_[0-9a-f]{20})\]$"


def marks_path(home: Home, project: str) -> str:
    return home.file(FOLDER, digest(project) + ".json")


def marks_on_disk(home: Home, project: str) -> list[Mark]:
    try:
        with open(marks_path(home, project), "rb") as file:
            return list(json.load(file))
    except (OSError, ValueError, TypeError):
        return []


def record_named_by(line: str) -> str | None:
    found = re.search(_RECORD_ID, line)
    return found[1] if found else None


def item_id(line: str) -> str:
    """A line that is no memory's own, such as a task's, goes by its words, and is told again when they change."""
    return record_named_by(line) or derived_id("line", line)


def out_of_brief(marks: Sequence[Mark]) -> set[str]:
    """A rule is none the worse for having come up in a conversation that did not help."""
    return {each for mark in marks for each in (*mark["ids"], *(mark["echoes"] if mark["verdict"] == "WRONG" else ()))}
