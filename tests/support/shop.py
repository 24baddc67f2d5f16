"""One small shop: its repository, and the sessions in which that was written."""

import secrets
from types import SimpleNamespace

import pytest

from everwhen.api.importing.sink import Sink
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind
from everwhen.schema.times import SECOND, parse_instant
from support.importing import import_paths
from support.memories import agent, call, edit, user
from support.memory import Memory
from support.repositories import Repository
from support.waiting import wait_for
from support.work import Work

ERROR = "TimeoutError: the gateway did not answer in time"
RULE = "Never edit retry.py by hand."
TEXTS = {
    "backoff": "Waits between attempts double each time.",
    "cap": "next_delay stops growing at one minute.",
    "cache": "Prices are kept for ten seconds.",
    "named": "render_invoice rounds half to even.",
    "legacy": "legacy.py reads the old order format.",
    "report": "report.py builds its rows in one pass.",
    "redis": "Sessions live in redis.",
    "warning": "Never bring redis back.",
    "pair": "The ledger and the mailer share one queue.",
    "standing": "Keep replies short.",
}


def function(name, word, lines=8):
    return f"def {name}():\n" + "".join(
        f"    {word}_{n} = compute_the_{word}({n}, 'of {name}')\n" for n in range(lines)
    )


def retry(delay):
    send = "    def send(self):\n        return 1\n"
    return f"class Sender:\n{send}\n    def next_delay(self, n):\n        return {delay}\n"


@pytest.fixture(scope="session")
def shop(client, tmp_path_factory):
    """Its facts are given, with their evidence, so that nothing here depends on extraction."""
    project, git = f"shop-{secrets.token_hex(4)}", Repository(tmp_path_factory.mktemp("links") / "shop")
    ids, commits = {}, {}

    def session(day, *turns):
        start = parse_instant(f"{day}T11:59:00Z")
        drafts = [
            ObservationDraft(**turn, session=day, at=start + n * SECOND, extract=False) for n, turn in enumerate(turns)
        ]
        return client.observe(project, drafts, wait=True).ids

    def state(name, day, kind=FactKind.DECISION, **fields):
        at = parse_instant(f"{day}T11:59:30Z")
        draft = FactDraft(TEXTS.get(name, RULE), kind=kind, said_at=at, rule="test", **fields)
        ids[name] = client.remember(project, [draft]).ids[0]

    files = {"src/net/retry.py": retry(1), "src/legacy.py": "old = 1\n", "src/prices.py": "ttl = 0\n"}
    files |= {"src/report.py": function("rows", "row", 20), "requirements.txt": "redis\nflask\n"}
    files |= {"src/invoice.py": function("render_invoice", "cent") + "\n\n" + function("total", "sum", 20)}
    commits["start"] = git.commit("2024-01-01", "Start", files)
    for name in ("named", "legacy", "report"):
        state(name, "2024-01-05")
    state("redis", "2024-01-05", about=("redis",))
    state("warning", "2024-01-05", FactKind.RULE, about=("redis",))
    state("pair", "2024-01-05", about=("ledger", "mailer"))
    state("rule", "2024-01-05", FactKind.RULE)

    message = "Back off between attempts\n\nThis ends the floods at the gateway, where every client retried at once."
    commits["backoff"] = git.commit("2024-02-01", message, {"src/net/retry.py": retry("2**n")})
    said = session(
        "2024-02-01",
        user("Webhook deliveries keep timing out against the gateway, please fix the sender."),
        call("pytest tests/test_hooks.py", ERROR),
        {"text": "Read src/prices.py", "role": "TOOL", "tool": "Read", "files": ("src/prices.py",)},
        edit("src/net/retry.py") | {"symbols": ("src/net/retry.py#next_delay",)},
        call("pytest tests/test_hooks.py"),
        call("git commit -m 'Back off between attempts'"),
        agent(f"{TEXTS['backoff']}\nSee [the sender](/home/dana/shop/src/net/retry.py).\n{TEXTS['standing']}"),
    )
    state("backoff", "2024-02-01", evidence=said[-1])
    state("standing", "2024-02-01", FactKind.PREFERENCE, evidence=said[-1])
    state("cap", "2024-02-10")
    Work(client, project).add("jitter", title="Add jitter", facts=[ids["backoff"]], files=["docs/jitter.md"])

    commits["cache"] = git.commit("2024-03-01", "Cache prices", {"src/prices.py": "ttl = 10\n"})
    said = session("2024-03-01", user("Make the price page faster."), edit("src/prices.py"), agent(TEXTS["cache"]))
    state("cache", "2024-03-01", evidence=said[-1])
    undo = f'Revert "Cache prices"\n\nCustomers saw old prices.\n\nThis reverts commit {commits["cache"]}.'
    commits["revert"] = git.commit("2024-03-05", undo, {"src/prices.py": "ttl = 0\n"})
    moved = {"src/net/retry.py": None, "src/http/backoff.py": retry("2**n")}
    commits["rename"] = git.commit("2024-04-01", "Move the sender", moved)
    cleared = {"src/legacy.py": None, "src/invoice.py": function("total", "sum", 20), "requirements.txt": "flask\n"}
    commits["clear"] = git.commit("2024-05-01", "Clear out", cleared | {"src/report.py": function("pages", "page", 20)})

    memory = Memory(client, project)
    before = client.observe(project, [ObservationDraft("Before the history was read.")], wait=True).recorded_at
    import_paths([git.path], Sink(client, project=project), "git")
    wait_for(lambda: memory.read("fixes", "id"))
    return SimpleNamespace(
        memory=memory, project=project, git=git, ids=ids, commits=commits, before=before, texts=TEXTS
    )
