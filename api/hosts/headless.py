"""Running the user's own `claude` or `codex` as a plain language model: no tools, no hooks and no transcript."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ...extractors.llm.model import LARGEST_ANSWER_BYTES, ModelDown, UnusableAnswer, explained
from ...graph.home import Home
from ...schema.settings import Llm
from ..control.children import end_with_children
from ..reviewer import AGENT_VARIABLE, AGENT_VARIABLES
from ..switch import OWN_RUNS_FOLDER

# A run that fails counts against the cap, so a lapsed sign-in must not be tried every few seconds.
_PAUSE_AFTER_FAILURE_SECONDS = 3_600
_POLL_SECONDS = 0.2
# The daemon inherits these from the session whose hook started it. They would tie the run to that session.
_SESSION_VARIABLES = (
    *AGENT_VARIABLES,
    *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_PROJECT_DIR", "PWD"),
)
_CODEX_FEATURES = (
    *("apps", "browser_use", "code_mode_host", "computer_use", "goals", "hooks", "image_generation", "memories"),
    *("multi_agent", "plugins", "shell_tool", "sleep_tool", "tool_suggest", "view_image"),
)
_CODEX_SETTINGS = (
    *(f"features.{name}=false" for name in _CODEX_FEATURES),
    *("agents.enabled=false", "tools.experimental_request_user_input.enabled=false", "web_search=disabled"),
    *("approval_policy=never", "notify=[]", "project_doc_max_bytes=0"),
)
# Codex has no switch for the tools that its catalogue gives to each model.
_CODEX_MODEL_WITHOUT_TOOLS: dict[str, object] = {
    **dict.fromkeys(("tool_mode", "apply_patch_tool_type", "multi_agent_version")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


class Headless:
    """A `Model`. `spend` is called before each run, and raises if there may be none."""

    def __init__(self, home: Home, settings: Llm, spend: Callable[[], None], stopped: threading.Event) -> None:
        self._folder, self._settings, self._spend, self._stopped = home.file(OWN_RUNS_FOLDER), settings, spend, stopped

    def __call__(self, instructions: str, material: str) -> str:
        settings = self._settings
        program = shutil.which(os.path.expanduser(settings.agent))
        if program is None:
            raise ModelDown(f"the daemon does not find {settings.agent}, so give its whole path")
        self._spend()
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="everwhen-") as scratch:
            (told := Path(scratch, "instructions.txt")).write_text(instructions, encoding="utf-8")
            options = _claude_options(told) if settings.agent_name == "claude" else self._codex_options(program, told)
            model = [f"--model={settings.model}"] if settings.model else []
            return self._run([program, *options, *model], _without_mentions(material))

    def _codex_options(self, program: str, instructions: Path) -> list[str]:
        """The user's own configuration stays in force, since it says which provider to use and how to sign in."""
        overrides = [word for setting in _CODEX_SETTINGS for word in ("-c", setting)]
        try:
            servers = [each["name"] for each in json.loads(self._run([program, "mcp", "list", "--json", *overrides]))]
            listed = json.loads(self._run([program, "debug", "models"]))["models"]
            models = [each | _CODEX_MODEL_WITHOUT_TOOLS for each in listed]
        except (ValueError, LookupError, TypeError):
            raise ModelDown("the tools of this version cannot be switched off", _PAUSE_AFTER_FAILURE_SECONDS) from None
        (catalogue := instructions.with_name("models.json")).write_text(json.dumps({"models": models}), "utf-8")
        servers_off = ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in servers)
        return [
            *("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--color", "never", *overrides),
            *("-c", f"mcp_servers={{{servers_off}}}"),
            *("-c", f"model_catalog_json={catalogue}", "-c", f"model_instructions_file={instructions}"),
        ]

    def _run(self, command: Sequence[str], given: str = "") -> str:
        environment = {name: value for name, value in os.environ.items() if name not in _SESSION_VARIABLES}
        # Files, since a pipe would stay open for as long as any background child lives.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(given.encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=self._folder,
                    env=environment | {AGENT_VARIABLE: "1"},
                )
            except OSError as error:
                raise ModelDown(f"it cannot be started ({error.strerror})", _PAUSE_AFTER_FAILURE_SECONDS) from None
            code = self._exit_code(process)
            stdout.seek(0)
            stderr.seek(max(stderr.seek(0, os.SEEK_END) - LARGEST_ANSWER_BYTES, 0))
            # Codex's catalogue holds the instructions of every model.
            answer = stdout.read(10 * LARGEST_ANSWER_BYTES).decode("utf-8", "replace")
            if code != 0:
                problem = explained(f"it ended with status {code}", _complaint(answer, stderr.read(), given))
                raise UnusableAnswer(problem, _PAUSE_AFTER_FAILURE_SECONDS)
            return answer

    def _exit_code(self, process: "subprocess.Popen[bytes]") -> int:
        seconds = self._settings.timeout_seconds
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._stopped.is_set():
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
        end_with_children(process)
        raise UnusableAnswer(f"it gave no answer within {seconds:g} seconds", _PAUSE_AFTER_FAILURE_SECONDS)


def _claude_options(instructions: Path) -> list[str]:
    # --bare would also skip hooks, but it does not read the sign-in of a subscription.
    return [
        *("--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--system-prompt-file", str(instructions)),
    ]


def _without_mentions(material: str) -> str:
    """Even without tools, `@path` in a prompt attaches that file, and `$name` a skill. JSON has other spellings."""
    return material.replace("@", "\\u0040").replace("$", "\\u0024")


def _complaint(answer: str, errors: bytes, given: str) -> str:
    """Claude Code complains where it would answer. Codex does at the end of a log that repeats the prompt."""
    lines = [line for line in (answer.strip() or errors.decode("utf-8", "replace")).split("\n") if line.strip()]
    lines = [line for line in lines if line.strip() != given]
    return next((line for line in reversed(lines) if line.lower().startswith("error")), "".join(lines[-1:]))
