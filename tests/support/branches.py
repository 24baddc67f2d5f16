"""A real repository to branch in, in few words."""

from .sessions import git, repository


class Clone:
    def __init__(self, path, is_new=True):
        self.path = repository(path) if is_new else path

    def run(self, *commands):
        for command in commands:
            git(self.path, *command.split())
        return self

    def commit(self, name, text=None, message=None):
        (self.path / name).write_text(text or f"# {name}\n")
        git(git(self.path, "add", name), "commit", "-m", message or f"Write {name}")
        return self
