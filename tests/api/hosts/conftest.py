import os

import pytest

_HOST_VARIABLES = (
    *("CLAUDE", "CLINE", "CODEX", "COPILOT", "CURSOR", "DEVIN"),
    *("GEMINI", "OPENCODE", "OPENCLAW", "HERMES", "PI_", "XDG_"),
)


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    """A scratch home folder, with nothing in the environment that leads to this machine's agents."""
    folder = tmp_path / "user's home"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(_HOST_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("EVERWHEN_HOME", str(tmp_path / "everwhen home"))
    return folder
