"""From the entries of a transcript to observations in the project of the session's folder."""

import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from ...extractors.lesser_maskings import lesser_maskings
from ...extractors.sources.entries import NOTICE, TOOL, Dropped, Entry, Step, step_of
from ...extractors.sources.source import OnBadLine, Source
from ...extractors.sources.values import as_path
from ...graph.outbox.append import now
from ...schema import limits
from ...schema.bodies import draft_of
from ...schema.drafts import ObservationDraft
from ...schema.errors import BadInput
from ...schema.times import SECOND
from ..hooks.imported import note_imported
from ..hooks.notes import notes_path
from ..project import root_of, session_folder
from ..switch import OWN_RUN, is_own_run
from .branches import unlanded_since
from .rewound import retract_facts_of
from .sink import Sink

_BOOKKEEPING_LINES = 20
# A host writes a step to its transcript about when it runs the step's hook.
_HOOK_MAY_FOLLOW = 30 * SECOND
_KNOWN = "query($project: String!, $keys: [String!]!) { knownKeys(project: $project, keys: $keys) }"

Reader = Callable[[Source, OnBadLine], Iterator[Entry]]


def read_transcript(host: str, read: Reader, source: Source, sink: Sink) -> None:
    try:
        _Transcript(host, source, sink).take(read(source, sink.skip))
    except KeyError as column:
        raise BadInput(f"It has no {column}. {host} may have changed its format.") from None


class _Transcript:
    def __init__(self, host: str, source: Source, sink: Sink) -> None:
        self._host, self._source, self._sink = host, source, sink
        self._marks: dict[str, list[str]] = defaultdict(list)
        self._rewound: dict[str, set[str]] = defaultdict(set)
        self._first_folders: dict[str, str] = {}
        # By session, those of the marks that its hooks are to count on from.
        self._settled: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._folder = functools.cache(self._folder_and_root)
        self._unlanded_since = functools.cache(functools.partial(unlanded_since, sink))
        self._is_ignored = functools.cache(sink.switch.ignored.__contains__)

    def take(self, entries: Iterable[Entry]) -> None:
        at, known = None, self._sink.summary.known.total()
        for entry in entries:
            entry.cwd = as_path(entry.cwd)
            entry.at = at = at if entry.at is None else entry.at
            try:
                self._take(entry)
            except Dropped as reason:
                self._sink.skip(str(reason), None if entry.kind == NOTICE else entry.line)
        if not self._sink.dry_run:
            for session, marks in self._settled.items():
                note_imported(self._sink.client.home, session, marks)
        if self._rewound and not self._sink.dry_run:
            self._sink.flush()
            for project, ids in self._rewound.items() if self._sink.summary.known.total() > known else ():
                retract_facts_of(ids, project, self._sink)
        if not self._first_folders:
            self._sink.skip("transcript without messages")
            # A few lines of bookkeeping are a session that was closed at once.
            if self._source.named or len(self._source.head_records) > _BOOKKEEPING_LINES:
                self._sink.warn(f"No message was found. {self._host} may have changed its format.")

    def _take(self, entry: Entry) -> None:
        first = self._first_folders[entry.session] = self._first_folders.get(entry.session) or entry.cwd
        if is_own_run(first):
            raise Dropped(OWN_RUN)
        folder, root = self._folder(entry.cwd, first)
        project = self._sink.project_for(folder)
        if entry.cwd and self._is_ignored(entry.cwd):
            raise Dropped("ignored path")
        # Hooks do not count what is said during a pause, so it is not counted here either.
        if entry.at is not None and self._sink.switch.was_paused(project, entry.at):
            raise Dropped("said while paused")
        step = step_of(entry, self._host, root, self._is_ignored)
        step.identity = self._former_identity(step, project) or step.identity
        marks = self._marks[step.identity]
        key = step.key(marks)
        if not step.is_among(marks):
            marks.append(step.mark)
            if not self._hook_may_follow(entry):
                self._settled[entry.session].setdefault(step.identity, []).append(step.mark)
        body = {**step.fields, "key": key, "source": str(self._source.path.absolute())}
        if entry.branch and entry.at is not None and entry.at >= self._unlanded_since(project, root, entry.branch):
            body["unlanded"] = True
        stored = self._sink.observe(draft_of(ObservationDraft, body), project, entry.line)
        if stored and entry.rewound and entry.kind != TOOL:
            self._rewound[project].add(stored)

    def _former_identity(self, step: Step, project: str) -> str | None:
        """A key follows the masked text, so a step may be stored, or forgotten, under one that earlier rules gave."""
        if not step.unmasked or self._sink.dry_run or self._sink.switch.refusal(project):
            return None
        text, identity_of = step.unmasked
        texts = lesser_maskings(text[: limits.OBSERVATION_BYTES])
        identities = {identity_of(each.strip()) for each in texts} - {step.identity}
        by_key = {Step({}, each, step.mark).key(self._marks.get(each, [])): each for each in identities}
        known = self._sink.client.execute(_KNOWN, project=project, keys=list(by_key))["knownKeys"] if by_key else ()
        return by_key[min(known)] if known else None

    def _hook_may_follow(self, entry: Entry) -> bool:
        """In a session that is running, the hook for this very step would otherwise take it for a repeat."""
        is_recent = entry.at is None or entry.at > now() - _HOOK_MAY_FOLLOW
        return is_recent and os.path.exists(notes_path(self._sink.client.home, entry.session))

    def _folder_and_root(self, cwd: str, first: str) -> tuple[str, str]:
        if folder := session_folder(cwd, first):
            return folder, root_of(folder)
        holder = str(self._source.path.absolute().parent)
        if self._sink.named_project is None:
            project = self._sink.project_for(holder)
            self._sink.warn(
                f"It does not say in which folder it ran, so it goes to {project}. --project names another."
            )
        return holder, ""
