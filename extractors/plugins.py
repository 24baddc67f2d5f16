"""The seam for extractors. Ours and other packages' have the same shape, and the same checks on what they return."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import entry_points

from ..schema.drafts import Findings, FoundFact, Mention, ObservationDraft
from ..schema.kinds import FactKind, Role
from ..schema.limits import FACT_CHARS, NAME_CHARS

ENTRY_POINT_GROUP = "everwhen.extractors"
# Takes observations and the names that their project has taught. Returns one `Findings` for each observation.
Extract = Callable[[Sequence[ObservationDraft], Mapping[str, str]], Sequence[Findings]]

_log = logging.getLogger(__name__)


def installed(disabled: Collection[str]) -> dict[str, Extract]:
    found = {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        if entry.name not in disabled:
            try:
                found[entry.name] = entry.load()
            except Exception:
                _log.exception("The extractor %s cannot be loaded, and is left out.", entry.name)
    return found


def run(name: str, extract: Extract, drafts: Sequence[ObservationDraft], names: Mapping[str, str]) -> list[Findings]:
    """A fault costs this extractor's findings in one observation. The observation itself is stored regardless."""
    try:
        return [_checked(name, draft, found) for draft, found in zip(drafts, extract(drafts, names), strict=True)]
    except Exception:
        if len(drafts) > 1:
            return [run(name, extract, [draft], names)[0] for draft in drafts]
        _log.exception("The extractor %s failed on an observation. `everwhen reextract` tries it again.", name)
        return [Findings() for _ in drafts]


def _checked(name: str, draft: ObservationDraft, found: Findings) -> Findings:
    for mention in found.mentions:
        if not isinstance(mention, Mention) or not all(
            isinstance(each, str) for each in (mention.name, *mention.aliases)
        ):
            raise TypeError("a mention must be a Mention whose name and aliases are text")
    facts = found.facts if draft.extract and draft.role != Role.TOOL else []
    return Findings(list(found.mentions), [_checked_fact(name, draft, fact) for fact in facts])


def _checked_fact(name: str, draft: ObservationDraft, fact: FoundFact) -> FoundFact:
    stated = fact.draft
    if not 0 <= fact.span[0] < fact.span[1] <= len(draft.text):
        raise ValueError("a fact's span must lie within the observation")
    if not isinstance(stated.text, str) or not 0 < len(stated.text.strip()) <= FACT_CHARS:
        raise ValueError("a fact needs a text")
    triple = (stated.subject, stated.predicate, stated.object or stated.value)
    if any(triple) and not all(isinstance(part, str) and 0 < len(part.strip()) <= NAME_CHARS for part in triple):
        raise ValueError("a triple needs a subject, a predicate, and an object or a value")
    kind = FactKind(stated.kind or FactKind.FACT)
    return replace(fact, draft=replace(stated, kind=kind, rule=stated.rule or name, said_at=draft.at))
