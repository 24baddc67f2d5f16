"""What a hook costs its host, as a multiple of a bare `python -c pass`, and whether redaction stays linear."""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sysconfig
import venv
from itertools import count
from pathlib import Path

from bench.harness import Bench, milliseconds
from everwhen import api, extractors, graph, schema
from everwhen.api.daemon.control import stopped
from everwhen.extractors.redact import redact
from support.homes import ScratchHome
from support.sessions import ClaudeSession, repository

ENTRY_POINT = "import sys\nfrom everwhen.api.hooks.main import main\nsys.exit(main())\n"
ERROR = "Exit code 1\n" + "collecting tests/test_token.py\n" * 200 + "KeyError: 'sku'\n1 failed, 40 passed"
HARD_TO_REDACT = ("token=", 'password="', "eyJaaaaaaaaa.", "-----BEGIN A----- ", "://a:", "<private>", "sk-", "mysql ")


class Hook:
    """A compiled copy in an environment of its own, as a wheel leaves it. An editable install slows down a bare
    Python too, which would flatter the ratio.
    """

    def __init__(self, folder: Path) -> None:
        venv.create(folder, clear=True, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        for package in (schema, extractors, graph, api):
            copy = Path(paths["purelib"], *package.__name__.split("."))
            shutil.copytree(package.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
            compileall.compile_dir(copy, quiet=1)
        self._python = shutil.which("python", path=paths["scripts"])
        self._script = folder / "hook.py"
        self._script.write_text(ENTRY_POINT)

    def ratio(self, scratch: ScratchHome, payload: dict) -> float:
        def run(*arguments: object, given: bytes = b"") -> float:
            command = [self._python, *map(str, arguments)]
            options = {"input": given, "env": scratch.env, "capture_output": True, "check": True}
            return milliseconds(lambda: subprocess.run(command, **options))

        bare_ms = run("-c", "pass")
        return run(self._script, "claude-code", given=json.dumps(payload).encode()) / bare_ms


def run(bench: Bench) -> None:
    hook, runs = Hook(bench.folder / "hook-environment"), 10 if bench.quick else 60
    work = repository(bench.folder / bench.new_project("hooks"))
    _measure(bench, hook, bench.home, work, runs, "up")
    with bench.private_home("hooks-down") as scratch, stopped(scratch.home):
        _measure(bench, hook, scratch, work, runs, "down")
    _redaction_ms(1_000)
    growth = _redaction_ms(100_000) / _redaction_ms(25_000)
    bench.report("redaction of 4 times as much hostile text", growth, "x", "linear is 4, quadratic 16", at_most=8)


def _measure(bench: Bench, hook: Hook, scratch: ScratchHome, work: Path, runs: int, state: str) -> None:
    numbers = count()
    session = ClaudeSession(work, f"daemon-{state}")
    steps = {
        "prompt": lambda: session.prompt(f"Why is order {next(numbers)} refused? Staging needs DB_PASSWORD=made-up-1"),
        "tool call": lambda: session.tool("Edit", {"file_path": f"{work}/cart_{next(numbers)}.py"}),
        "failed command": lambda: session.tool("Bash", {"command": f"pytest -k n{next(numbers)}"}, ERROR, failed=True),
    }
    for name, step in steps.items():
        ratios = []
        for _ in range(runs):
            ratios.append(hook.ratio(scratch, step().payloads[-1]))
            # An agent's events come seconds apart, so the daemon is not still busy with the last one.
            if state == "up":
                scratch.client.wait_until_applied()
        sample = f"median of {runs} pairs"
        bench.report(f"hook / bare Python, {name}, daemon {state}", statistics.median(ratios), "x", sample, at_most=4)
    log = Path(scratch.home.file("logs", "hooks.log"))
    assert not log.exists(), log.read_text()


def _redaction_ms(chars: int) -> float:
    return milliseconds(lambda: [redact(unit * (chars // len(unit))) for unit in HARD_TO_REDACT])
