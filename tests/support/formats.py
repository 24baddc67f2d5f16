"""The questions that a recorded store must go on answering alike."""

from .memory import Memory

PROJECT = "recorded"
_VERSIONS = "nodes { id text reason tags validFrom validTo recordedFrom recordedTo evidence { id text } }"


def answers(home, project, known_at=None):
    memory = Memory(home.client, project)
    return {
        "history": [
            memory.read("history", _VERSIONS, None, known_at, subject=name) for name in ("the shop", "project")
        ],
        "session": memory.read("observations", "nodes { id key text at recordedAt machine }", session="s"),
        "entity": memory.read("entity", "id name kind aliases", name="app"),
        "ready": [task["id"] for task in home.json("task", "ready", "-p", project)],
    }
