from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Llm:
    """An optional language model that reads observations after the rules have. It is sent their redacted text."""

    # An OpenAI-compatible address, such as `http://localhost:11434/v1` for Ollama. Empty: no model is called.
    url: str = ""
    # The model's name at that address.
    model: str = ""
    # Sent as a bearer token, if the address needs one.
    api_key: str = field(default="", repr=False)
    # Whether it looks for entities and facts.
    extract: bool = True
    # Observations of at least this many characters get a title and a gist. 0: none do.
    summarise_from_chars: int = 1_000
    # The projects whose text may be sent. Empty: all.
    projects: tuple[str, ...] = ()
    # How long one answer may take.
    timeout_seconds: float = 120

    def __post_init__(self) -> None:
        if self.url and (urlsplit(self.url).scheme not in ("http", "https") or not urlsplit(self.url).hostname):
            raise ValueError("url must be an http or https address, such as http://localhost:11434/v1.")
        if self.url and not self.model:
            raise ValueError("model must be set together with url.")
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise ValueError("api_key must be printable ASCII.")
        if self.timeout_seconds <= 0 or self.summarise_from_chars < 0:
            raise ValueError("timeout_seconds must be above 0, and summarise_from_chars at least 0.")
