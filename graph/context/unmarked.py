"""The material for context, less what a person marked as wrong or unhelpful."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...schema.rows import FactRow
from ..queries.material import Found, Library, Reader, Source

if TYPE_CHECKING:
    from .kept_out import Mark


class Unmarked:
    """A `Library`. What is marked takes no part in the choice, so the next best has its chance."""

    def __init__(self, library: Library, marks: Sequence[Mark]) -> None:
        self._library = library
        self._out = {each for mark in marks for each in (*mark["ids"], *mark["echoes"])}

    def search(self, prompt: str, terms: Sequence[str], reader: Reader, by_meaning: bool) -> Found:
        found = self._library.search(prompt, terms, reader, by_meaning)
        passages = [
            each
            for each in found.passages
            if self._out.isdisjoint((each.match.source, each.match.record, each.fact and each.fact["id"]))
        ]
        return found._replace(passages=passages)

    def sources(self, ids: Sequence[str], reach: Mapping[str, int]) -> list[Source]:
        return [
            each._replace(later=self._ids(each.later), successors=self._facts(each.successors))
            for each in self._library.sources(self._ids(ids), reach)
            if each.shown_id not in self._out
        ]

    def naming(self, names: Sequence[str]) -> tuple[list[str], list[FactRow]]:
        ids, facts = self._library.naming(names)
        return self._ids(ids), self._facts(facts)

    def path_rules(self) -> list[FactRow]:
        return self._facts(self._library.path_rules())

    def _ids(self, ids: Iterable[str]) -> list[str]:
        return [each for each in ids if each not in self._out]

    def _facts(self, facts: Iterable[FactRow]) -> list[FactRow]:
        return [fact for fact in facts if fact["id"] not in self._out]


def sparing(reader: Reader, marks: Sequence[Mark]) -> Reader:
    """Excerpts leave out the sentences of marked facts, as they do those that were told before."""
    return reader._replace(told=[*reader.told, *(each for mark in marks for each in mark["echoes"] if ":" in each)])
