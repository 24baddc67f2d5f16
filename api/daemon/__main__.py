"""The process that clients, hooks and service managers start. People run `everwhen serve`."""

import argparse
import os
import sys

from ...graph.home import Home
from ..control.state import read_state, take_home
from ..control.wake import daemon_command


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m everwhen.api.daemon")
    parser.add_argument("--detach", action="store_true", help="leave the process tree of whoever started it")
    parser.add_argument("--lock", type=int, help="an inherited descriptor that holds the home's lock")
    parser.add_argument("--replace", action="store_true", help="first end the running daemon, if it is older")
    arguments = parser.parse_args()
    if arguments.detach:
        _detach()
    home = Home()
    if arguments.replace and (state := read_state(home)) and state.is_outdated():
        from ..control.lifecycle import end_daemon

        end_daemon(state)
    descriptor = take_home(home) if arguments.lock is None else arguments.lock
    if descriptor is not None:
        from .process import run

        os.set_inheritable(descriptor, False)
        run(home, descriptor, to_terminal=False)


def _detach() -> None:
    """An agent's host ends the descendants of its hooks and MCP servers when it quits."""
    if sys.platform != "win32":
        if os.fork():
            os._exit(0)
        # On macOS, system libraries crash in a process that has forked and not started afresh.
        os.execv(sys.executable, [*daemon_command(), *(given for given in sys.argv[1:] if given != "--detach")])


if __name__ == "__main__":
    main()
