"""Ending a program that we started, with whatever it started."""

import subprocess
from contextlib import suppress

import psutil


def end_with_children(process: "subprocess.Popen[bytes]") -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
