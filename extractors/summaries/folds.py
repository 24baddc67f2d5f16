"""Which old sessions belong together, and the summary that stands for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .layers import parts_of
from .session import Digest, Line

# A session is compared with this many before it, which keeps the work linear.
_NEIGHBOURS = 20
_MOST_SESSIONS = 8
_COMPARED_FILES = 8
_LEAST_SHARED = 2
_LEAST_OVERLAP = 0.4
_TOPICS = 6
_LINES = {"Asked": 1, "Said": 1, "Decided": 2, "Changed": 2, "Left": 1}


@dataclass(frozen=True)
class Fold:
    text: str
    quoted: Sequence[Line]


def related_groups(order: Sequence[str], digests: Mapping[str, Digest]) -> list[list[str]]:
    """`order` has every session by start, and `digests` those that may be folded.

    A session is compared with the first of each group alone, so what is left over would form no group the next time.
    """
    groups: dict[str, list[str]] = {}
    for place, key in enumerate(order):
        if key in digests:
            near = order[max(place - _NEIGHBOURS, 0) : place]
            firsts = [each for each in near if each in groups and len(groups[each]) < _MOST_SESSIONS]
            overlap, first = max(((_overlap(digests[key], digests[each]), each) for each in firsts), default=(0, key))
            groups.setdefault(first if overlap >= _LEAST_OVERLAP else key, []).append(key)
    return [group for group in groups.values() if len(group) > 1]


def _overlap(one: Digest, other: Digest) -> float:
    pairs = [(one.topics, other.topics), (one.files[:_COMPARED_FILES], other.files[:_COMPARED_FILES])]
    shares = [
        shared / min(len(mine), len(theirs))
        for mine, theirs in pairs
        if (shared := len(set(mine) & set(theirs))) >= _LEAST_SHARED
    ]
    return max(shares, default=0)


def fold_of(digests: Sequence[Digest]) -> Fold:
    topics = dict.fromkeys(topic for digest in digests for topic in digest.topics)
    common = sorted(topics, key=lambda topic: -sum(topic in digest.topics for digest in digests))[:_TOPICS]
    lines = [f"{len(digests)} sessions" + (f" about {', '.join(common)}" if common else "")]
    quoted: list[Line] = []
    for name, most in _LINES.items():
        current = [[line for line in parts_of(digest)[name] if not line.outdated] for digest in digests]
        # What an earlier session left open, a later one may have done.
        chosen = {line.text: line for each in (current[-1:] if name == "Left" else current) for line in each[:most]}
        lines += [f"{name}:", *(f"- {text}" for text in chosen)] if chosen else []
        quoted += chosen.values()
    return Fold("\n".join(lines), quoted)
