"""What a caller asks of recall."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import tzinfo

from ...schema.kinds import Lane
from .scope import RecallFilter


@dataclass(frozen=True)
class Question:
    """Projects go by their stored names."""

    project: str
    text: str
    also: tuple[str, ...] = ()
    limit: int = 10
    valid_at: int | None = None
    known_at: int | None = None
    wanted: RecallFilter = field(default_factory=RecallFilter)
    lanes: Collection[Lane] = tuple(Lane)
    zone: tzinfo | None = None
    # Also work out the cosine of the hits that only their words found.
    all_cosines: bool = False
    # Leave out the prompt that the caller is working on, if the text repeats it.
    without_asking_prompt: bool = False
    # As in `View`.
    among_equals: bool = False
    branch: str | None = None
