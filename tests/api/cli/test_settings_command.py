import json

import pytest
from click.testing import CliRunner

from everwhen.api.cli.main import cli
from everwhen.schema.errors import SetupError

WRITTEN = '# Mine.\n[daemon]\nidle_minutes = 30  # A laptop.\n\n# Where I live.\n[general]\nzone = "UTC"\n'


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("EVERWHEN_HOME", str(tmp_path))
    (tmp_path / "settings.toml").write_text(WRITTEN)
    return tmp_path / "settings.toml"


def settings(*arguments, **options):
    return CliRunner().invoke(cli, ["settings", *arguments], catch_exceptions=False, **options)


def test_a_change_keeps_the_comments_and_a_variable_still_wins(file):
    settings("set", "daemon.idle_minutes", "5")
    settings("set", "capture.ignore", "*.pem, build/")
    assert file.read_text().startswith(WRITTEN.replace("30", "5"))
    found = json.loads(settings("get", "capture.ignore", "--json").stdout)
    assert found == {"name": "capture.ignore", "value": ["*.pem", "build/"], "source": "file"}
    assert settings("unset", "general.zone").stdout == 'general.zone = ""  # default\n'
    overridden = settings("set", "general.author", "Ann", env={"EVERWHEN_GENERAL_AUTHOR": "Bo"})
    assert "EVERWHEN_GENERAL_AUTHOR overrides" in overridden.stderr
    assert settings("get", "general.author").stdout == "Ann\n"


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_added_lines_end_as_the_others_do(file, line_end):
    file.write_bytes(WRITTEN.encode().replace(b"\n", line_end))
    settings("set", "daemon.port", "8123")
    settings("set", "capture.inject", "off")
    assert {line[len(line.rstrip()) :] for line in file.read_bytes().splitlines(keepends=True)} == {line_end}


@pytest.mark.parametrize(
    ("name", "value", "phrase"),
    [
        ("daemon.prot", "1", "Did you mean daemon.port"),
        ("daemon.port", "many", "whole number"),
        ("daemon.port", "-1", "between 0"),
        ("capture.inject", "always", "one of"),
        ("general.zone", "Mars/Olympus", "no time zone"),
    ],
)
def test_a_wrong_value_changes_nothing_even_behind_a_right_variable(file, name, value, phrase):
    with pytest.raises(SetupError, match=phrase):
        settings("set", name, value, env={"EVERWHEN_DAEMON_PORT": "8000"})
    assert file.read_text() == WRITTEN


def test_secrets_are_stored_but_never_shown(file):
    secret = "hunter2Xq9"
    printed = [
        settings("set", "neo4j.password", "-", input=f"{secret}\n", env={"EVERWHEN_NEO4J_PASSWORD": None}),
        settings("set", "embedding.api_key", secret),
        settings("set", "embedding.url", f"http://me:{secret}@localhost/v1"),
        settings("set", "neo4j.java_options", f"-Dhttps.proxyPassword={secret}"),
        settings("get", "embedding.api_key"),
        settings("--json"),
        settings(),
    ]
    assert f'password = "{secret}"\n' in file.read_text()
    assert file.read_text().count(secret) == 4
    assert not [each.output for each in printed if secret in each.output]
