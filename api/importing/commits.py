"""What an import of a git history shares with following one."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...extractors.sources.git.history import CommitFact, source_of
from ...extractors.sources.git.objects import Commit
from ...extractors.sources.git.reading import Reading
from ...schema.times import SECOND
from .branches import unlanded_commits
from .revising import Reviser
from .sink import Sink

COLLECTION = "git"


def open_reading(top: Path, sink: Sink, project: str) -> Reading:
    def made_while_paused(commit: Commit) -> bool:
        # Git keeps whole seconds. A rebase changes only the second of these times.
        return any(sink.switch.was_paused(project, at, SECOND) for at in (commit.authored_at, commit.committed_at))

    sink.unlanded |= unlanded_commits(top, sink, project)
    return Reading(top, sink.switch.ignored.__contains__, made_while_paused)


def send_facts(facts: Iterable[CommitFact], reviser: Reviser, sink: Sink, project: str) -> None:
    for draft, commit in facts:
        sink.remember(replace(draft, evidence=reviser.observation_ids.get(source_of(commit))), project)
