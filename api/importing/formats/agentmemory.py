"""Moving in from agentmemory."""

import re

from ....extractors.sources.peers.agentmemory import read_agentmemory
from ....extractors.sources.source import Source
from ..importer import Importer
from ..moving_in import move_in
from ..sink import Sink

_KEY = re.compile(r'"(\w+)"\s*:')
_STANDALONE = re.compile(r'\s*\{\s*"mem:')


def _detect(source: Source) -> bool:
    """By its first keys, so that an export that was cut short is still refused by name."""
    if not source.head.lstrip().startswith("{"):
        return False
    keys = set(_KEY.findall(source.head))
    starts = re.match(r'\s*\{\s*"(version|exportedAt|sessions|memories|observations|summaries|success)"', source.head)
    marks = (
        {"version", "sessions", "memories"},
        {"exportedAt", "sessions", "observationCount"},
        {"memories", "isLatest"},
        {"oversized", "limitBytes"},
    )
    return bool(_STANDALONE.match(source.head) or marks[0] <= keys or (starts and any(mark <= keys for mark in marks)))


def _read(source: Source, sink: Sink) -> None:
    move_in("agentmemory", source, sink, lambda store: read_agentmemory(source.json(), store))


importer = Importer("agentmemory", "An agentmemory export, or its standalone.json", _detect, _read, priority=70)
