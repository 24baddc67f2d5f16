"""Markdown and text documents, among them decision records, CLAUDE.md, AGENTS.md and memory folders."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....extractors.sources.source import Source
from ..importer import Importer
from ..sink import Sink

_MARKUP = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc", ".asciidoc")
_RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules")
_NOT_PROSE = re.compile(
    r"(.*[-_.])?(requirements|constraints|cmakelists|robots|licen[cs]e|copying|notices?)([-_.]\w+)?\.\w+", re.IGNORECASE
)
_LARGEST_UNNAMED_TEXT_BYTES = 200_000


def _is_document(source: Source) -> bool:
    if source.is_folder:
        return False
    if source.named:
        bare = not source.suffix and source.name.isupper()
        by_name = source.suffix in (*_MARKUP, ".txt", ".text") or source.name in _RULE_FILES or bare
        return by_name and "\0" not in source.head
    if source.suffix == ".txt":
        # In a folder, most .txt files are data or settings.
        prose = len(re.findall(r"[^\W\d][.?!](?:\s|$)|[。？！]", source.head)) * 1_000 > len(source.head)
        return (
            prose
            and not _NOT_PROSE.fullmatch(source.name)
            and source.path.stat().st_size <= _LARGEST_UNNAMED_TEXT_BYTES
        )
    return (source.suffix in _MARKUP and not re.match(r"(?i)licen[cs]e\b", source.name)) or source.name in _RULE_FILES


def _detect(source: Source) -> bool:
    """A named folder is taken too, to notice the documents that are no longer in it."""
    return source.named if source.is_folder else _is_document(source)


def _read_all(sources: Sequence[Source], sink: Sink) -> None:
    from ..shelves import import_documents

    folders = [source for source in sources if source.is_folder]
    sink.summary.sources[importer.name] -= len(folders)
    import_documents([source for source in sources if not source.is_folder], [each.path for each in folders], sink)
    sink.summary.sources = +sink.summary.sources


def _places() -> Iterator[Path]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    openclaw = Path(os.environ.get("OPENCLAW_STATE_DIR") or Path.home() / ".openclaw")
    yield from sorted(claude.glob("projects/*/memory"))
    for name in ("MEMORY.md", "memory"):
        yield from sorted(openclaw.glob(f"workspace*/{name}"))


importer = Importer(
    "documents",
    "Markdown and text, decision records, CLAUDE.md, AGENTS.md and memory folders",
    _detect,
    read_all=_read_all,
    priority=10,
    takes_whole_folder=False,
    places=_places,
)
