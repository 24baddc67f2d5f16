"""What a plain scan of a beads export says, to compare an import with."""

from datetime import datetime

from everwhen.api.cli.showing import take

_TASKS = """query($project: String!, $statuses: [TaskStatus!], $asOf: AsOf, $first: Int!, $after: String) {
  tasks(project: $project, statuses: $statuses, asOf: $asOf, first: $first, after: $after) {
    pageInfo { hasNextPage endCursor } nodes { key LINKS } } }"""
_LINKS = {"blockers": "blocks", "parents": "parent-child", "discoveredFrom": "discovered-from", "related": "other"}


class Scan:
    def __init__(self, records):
        self.issues = {each["id"]: each for each in records if each["status"] != "tombstone"}
        self.links = {
            (key, link["type"] if link["type"] in _LINKS.values() else "other", link["depends_on_id"])
            for key, issue in self.issues.items()
            for link in issue.get("dependencies", ())
            if link["depends_on_id"] in self.issues
        }

    def _is_blocked(self, key):
        return any(
            self.issues[target]["status"] != "closed" and (kind == "blocks" or self._is_blocked(target))
            for source, kind, target in self.links
            if source == key and kind in ("blocks", "parent-child")
        )

    def ready(self):
        return {key for key, issue in self.issues.items() if issue["status"] == "open" and not self._is_blocked(key)}

    def open_on(self, moment):
        at = datetime.fromisoformat(moment)
        return {
            key
            for key, issue in self.issues.items()
            if datetime.fromisoformat(issue["created_at"]) <= at
            and not (issue["status"] == "closed" and datetime.fromisoformat(issue["closed_at"]) <= at)
        }


def differences(scan, home, project, moments):
    """By question, how many tasks or links one side has and the other lacks."""
    with_links = _TASKS.replace("LINKS", " ".join(f"{name} {{ key }}" for name in _LINKS))
    tasks = take(home.client, with_links, "tasks", None, project=project)
    links = {(task["key"], kind, to["key"]) for task in tasks for name, kind in _LINKS.items() for to in task[name]}
    found = {
        "tasks": {task["key"] for task in tasks} ^ set(scan.issues),
        "links": links ^ scan.links,
        "ready": {task["key"] for task in home.json("task", "ready", "--project", project)} ^ scan.ready(),
    }
    for moment in moments:
        wanted = {"statuses": ["OPEN", "IN_PROGRESS", "BLOCKED", "DEFERRED"], "asOf": {"validAt": moment}}
        then = take(home.client, _TASKS.replace("LINKS", ""), "tasks", None, project=project, **wanted)
        found[f"open on {moment[:10]}"] = {task["key"] for task in then} ^ scan.open_on(moment)
    return {question: len(keys) for question, keys in found.items()}
