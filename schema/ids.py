"""Record ids: a prefix that names the kind of record, and a digest of what identifies it."""

from __future__ import annotations

try:  # `hashlib` would also load OpenSSL, which hooks cannot spare the time for.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def digest(*parts: str) -> str:
    joined = "".join(f"{len(part)}:{part}" for part in parts)
    return blake2b(joined.encode("utf-8", "replace"), digest_size=10).hexdigest()


def derived_id(prefix: str, *parts: str) -> str:
    return f"{prefix}_{digest(*parts)}"


def observation_id(project: str, key: str) -> str:
    return derived_id("obs", project, key)


def assertion_id(project: str, key: str) -> str:
    return derived_id("fact", project, key)


def prefix_of(record_id: str) -> str:
    return record_id.partition("_")[0]


def is_id(text: str) -> bool:
    prefix, _, rest = text.partition("_")
    return prefix.isalpha() and len(rest) == 20 and set(rest) <= set("0123456789abcdef")
