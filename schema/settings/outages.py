from dataclasses import dataclass


@dataclass(frozen=True)
class Outages:
    """The outbox, and the fallback that answers while Neo4j does not."""

    # A Neo4j that shows no sign of life is given up on within this time. Raise it for a slow link.
    notice_seconds: float = 2
    # Delivered events are kept this long, to refill a database that was restored from an older backup.
    keep_days: float = 7
    # New writes are refused once the outbox is this large. Delivered events may use an eighth of it.
    outbox_mb: int = 2048
    # The most current facts in the fallback, over all projects.
    fallback_facts: int = 20_000
    # The most recent observations in the fallback, over all projects. What is queued comes on top.
    fallback_observations: int = 5_000

    def __post_init__(self) -> None:
        if self.notice_seconds < 0.5:
            raise ValueError("notice_seconds must be at least 0.5.")
        if self.outbox_mb < 1:
            raise ValueError("outbox_mb must be at least 1.")
        if min(self.keep_days, self.fallback_facts, self.fallback_observations) < 0:
            raise ValueError("keep_days, fallback_facts and fallback_observations must not be negative.")
