"""Where importers put what they read. It filters, cuts, batches and counts, so that no importer has to."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ...extractors.cut import redacted_within
from ...extractors.sources.source import READ_ERRORS, Source
from ...graph.folders import note_folder
from ...graph.settings import zone_of
from ...schema import limits
from ...schema.drafts import FactDraft, ObservationDraft
from ...schema.errors import BadInput, Conflict, NotFound
from ...schema.ids import assertion_id, observation_id
from ..client import Client
from ..project import default_project, root_of
from ..switch import Switch
from .summary import Summary

Draft = ObservationDraft | FactDraft
Item = TypeVar("Item")

# JSON may spend six bytes on a character.
_BATCH_CHARS = limits.REQUEST_BYTES // 7
_CHARS_PER_DRAFT = 100


class Sink:
    """Every draft needs a `key` that follows from its source: that is what makes a second import add nothing.

    Drafts are sent in the order given, except that a batch's observations go before its facts.
    """

    def __init__(
        self,
        client: Client,
        project: str | None = None,
        since: int | None = None,
        dry_run: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        # For writes other than observations and facts. Check `dry_run` and `admits`, and `flush`, before using it.
        self.client = client
        self.named_project = project
        self.since = since
        self.dry_run = dry_run
        self.options = options or {}
        self.summary = Summary(dry_run)
        self.switch = Switch(client.home)
        # The sources that may be anybody's: see `strays.py`.
        self.strays: set[Path] = set()
        self._path: Path | None = None
        self._batches: dict[tuple[bool, str], list[tuple[Draft, str | None]]] = defaultdict(list)
        self._waiting = self._waiting_chars = 0
        self._seen: set[str] = set()
        self._projects: dict[str, str] = {}
        # By source, the branch of each commit that no main line has yet. The source of its facts adds `:PATH`.
        self.unlanded: dict[str, str] = {}

    @cached_property
    def zone(self) -> tzinfo | None:
        """The zone in which to read times that have none."""
        return zone_of(self.client.home)

    @property
    def project(self) -> str:
        """The one named with `--project`, else that of the current folder."""
        return self.project_for(os.getcwd())

    def project_for(self, folder: str | Path) -> str:
        """The one named with `--project`, else that of `folder`."""
        if self.named_project is not None:
            return self.named_project
        if (folder := str(folder)) not in self._projects:
            self._projects[folder] = default_project(folder, self.client.home)
            if not self.dry_run and os.path.isdir(folder) and not self.switch.refusal(self._projects[folder], folder):
                note_folder(self.client.home, self._projects[folder], root_of(os.path.abspath(folder)))
        return self._projects[folder]

    def observe(self, draft: ObservationDraft, project: str | None = None, line: int | None = None) -> str | None:
        """Returns the id that it has in the graph, or None if it was skipped."""
        if len(draft.text) * 4 > limits.OBSERVATION_BYTES:
            text = redacted_within(draft.text)
            self.summary.cut += text.endswith(" characters]")
            draft = dataclasses.replace(draft, text=text)
        if not draft.text.strip():
            self.skip("no text", line)
            return None
        return self._add(draft, project or self.project, draft.at, line)

    def remember(self, draft: FactDraft, project: str | None = None, line: int | None = None) -> str | None:
        """Returns the id that it has in the graph, or None if it was skipped."""
        return self._add(draft, project or self.project, draft.said_at, line)

    def admits(self, project: str, at: int | None = None) -> bool:
        """Whether a record passes the off switch and `--since`. If not, it is counted as skipped."""
        if refusal := self.switch.refusal(project):
            self.summary.skip(refusal, project)
            return False
        if self.since is not None and at is not None and at < self.since:
            self.summary.skip("older than --since")
            return False
        return True

    def count(self, kind: str, project: str, taken: int = 0, known: int = 0) -> None:
        """Count records that were written through `client`. `kind` is a plural, such as "tasks"."""
        self.summary.taken[kind] += taken
        self.summary.known[kind] += known
        self.summary.projects[project] += taken

    def skip(self, reason: str, line: int | None = None, count: int = 1) -> None:
        """Skips are counted by reason, so keep it short and the same for like cases."""
        self.summary.skip(reason, self._place(line), count)

    def warn(self, message: str, line: int | None = None) -> None:
        place = self._place(line)
        self.summary.warnings.append(f"{place}: {message}" if place else message)

    @contextmanager
    def reading(self, source: Source) -> Iterator[None]:
        """Within it, skips name this source, and a fault in the source is reported and ends only the block."""
        outer, self._path = self._path, source.path
        try:
            yield
            if source.damage:
                raise BadInput(f"It could be read only in part: {source.damage}")
        except (BadInput, *READ_ERRORS) as error:
            self.summary.fail(source, error)
        finally:
            self._path = outer
            source.release()

    def flush(self) -> None:
        """Hand all that waits to the outbox."""
        batches, self._batches = self._batches, defaultdict(list)
        self._waiting = self._waiting_chars = 0
        for (_, project), batch in sorted(batches.items(), key=lambda item: item[0][0]):
            self._send(project, batch)

    def _add(self, draft: Draft, project: str, at: int | None, line: int | None) -> str | None:
        if draft.key is None:
            raise ValueError("An imported draft needs a key.")
        if not self.admits(project, at):
            return None
        is_fact = isinstance(draft, FactDraft)
        record_id = (assertion_id if is_fact else observation_id)(project, draft.key)
        if record_id in self._seen:
            self.count(_kind(draft), project, known=1)
            return record_id
        self._seen.add(record_id)
        if branch := self.unlanded.get(":".join((draft.source or "").split(":")[:2])):
            draft = dataclasses.replace(draft, branch=branch, unlanded=True)
        chars = _chars(draft)
        if self._waiting == limits.INPUTS_PER_MUTATION or self._waiting_chars + chars > _BATCH_CHARS:
            self.flush()
        self._batches[is_fact, project].append((draft, self._place(line)))
        self._waiting += 1
        self._waiting_chars += chars
        return record_id

    def _send(self, project: str, batch: list[tuple[Draft, str | None]]) -> None:
        drafts: list[Any] = [draft for draft, _ in batch]
        write = self.client.remember if isinstance(drafts[0], FactDraft) else self.client.observe
        try:
            known = 0 if self.dry_run else len(write(project, drafts, wait=False, bulk=True, keep_existing=True).known)
        except (BadInput, Conflict, NotFound) as error:
            # One bad input refuses the whole mutation, so halve the batch until it stands alone.
            if len(batch) == 1:
                self.summary.skip(f"refused: {error}", batch[0][1])
            else:
                self._send(project, batch[: len(batch) // 2])
                self._send(project, batch[len(batch) // 2 :])
        else:
            self.count(_kind(drafts[0]), project, len(drafts) - known, known)

    def _place(self, line: int | None) -> str | None:
        if self._path is None:
            return None
        return str(self._path) if line is None else f"{self._path}:{line}"


def batched(items: Iterable[Item], size_of: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """As many as one mutation takes, with sizes that add up to `most`. A larger item goes alone."""
    batch: list[Item] = []
    total = 0
    for item in items:
        total += (size := size_of(item))
        if batch and (len(batch) == limits.INPUTS_PER_MUTATION or total > most):
            yield batch
            batch, total = [], size
        batch.append(item)
    if batch:
        yield batch


def _kind(draft: Draft) -> str:
    return "facts" if isinstance(draft, FactDraft) else "observations"


def _chars(draft: Draft) -> int:
    values = (getattr(draft, field.name) for field in dataclasses.fields(draft))
    texts = (text for value in values for text in (value if isinstance(value, tuple) else (value,)))
    return _CHARS_PER_DRAFT + sum(len(text) for text in texts if isinstance(text, str))
