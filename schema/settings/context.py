from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    """What agents are told."""

    # The most tokens that the brief at the start of a session takes.
    brief_tokens: int = 1000

    def __post_init__(self) -> None:
        if self.brief_tokens < 0:
            raise ValueError("brief_tokens must not be negative.")
