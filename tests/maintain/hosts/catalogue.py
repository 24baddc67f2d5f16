"""How each host is fetched, pointed at the scripted model, kept from calling home, and given a prompt.

In the values, `@MODEL@` stands for the model's address and `@FOLDER@` for the repository.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Host:
    tool: str
    package: str
    # The prompt follows. It lets the shell run, and leaves our tools to what `install` allowed.
    command: list[str]
    # Added to carry on the last session. None if it cannot without a terminal.
    resume: list[str] | None
    registry: str = "npm"
    variables: dict[str, str] = field(default_factory=dict)
    # Under the scratch home. Anything but text is written as JSON.
    files: dict[str, Any] = field(default_factory=dict)
    # Whether it refuses a tool that nobody allowed.
    asks: bool = False
    # Its own commands that take the place of `everwhen install`.
    installing: list[list[str]] = field(default_factory=list)


_PROVIDER = {"baseUrl": "@MODEL@/v1", "api": "openai-completions", "apiKey": "none"}
# The name of a model for which it defers tools.
_CODEX = """model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "@MODEL@/v1"
"""
# It reviews the conversation in the background after every turn.
_HERMES = """model: {provider: custom, default: scripted, base_url: "@MODEL@/v1", api_key: none, context_length: 200000}
memory: {nudge_interval: 1}
security: {tirith_enabled: false}
"""
_GEMINI_SHELL = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 1\n'
_CLAUDE_CODE = Host(
    "claude-code",
    "@anthropic-ai/claude-code",
    ["claude", "--permission-mode", "default", "--allowedTools=Bash", "--print"],
    ["--continue"],
    variables={
        "ANTHROPIC_BASE_URL": "@MODEL@",
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "ENABLE_TOOL_SEARCH": "true",
        "MCP_CONNECT_TIMEOUT_MS": "30000",
    },
    asks=True,
)
HOSTS = {
    "claude-code": _CLAUDE_CODE,
    "claude-code-plugin": replace(
        _CLAUDE_CODE,
        installing=[["plugin", "marketplace", "add", str(CHECKOUT)], ["plugin", "install", "everwhen@everwhen"]],
    ),
    "cline": Host(
        "cline",
        "cline",
        ["cline", "--auto-approve", "true"],
        None,
        variables={"CLINE_TELEMETRY_DISABLED": "1", "CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"},
        files={
            ".cline/data/settings/global-settings.json": {"telemetryOptOut": True, "autoUpdateEnabled": False},
            ".cline/data/settings/providers.json": {
                "version": 1,
                "lastUsedProvider": "openai-compatible",
                "providers": {
                    "openai-compatible": {
                        "settings": {
                            "provider": "openai-compatible",
                            "apiKey": "none",
                            "model": "scripted",
                            "baseUrl": "@MODEL@/v1",
                        },
                        "updatedAt": "2026-01-01T00:00:00.000Z",
                        "tokenSource": "manual",
                    }
                },
            },
        },
    ),
    "codex": Host(
        "codex",
        "@openai/codex",
        ["codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"],
        ["resume", "--last"],
        files={".codex/config.toml": _CODEX},
        asks=True,
    ),
    "copilot": Host(
        "copilot",
        "@github/copilot",
        ["copilot", "--allow-tool=shell", "--prompt"],
        ["--continue"],
        variables={
            "COPILOT_PROVIDER_BASE_URL": "@MODEL@/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        },
        asks=True,
    ),
    "gemini-cli": Host(
        "gemini-cli",
        "@google/gemini-cli",
        ["gemini", "--model=gemini-2.5-flash", "--prompt"],
        ["--resume=latest"],
        variables={"GOOGLE_GEMINI_BASE_URL": "@MODEL@", "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        files={
            ".gemini/policies/shell.toml": _GEMINI_SHELL,
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            },
        },
        asks=True,
    ),
    "hermes": Host(
        "hermes",
        "hermes-agent[mcp]",
        ["hermes", "chat", "--accept-hooks", "--query"],
        ["--continue"],
        registry="pypi",
        variables={"HERMES_DISABLE_LAZY_INSTALLS": "1"},
        files={".hermes/config.yaml": _HERMES},
    ),
    "openclaw": Host(
        "openclaw",
        "openclaw",
        ["openclaw", "agent", "--local", "--agent", "main", "--message"],
        [],
        variables={"OPENCLAW_NO_AUTO_UPDATE": "1"},
        files={
            ".openclaw/openclaw.json": {
                "update": {"checkOnStart": False},
                "telemetry": {"enabled": False},
                "plugins": {"allow": ["everwhen"], "slots": {"memory": "none"}},
                "models": {
                    "catalogRefresh": {"enabled": False},
                    "providers": {"scripted": _PROVIDER | {"models": [{"id": "scripted", "name": "scripted"}]}},
                },
                "agents": {"defaults": {"model": "scripted/scripted", "workspace": "@FOLDER@", "skipBootstrap": True}},
            }
        },
    ),
    "opencode": Host(
        "opencode",
        "opencode-ai",
        ["opencode", "run"],
        ["--continue"],
        variables={
            **{f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")},
            "npm_config_offline": "true",
        },
        files={
            ".config/opencode/opencode.json": {
                "model": "scripted/scripted",
                "share": "disabled",
                "provider": {
                    "scripted": {
                        "npm": "@ai-sdk/openai-compatible",
                        "options": {"baseURL": "@MODEL@/v1", "apiKey": "none"},
                        "models": {"scripted": {}},
                    }
                },
            }
        },
    ),
    "pi": Host(
        "pi",
        "@earendil-works/pi-coding-agent",
        ["pi", "--provider", "scripted", "--model", "scripted", "--print"],
        ["--continue"],
        variables={"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
        files={".pi/agent/models.json": {"providers": {"scripted": _PROVIDER | {"models": [{"id": "scripted"}]}}}},
    ),
}
