"""Which of the things that an import reads belong to a branch that is still there. Of the others git cannot tell."""

from pathlib import Path

from ...extractors.sources.git import landing, objects
from ...extractors.sources.git.history import source_of
from ...schema.times import OPEN, SECOND
from ..branch import is_off_main, log_of, main_lines, note_branch, unlanded_branch
from ..repository import Repository, find_repository
from .sink import Sink


def unlanded_commits(top: Path, sink: Sink, project: str) -> dict[str, str]:
    """The current branch, by the source of each of its commits that no main line has."""
    repository, branch = find_repository(str(top)), unlanded_branch(str(top))
    if not (repository and branch):
        return {}
    mains = landing.called(landing.references(top), main_lines(repository)).values()
    own = objects.rev_list(top, ["HEAD", *(f"^{tip}" for tip in mains)]) if mains else []
    if own:
        _watch(sink, project, repository, branch)
    return {source_of(sha): branch for sha in own}


def unlanded_since(sink: Sink, project: str, root: str, branch: str) -> int:
    """When the branch that now has this name began. OPEN if there is none, or it is a main line."""
    repository = find_repository(root)
    if not (repository and is_off_main(repository, branch) and (log := log_of(repository, branch))):
        return OPEN
    _watch(sink, project, repository, branch)
    return int(next(filter(str.isdecimal, log[0].partition("\t")[0].split(" ")[-2:]), 0)) * SECOND


def _watch(sink: Sink, project: str, repository: Repository, branch: str) -> None:
    if not (sink.dry_run or sink.switch.refusal(project, repository.top)):
        note_branch(sink.client.home, project, repository, branch)
