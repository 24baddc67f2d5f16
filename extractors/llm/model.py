"""What a language model is to the rest of the code, and how it can fail."""

from collections.abc import Callable

from ..redact import redact

# From the instructions and the material to what the model wrote.
Model = Callable[[str, str], str]
LARGEST_ANSWER_BYTES = 1_000_000
_EXPLANATION_CHARS = 300


class NoAnswer(Exception):
    def __init__(self, problem: str, pause_seconds: float = 0) -> None:
        super().__init__(problem)
        # How long the model must be left alone.
        self.pause_seconds = pause_seconds


class ModelDown(NoAnswer):
    """No other text would fare better at present."""


class UnusableAnswer(NoAnswer):
    """Another text might."""


def explained(problem: str, complaint: str) -> str:
    """With the other side's own words, as one line that is safe to show in a terminal."""
    said = "".join(filter(str.isprintable, " ".join(redact(complaint).split())))[:_EXPLANATION_CHARS].rstrip(".")
    return f"{problem} ({said})" if said else problem
