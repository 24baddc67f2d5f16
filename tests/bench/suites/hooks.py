"""What a hook costs its host at 10,000 observations, as a multiple of a bare `python -c pass`, and whether redaction
stays linear.
"""

import json
import secrets
import statistics
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from pathlib import Path

from bench.agents import working_copy
from bench.harness import Bench, batched, milliseconds
from bench.installed import Installed
from bench.loading import turns
from everwhen.api.control.lifecycle import stopped
from everwhen.extractors.redact import redact
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from support.sessions import ClaudeSession

ERROR = "Exit code 1\n" + "collecting tests/test_token.py\n" * 200 + "KeyError: 'sku'\n1 failed, 40 passed"
HARD_TO_REDACT = ("token=", 'password="', "eyJaaaaaaaaa.", "-----BEGIN A----- ", "://a:", "<private>", "sk-", "mysql ")
_TURN_CHARS = 200
_WARM_UP = 5


def run(bench: Bench) -> None:
    size, runs = (300, 5) if bench.quick else (10_000, 60)
    drafts = list(islice(_sessions(bench, size), size))
    hook, work = Installed(bench.folder / "hook-environment", "everwhen.api.hooks.main"), _loaded(bench, drafts)
    _measure(bench, hook, work, drafts, runs, "up")
    with stopped(bench.home.home):
        _measure(bench, hook, work, drafts, runs, "down")
    bench.home.up().client.wait_until_applied()
    _redaction_ms(1_000)
    growth = _redaction_ms(100_000) / _redaction_ms(25_000)
    bench.report("redaction of 4 times as much hostile text", growth, "x", "linear is 4, quadratic 16", at_most=8)


def _sessions(bench: Bench, size: int) -> Iterator[ObservationDraft]:
    """Each ends with an edit, so that a file has something tied to it."""
    for session, said in groupby(turns(bench, size, _TURN_CHARS), lambda turn: turn.session):
        yield from said
        file = f"part_{session}.py"
        yield ObservationDraft(f"Edit {file}", Role.TOOL, file, session, tool="Edit", files=(file,))


def _loaded(bench: Bench, drafts: list[ObservationDraft]) -> Path:
    project = bench.project("hooks")
    loaded = bench.home.folder / f"{project}.loaded"
    if not loaded.exists():
        for batch in batched(drafts):
            bench.client.observe(project, batch, bulk=True)
        bench.client.wait_until_applied()
        loaded.touch()
    return working_copy(bench, project)


def _measure(bench: Bench, hook: Installed, work: Path, drafts: list[ObservationDraft], runs: int, state: str) -> None:
    def new_session() -> ClaudeSession:
        return ClaudeSession(work, secrets.token_hex(8))

    def report(name: str, step: Callable[[int], ClaudeSession], at_most: int | None) -> None:
        pairs = []
        for number in range(_WARM_UP + runs):
            ratio = hook.ratio(bench.home, "claude-code", given=json.dumps(step(number).payloads[-1]))
            pairs.append((ratio, bool(hook.printed)))
            # An agent's events come seconds apart, so the daemon is not still busy with the last one.
            if state == "up":
                bench.client.wait_until_applied()
        ratios, injected = zip(*pairs[_WARM_UP:], strict=True)
        sample = f"median of {runs} pairs, {sum(injected)} with an injection"
        name = f"hook / bare Python, {name}, daemon {state}"
        bench.report(name, statistics.median(ratios), "x", sample, at_most=at_most)

    # The newest, which the fallback holds too. Memory has something on each subject, so the hook does all its work.
    stored = [list(said) for _, said in groupby(drafts, lambda draft: draft.session)][-2::-1]
    subjects = [said[0].text for said in stored if len(said[0].text) > 80]
    files = [str(work / said[-1].files[0]) for said in stored]
    session = new_session()
    report("opening prompt", lambda n: new_session().prompt(f"Back to this. {subjects[n]}"), 10)
    report("first touch of a file", lambda n: new_session().tool("Read", {"file_path": files[n]}), None)
    report("file touched before", lambda n: session.tool("Edit", {"file_path": files[0]}), 4)
    report("reply", lambda n: session.reply(f"Order {n} is refused, as staging needs DB_PASSWORD=made-up-1"), 4)
    report("command", lambda n: session.tool("Bash", {"command": f"make part{n}"}, "Done."), 4)
    report("failed command", lambda n: session.tool("Bash", {"command": f"pytest -k n{n}"}, ERROR, failed=True), 4)
    log = Path(bench.home.home.file("logs", "hooks.log"))
    assert not log.exists(), log.read_text()


def _redaction_ms(chars: int) -> float:
    return milliseconds(lambda: [redact(unit * (chars // len(unit))) for unit in HARD_TO_REDACT])
