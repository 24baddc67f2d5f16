"""How tasks hold each other up."""

from collections.abc import Callable, Iterable, Mapping

from .tasks import Task, TaskStatus


def blocked_by(task: Task, tasks: Mapping[str, Task]) -> list[str]:
    """The unclosed blockers of the task and its ancestors, and the ancestors that were marked blocked.

    Links to tasks that `tasks` lacks count for nothing. Imported links may form cycles.
    """
    if task.status == TaskStatus.CLOSED:
        return []
    found: dict[str, None] = {}
    line, seen = [task], {task.id}
    for member in line:
        if member.status == TaskStatus.BLOCKED and member is not task:
            found[member.id] = None
        for blocker in member.blockers:
            if blocker in tasks and tasks[blocker].status != TaskStatus.CLOSED:
                found[blocker] = None
        for parent in member.parents:
            if parent in tasks and parent not in seen and tasks[parent].status != TaskStatus.CLOSED:
                seen.add(parent)
                line.append(tasks[parent])
    return list(found)


def settle(tasks: Mapping[str, Task]) -> None:
    for task in tasks.values():
        task.blocked_by = blocked_by(task, tasks)


def find_cycle(start: str, targets: Iterable[str], load: Callable[[list[str]], Mapping[str, Task]]) -> list[str] | None:
    """The shortest ring that links from `start` to `targets` would close, from `start` back to it.

    A child waits with its parent, so a parent that is blocked by its own child is a ring too.
    """
    came_from = dict.fromkeys(targets, start)
    level = list(came_from)
    while level and start not in came_from:
        tasks, level = load(level), []
        for task in tasks.values():
            for target in (*task.blockers, *task.parents):
                if target not in came_from:
                    came_from[target] = task.id
                    level.append(target)
    if start not in came_from:
        return None
    ring = [start, came_from[start]]
    while ring[-1] != start:
        ring.append(came_from[ring[-1]])
    return ring[::-1]
