import json
import os
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from everwhen.api.cli.main import cli
from everwhen.api.hosts.install import handshake
from everwhen.api.hosts.install.catalogue import detected_hosts, known_hosts
from everwhen.api.hosts.install.check import check_hosts
from everwhen.api.hosts.install.installer import converge
from everwhen.api.hosts.install.plan import Part, Place
from everwhen.graph.home import Home
from everwhen.schema.errors import SetupError

list_tools = handshake.list_tools
THEIR_HOOK = {"type": "command", "command": "./audit.sh && everwhen-hook claude-code"}
THEIRS = {
    ".claude.json": '{"numStartups":3,"mcpServers":{"db":{"command":"db","env":{"API_KEY":"made-up-7719"}}}}',
    ".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}}, indent=4),
    ".codex/config.toml": '# mine\nmodel = "x"  # fast\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\nsounds = false',
    ".cursor/hooks.json": '\ufeff{\r\n\t"version": 1,\r\n\t"hooks": {}\r\n}\r\n',
    ".codeium/windsurf/mcp_config.json": "",
    ".config/opencode/opencode.jsonc": '{\n  // mine\n  "theme": "dark", // at night\n}\n',
    ".gemini/settings.json": '{\n  /* mine */\n  "mcpServers": {}\n}',
    ".openclaw/openclaw.json": "// mine\n{\n  gateway: {mode: 'local'},\n}\n",
    ".hermes/config.yaml": "# mine\nmodel: x   # fast\nhooks: {}\nmcp_servers:\n    db:\n        command: db\n#end\n",
    ".cline/data/settings/cline_mcp_settings.json": '{"mcpServers": {}}',
    ".config/amp/settings.jsonc": '{\n  // mine\n  "amp.showCosts": false\n}',
    ".config/zed/settings.json": '// mine\n{\n  "agent": {"dock": "left"},\n}\n',
    ".copilot/mcp-config.json": '{"mcpServers": {}}',
    ".cursor/cli-config.json": '{"version": 1, "permissions": {"allow": ["Shell(ls)"], "deny": []}}',
    ".gemini/antigravity-cli/settings.json": '{"permissions": {"allow": ["command(ls)"]}}',
    ".kiro/settings/mcp.json": '{"mcpServers": {}}',
    ".pi/agent/mcp.json": '{"mcpServers": {}}',
}


@pytest.fixture(autouse=True)
def no_handshake(monkeypatch):
    """It takes a second and a process; the end-to-end test makes a real one."""
    monkeypatch.setattr(handshake, "list_tools", lambda place: [])


def everwhen(*words, ok=True):
    result = CliRunner().invoke(cli, words)
    assert (result.exit_code == 0) == ok, (result.output, result.exception)
    return result.output + str(result.exception or "")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def tree(folder):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes().decode() for p in folder.rglob("*")}


def handlers(folder, event):
    groups = json.loads((folder / ".claude/settings.json").read_text())["hooks"][event]
    return [handler for group in groups for handler in group["hooks"]]


@pytest.mark.parametrize("host", known_hosts())
def test_uninstall_leaves_an_empty_home_empty(user_folder, host):
    everwhen("install", "--tool", host)
    assert any(name.endswith("everwhen/SKILL.md") for name in tree(user_folder)) == (host not in ("amp", "kiro", "zed"))
    assert [(check.host, check.healthy) for check in check_hosts(Home()) if check.installed] == [(host, True)]
    everwhen("uninstall")
    assert tree(user_folder) == {}


def test_installing_twice_changes_nothing_and_uninstall_restores_every_byte(user_folder):
    write(user_folder, THEIRS)
    before = tree(user_folder)
    output = everwhen("install")
    installed = tree(user_folder)

    assert all(host.TITLE in output for host in known_hosts().values())
    assert all(
        "everwhen" in installed[name] and installed[name].count("mine") == THEIRS[name].count("mine") for name in THEIRS
    )
    assert "updated" not in everwhen("install") and tree(user_folder) == installed
    assert handlers(user_folder, "Stop")[0] == THEIR_HOOK and len(handlers(user_folder, "Stop")) == 2
    assert "made-up-7719" not in Path(Home().file("installed.json")).read_text()
    everwhen("uninstall")
    assert tree(user_folder) == before


def test_what_the_user_changed_since_survives_uninstall(user_folder):
    write(user_folder, THEIRS)
    before = tree(user_folder)
    everwhen("install")

    def edited(files):
        changes = (("mine", "my own"), ('"numStartups":3', '"numStartups":4'), ("audit", "check"), ('": 1,', '":  1,'))
        for old, new in changes:
            files = {name: text.replace(old, new) if name in THEIRS else text for name, text in files.items()}
        return files

    write(user_folder, {name: text for name, text in edited(tree(user_folder)).items() if name in THEIRS})
    everwhen("uninstall")
    assert {name: (text or "").strip() for name, text in tree(user_folder).items()} == {
        name: (text or "").strip() for name, text in edited(before).items()
    }


def test_uninstall_recognises_our_entries_without_the_ledger(user_folder):
    write(user_folder, THEIRS)
    everwhen("install")
    os.unlink(Home().file("installed.json"))
    everwhen("install")
    assert len(handlers(user_folder, "Stop")) == 2
    os.unlink(Home().file("installed.json"))
    everwhen("uninstall")
    left = tree(user_folder)
    assert [name for name, text in left.items() if text and "everwhen" in text] == [".claude/settings.json"]
    assert handlers(user_folder, "Stop") == [THEIR_HOOK]


def test_a_handler_that_the_user_put_in_our_group_stays(user_folder):
    everwhen("install", "--tool", "claude")
    settings = json.loads((user_folder / ".claude/settings.json").read_text())
    settings["hooks"]["Stop"][0]["hooks"].append(THEIR_HOOK)
    write(user_folder, {".claude/settings.json": json.dumps(settings)})
    everwhen("uninstall")
    assert json.loads(tree(user_folder)[".claude/settings.json"]) == {"hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}}


def test_a_dry_run_prints_a_diff_without_secrets_and_writes_nothing(user_folder):
    write(user_folder, THEIRS)
    before = tree(user_folder)
    output = everwhen("install", "--dry-run")
    assert "+[mcp_servers.everwhen]" in output and "made-up-7719" not in output
    assert tree(user_folder) == before and not os.path.exists(Home().path)


def test_an_unparsable_file_is_left_untouched_and_the_rest_is_installed(user_folder):
    write(user_folder, {".claude/settings.json": '{"hooks": {,}'})
    output = everwhen("install", "--tool", "claude-code,codex", ok=False)
    assert "settings.json" in output and "line 1, column 12" in output
    assert tree(user_folder)[".claude/settings.json"] == '{"hooks": {,}'
    assert "everwhen" in tree(user_folder)[".codex/hooks.json"]


def test_the_users_own_entry_and_skill_give_way_only_to_force_and_come_back(user_folder):
    theirs = {
        ".cursor/mcp.json": '{"mcpServers": {"everwhen": {"url": "x"}}}',
        ".cursor/skills/everwhen/SKILL.md": "Mine",
    }
    write(user_folder, theirs)
    before = tree(user_folder)
    assert everwhen("install").count("--force replaces it") == 2
    assert theirs.items() <= tree(user_folder).items()
    everwhen("install", "--force")
    assert not theirs.items() & tree(user_folder).items()
    everwhen("uninstall")
    assert tree(user_folder) == before


def test_adjustments_to_our_entry_survive_another_install(user_folder):
    everwhen("install", "--tool", "codex")
    config = user_folder / ".codex/config.toml"
    config.write_text(config.read_text() + "tool_timeout_sec = 5\n")
    everwhen("install", "--tool", "codex")
    assert tomllib.loads(config.read_text())["mcp_servers"]["everwhen"]["tool_timeout_sec"] == 5
    everwhen("uninstall")
    assert tree(user_folder) == {}


def test_a_moved_program_replaces_the_old_commands(user_folder):
    write(
        user_folder,
        {
            ".claude/settings.json": json.dumps(
                {
                    "hooks": {
                        "Stop": [{"hooks": [{"type": "command", "command": "'/old place/everwhen-hook' claude-code"}]}]
                    }
                }
            )
        },
    )
    everwhen("install", "--tool", "claude-code")
    [handler] = handlers(user_folder, "Stop")
    assert shlex.split(handler["command"])[1:] == ["claude-code", "--home", Home().path.replace("\\", "/")]


@pytest.mark.parametrize(
    ("flag", "files"),
    [("--mcp-only", set()), ("--no-hooks", {".claude/skills/everwhen/SKILL.md"})],
)
def test_the_flags_say_what_is_installed_afterwards(user_folder, flag, files):
    everwhen("install", "--tool", "claude-code")
    everwhen("install", "--tool", "claude-code", flag)
    assert {name for name, text in tree(user_folder).items() if text} == {
        ".claude.json",
        ".claude/settings.json",
        *files,
    }
    assert list(json.loads(tree(user_folder)[".claude/settings.json"])) == ["permissions"]


def test_a_shared_skill_goes_with_its_last_host(user_folder):
    everwhen("install", "-t", "codex", "-t", "gemini")
    everwhen("uninstall", "-t", "codex")
    assert ".agents/skills/everwhen/SKILL.md" in tree(user_folder)
    everwhen("uninstall", "-t", "gemini")
    assert tree(user_folder) == {}


def test_project_scope_writes_at_the_top_of_the_repository_only(user_folder, tmp_path, monkeypatch):
    repository = tmp_path / "repository"
    write(repository, {".git/hooks/pre-commit": "theirs", "src/a.py": ""})
    before = tree(repository)
    monkeypatch.chdir(repository / "src")
    assert "no project configuration for Cline, Hermes, OpenClaw" in everwhen(
        "install", "-t", "all", "--scope", "project"
    )
    assert {".mcp.json", ".codex/hooks.json", "opencode.json"} <= tree(repository).keys()
    assert not {"CLAUDE.md", "AGENTS.md"} & tree(repository).keys() and tree(user_folder) == {}
    everwhen("uninstall", "--scope", "project")
    assert tree(repository) == before


def test_the_hosts_own_variables_move_their_files(user_folder, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME", "OPENCLAW_STATE_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(user_folder / variable))
    everwhen("install", "-t", "claude-code,codex,hermes,openclaw,gemini-cli")
    assert {
        "CLAUDE_CONFIG_DIR/.claude.json",
        "CODEX_HOME/config.toml",
        "HERMES_HOME/config.yaml",
        "OPENCLAW_STATE_DIR/openclaw.json",
        "GEMINI_CLI_HOME/.gemini/settings.json",
    } <= tree(user_folder).keys()


def test_timeouts_are_in_each_hosts_unit(user_folder):
    everwhen("install", "-t", "claude-code,gemini-cli")
    gemini = json.loads(tree(user_folder)[".gemini/settings.json"])["hooks"]["SessionStart"][0]["hooks"][0]
    assert (handlers(user_folder, "SessionStart")[0]["timeout"], gemini["timeout"]) == (10, 10_000)


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes are POSIX's")
def test_a_linked_file_stays_linked_and_keeps_its_mode(user_folder):
    write(user_folder, {"dotfiles/claude.json": "{}"})
    (user_folder / "dotfiles/claude.json").chmod(0o640)
    (user_folder / ".claude.json").symlink_to("dotfiles/claude.json")
    everwhen("install", "--tool", "claude-code")
    assert (user_folder / ".claude.json").is_symlink() and "everwhen" in tree(user_folder)["dotfiles/claude.json"]
    assert (user_folder / ".claude.json").stat().st_mode & 0o777 == 0o640


def test_the_check_names_what_was_removed_or_switched_off(user_folder):
    everwhen("install", "-t", "claude-code,codex")
    write(user_folder, {".claude/settings.json": '{"disableAllHooks": true}', ".hermes/config.yaml": ""})
    checks = {check.host: check for check in check_hosts(Home())}
    assert (
        "lacks hooks.SessionStart" in checks["claude-code"].detail and "disableAllHooks" in checks["claude-code"].detail
    )
    assert [(checks[h].installed, checks[h].healthy) for h in ("claude-code", "codex", "hermes")] == [
        (True, False),
        (True, True),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("host", "file", "rule"),
    [
        ("claude-code", ".claude/settings.json", '"mcp__everwhen__{}"'),
        ("antigravity", ".gemini/antigravity-cli/settings.json", '"mcp(everwhen/{})"'),
        ("cline", ".cline/data/settings/cline_mcp_settings.json", '"{}"'),
        ("copilot", ".copilot/hooks/everwhen.json", "everwhen/{}"),
        ("cursor", ".cursor/cli-config.json", '"Mcp(everwhen:{})"'),
        ("gemini-cli", ".gemini/policies/everwhen.toml", '"mcp_everwhen_{}"'),
        ("kiro", ".kiro/settings/mcp.json", '"{}"'),
        ("zed", ".config/zed/settings.json", '"mcp:everwhen:{}"'),
    ],
)
def test_reading_and_remembering_are_allowed_and_nothing_that_erases(user_folder, host, file, rule):
    write(user_folder, THEIRS)
    assert "recall, remember, stats: they run without asking" in everwhen("install", "--tool", host)
    allowed = [
        tool for tool in ("recall", "remember", "forget", "graphql") if rule.format(tool) in tree(user_folder)[file]
    ]
    assert allowed == ["recall", "remember"]


def test_the_users_own_rules_and_settings_outlast_ours(user_folder):
    theirs = {"permissions": {"allow": ["mcp__everwhen__recall"]}}
    write(user_folder, {".claude/settings.json": json.dumps(theirs), ".codex/config.toml": "[tui]\nsounds = false\n"})
    everwhen("install", "-t", "claude-code,codex")
    settings = json.loads(tree(user_folder)[".claude/settings.json"])
    assert settings["permissions"]["allow"].count("mcp__everwhen__recall") == 1
    settings["permissions"]["allow"].append("Bash(ls)")
    codex = tree(user_folder)[".codex/config.toml"].replace("false", "true")
    assert tomllib.loads(codex)["mcp_optional_startup_grace_ms"] > 1_000
    write(user_folder, {".claude/settings.json": json.dumps(settings), ".codex/config.toml": codex})
    assert "updated" not in everwhen("install", "-t", "claude-code,codex")
    everwhen("uninstall")
    left = tree(user_folder)
    assert json.loads(left[".claude/settings.json"]) == {
        "permissions": {"allow": ["mcp__everwhen__recall", "Bash(ls)"]}
    }
    assert tomllib.loads(left[".codex/config.toml"]) == {"tui": {"sounds": True}}


def test_on_windows_each_host_gets_a_command_that_its_shell_runs(user_folder):
    program = "C:\\Users\\Ann O'Neil\\everwhen-hook.exe"
    place, hosts = Place(None, "everwhen", program, {}, on_windows=True), ("claude-code", "codex", "copilot", "cursor")
    for host in (*hosts, "gemini-cli", "windsurf"):
        converge(Home(), host, place, {Part.HOOKS})
    assert [(each["command"], each["args"]) for each in handlers(user_folder, "Stop")] == [(program, ["claude-code"])]
    for file, key, host in [
        (".codex/hooks.json", "commandWindows", "codex"),
        (".copilot/hooks/everwhen.json", "command", "copilot"),
        (".cursor/hooks.json", "command", "cursor"),
        (".gemini/settings.json", "command", "gemini-cli"),
        (".codeium/windsurf/hooks.json", "powershell", "windsurf"),
    ]:
        assert f"\"{key}\": \"& 'C:/Users/Ann O''Neil/everwhen-hook.exe' {host}\"" in tree(user_folder)[file]
    os.unlink(Home().file("installed.json"))
    everwhen("uninstall")
    assert not any(tree(user_folder).values())


def test_antigravity_is_not_taken_for_gemini_cli(user_folder):
    (user_folder / ".gemini/antigravity-cli").mkdir(parents=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", "")
        assert detected_hosts() == ["antigravity"]
    everwhen("install", "--tool", "antigravity")
    assert list(json.loads(tree(user_folder)[".gemini/config/hooks.json"])["everwhen"]) == ["PreInvocation", "Stop"]


def test_copilots_server_goes_into_vs_code_if_that_is_there(user_folder):
    editor = Path(known_hosts()["copilot"].folders()[1])
    editor.mkdir(parents=True)
    everwhen("install", "--tool", "copilot")
    assert json.loads((editor.parents[1] / "mcp.json").read_text())["servers"]["everwhen"]["args"] == ["mcp"]


def test_an_unknown_tool_is_refused_with_the_choices(user_folder):
    assert "Choose from amp, antigravity, claude-code" in everwhen("install", "--tool", "emacs", ok=False)


def test_a_server_that_does_not_start_fails_the_handshake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SetupError, match=r"did not answer.*can't open file"):
        list_tools(Place(None, sys.executable, "", {}))


def test_opencodes_second_file_does_not_hide_our_entry_in_the_first(user_folder):
    everwhen("install", "--tool", "opencode")
    write(user_folder, {".config/opencode/opencode.jsonc": "{}"})
    everwhen("uninstall")
    assert [name for name, text in tree(user_folder).items() if text] == [".config/opencode/opencode.jsonc"]
