"""What a handler is given: one transaction, in one project, at one recorded time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...extractors.onnx_model import Floats
from ...schema.errors import NotFound
from ...schema.times import OPEN
from ..store.backend import Backend
from ..store.database import Row, Transaction


class MissingTarget(NotFound):
    """If the target turns out to be queued, the event waits for it instead of being parked."""

    def __init__(self, message: str, target_id: str = "") -> None:
        super().__init__(message)
        self.target_id = target_id


@dataclass
class Write:
    transaction: Transaction
    backend: Backend
    project: str
    recorded_at: int
    prepared: Any = None
    # Set by a handler with more to do than fits one transaction: this one commits, and it is called again.
    unfinished: bool = False
    vectors: dict[str, Floats] = field(default_factory=dict)

    def run(self, query: str, /, **parameters: Any) -> list[Row]:
        """`$project`, `$now` (this write's recorded time) and `$OPEN` are bound."""
        return self.transaction.run(
            query, **{"project": self.project, "now": self.recorded_at, "OPEN": OPEN} | parameters
        )

    def each(self, rows: Sequence[object], query: str, /, **parameters: Any) -> list[Row]:
        """Run the query for each `row`; with none, spare the round trip."""
        return self.run("UNWIND $rows AS row " + query, rows=rows, **parameters) if rows else []

    def embed(self, texts: Sequence[str]) -> None:
        """Fill `vectors` with whatever `prepare` did not foresee."""
        self.vectors |= self.backend.models.passage_vectors([text for text in texts if text not in self.vectors])
