"""Warns an agent that goes in circles, and offers the earlier fix of an error that has come again. Each once."""

from __future__ import annotations

from ...hosts import event
from ..call import HookCall

_FIXES = "query($project: String!, $error: String) { fixes(project: $project, error: $error, first: 1) { advice } }"


def react(call: HookCall) -> str | None:
    observation = call.observation
    if observation is None or call.event.kind not in (event.TOOL, event.PROMPT) or not call.event.session:
        return None
    # Each hook keeps its own notes, as two may be sent the same events; so does each subagent.
    name = f"{call.hook} {call.event.agent} moves"
    earlier = call.notes.values(name)
    # Nothing before the first failure matters, which spares most hooks the work.
    if not earlier and not observation.get("failed"):
        return None
    from ....extractors.loops.moves import move_of

    move = move_of(observation)
    if move is None or not call.notes.first_time(f"{name} {observation['key']}"):
        return None
    call.notes.add(name, move.packed())
    if not move.failed:
        return None
    from ....extractors.fence import wrap

    is_new_error = call.may_inject and move.errors and call.notes.first_time(f"{name} fix {move.errors[0]}")
    answer = call.ask(_FIXES, project=call.project, error=observation["text"]) if is_new_error else {}
    advice = [wrap(fix["advice"]) for fix in answer.get("fixes") or ()]
    if advice:
        from ....graph.context.kept_out import item_id, marks_on_disk, out_of_brief

        out = out_of_brief(marks_on_disk(call.home, call.project))
        advice = [each for each in advice if item_id(each) not in out]
    return "\n".join([*_warnings(call, name), *advice]) or None


def _warnings(call: HookCall, name: str) -> list[str]:
    from ....extractors.loops.detectors import WARNINGS, WINDOW, detect
    from ....extractors.loops.moves import unpacked

    found = detect([move for line in call.notes.values(name)[-WINDOW:] if (move := unpacked(line))])
    if found and call.may_inject and call.notes.first_time(f"{name} {found}"):
        return [f"everwhen: {WARNINGS[found[0]]}"]
    return []
