"""What a person sees of an import: the offer, the progress and the summary."""

import contextlib
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from ...schema.errors import BadInput, DaemonUnavailable, GraphUnavailable
from ..importing.plan import Changes, Job
from ..importing.run import plan_paths, plan_this_machine, run
from ..importing.sink import Sink
from ..importing.summary import REPLACED, Summary
from .showing import unless_said_before
from .terminal import dim, note, plain, print_json, progress

_WATCH_SECONDS = 2
_LONGEST_WATCH_SECONDS = 120
_SHOWN = 10


class ImportRun:
    def __init__(self, new_sink: Callable[[], Sink], paths: Sequence[Path], format_name: str | None, as_json: bool):
        self._new_sink, self._paths, self._format_name, self._as_json = new_sink, paths, format_name, as_json

    def once(self, ask: bool, changes: Changes | None = None) -> Summary:
        sink = self._new_sink()
        jobs = self._plan(sink, changes)
        if not self._paths and jobs and ask and not self._offer(jobs):
            if self._as_json:
                print_json({**sink.summary.as_json(), "found": _sources_by_format(jobs)})
            raise SystemExit(0)
        try:
            with progress() as show:
                run(jobs, sink, lambda done: show("Reading", done, len(jobs)))
                if jobs and not sink.dry_run:
                    _wait_until_searchable(sink, show)
        except GraphUnavailable as error:
            sink.summary.warnings.append(str(error))
        if self._as_json:
            print_json(sink.summary.as_json())
        else:
            _print_summary(sink.summary)
        for failure in sink.summary.failures:
            note(plain(f"Error: {failure}"))
        return sink.summary

    def watch(self, ask: bool) -> None:
        changes = Changes()
        self.once(ask and sys.stdin.isatty(), changes)
        note("Watching for changes. Press Ctrl+C to stop.")
        with contextlib.suppress(KeyboardInterrupt):
            busy_seconds = 0.0
            while True:
                # A changed file is read whole, so a large one that keeps changing must not keep a core busy.
                time.sleep(max(_WATCH_SECONDS, min(busy_seconds * 4, _LONGEST_WATCH_SECONDS)))
                started = time.process_time()
                self._take_changes(changes)
                busy_seconds = time.process_time() - started

    def _take_changes(self, changes: Changes) -> None:
        sink = self._new_sink()
        try:
            run(self._plan(sink, changes), sink)
        except (DaemonUnavailable, BadInput) as error:
            note(plain(f"{error} Trying again."))
            changes.forget()
        for failure in sink.summary.failures:
            note(plain(f"Error: {failure}"))
        if +sink.summary.taken:
            line = f"{time.strftime('%H:%M:%S')} {_outcome(sink.summary)}"
            click.echo(json.dumps(sink.summary.as_json()) if self._as_json else line)

    def _plan(self, sink: Sink, changes: Changes | None) -> list[Job]:
        if self._paths:
            return plan_paths(self._paths, sink, self._format_name, changes)
        return plan_this_machine(sink, self._format_name, changes)

    def _offer(self, jobs: Sequence[Job]) -> bool:
        note("Found on this machine:")
        for name, count in _sources_by_format(jobs).items():
            note(f"  {name}: {_counted(count, 'files')}")
        if sys.stdin.isatty():
            return click.confirm("Import them?", default=True, err=True)
        note("Nothing was imported. Add --yes to import them, or name paths.")
        return False


def _sources_by_format(jobs: Sequence[Job]) -> dict[str, int]:
    return dict(Counter(importer.name for importer, sources in jobs for _ in sources))


def _wait_until_searchable(sink: Sink, show: Callable[[str, int, int], None]) -> None:
    total = sink.summary.taken.total()
    if total or sink.summary.known.total():
        try:
            sink.client.wait_until_applied(lambda pending: show("Indexing", max(total - pending, 0), total))
            status = sink.client.execute("{ status { parked notices } }")["status"]
        except DaemonUnavailable:
            sink.warn("All of it is stored, but the daemon stopped answering. It is indexed when the daemon next runs.")
            return
        sink.summary.warnings += status["notices"]
        if parked := status["parked"]:
            sink.warn(f"The graph refused {_counted(parked, 'writes')}, now or earlier. See `everwhen status`.")


def _print_summary(summary: Summary) -> None:
    if +summary.sources:
        formats = ", ".join(f"{count:,} {name}" for name, count in (+summary.sources).most_common())
        click.echo(f"Read {_counted(summary.sources.total(), 'sources')}: {formats}.")
        click.echo(_outcome(summary))
    else:
        click.echo("Found nothing to import. `everwhen import --help` lists the formats.")
    for project, count in (+summary.projects).most_common():
        click.echo(plain(f"  {count:>7,}  in {project}"))
    if +summary.known:
        click.echo(f"Already known: {_amounts(summary.known)}.")
    if summary.cut:
        click.echo(f"Cut to the size limit: {summary.cut:,}.")
    if summary.skipped:
        click.echo("Skipped:")
    for reason, count in summary.skipped.most_common(_SHOWN * 2):
        places = summary.places[reason]
        click.echo(plain(f"  {count:>7,}  {reason}") + (dim(plain(f"  ({places[0]})")) if places else ""))
    warnings = unless_said_before(summary.warnings)
    for warning in warnings[:_SHOWN]:
        note(plain(f"Warning: {warning}"))
    if len(warnings) > _SHOWN or len(summary.skipped) > _SHOWN * 2:
        note("There is more; --json lists it all.")


def _outcome(summary: Summary) -> str:
    new = summary.taken.copy()
    replaced = new.pop(REPLACED, 0)
    imported = f"{'Would import' if summary.dry_run else 'Imported'} {_amounts(new) or 'nothing new'}."
    return f"{imported} Replaced {_counted(replaced, 'outdated records')}." if replaced else imported


def _amounts(counts: Counter[str]) -> str:
    return ", ".join(_counted(count, kind) for kind, count in counts.most_common() if count)


def _counted(count: int, plural: str) -> str:
    singular = plural[:-3] + "y" if plural.endswith("ies") else plural.removesuffix("s")
    return f"{count:,} {singular if count == 1 else plural}"
