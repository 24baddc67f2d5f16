"""Technologies, their aliases and their roles, read from `technologies.toml` and from the user's own files."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from ...schema.errors import BadInput, SetupError
from ...schema.names import entity_key
from ...schema.slips import with_letters_swapped
from ..sources.source import Source

ALWAYS, OFTEN, NEVER = "always", "often", "never"
_ANY_ECOSYSTEM = "any"
_ORDINARY_WORD = "~"


@dataclass(frozen=True, slots=True)
class Category:
    name: str
    # How surely a subject has only one at a time.
    one: str = OFTEN
    cues: frozenset[str] = frozenset()
    # Whether things are kept in its members.
    store: bool = False


@dataclass(frozen=True, slots=True)
class Use:
    category: Category
    ecosystem: str = ""

    @property
    def predicate(self) -> str:
        return f"{self.ecosystem} {self.category.name}".strip()


@dataclass(slots=True)
class Technology:
    name: str
    aliases: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)

    def use_suggested_by(self, words: Collection[str]) -> Use:
        """Ruff is a linter, unless the sentence speaks of formatting."""
        return max(self.uses, key=lambda use: len(use.category.cues.intersection(words) - {"code"}))


class Lexicon:
    def __init__(self, extra_files: Iterable[str] = ()) -> None:
        self.categories: dict[str, Category] = {}
        self.spellings: dict[str, Technology] = {}
        # Spellings such as "black" and "render", which need more evidence than their letters.
        self.ordinary: set[str] = set()
        self._add(tomllib.loads(files(__package__).joinpath("technologies.toml").read_text("utf-8")), first=False)
        for path in extra_files:
            self._add_file(path)

    def find(self, spelling: str) -> Technology | None:
        return self.spellings.get(entity_key(spelling))

    def members(self, use: Use) -> list[str]:
        return sorted({technology.name for technology in self.spellings.values() if use in technology.uses})

    def find_misspelt(self, spelling: str) -> Technology | None:
        meant = (key for key in with_letters_swapped(entity_key(spelling)) if key in self.spellings)
        return self.spellings.get(next(meant, ""))

    def _add_file(self, path: str) -> None:
        try:
            self._add(tomllib.loads(Source(Path(path).expanduser()).text()), first=True)
        except (OSError, ValueError, RecursionError, BadInput) as error:
            raise SetupError(
                f"The lexicon {path} cannot be used: {error}. Correct it, or take it out of [extraction] lexicons."
            ) from None

    def _add(self, tables: Mapping[str, Any], first: bool) -> None:
        for name, table in tables.items():
            if not isinstance(table, dict):
                raise ValueError(f"{name} must be a table, such as [database]")
            category = self.categories[name] = _category(name, table, self.categories.get(name, Category(name)))
            for ecosystem in sorted(table.keys() - {"one", "cues", "store"}):
                use = Use(category, "" if ecosystem == _ANY_ECOSYSTEM else ecosystem)
                for member in _items(table[ecosystem], ",", f"[{name}] {ecosystem}"):
                    self._add_member(member, use, first)
            self._refresh(category)

    def _add_member(self, member: str, use: Use, first: bool) -> None:
        spellings = [spelling for spelling in map(str.strip, member.split("|")) if spelling.strip(_ORDINARY_WORD)]
        if not spellings:
            return
        name = spellings[0].removeprefix(_ORDINARY_WORD)
        technology = self.find(name) or Technology(name)
        technology.uses.insert(0 if first else len(technology.uses), use)
        for spelling in spellings:
            plain = spelling.removeprefix(_ORDINARY_WORD)
            if self.find(plain) is technology:
                continue
            self.spellings[entity_key(plain)] = technology
            if plain != spelling:
                self.ordinary.add(entity_key(plain))
            if plain != technology.name:
                technology.aliases.append(plain)

    def _refresh(self, category: Category) -> None:
        """A user's table may change a built-in category, and so its built-in members."""
        for technology in self.spellings.values():
            for index, use in enumerate(technology.uses):
                if use.category.name == category.name and use.category is not category:
                    technology.uses[index] = Use(category, use.ecosystem)


def _category(name: str, table: Mapping[str, Any], known: Category) -> Category:
    one, store = table.get("one", known.one), table.get("store", known.store)
    if one not in (ALWAYS, OFTEN, NEVER):
        raise ValueError(f'[{name}] one must be "{ALWAYS}", "{OFTEN}" or "{NEVER}"')
    if not isinstance(store, bool):
        raise ValueError(f"[{name}] store must be true or false")
    cues = _items(table.get("cues", ""), r"[\s,]+", f"[{name}] cues")
    return Category(name, one, known.cues.union(map(str.casefold, cues)), store)


def _items(written: object, separator: str, where: str) -> list[str]:
    items = re.split(separator, written) if isinstance(written, str) else written
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"{where} must be text, or a list of texts")
    return [" ".join(item.split()) for item in items if item.strip()]
