"""The daemon's side of the briefs on disk. `ready` is the hooks' side."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from ..home import Home, replace_private_file
from ..queries.view import USER_PROJECT, stored_project
from .items import Item
from .ready import FOLDER, brief_path


class Shelf:
    """Projects go by their stored names."""

    def __init__(self, home: Home, budget_tokens: int | None = None) -> None:
        self._home, self._budget_tokens = home, budget_tokens
        self.own_user_project = stored_project(home.user_id, USER_PROJECT)

    def holds(self, project: str) -> bool:
        return os.path.exists(self._path(project))

    def items(self, project: str) -> list[Item]:
        stored = _read(self._path(project))
        names = [field.name for field in fields(Item) if field.name != "notes"]
        try:
            return [
                Item(notes=tuple(item["notes"]), **{n: item[n] for n in names if n in item}) for item in stored["items"]
            ]
        except (KeyError, TypeError):
            return []

    def projects(self) -> Iterator[str]:
        for path in Path(self._home.file(FOLDER)).glob("*.json"):
            if project := _read(path).get("project"):
                yield project

    def write(
        self, project: str, items: Sequence[Item], since: int | None = None, overruled: Sequence[str] | None = None
    ) -> None:
        """`since` is when work was last put down. Without it or `overruled`, the file keeps what it has."""
        before = _read(self._path(project))
        stored = {"project": project, "budget": self._budget_tokens, "since": since or before.get("since")}
        stored["overruled"] = before.get("overruled", []) if overruled is None else overruled
        text = json.dumps(
            stored | {"items": [asdict(each) | {"line": each.line} for each in items]}, ensure_ascii=False
        )
        if json.loads(text) != before:
            os.makedirs(self._home.file(FOLDER), mode=0o700, exist_ok=True)
            try:
                replace_private_file(self._path(project), text)
            except OSError:  # On a full disk the old one must not stay: it may hold what was forgotten or retired.
                if any(item not in json.loads(text)["items"] for item in before.get("items", ())):
                    self.remove(project)
                raise

    def remove(self, project: str) -> None:
        Path(self._path(project)).unlink(missing_ok=True)

    def _path(self, project: str) -> str:
        return brief_path(self._home, USER_PROJECT if project == self.own_user_project else project)


def _read(path: str | Path) -> dict[str, Any]:
    """A damaged brief counts as none: it is only a copy."""
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
    except (OSError, ValueError):
        return {}
    return stored if isinstance(stored, dict) else {}
