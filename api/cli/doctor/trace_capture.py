"""`doctor --trace`: the stages before the outbox, for a text that the daemon does not have."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from ....extractors.redact import redact
from ....extractors.sources.source import READ_ERRORS, Source
from ....graph.home import Home
from ....schema.drafts import ObservationDraft
from ...client import Client
from ...graphql.doctor.check import FAILED, OK, Check
from ...importing.catalogue import all_importers
from ...importing.importer import Importer
from ...importing.sink import Sink
from ...switch import NOT_SHARED, Switch
from .examine import host_checks

_TRACE = "query($project: String!, $text: String!) { trace(project: $project, text: $text) { name status detail fix } }"
_MOST_FILES = 300
_LARGEST_FILE_BYTES = 200_000_000


def follow(home: Home, project: str, text: str) -> list[Check]:
    """The last check is where it stopped."""
    stored = redact(text).strip()
    if not stored:
        return [Check("filter", FAILED, "all of it is marked <private>, and is dropped before anything is stored")]
    client = Client(home)
    if later := client.execute(_TRACE, project=project, text=stored)["trace"]:
        kept = "kept as it was" if stored == text.strip() else f"kept, after redaction, as: {stored}"
        stages = [Check(**each) for each in later]
        arrival = [Check("capture", OK, "it reached the outbox"), Check("filter", OK, kept)]
        return arrival + stages if stages[0].name == "queue" else stages
    for importer, path in _transcripts_with(text.strip()):
        return _from_transcript(client, importer, path, stored)
    if refusal := Switch(home).refusal(project, os.getcwd()):
        return [Check("filter", FAILED, f"nothing is captured here: {refusal}", _resume(project, refusal))]
    hosts = "; ".join(f"{check.name}: {check.detail}" for check in host_checks(home))
    detail = f"no record and no recent transcript holds these exact words, or they were forgotten ({hosts})"
    return [Check("capture", FAILED, detail, f"everwhen recall {quote(stored)} --all-projects")]


def _resume(project: str, refusal: str) -> str | None:
    if refusal == "ignored path":
        return None
    command = "everwhen resume --share" if refusal == NOT_SHARED else "everwhen resume"
    return command + ("" if "everywhere" in refusal else f" --project {quote(project)}")


def _transcripts_with(text: str) -> Iterator[tuple[Importer, Path]]:
    forms = {json.dumps(text, ensure_ascii=ascii_only)[1:-1].lower().encode() for ascii_only in (False, True)}
    files = [
        (path.stat().st_mtime, importer, path)
        for importer in all_importers()
        if importer.recency and importer.read and importer.places
        for place in importer.places()
        for path in (place.rglob("*") if place.is_dir() else [place])
        if path.is_file() and path.stat().st_size < _LARGEST_FILE_BYTES
    ]
    for _, importer, path in sorted(files, key=lambda each: -each[0])[:_MOST_FILES]:
        try:
            content = path.read_bytes().lower()
            if any(form in content for form in forms) and importer.detect(Source(path, named=False)):
                yield importer, path
        except READ_ERRORS:
            continue


class _Watcher(Sink):
    """Sends nothing, and notes what an import would do with the text."""

    def __init__(self, client: Client, text: str) -> None:
        super().__init__(client, dry_run=True)
        self._text = text.casefold()
        self.taken_in: str | None = None
        self.reasons_by_line: dict[int | None, str] = {}

    def observe(self, draft: ObservationDraft, project: str | None = None, line: int | None = None) -> str | None:
        if self._text in draft.text.casefold():
            self.taken_in = project or self.project
        return None

    def skip(self, reason: str, line: int | None = None, count: int = 1) -> None:
        self.reasons_by_line[line] = reason


def _from_transcript(client: Client, importer: Importer, path: Path, text: str) -> list[Check]:
    watcher, source = _Watcher(client, text), Source(path)
    with watcher.reading(source):
        if importer.read:
            importer.read(source, watcher)
    said = Check("capture", OK, f"it is in the {importer.name} transcript {path}")
    if watcher.taken_in is None:
        detail = f"left out: {_reason(watcher, path, text)}"
        return [said, Check("filter", FAILED, detail, f"everwhen remember {quote(text)}")]
    if refusal := watcher.switch.refusal(watcher.taken_in):
        return [said, Check("filter", FAILED, f"left out: {refusal}", _resume(watcher.taken_in, refusal))]
    host = next((check.detail for check in host_checks(client.home) if check.name == importer.name), "not set up")
    detail = f"{said.detail}, but no hook or import brought it in, or it was forgotten ({importer.name}: {host})"
    return [Check("capture", FAILED, detail, f"everwhen import {quote(str(path))}")]


def _reason(watcher: _Watcher, path: Path, text: str) -> str:
    wanted = json.dumps(text, ensure_ascii=False)[1:-1].casefold()
    with path.open(encoding="utf-8", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if number in watcher.reasons_by_line and wanted in line.casefold():
                return watcher.reasons_by_line[number]
    return "it is in a part that is not kept, such as reasoning, a host's notice or a tool's long output"
