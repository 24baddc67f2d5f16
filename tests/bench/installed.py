"""Timing a whole process beside `python -c pass`."""

import compileall
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import click

from everwhen import api, extractors, graph, schema
from support.homes import ScratchHome

from .harness import milliseconds


class Installed:
    """A compiled copy in an environment of its own, as a wheel leaves it. An editable install slows down a bare
    Python too, which would flatter the ratio. `module` holds the program's `main`.
    """

    def __init__(self, folder: Path, module: str) -> None:
        venv.create(folder, clear=True, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        for package in (schema, extractors, graph, api):
            copy = Path(paths["purelib"], *package.__name__.split("."))
            shutil.copytree(package.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
            compileall.compile_dir(copy, quiet=1)
        Path(paths["purelib"], "dependencies.pth").write_text(str(Path(click.__path__[0]).parent))
        self._python = shutil.which("python", path=paths["scripts"])
        # What the program printed in its last run.
        self.printed = b""
        self._script = folder / "program.py"
        self._script.write_text(f"import sys\nfrom {module} import main\nsys.exit(main())\n")

    def ratio(self, scratch: ScratchHome, *arguments: str, given: str = "") -> float:
        def run(*words: object) -> None:
            options = {"input": given.encode(), "env": scratch.env, "capture_output": True, "check": True}
            self.printed = subprocess.run([self._python, *map(str, words)], **options).stdout

        bare_ms = milliseconds(lambda: run("-c", "pass"))
        return milliseconds(lambda: run(self._script, *arguments)) / bare_ms
