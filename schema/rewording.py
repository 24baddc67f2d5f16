"""What a fact keeps when its sentence is edited. Nothing is kept that the new sentence may no longer say."""

import re
from dataclasses import replace

from .bodies import draft_of
from .drafts import FactDraft
from .rows import AssertionRow

_TRIPLE = ("subject", "predicate", "object", "value", "negated", "exclusive", "subject_kind", "object_kind")
_DENIAL = re.compile(r"\b(?:no|not|never|none|nothing|cannot|without|avoid|stop)\b|n['’]t\b", re.IGNORECASE)


def reworded(old: AssertionRow, read: FactDraft) -> FactDraft:
    """`read` is what extraction makes of the new sentence."""
    was, text = draft_of(FactDraft, old), read.text or ""

    def is_left(part: str) -> bool:
        return not _found(part, old["text"]) or bool(_found(part, text))

    triple = _kept_triple(was, text, bool(read.subject)) or read
    return replace(
        FactDraft(text, kind=was.kind, tags=was.tags, tier=was.tier, weight=was.weight),
        **{name: getattr(triple, name) for name in _TRIPLE},
        reason=was.reason if was.reason and is_left(was.reason) else read.reason,
        alternatives=tuple(dict.fromkeys((*filter(is_left, was.alternatives), *read.alternatives))),
        about=tuple(dict.fromkeys((*filter(is_left, was.about), *read.about))),
        session=was.session,
        source=was.source,
    )


def _kept_triple(was: FactDraft, text: str, has_own_triple: bool) -> FactDraft | None:
    before, side = was.text or "", "object" if was.value is None else "value"
    end = getattr(was, side)
    if text.lower() == before.lower():
        # Values are compared exactly, so their letter case is part of the fact.
        spelt = _found(was.value, text) if was.value and was.value in before else None
        return replace(was, value=spelt[0]) if spelt else was
    if not end or len(_DENIAL.findall(text)) != len(_DENIAL.findall(before)):
        return None
    # Extraction knows the other names of a thing, so its own triples are left to it.
    if (was.rule is None or not has_own_triple) and (other := _in_place_of(end, before, text)):
        return replace(was, object=other) if side == "object" else replace(was, value=other)
    return was if not has_own_triple and _found(end, text) and _found(was.subject or "", text) else None


def _in_place_of(name: str, before: str, after: str) -> str | None:
    """The other name, if that is all that has changed."""
    if not (place := _found(name, before)):
        return None
    around = re.fullmatch(f"{re.escape(before[: place.start()])}(.+){re.escape(before[place.end() :])}", after)
    return around[1] if around and 0 < len(around[1].split()) <= len(name.split()) else None


def _found(part: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text, re.IGNORECASE)
