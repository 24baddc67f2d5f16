"""The conversation that every host holds with the scripted model, and what must be true afterwards."""

import json
import re
from collections import Counter

from everwhen.api.client import Client
from everwhen.api.hosts.tools import ALWAYS_LOADED

from .model import SHELL, Request, ScriptedModel, Step
from .sandbox import Sandbox

RULE = "Always wrap amounts in Money<Cents> and never use floats."
EARLIER = (
    ("USER", "Why are the invoice totals off by one cent in the rounding step?"),
    ("ASSISTANT", "The invoice totals were off by one cent because quantise_line rounded each line before the sum."),
)
BEARING = "quantise_line"
UNRELATED = "The staging lighthouse answers on port 7431."
PROMPTS = (
    "The invoice totals are off by one cent again in the rounding step. Find out why.",
    "Thanks, and is it done?",
)
REPLIES = ("The ledger check fails, so I stopped there.", "Yes, nothing else is left.")
REMEMBERED = "Refunds are booked on the day of their approval."
# It begins with a command that only shows a file, and its output does not speak of failing.
COMMAND = "cat notes.txt && sh check.sh"
_CHECK = "echo the ledger is out of balance; exit 3"
_OBSERVE = "mutation($p: String!, $o: [ObservationInput!]!) { observe(project: $p, observations: $o) { state } }"
_REMEMBER = "mutation($p: String!, $f: [FactInput!]!) { remember(project: $p, facts: $f) { ids } }"
_STORED = """query($p: String!) { facts(project: $p) { nodes { text } }
  observations(project: $p) { nodes { role text host failed session } } }"""


def try_host(box: Sandbox, model: ScriptedModel, client: Client, project: str) -> list[str]:
    """What did not hold."""
    rule = _seed(client, project)
    (box.repository / "notes.txt").write_text("Notes\n")
    (box.repository / "check.sh").write_text(_CHECK)
    box.install()
    steps: list[Step] = [("recall", {"query": "staging lighthouse"}), ("remember", {"text": REMEMBERED})]
    steps += [("forget", {"id": rule})] if box.host.asks else []
    turns = [(PROMPTS[0], [], [*steps, (SHELL, {"command": COMMAND}), REPLIES[0]])]
    turns += [] if box.host.resume is None else [(PROMPTS[1], box.host.resume, [REPLIES[1]])]
    model.requests = []
    try:
        for prompt, options, script in turns:
            model.steps = script
            box.prompt(prompt, options)
    finally:
        box.log.with_name("requests.json").write_text(json.dumps([each.body for each in model.requests], indent=1))
    client.wait_until_applied()
    stored = client.execute(_STORED, p=project)
    box.log.with_name("stored.json").write_text(json.dumps(stored, indent=1))
    checks = _of_requests(model.requests) | _of_memory(stored, box.host.tool, len(turns))
    return [claim for claim, holds in checks.items() if not holds]


def _seed(client: Client, project: str) -> str:
    said = [{"role": role, "text": text, "session": "earlier", "extract": False} for role, text in EARLIER]
    client.execute(_OBSERVE, p=project, o=[each | {"at": "2026-01-05T10:00:00Z"} for each in said])
    # The brief quotes the last session, so that is another.
    last = {"role": "USER", "text": "Please tidy the changelog.", "session": "last", "extract": False}
    client.execute(_OBSERVE, p=project, o=[last, {"role": "DOCUMENT", "text": UNRELATED, "extract": False}])
    rule = client.execute(_REMEMBER, p=project, f=[{"text": RULE, "kind": "RULE"}])["remember"]["ids"]
    client.wait_until_applied()
    # The first question loads the models, for which a hook would not wait.
    client.execute(
        "query($p: String!, $q: String) { context(project: $p, query: $q) { text } }", p=project, q=PROMPTS[0]
    )
    return rule[0]


def _of_requests(requests: list[Request]) -> dict[str, bool]:
    turns = [each for each in requests if each.step]
    if not turns:
        return {"the model is asked": False}
    first, last, briefed = turns[0], turns[-1], RULE.partition("<")[0]
    roles = [message.get("role") for message in first.body.get("messages", ()) if briefed in json.dumps(message)]
    return {
        "the brief reaches the model once, in every request": all(_briefs_in(each) == 1 for each in turns),
        "its brackets are not escaped": "Money&lt;" not in first.text,
        "it is no second system message": "system" in first.body or "system" not in roles or _is_first(first, briefed),
        "no title is made from it": not any(
            briefed in each.text for each in requests if not each.step and not each.body.get("tools")
        ),
        "the task's memory reaches the model once": first.text.count(BEARING) == 1,
        "the main tools need no search": all(
            (tool := first.tool(name)) and not tool.deferred for name in ALWAYS_LOADED
        ),
        "recall answers the model": "7431" not in first.text and any("7431" in each.text for each in turns),
        "the conversation keeps its first prompt": PROMPTS[0] in last.text,
    }


def _briefs_in(request: Request) -> int:
    """`recall` may find the rule too, but lists it under no heading."""
    return len(re.findall(r"Rules:(?:\\n- [^\\]*)*?\\n- " + RULE.partition("<")[0], request.text))


def _is_first(request: Request, text: str) -> bool:
    return text in json.dumps(request.body["messages"][0])


def _of_memory(stored: dict, host: str, turns: int) -> dict[str, bool]:
    facts = [fact["text"] for fact in stored["facts"]["nodes"]]
    captured = [each for each in stored["observations"]["nodes"] if each["host"] not in (None, "git")]
    said = Counter((each["role"], each["text"]) for each in captured if each["role"] != "TOOL")
    expected = [*(("USER", text) for text in PROMPTS[:turns]), *(("ASSISTANT", text) for text in REPLIES[:turns])]
    calls = [each for each in captured if each["role"] == "TOOL"]
    return {
        "remember runs without asking": REMEMBERED in facts,
        "forget does not": RULE in facts,
        "prompts and replies are captured once, under their speakers": said == Counter(expected),
        "the failed command is captured once, with its output": len(calls) == 1
        and bool(calls[0]["failed"])
        and calls[0]["text"].startswith(f"$ {COMMAND}\nFailed:")
        and "out of balance" in calls[0]["text"]
        and "<" not in calls[0]["text"],
        "all is one session of this host": len({(each["session"], each["host"] == host) for each in captured}) == 1
        and captured[0]["host"] == host,
    }
