import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
import pytest

from everwhen.graph import settings
from everwhen.graph.home import Home, default_cache_folder, default_data_folder
from everwhen.schema.errors import SetupError
from everwhen.schema.settings import Daemon, General, Neo4j


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    home.ensure()
    return home


def write(home, text, encoding="utf-8"):
    Path(home.file("settings.toml")).write_bytes(text.encode(encoding))


@pytest.mark.parametrize("moved", [False, True])
def test_default_folders_are_the_platforms(monkeypatch, tmp_path, moved):
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name) if moved else "")
    assert os.path.expanduser(default_data_folder()) == platformdirs.user_data_dir("everwhen", appauthor=False)
    assert os.path.expanduser(default_cache_folder()) == platformdirs.user_cache_dir("everwhen", appauthor=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_a_home_is_private_even_in_a_folder_that_was_open(tmp_path):
    tmp_path.chmod(0o755)
    Home(tmp_path).token()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600


def test_racing_first_uses_agree_on_one_token_and_one_user(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        seen = set(pool.map(lambda home: (home.token(), home.user_id), [Home(tmp_path / "new") for _ in range(64)]))
    assert len(seen) == 1
    assert sorted(os.listdir(tmp_path / "new")) == ["token", "user-id"]


def test_an_empty_token_file_is_an_error_and_not_an_empty_token(home):
    Path(home.file("token")).write_text("\n")
    with pytest.raises(SetupError, match="is empty"):
        home.token()


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="EVERWHEN_HOME"):
        Home(tmp_path / "file").token()


def test_the_environment_overrides_the_file_key_by_key(home, monkeypatch):
    write(home, "[daemon]\nport = 1234\nidle_minutes = 5\n")
    monkeypatch.setenv("EVERWHEN_DAEMON_IDLE_MINUTES", "0.5")
    monkeypatch.setenv("EVERWHEN_DAEMON_ALLOWED_HOSTS", "a.example, b.example")
    monkeypatch.setenv("EVERWHEN_DAEMON_PORT", "")
    monkeypatch.setenv("EVERWHEN_NEO4J_PASSWORD", "12345678")
    assert settings.load(home, Daemon) == Daemon(port=1234, idle_minutes=0.5, allowed_hosts=("a.example", "b.example"))
    assert settings.load(home, Neo4j).password == "12345678"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_may_come_from_a_windows_editor(home, encoding):
    write(home, '[general]\r\nauthor = "Zoë"\r\n', encoding)
    assert settings.load(home, General).author == "Zoë"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[deamon]\nport = 1", "no section 'deamon'. Did you mean daemon"),
        ("[daemon]\nidle_minute = 1", "Did you mean idle_minutes"),
        ("daemon = 1", "must be a section"),
        ('[daemon]\nport = "80"', r"\[daemon\] port must be a whole number"),
        ("[daemon]\nport = true", "must be a whole number"),
        ("[daemon]\nport = 70000", "between 0 and 65535"),
        ("[daemon]\nidle_minutes = nan", "must be a number"),
        ('[daemon]\nbind = "everywhere"', "must be an IP address"),
        ("[daemon]\nallowed_hosts = [1]", "each item must be text"),
        ('[general]\nzone = "Mars/Olympus"', "no time zone"),
        ('[general]\nzone = "../../etc"', "no time zone"),
        ('[neo4j]\nuri = "http://localhost:7474"', "must look like bolt://"),
        ('[neo4j]\nuri = "bolt://localhost:port"', "Port"),
        ('[neo4j]\nuri = "bolt://me:hidden@localhost"', "must not hold a user"),
        ("[neo4j]\npassword = ['hidden']", "must be text"),
        ("[daemon\n", "line 1"),
    ],
)
def test_a_mistake_is_named_without_repeating_a_password(home, text, message):
    write(home, text)
    with pytest.raises(SetupError, match=message) as refusal:
        settings.check_all(home)
    assert "hidden" not in str(refusal.value)


def test_a_bad_variable_is_named(home, monkeypatch):
    monkeypatch.setenv("EVERWHEN_NEO4J_HEAP_MB", "2g")
    with pytest.raises(SetupError, match="EVERWHEN_NEO4J_HEAP_MB must be a whole number"):
        settings.load(home, Neo4j)
