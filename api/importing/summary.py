"""What an import took and what it left, and why."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from ...extractors.sources.sizes import TooLarge
from ...extractors.sources.source import Source

PLACES_PER_REASON = 5
# The kind under which records are counted that their source no longer holds.
REPLACED = "replaced records"


@dataclass
class Summary:
    dry_run: bool = False
    # Sources by format.
    sources: Counter[str] = field(default_factory=Counter)
    # Records by kind, such as "observations".
    taken: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    projects: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    places: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    cut: int = 0
    warnings: list[str] = field(default_factory=list)
    # Sources that could not be read to their end.
    failures: list[str] = field(default_factory=list)

    def skip(self, reason: str, place: str | None = None, count: int = 1) -> None:
        self.skipped[reason] += count
        if place and len(self.places[reason]) < PLACES_PER_REASON and place not in self.places[reason]:
            self.places[reason].append(place)

    def fail(self, source: Source, error: Exception) -> None:
        """A file that is too large and merely lay in a folder is no failure."""
        if isinstance(error, TooLarge) and not source.named:
            self.skip("file too large", str(source.path))
            self.warnings.append(f"{source.path}: {error}, so it was skipped.")
        elif isinstance(error, RecursionError):
            self.failures.append(f"{source.path}: It is nested too deeply.")
        else:
            self.failures.append(f"{source.path}: {error}")

    def as_json(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "sources": dict(+self.sources),
            "taken": dict(+self.taken),
            "known": dict(+self.known),
            "projects": dict(+self.projects),
            "cut": self.cut,
            "skipped": [
                {"reason": reason, "count": count, "at": self.places[reason]}
                for reason, count in self.skipped.most_common()
            ],
            "warnings": self.warnings,
            "failures": self.failures,
        }
