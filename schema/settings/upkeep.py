from dataclasses import dataclass


@dataclass(frozen=True)
class Upkeep:
    """How memories age. Nothing here erases anything: see `[retention]` for that."""

    # The share of its weight that a memory keeps for each day since it was last confirmed. 1: no decay.
    decay_per_day: float = 0.995
    # How long a note in the working tier lasts.
    working_hours: float = 24
    # Consolidate, and apply retention if that is on, once nothing was written for this long. 0: only on request.
    idle_minutes: float = 15
    # Related sessions are folded into one summary once they are this old.
    fold_after_days: float = 30

    def __post_init__(self) -> None:
        if not 0 < self.decay_per_day <= 1:
            raise ValueError("decay_per_day must be above 0 and at most 1.")
        if not 0 < self.working_hours <= 24 * 366:
            raise ValueError("working_hours must be above 0 and at most a year.")
        for name in ("idle_minutes", "fold_after_days"):
            if not 0 <= getattr(self, name) <= 1e6:
                raise ValueError(f"{name} must be from 0 to 1000000.")
