"""The daemon's log, which rotates under a fixed cap in the home."""

import logging
import os
from logging.handlers import RotatingFileHandler

from ...graph.home import Home

DAEMON_LOG = ("logs", "daemon.log")
FILE_BYTES = 2_000_000
OLDER_FILES = 3
_MESSAGE_CHARS = 20_000


class _Bounded(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return super().format(record)[:_MESSAGE_CHARS]


def start_logging(home: Home, to_terminal: bool) -> None:
    os.makedirs(home.file("logs"), mode=0o700, exist_ok=True)
    handlers: list[logging.Handler] = [
        RotatingFileHandler(home.file(*DAEMON_LOG), "a", FILE_BYTES, OLDER_FILES, "utf-8", errors="replace")
    ]
    if to_terminal:
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(_Bounded("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # Libraries log each request at INFO, and the driver each retry of an outage at WARNING.
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("neo4j").setLevel(logging.ERROR)
    logging.getLogger("everwhen").setLevel(logging.INFO)
    logging.captureWarnings(True)
    # On a full disk, a report about each lost line would only fill another file.
    logging.raiseExceptions = False
