"""Starting the user's agent or verify command. A prompt reaches it as data: no shell ever reads one."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ....schema.errors import BadInput
from ...control.children import end_with_children
from ...reviewer import AGENT_VARIABLE

PROMPT, PROMPT_FILE = "{prompt}", "{prompt_file}"
_KEPT_BYTES = 200_000
_OPERATORS = ("&&", "||", "|", ";", ">", ">>", "<", "2>&1")
# How each takes a text at the start of an interactive session. Any other agent gets it as its last argument.
_OPTIONS = {"claude": ["--append-system-prompt"], "codex": [], "gemini": ["-i"], "opencode": ["--prompt"]}
_POINTER = "Read {prompt_file} for where work on the project stands."


@dataclass(frozen=True)
class Finished:
    # None if it ran out of time.
    code: int | None
    output: str


def words_of(command: str) -> tuple[str, ...]:
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise BadInput(f"The command {command!r} cannot be read: {error}.") from None
    for operator in set(words) & set(_OPERATORS):
        raise BadInput(f"No shell reads the command, so {operator} would not work. Put it into a script.")
    return tuple(words)


def is_batch_file(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def checked_command(command: Sequence[str]) -> list[str]:
    program = shutil.which(command[0])
    if program is None:
        raise BadInput(f"The program {command[0]!r} was not found. Install it, or give its path.")
    # Within a longer word it would most likely be part of a script, as in `sh -c "agent {prompt}"`.
    if any(PROMPT in word and word != PROMPT for word in command):
        raise BadInput(f"{PROMPT} must be a word of its own. In a script, read standard input or {PROMPT_FILE}.")
    if PROMPT in command and is_batch_file(program):
        raise BadInput(f"{program} is read by cmd.exe, which would interpret the prompt. Use {PROMPT_FILE}.")
    return [program, *command[1:]]


@contextmanager
def prepared(
    command: Sequence[str], prompt: str, names: Mapping[str, str]
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """The arguments and the environment. The prompt is in a private file for as long as the block lasts."""
    with tempfile.TemporaryDirectory(prefix="everwhen-") as folder:
        path = os.path.join(folder, "prompt.md")
        with open(path, "w", encoding="utf-8") as file:
            file.write(prompt)
        words = [
            prompt.replace("\0", "") if word == PROMPT else word.replace(PROMPT_FILE, path)
            for word in checked_command(command)
        ]
        yield words, {**os.environ, **names, AGENT_VARIABLE: "1", "EVERWHEN_PROMPT_FILE": path}


def run_unattended(command: Sequence[str], prompt: str, names: Mapping[str, str], seconds: float) -> Finished:
    by_stdin = not any(PROMPT in word or PROMPT_FILE in word for word in command)
    # A file, since a pipe would stay open for as long as any background child lives.
    with (
        prepared(command, prompt, names) as (words, environment),
        open(environment["EVERWHEN_PROMPT_FILE"] if by_stdin else os.devnull, "rb") as given,
        tempfile.TemporaryFile() as output,
    ):
        process = subprocess.Popen(words, stdin=given, stdout=output, stderr=subprocess.STDOUT, env=environment)
        code = None
        try:
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(seconds)
        finally:
            if code is None:
                end_with_children(process)
        output.seek(max(output.seek(0, os.SEEK_END) - _KEPT_BYTES, 0))
        return Finished(code, output.read().decode("utf-8", "replace"))


def installed_agent() -> str:
    for name in filter(shutil.which, _OPTIONS):
        return name
    raise BadInput(f"None of {', '.join(_OPTIONS)} is installed. Name your agent: `everwhen run COMMAND`.")


def briefed(words: list[str]) -> list[str]:
    if any(PROMPT in word or PROMPT_FILE in word for word in words):
        return words
    text = _POINTER if is_batch_file(shutil.which(words[0]) or "") else PROMPT
    return [*words, *_OPTIONS.get(Path(words[0]).stem.lower(), ()), text]
