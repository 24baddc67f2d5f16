"""What a first touch of each of some files would be told, and what is known of an entity."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

from ..queries.material import Library, Reader
from .ask import Ask
from .compose import Composed, selected, told_of
from .files import for_file, for_names
from .prompts import for_prompt
from .telling import Selection

Each = TypeVar("Each")

_FACTS_SHARE = 0.5


def prefetch(ask: Ask, entity: str | None, files: Sequence[str], budget_tokens: int) -> Composed:
    def select(library: Library) -> Selection:
        parts = [for_file(library, path, Reader()) for path in files]
        if entity is not None:
            parts += [for_names(library, [entity], Reader()), _talk_of(library, entity)]
        facts = {fact["id"]: fact for fact in _in_turns(part.facts for part in parts)}
        chosen = {each.source.id: each for each in _in_turns(part.chosen for part in parts)}
        return Selection(list(facts.values()), list(chosen.values()), rarity=parts[-1].rarity, facts_share=_FACTS_SHARE)

    return told_of(ask, *selected(ask, select), Reader(), budget_tokens, is_whole=False)


def _talk_of(library: Library, name: str) -> Selection:
    """Exchanges are tied only to files and symbols, so those about a service or a tool are searched for."""
    found = for_prompt(library, name, Reader(), gated=False)
    naming = [each for each in found.chosen if any(name.casefold() in t.text.casefold() for t in each.source.turns)]
    return Selection(chosen=naming, rarity=found.rarity)


def _in_turns(lists: Iterable[Sequence[Each]]) -> list[Each]:
    return [each for row in zip_longest(*lists) for each in row if each is not None]
