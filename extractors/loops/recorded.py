"""The same three detectors, and summaries, for the steps that an agent records for a goal."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from ...schema.events import Event
from ...schema.names import sentence_key
from ...schema.work.loop import Phase, Record
from ..summaries.wording import shortened
from .detectors import BLIND_RETRY, PHANTOM_PROGRESS, PIVOT_EXHAUSTION, WARNINGS
from .signatures import steady

_LINE_CHARS = 200
_NEARLY_IDENTICAL = 0.9
_COMPARED_WORDS = 300
_VERBS = {Phase.OBSERVE: "Saw", Phase.ORIENT: "Thought", Phase.DECIDE: "Decided", Phase.ACT: "Did"}


def step_of(event: Event) -> dict[str, Any]:
    body = {name: value for name, value in event.body.items() if name != "reviewer"}
    return body | {"id": event.id, "by": event.author, "at": event.accepted_at}


def warning_for(steps: Sequence[Record]) -> str | None:
    """What the last step sets off. One episode warns once."""
    detectors = (
        (BLIND_RETRY, _is_blind_retry),
        (PIVOT_EXHAUSTION, _is_out_of_pivots),
        (PHANTOM_PROGRESS, _is_phantom_progress),
    )
    episode = _since_last_pass(steps)
    given = {step.get("warning") for step in episode[:-1]}
    fired = (name for name, fires in detectors if episode and WARNINGS[name] not in given and fires(episode))
    return WARNINGS.get(next(fired, ""))


def _since_last_pass(steps: Sequence[Record]) -> Sequence[Record]:
    passes = [place for place, step in enumerate(steps) if step["phase"] == Phase.VERIFY and step["passed"]]
    return steps[passes[-1] + 1 :] if passes else steps


def _is_blind_retry(steps: Sequence[Record]) -> bool:
    """A status step in between means that a person has been there, and may have changed anything."""
    acts = [place for place, step in enumerate(steps) if step["phase"] in (Phase.ACT, Phase.STATUS)]
    if steps[-1]["phase"] != Phase.ACT or len(acts) < 2 or steps[-1].get("passed"):
        return False
    same = _deed(steps[acts[-2]]) == _deed(steps[-1])
    return same and any(step.get("passed") is False for step in steps[acts[-2] : -1])


def _deed(step: Record) -> tuple[str, str]:
    return step["phase"], sentence_key(step.get("action") or step["text"])


def _is_phantom_progress(steps: Sequence[Record]) -> bool:
    phase = steps[-1]["phase"]
    seen = [_words(step) for step in steps if step["phase"] == phase][-3:]
    if phase not in (Phase.OBSERVE, Phase.VERIFY) or len(seen) < 3:
        return False
    return all(_nearly_identical(each, seen[-1]) for each in seen[:-1])


def _words(step: Record) -> list[str]:
    return steady(" ".join([step["text"], *step.get("evidence", ())])[-5_000:]).split()[-_COMPARED_WORDS:]


def _nearly_identical(one: list[str], other: list[str]) -> bool:
    """Counts that differ are progress, however alike the rest: "7 tests fail", then "4 tests fail"."""
    counts = [[word for word in words if word.isdecimal()] for words in (one, other)]
    return counts[0] == counts[1] and SequenceMatcher(None, one, other, autojunk=False).ratio() >= _NEARLY_IDENTICAL


def _is_out_of_pivots(steps: Sequence[Record]) -> bool:
    if steps[-1]["phase"] != Phase.VERIFY:
        return False
    return len(list(groupby(sentence_key(step["approach"]) for step in steps if step.get("approach")))) >= 3


def step_line(step: Record) -> str:
    verb = _VERBS.get(step["phase"]) or ("Verified" if step["phase"] == Phase.VERIFY else "Status")
    outcome = {True: " (passed)", False: " (failed)", None: ""}[step.get("passed")]
    action = f" `{shortened(step['action'], _LINE_CHARS)}`" if step.get("action", step["text"]) != step["text"] else ""
    return f"{verb}{outcome}: {shortened(step['text'], _LINE_CHARS)}{action}"


def iteration_summary(steps: Sequence[Record]) -> str:
    """Of the last iteration: its last step in each phase."""
    last = {step["phase"]: step for step in steps if step["iteration"] == steps[-1]["iteration"]}
    return "; ".join(step_line(last[phase]) for phase in (*_VERBS, Phase.VERIFY) if phase in last)
