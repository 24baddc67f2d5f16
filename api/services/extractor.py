"""Loads spaCy while Neo4j starts, so that the first write does not wait for it."""

import logging
import threading
from collections.abc import Callable

from ...schema.errors import SetupError
from ..runtime import Runtime

log = logging.getLogger(__name__)


def start(runtime: Runtime) -> Callable[[], None]:
    def warm() -> None:
        try:
            runtime.backend.models.extractor().warm()
        except SetupError as error:
            log.warning("%s", error)

    threading.Thread(target=warm, name="load-extractor", daemon=True).start()
    return lambda: None
