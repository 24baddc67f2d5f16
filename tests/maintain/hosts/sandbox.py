"""One host, installed by its package's name, with a home, a repository and an environment that are only its own."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from support.homes import ScratchHome, program
from support.sessions import repository

from .catalogue import Host

_SECONDS = 400


class HostFailed(Exception):
    pass


def fetch(host: Host, packages: Path) -> Path:
    """The folder with its program. What is already there is not fetched again."""
    folder = packages / host.tool
    programs = folder / ("node_modules/.bin" if host.registry == "npm" else "bin")
    if not (programs / host.command[0]).exists():
        (folder / "home").mkdir(parents=True, exist_ok=True)
        commands = [["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, f"{host.package}@latest"]]
        if host.registry == "pypi":
            commands = [[sys.executable, "-m", "venv", folder], [programs / "pip", "install", host.package]]
        # Install scripts may write into the home. The user's choice of registry still holds.
        variables = {"npm_config_userconfig": str(Path.home() / ".npmrc"), **os.environ, "DO_NOT_TRACK": "1"}
        variables |= {"HOME": str(folder / "home")} if host.registry == "npm" else {}
        for command in commands:
            finished = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
            if finished.returncode:
                raise HostFailed(f"{host.package} did not install: {finished.stderr[-500:]}")
    return programs


class Sandbox:
    def __init__(self, host: Host, programs: Path, folder: Path, scratch: ScratchHome, model: str, name: str) -> None:
        self.host, self.log = host, folder / "output.log"
        self.home, self.repository = folder / "user", repository(folder / "shop", f"https://example.com/{name}.git")
        node = Path(shutil.which("node") or "node").parent
        path = os.pathsep.join(map(str, (programs, node, sysconfig.get_path("scripts"), os.defpath)))
        self._environment = {"HOME": str(self.home), "PATH": path, "TMPDIR": str(folder / "tmp"), "LANG": "C.UTF-8"}
        self._environment |= {"EVERWHEN_HOME": scratch.home.path, "EVERWHEN_CACHE": scratch.home.cache}
        self._environment |= {"HTTPS_PROXY": model, "HTTP_PROXY": model, "NO_PROXY": "127.0.0.1,localhost"}
        self._environment |= {"NODE_USE_ENV_PROXY": "1", "NODE_NO_WARNINGS": "1", "DO_NOT_TRACK": "1", "NO_COLOR": "1"}
        self._environment |= {name: value.replace("@MODEL@", model) for name, value in host.variables.items()}
        for each in (self.home, folder / "tmp"):
            each.mkdir()
        for relative, content in host.files.items():
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            (self.home / relative).parent.mkdir(parents=True, exist_ok=True)
            (self.home / relative).write_text(text.replace("@MODEL@", model).replace("@FOLDER@", str(self.repository)))

    def version(self) -> str:
        return re.findall(r"\d+\.\d+\.\d+", self.run(self.host.command[0], "--version"))[0]

    def install(self) -> None:
        for words in self.host.installing:
            self.run(self.host.command[0], *words)
        if not self.host.installing:
            self.run(program("everwhen"), "install", "--tool", self.host.tool)

    def prompt(self, text: str, options: list[str]) -> None:
        *words, last = self.host.command
        self.run(*([*words, *options, last] if last.startswith("-") else [*words, last, *options]), text)

    def run(self, *command: str) -> str:
        with self.log.open("a+", encoding="utf-8", errors="replace") as log:
            print("$", *command, file=log, flush=True)
            start = log.tell()
            process = subprocess.Popen(
                command,
                cwd=self.repository,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            log.seek(start)
            output = log.read()
        if process.wait():
            raise HostFailed(f"{command[0]} ended with status {process.returncode}: {output[-500:]}")
        return output
