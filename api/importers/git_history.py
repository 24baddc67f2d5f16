"""A git repository's history."""

from dataclasses import replace

import click

from ...extractors.sources.git import command, history
from ...extractors.sources.git.dependencies import MANIFEST_PATHS, dependency_facts
from ...extractors.sources.source import Source
from ..importing.importer import Importer
from ..importing.revising import Reviser
from ..importing.sink import Sink

DEFAULT_COMMITS = 5_000


def _detect(source: Source) -> bool:
    """Only the repository that was named: those inside it are other people's, or worktrees of the same."""
    if not (source.is_folder and source.named):
        return False
    return (source.path / ".git").exists() or (
        (source.path.suffix == ".git" or source.path.name == ".git") and (source.path / "HEAD").is_file()
    )


def _read(source: Source, sink: Sink) -> None:
    top, limit = source.path, sink.options.get("max_commits") or DEFAULT_COMMITS
    if not command.has_commits(top):
        sink.skip("repository with no commits")
        return
    commits = command.log(top, "--find-renames", "--date-order", f"--max-count={limit + 1}")
    if len(commits) > limit:
        sink.warn(f"Only the newest {limit:,} commits were read. --max-commits reads more.")
        del commits[limit:]
    present = command.names(command.git(top, "ls-tree", "-r", "-z", "--name-only", "HEAD"))
    # Dependencies are followed from the first commit, or the oldest ones would be missing.
    edits = history.in_order(command.log(top, "--first-parent", "--no-renames", paths=MANIFEST_PATHS)[::-1])
    blobs = command.blobs(top, (change.blob for commit in edits for change in commit.changes))
    facts = [
        *history.revert_facts(commits),
        *history.file_facts(history.main_line(commits), present),
        *dependency_facts(edits, blobs),
    ]

    project = sink.project_for(top.resolve())
    reviser = Reviser(sink, project, "git")
    reviser.revise(history.read_commits(commits))
    for draft, commit in facts:
        sink.remember(replace(draft, evidence=reviser.observation_ids.get(history.source_of(commit))), project)


importer = Importer(
    "git",
    "A git repository's commits, renames, reverts and dependency changes",
    _detect,
    _read,
    takes_whole_folder=False,
    options=[
        click.Option(
            ["--max-commits"],
            type=click.IntRange(min=1),
            metavar="N",
            help=f"Read this many of a repository's newest commits. Default: {DEFAULT_COMMITS}.",
        )
    ],
)
