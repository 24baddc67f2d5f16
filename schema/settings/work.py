from dataclasses import dataclass


@dataclass(frozen=True)
class Work:
    """The ledger's size, and the bounds of a goal's loop."""

    # What the approved facts of a project should fit in. They lead every brief; a warning comes at 80%.
    ledger_tokens: int = 1000
    # A goal is aborted after this many iterations.
    max_iterations: int = 12
    # A goal is blocked after this many failed verifications in a row.
    max_failures: int = 3

    def __post_init__(self) -> None:
        if min(self.ledger_tokens, self.max_iterations, self.max_failures) < 1:
            raise ValueError("ledger_tokens, max_iterations and max_failures must be at least 1.")
