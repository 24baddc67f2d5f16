"""Loads spaCy while Neo4j starts, so that the first write does not wait for it."""

import threading
from collections.abc import Callable

from ..runtime import Runtime


def start(runtime: Runtime) -> Callable[[], None]:
    problems: list[str] = []

    def warm() -> None:
        extractor = runtime.backend.models.extractor()
        problems.extend(filter(None, [extractor.lexicon_problem]))
        extractor.warm()

    def notices() -> list[str]:
        return [f"{problem} Until then only the built-in lexicon is used." for problem in problems]

    runtime.notice_sources.append(notices)
    threading.Thread(target=warm, name="load-extractor", daemon=True).start()
    return lambda: runtime.notice_sources.remove(notices)
