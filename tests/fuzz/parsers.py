"""Every parser that is our own, with its samples, in families by the code that they share."""

import contextlib
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from everwhen.api.client import Client
from everwhen.api.hooks.capture import _ENTRY_KINDS
from everwhen.api.hooks.handle import _payload
from everwhen.api.hosts.install.document import Document as Configuration
from everwhen.api.hosts.install.formats.base import Unreadable
from everwhen.api.hosts.install.formats.json_format import JsonFormat
from everwhen.api.hosts.table import ADAPTERS, adapter_of
from everwhen.api.importing.own_section import without_own_section
from everwhen.api.importing.run import plan_paths, run
from everwhen.api.importing.sink import Sink
from everwhen.api.importing.summary import Summary
from everwhen.extractors.globs import covers
from everwhen.extractors.ignored import IgnoredPaths
from everwhen.extractors.redact import redact
from everwhen.extractors.sources import dates
from everwhen.extractors.sources.entries import Dropped, Entry, step_of
from everwhen.extractors.sources.git import history, objects
from everwhen.extractors.sources.git.manifests import read_manifest
from everwhen.extractors.sources.knowledge.collection import read_collection
from everwhen.extractors.sources.knowledge.document import Document
from everwhen.extractors.sources.knowledge.scopes import scope_of
from everwhen.extractors.sources.knowledge.wording import spans_saying
from everwhen.extractors.sources.ledger_markdown import exported_at, read_ledger
from everwhen.extractors.sources.shared.folder import read_files
from everwhen.graph.recall.query import read_query
from everwhen.schema import export_format
from everwhen.schema.errors import BadInput
from everwhen.schema.names import mend
from everwhen.schema.times import OPEN, format_instant, parse_instant

from . import samples
from .mutations import words_in
from .samples import Sample

CHECKOUT = Path(__file__).parents[2]
ZONE = ZoneInfo("Pacific/Kiritimati")


@dataclass
class Parser:
    family: str
    samples: list[Sample]
    # Given a mutated sample and an empty folder.
    read: Callable[[Sample, Path], object]
    # Patterns for the source files whose words the mutations use.
    source: str

    @cached_property
    def words(self) -> list[str]:
        return words_in(path for pattern in self.source.split() for path in CHECKOUT.glob(pattern))


def text_of(sample: Sample) -> str:
    return next(iter(sample.values())).decode("utf-8", "replace")


def check_times(*times: int | None) -> None:
    """A time that cannot be written would fail only when it is sent."""
    for time in times:
        if time not in (None, OPEN):
            format_instant(time)


class CheckingSink(Sink):
    def observe(self, draft, project=None, line=None):
        check_times(draft.at)
        return super().observe(draft, project, line)

    def remember(self, draft, project=None, line=None):
        check_times(draft.said_at, draft.valid_from, draft.valid_to)
        return super().remember(draft, project, line)


def imported(sample: Sample, folder: Path) -> Summary:
    for name, content in sample.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    alone = len(sample) == 1 and "/" not in name
    sink = CheckingSink(Client(), dry_run=True)
    run(plan_paths([folder / name if alone else folder], sink), sink)
    return sink.summary


def export(sample: Sample, folder: Path) -> Summary:
    """With a checksum that fits, or no change would get past that."""
    with contextlib.suppress(ValueError, RecursionError):
        records = [json.loads(line) for line in sample["a.jsonl"].splitlines()]
        sample = {"a.jsonl": b"".join(export_format.encoded(records))}
    return imported(sample, folder)


def documents(sample: Sample, folder: Path) -> None:
    found = [Document(name, without_own_section(text_of({name: sample[name]})), 1, 2) for name in sample]
    for contents in read_collection(found, sample, ZONE, None).contents:
        for claim in contents.claims:
            check_times(claim.draft.said_at, claim.draft.valid_from, claim.draft.valid_to)
    spans_saying(found[0].text, "Never: Force-push to main")
    covers(scope_of(found[0]), "src/api/a.ts")


def ledger(sample: Sample, folder: Path) -> None:
    exported_at(text_of(sample))
    read_files((f".everwhen/{name}", content) for name, content in sample.items()).holding()
    read_ledger(text_of(sample))


def payload(sample: Sample, folder: Path) -> None:
    given, seen = _payload(sample["payload.json"]), set()
    for host in ADAPTERS:
        adapter_of(host).reply(given, "text")
        found = adapter_of(host).read(given)
        if found and found.kind in _ENTRY_KINDS and (found.kind, found.text, found.tool) not in seen:
            seen.add((found.kind, found.text, found.tool))
            fields = {name: getattr(found, name) for name in ("session", "cwd", "tool", "tool_input", "failed")}
            with contextlib.suppress(Dropped):
                step_of(
                    Entry(_ENTRY_KINDS[found.kind], found.text, **fields), host, "/src", IgnoredPaths().__contains__
                )


def date(sample: Sample, folder: Path) -> None:
    text = text_of(sample)
    dates.WRITTEN_DATE.findall(text)
    dates.is_unknown(text)
    with contextlib.suppress(BadInput):
        if dates.time_ago(text, datetime(2026, 1, 31, tzinfo=UTC)):
            return
    with contextlib.suppress(BadInput):
        check_times(parse_instant(text, ZONE))
    period = dates.read_period(text, ZONE)
    check_times(period.start, period.end)


def commit(sample: Sample, folder: Path) -> None:
    """Whatever git can be made to hold, as git then prints it."""

    def git(*arguments: str, given: bytes = b"") -> bytes:
        return subprocess.run(["git", *arguments], cwd=top, input=given, capture_output=True, check=True).stdout.strip()

    def write(kind: str, content: bytes) -> bytes:
        return git("hash-object", "-w", "--literally", "--stdin", "-t", kind, given=content)

    top = folder
    git("init", "--bare", "--template=")
    name = sample["commit"][-12:].replace(b"\0", b"").replace(b"/", b"") or b"a"
    tree = write("tree", b"100644 %s\0%s" % (name, b"\1" * 20))
    commits = objects.show(top, [write("commit", b"tree %s\n%s" % (tree, sample["commit"])).decode()])
    for contents in history.read_commits(commits):
        check_times(contents.changed_at, contents.observations[0].at)
    list(history.file_facts(history.main_line(commits), ()))


def configuration(sample: Sample, folder: Path) -> None:
    with contextlib.suppress(Unreadable):
        file = Configuration(text_of(sample), JsonFormat(strict=False))
        file.append(("hooks", "Stop"), {"command": "a"})
        file.put(("servers", "a"), {"command": "a"})
        file.remove(("hooks", "Stop", 0))


_SOURCES = "extractors/sources"
_STEPS = f"{_SOURCES}/notices.py {_SOURCES}/tool_calls.py {_SOURCES}/outcomes.py {_SOURCES}/values.py"
_document = partial(Parser, "documents", read=documents, source=f"{_SOURCES}/knowledge/*.py")
PARSERS = {
    "markdown": _document(samples.PAGES),
    "instructions": _document(samples.INSTRUCTIONS),
    "decision-records": _document(samples.RECORDS),
    "ledger": _document(samples.LEDGERS, read=ledger, source=f"{_SOURCES}/ledger_*.py"),
    **{
        host: Parser("sessions", samples.sessions(host), imported, f"{_SOURCES}/{host.replace('-', '_')}.py {_STEPS}")
        for host in ("claude-code", "codex", "cursor", "gemini-cli", "hermes", "opencode", "pi")
    },
    "hook-payloads": Parser("sessions", samples.PAYLOADS, payload, f"api/hosts/adapters/*.py api/hosts/*.py {_STEPS}"),
    **{tool: Parser("stores", own, imported, f"{_SOURCES}/peers/{tool}*.py") for tool, own in samples.PEERS.items()},
    "export": Parser("stores", samples.EXPORTS, export, "schema/export_format.py api/importing/formats/export.py"),
    "tables": Parser("tables", samples.TABLES, imported, f"{_SOURCES}/tables/*.py"),
    "dates": Parser("tables", samples.DATES, date, f"{_SOURCES}/dates.py"),
    "manifests": Parser(
        "git", samples.MANIFESTS, lambda sample, _: read_manifest(*next(iter(sample.items()))), f"{_SOURCES}/git/m*.py"
    ),
    "commits": Parser("git", samples.COMMITS, commit, f"{_SOURCES}/git/history.py {_SOURCES}/wrapping.py"),
    "query": Parser(
        "text",
        samples.QUERIES,
        lambda sample, _: read_query(mend(text_of(sample)), ["Dana", "root"], ZONE),
        "graph/recall/query.py",
    ),
    "masking": Parser(
        "text",
        samples.SECRETS,
        lambda sample, _: redact(text_of(sample)),
        "extractors/redact.py extractors/assignments.py extractors/secret*/*.py extractors/mask*/*.py",
    ),
    "host-settings": Parser("text", samples.CONFIGURATIONS, configuration, "api/hosts/install/formats/json*.py"),
}
