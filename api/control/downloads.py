"""Filling the cache in the foreground, where a person can watch."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from functools import partial

from ...graph import settings
from ...graph.home import Home
from ...graph.server import jars
from ...schema.errors import SetupError
from ...schema.settings import Embedding, Extraction, Neo4j


def fetch_what_a_start_needs(home: Home) -> None:
    """The daemon would fetch the jars itself, but in silence."""
    if not settings.load(home, Neo4j).uri and not jars.look_complete(home, jars.server_jars()):
        fetch_jars(home, jars.locked_jars())
        if sys.stderr.isatty():
            fetch_models(home)  # The daemon reports one that is missing.


def fetch_models(home: Home) -> list[str]:
    """Says why, for each model that could not be had. The hub's client shows its own progress bars."""
    from ...extractors import embed, spacy_model
    from ...extractors.facts.judge.base import base_files

    failures = []
    for fetch in (
        partial(embed.fetch_model, home.cache, settings.load(home, Embedding)),
        partial(base_files, home.cache),
        partial(spacy_model.fetch, home.cache, settings.load(home, Extraction).spacy_model),
    ):
        try:
            fetch()
        except SetupError as error:
            failures.append(str(error))
    return list(dict.fromkeys(failures))


def fetch_jars(home: Home, wanted: Sequence[jars.Jar]) -> int:
    with _progress_bar("Neo4j and browser libraries") as on_progress:
        return jars.fetch(home, wanted, on_progress)


@contextlib.contextmanager
def _progress_bar(title: str) -> Iterator[jars.OnProgress]:
    """Shows nothing until there is something to fetch, and one line where there is no terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (title, BarColumn(), DownloadColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    progress = Progress(*columns, console=console, redirect_stdout=False)

    def show(done: int, total: int) -> None:
        if not progress.task_ids:
            progress.add_task(title, total=total)
            if console.is_terminal:
                progress.start()
            else:
                print(f"Fetching {title} ({total / 1e6:.0f} MB)...", file=sys.stderr, flush=True)
        progress.update(progress.task_ids[0], completed=done)

    try:
        yield show
    finally:
        if progress.live.is_started:
            progress.stop()
