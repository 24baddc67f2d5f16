"""The lines in which work is shown to an agent, in the brief and in `rehydrate`."""

from collections.abc import Sequence

from ...extractors.loops.recorded import step_line
from ...extractors.summaries.wording import shortened
from ...schema.times import format_instant
from ...schema.work.loop import Cause, GoalStatus, position_after
from ...schema.work.tasks import Task, spoken
from ..links.stale import staleness_of
from ..queries.view import USER_PROJECT, View, shown_project
from ..store.database import Row
from ..work.queries.standing import ledger_lines
from ..work.situation import Situation
from .ask import Ask
from .items import Item
from .ready import LEDGER

NEXT = "Suggested next step"
GOALS = "Goals"
STEPS = "Steps so far, newest first"
CHECKPOINTS = "Checkpoints"
CLAIMED = "Tasks in progress"
READY = "Ready tasks"
QUESTIONS = "Open questions"
LEFT = "Left open in the last session"
REVIEW = "Review"
REJECTED = "Proposals that the user rejected"
CHANGES = "Changes in memory since"

_LINE_CHARS = 200
_CAUSES = {Cause.COMPACTION: "before compaction", Cause.SESSION_END: "at session end", Cause.REQUEST: None}


def minute(ask: Ask, instant: int) -> str:
    return format_instant(instant, ask.backend.zone)[:16].replace("T", " ")


def marked_ledger(view: View) -> list[Row]:
    """What a person approved stays when its code moves on, and says so."""
    entries = ledger_lines(view)
    stale = staleness_of(view, [entry["version"] for entry in entries])
    return [entry | {"stale": (found := stale.get(entry["version"])) and f"stale: {found.note}"} for entry in entries]


def ledger_items(ask: Ask, entries: Sequence[Row]) -> list[Item]:
    items: list[Item] = []
    for entry in entries:
        everywhere = "all projects" if shown_project(entry["project"]) == USER_PROJECT else None
        # Under its fact's id it is not shown again among the facts. Two entries may share one.
        is_first = all(item.id != entry["fact"] for item in items)
        notes = (entry["topic"], ask.day(entry["at"]), everywhere, entry.get("stale"))
        items.append(Item(LEDGER, entry["text"], notes, entry["fact" if is_first else "id"]))
    return items


def goal_item(goal: Row) -> Item:
    position = position_after(goal["steps"])
    parts = [goal["title"].rstrip(".") + "."]
    if goal.get("done_when"):
        parts.append(f"Done when: {shortened(goal['done_when'], 400)}")
    if position.get("warning"):
        parts.append(position["warning"])
    state = spoken(goal["status"]) + (f": {shortened(position['reason'], _LINE_CHARS)}" if "reason" in position else "")
    failures = f"{position['failures']} of {goal['max_failures']} failures in a row" if position["failures"] else None
    iteration = f"iteration {position['iteration']} of {goal['max_iterations']}"
    return Item(GOALS, " ".join(parts), (state, iteration, failures, goal.get("task")), goal["id"])


def step_items(goals: Sequence[Row], most: int) -> list[Item]:
    """Of the goal that the suggestion is about."""
    goal = next((goal for goal in goals if goal["status"] == GoalStatus.ACTIVE), next(iter(goals), None))
    items = []
    for step in reversed(goal["steps"][-most:] if goal else ()):
        approach = f" Approach: {step['approach']}." if step.get("approach") else ""
        evidence = f" Evidence: {shortened('; '.join(step['evidence']), 300)}" if step.get("evidence") else ""
        text = f"{step['number'] + 1}. {step_line(step)}{approach}{evidence}"
        items.append(Item(STEPS, text, (f"iteration {step['iteration']}", step["goal"] if len(goals) > 1 else None)))
    return items


def checkpoint_item(ask: Ask, checkpoint: Row) -> Item | None:
    said = {
        "": checkpoint.get("summary"),
        "Next: ": checkpoint.get("next"),
        "The user asked: ": checkpoint.get("asked"),
        "The agent said: ": checkpoint.get("answered"),
        "Files: ": ", ".join(checkpoint.get("files") or ()),
    }
    text = " | ".join(label + shortened(part, 300 if label else 800) for label, part in said.items() if part)
    cause = _CAUSES.get(checkpoint["cause"], f"iteration {checkpoint.get('iteration')} of {checkpoint.get('goal')}")
    notes = (minute(ask, checkpoint["at"]), cause, checkpoint.get("host"), checkpoint.get("branch"))
    return Item(CHECKPOINTS, text, notes, checkpoint["id"]) if text else None


def task_item(heading: str, task: Task, situation: Situation, with_details: bool = False) -> Item:
    text = task.title
    if with_details and task.description:
        text += f": {shortened(task.description, 300)}"
    if task.last_note and (with_details or heading == CLAIMED):
        text += f" | Last note: {shortened(task.last_note, 300)}"
    notes = (
        f"P{task.priority}",
        None if task.type == "task" else task.type,
        f"claimed by {task.claimed_by}" if heading == CLAIMED and task.claimed_by else None,
        f"the claim of {task.claimed_by} ran out" if heading == READY and task.claimed_by else None,
        "rests on a fact that no longer holds" if task.id in situation.stale else None,
        task.key,
    )
    until = task.lease_until if heading == CLAIMED else None
    # Items with the same text are shown once, and two tasks may share a title.
    twins = [each for each in (*situation.claimed, *situation.ready) if each.title == task.title]
    return Item(heading, f"{text} ({task.name})" if len(twins) > 1 else text, notes, task.id, until)


def question_items(ask: Ask, situation: Situation) -> list[Item]:
    written = situation.written or {}
    asked = [Item(QUESTIONS, text, (ask.day(written["at"]),)) for text in written.get("questions", ())]
    return asked + [task_item(QUESTIONS, task, situation) for task in situation.questions]


def left_items(ask: Ask, situation: Situation) -> list[Item]:
    """Several may come from one turn, so its id is a note and not theirs."""
    branch = (situation.stop or {}).get("branch_note")
    return [Item(LEFT, line["text"], (ask.day(line["at"]), branch, line["source"])) for line in situation.left]


def rejection_items(situation: Situation) -> list[Item]:
    items = []
    for each in situation.rejections:
        asked = f'"{shortened(each["text"], _LINE_CHARS)}"' if each["text"] else f"Retiring {each['replaces']}."
        text = f"{asked} The user's note: {shortened(each['note'], 400)}"
        items.append(Item(REJECTED, text, (), each["id"], each["until"]))
    return items


def review_items(situation: Situation) -> list[Item]:
    count = situation.proposals
    waiting = "1 proposal waits" if count == 1 else f"{count:,} proposals wait"
    return [Item(REVIEW, f"{waiting} for the user, who decides with `everwhen review`.")] if count else []
