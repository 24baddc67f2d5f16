"""`everwhen-hook HOST [--home FOLDER]`, with the host's JSON on standard input.

To most hosts an exit status of 2 means "block", so this exits 0 whatever happens, and keeps its faults for the log.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_USAGE = "Usage: everwhen-hook HOST [--home FOLDER] < payload.json\nAgents run this; `everwhen install` sets it up.\n"


def main() -> None:
    try:
        import gc

        gc.disable()
        answer = _answer(sys.argv[1:]).encode("utf-8", "replace")
        while answer:
            answer = answer[os.write(1, answer) :]
    finally:
        # This also skips the interpreter's teardown, which the host would wait for.
        os._exit(0)


def _answer(arguments: Sequence[str]) -> str:
    host, home_path = _parsed(arguments)
    if not host or os.isatty(0):
        os.write(2, _USAGE.encode())
        return ""
    from ...graph.home import Home
    from .faults import Logged
    from .handle import handle

    home = Home(home_path)
    with Logged(home, host):
        return handle(home, host, sys.stdin.buffer.read())
    return ""


def _parsed(arguments: Sequence[str]) -> tuple[str, str | None]:
    host, home, words = "", None, iter(arguments)
    for word in words:
        if word.partition("=")[0] == "--home":
            home = word.partition("=")[2] or next(words, None)
        elif not word.startswith("-"):
            host = host or word
    return host, home


if __name__ == "__main__":
    main()
