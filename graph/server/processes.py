"""Telling whether a process lives, and ending it, also when it is not our child."""

import contextlib
import subprocess
import sys
import time
from typing import Any

import psutil


def is_alive(process: psutil.Process) -> bool:
    try:
        # On Linux the first thread turns into a zombie while the others still hold the process's files and ports.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


def wait_until_gone(process: psutil.Process, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while is_alive(process):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True


def end(process: psutil.Process, grace_seconds: float) -> None:
    """Ask first, then kill."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process.resume()  # A frozen process would not hear the request.
        process.terminate()
        if not wait_until_gone(process, grace_seconds):
            process.kill()
            wait_until_gone(process, 10)


def detached() -> dict[str, Any]:
    """Arguments for `Popen` that keep a child out of reach of the terminal's Ctrl-C and hang-up."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}
