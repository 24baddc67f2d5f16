"""The keys that group assertions. None depends on the project, so they survive a rename and line up with `@user`."""

from .ids import digest
from .limits import NAME_CHARS
from .names import entity_key, sentence_key
from .times import OPEN

_ORDINAL_DIGITS = 20


def triple_slot(subject_key: str, predicate_key: str) -> str:
    return digest("triple", subject_key, predicate_key)


def sentence_slot(text: str) -> str:
    return digest("sentence", sentence_key(text))


def object_identity(object_key: str | None, value: str | None) -> str:
    """Values are compared exactly, entities by key. A sentence has no object."""
    if value is not None:
        return f"value:{value}"
    return "" if object_key is None else f"entity:{object_key}"


def value_key(value: str) -> str:
    """The form under which a search by object finds a plain value."""
    return entity_key(value[:NAME_CHARS])


def claim_key(slot: str, identity: str, negated: bool) -> str:
    """Equal for assertions that state the same thing under the same names."""
    return digest(slot, identity, str(negated))


def ordinal(valid_from: int, fact_id: str = "") -> str:
    """Sorts versions by start and then id, as one indexed value that a cursor can hold."""
    return f"{valid_from + OPEN:0{_ORDINAL_DIGITS}d}{fact_id}"
