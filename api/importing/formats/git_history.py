"""A git repository's history."""

import click

from ....extractors.sources.git import command, history
from ....extractors.sources.source import Source
from ..commits import COLLECTION, open_reading, send_facts
from ..importer import Importer
from ..revising import Reviser
from ..sink import Sink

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
    project = sink.project_for(top.resolve())
    reading = open_reading(top, sink, project)
    commits = reading.newest(limit + 1)
    if len(commits) > limit:
        sink.warn(f"Only the newest {limit:,} commits were read. --max-commits reads more.")
        del commits[limit:]
    for commit in commits:
        if not reading.shows(commit):
            sink.skip(reading.left_out[commit.sha])
    facts = [
        *reading.revert_facts(commits),
        *reading.file_facts(history.main_line(commits)),
        # Dependencies are followed from the first commit, or the oldest ones would be missing.
        *reading.dependency_facts(commits[0].sha),
    ]
    left_out, cut_off = ({history.source_of(sha) for sha in shas} for shas in (reading.left_out, reading.cut_off))
    shown = [each for each in history.read_commits(commits) if each.source not in left_out]
    reviser = Reviser(sink, project, COLLECTION)
    # A full clone may have told more of these.
    reviser.add([each for each in shown if each.source in cut_off])
    reviser.revise([each for each in shown if each.source not in cut_off])
    send_facts(facts, reviser, sink, project)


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
