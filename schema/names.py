"""Normal forms. Two names are one entity, and two predicates one, only when these are equal."""

import re
import unicodedata

_SURROGATE = re.compile("[\ud800-\udfff]")

_PREDICATE_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[\s_-]+")


def entity_key(name: str) -> str:
    """Ignores letter case and spacing, and nothing else: `api-v1`, `api-v2`, `C` and `C++` all differ."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def predicate_key(predicate: str) -> str:
    """`dependsOn`, `depends_on` and `Depends on` are one predicate."""
    words = _PREDICATE_BREAK.split(unicodedata.normalize("NFKC", predicate))
    return " ".join(word for word in words if word).casefold() or predicate.strip()


def sentence_key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split()).rstrip(".").casefold()


def mend(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
