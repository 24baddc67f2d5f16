"""The file that makes each system start a home's daemon at login. Pure: values in, a plan out."""

import hashlib
import plistlib
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...graph.allocator import THRIFTY_MALLOC
from ...schema.errors import BadInput
from .process import EXIT_CANNOT_START


@dataclass(frozen=True)
class LoginService:
    path: Path
    content: bytes
    # Commands to run after writing the file, and before removing it.
    enable: Sequence[Sequence[str]] = ()
    disable: Sequence[Sequence[str]] = ()


def login_service(
    platform: str, user_folder: Path, variables: Mapping[str, str], command: Sequence[str], home: str, cache: str
) -> LoginService:
    if not all(text.isprintable() for text in (*command, home, cache)):
        raise BadInput("A service file cannot hold a path with control characters. Choose another EVERWHEN_HOME.")
    name = "everwhen-" + hashlib.sha256(home.encode()).hexdigest()[:8]
    environment = {"EVERWHEN_HOME": home, "EVERWHEN_CACHE": cache}
    if platform == "darwin":
        return _launchd(name, user_folder, command, environment)
    if platform == "win32":
        return _startup_script(name, Path(variables.get("APPDATA") or user_folder), command, environment)
    return _systemd(name, Path(variables.get("XDG_CONFIG_HOME") or user_folder / ".config"), command, environment)


def _systemd(name: str, folder: Path, command: Sequence[str], environment: Mapping[str, str]) -> LoginService:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    variables = {**environment, **THRIFTY_MALLOC}
    lines = [
        "[Unit]",
        "Description=everwhen, memory for coding agents",
        "",
        "[Service]",
        "ExecStart=" + " ".join(map(quoted, command)),
        *(f"Environment={quoted(f'{key}={value}')}" for key, value in variables.items()),
        "Restart=on-failure",
        "RestartSec=5",
        f"RestartPreventExitStatus={EXIT_CANNOT_START}",
        "# The daemon stops Neo4j itself, after its last write.",
        "KillMode=mixed",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    unit = f"{name}.service"
    systemctl = ("systemctl", "--user")
    return LoginService(
        folder / "systemd" / "user" / unit,
        ("\n".join(lines) + "\n").encode(),
        enable=[(*systemctl, "daemon-reload"), (*systemctl, "enable", "--now", unit)],
        disable=[(*systemctl, "disable", "--now", unit)],
    )


def _launchd(name: str, folder: Path, command: Sequence[str], environment: Mapping[str, str]) -> LoginService:
    path = folder / "Library" / "LaunchAgents" / f"{name}.plist"
    job = {"Label": name, "ProgramArguments": list(command), "EnvironmentVariables": environment, "RunAtLoad": True}
    return LoginService(
        path,
        plistlib.dumps(job),
        enable=[("launchctl", "load", "-w", str(path))],
        disable=[("launchctl", "unload", str(path))],
    )


def _startup_script(name: str, folder: Path, command: Sequence[str], environment: Mapping[str, str]) -> LoginService:
    # pythonw has no console window, whose closing would end the daemon.
    program = command[0].replace("python.exe", "pythonw.exe")
    lines = [
        "@echo off",
        "chcp 65001 >nul",
        *(f'set "{key}={value}"' for key, value in environment.items()),
        f'start "" "{program}" {subprocess.list2cmdline(command[1:])}',
    ]
    path = folder / "Microsoft" / "Windows" / "Start Menu" / "Programs" / "Startup" / f"{name}.cmd"
    return LoginService(path, ("\r\n".join(lines) + "\r\n").replace("%", "%%").encode())
