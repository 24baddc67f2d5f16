"""What a hook costs its host, as a multiple of a bare `python -c pass`, and whether redaction stays linear."""

import json
import statistics
from itertools import count
from pathlib import Path

from bench.harness import Bench, milliseconds
from bench.installed import Installed
from everwhen.api.daemon.control import stopped
from everwhen.extractors.redact import redact
from support.homes import ScratchHome
from support.sessions import ClaudeSession, repository

ERROR = "Exit code 1\n" + "collecting tests/test_token.py\n" * 200 + "KeyError: 'sku'\n1 failed, 40 passed"
HARD_TO_REDACT = ("token=", 'password="', "eyJaaaaaaaaa.", "-----BEGIN A----- ", "://a:", "<private>", "sk-", "mysql ")


def run(bench: Bench) -> None:
    hook, runs = Installed(bench.folder / "hook-environment", "everwhen.api.hooks.main"), 10 if bench.quick else 60
    work = repository(bench.folder / bench.new_project("hooks"))
    _measure(bench, hook, bench.home, work, runs, "up")
    with bench.private_home("hooks-down") as scratch, stopped(scratch.home):
        _measure(bench, hook, scratch, work, runs, "down")
    _redaction_ms(1_000)
    growth = _redaction_ms(100_000) / _redaction_ms(25_000)
    bench.report("redaction of 4 times as much hostile text", growth, "x", "linear is 4, quadratic 16", at_most=8)


def _measure(bench: Bench, hook: Installed, scratch: ScratchHome, work: Path, runs: int, state: str) -> None:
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
            ratios.append(hook.ratio(scratch, "claude-code", given=json.dumps(step().payloads[-1])))
            # An agent's events come seconds apart, so the daemon is not still busy with the last one.
            if state == "up":
                scratch.client.wait_until_applied()
        sample = f"median of {runs} pairs"
        bench.report(f"hook / bare Python, {name}, daemon {state}", statistics.median(ratios), "x", sample, at_most=4)
    log = Path(scratch.home.file("logs", "hooks.log"))
    assert not log.exists(), log.read_text()


def _redaction_ms(chars: int) -> float:
    return milliseconds(lambda: [redact(unit * (chars // len(unit))) for unit in HARD_TO_REDACT])
