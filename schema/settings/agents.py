from dataclasses import dataclass


@dataclass(frozen=True)
class Agents:
    """The commands that `everwhen run` and `everwhen auto` start. Each is a list of words, and no shell reads it."""

    # The agent that `run` starts. Default: the first of claude, codex, gemini and opencode that is installed.
    run: tuple[str, ...] = ()
    # The agent that works for `auto`. It gets the prompt on standard input, or as `{prompt}` or `{prompt_file}`.
    work: tuple[str, ...] = ()
    # An agent that writes a plan before each attempt, if one should.
    plan: tuple[str, ...] = ()
    # The command that exits with 0 when the work is right.
    verify: tuple[str, ...] = ()
    # How long each of these may take in `auto`.
    timeout_minutes: float = 30

    def __post_init__(self) -> None:
        if not 0 < self.timeout_minutes <= 1440:
            raise ValueError("timeout_minutes must be above 0 and at most 1440.")
