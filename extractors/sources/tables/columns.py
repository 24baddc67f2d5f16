"""The names that people give to the columns of a table of facts."""

import re
from collections.abc import Iterable

_NAMES = {
    "subject": "subject subj entity head s",
    "predicate": "predicate pred relation relationship rel property attribute p",
    "object": "object obj tail target o",
    "value": "value",
    "text": "text fact statement sentence",
    "valid_from": "validfrom from start startdate starttime since begin validat validsince effectivefrom date",
    "valid_to": "validto to end enddate endtime until validuntil invalidat effectiveto",
    "kind": "kind",
    "negated": "negated",
    "exclusive": "exclusive",
    "reason": "reason rationale why",
    "tags": "tags tag labels",
    "confidence": "confidence",
    "weight": "weight",
    "supersedes": "supersedes",
    "key": "key",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
_VAGUE = frozenset({"date", "from", "to", "s", "p", "o", "entity", "target"})


def fields_of(names: Iterable[str]) -> list[str | None]:
    """The field that each column fills. A vague name, such as `date`, gives way to an exact one beside it."""
    plain = [re.sub(r"\(.*\)|[\W_]", "", name.casefold()) for name in names]
    exact = {_FIELD_OF.get(name) for name in plain if name not in _VAGUE}
    return [None if name in _VAGUE and _FIELD_OF[name] in exact else _FIELD_OF.get(name) for name in plain]


def has_triple(fields: Iterable[str | None]) -> bool:
    given = set(fields)
    return {"subject", "predicate"} <= given and bool({"object", "value"} & given)


def describes_facts(fields: Iterable[str | None]) -> bool:
    given = set(fields)
    return has_triple(given) or "text" in given
