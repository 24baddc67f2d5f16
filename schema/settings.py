"""The sections of `settings.toml`. The comment above each field is its description in docs/settings.md."""

import ipaddress
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")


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


@dataclass(frozen=True)
class Capture:
    """What hooks and imports take in, and what hooks give to agents."""

    # When hooks give memories to the agent: `off`; `start`, at session start and after compaction; or `prompt`,
    # also when a prompt opens a subject that memory knows, and on first touching a file.
    inject: Literal["off", "start", "prompt"] = "prompt"
    # Capture, import and inject only in projects that were turned on with `everwhen resume`.
    opt_in: bool = False
    # More paths to leave alone, as in `.gitignore`. `!PATTERN` takes back a built-in one.
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True)
class Context:
    """What agents are told."""

    # The most tokens that the brief at the start of a session takes.
    brief_tokens: int = 1000

    def __post_init__(self) -> None:
        if self.brief_tokens < 0:
            raise ValueError("brief_tokens must not be negative.")


@dataclass(frozen=True)
class Daemon:
    """The background process and its HTTP server."""

    # The IP address to listen on. Anything but loopback lets other machines in, with a token.
    bind: str = "127.0.0.1"
    # The HTTP port. 0: a free one, which the home then keeps.
    port: int = 0
    # Host names under which the daemon is reached, besides `localhost` and its IP addresses.
    allowed_hosts: tuple[str, ...] = ()
    # Release the managed Neo4j and the models after this long without work. The next request wakes them. 0: never.
    idle_minutes: float = 120

    def __post_init__(self) -> None:
        try:
            ipaddress.ip_address(self.bind)
        except ValueError:
            raise ValueError("bind must be an IP address, such as 127.0.0.1 or 0.0.0.0.") from None
        if not 0 <= self.port <= 65_535:
            raise ValueError("port must be between 0 and 65535.")
        if self.idle_minutes < 0:
            raise ValueError("idle_minutes must not be negative.")


@dataclass(frozen=True)
class Embedding:
    """The model behind search by meaning. After changing it, run `everwhen reembed`."""

    # Off leaves text search only; vectors are filled in once it is on again.
    enabled: bool = True
    # A Hugging Face `NAME[@REVISION]` or a folder with `tokenizer.json` and `file`; with `url`, the endpoint's model.
    model: str = "Xenova/all-MiniLM-L6-v2"
    # The ONNX file inside `model`.
    file: str = "onnx/model_quantized.onnx"
    # How the model turns tokens into one vector: "mean" or "cls".
    pooling: str = "mean"
    # Tokens of each passage that the model reads.
    max_tokens: int = 256
    # Put before each query, for models that need it, such as "query: ".
    query_prefix: str = ""
    # Put before each passage, such as "passage: ".
    passage_prefix: str = ""
    # An OpenAI-compatible base address, such as http://localhost:11434/v1, in place of a local model.
    url: str = ""
    # The key for `url`.
    api_key: str = ""
    # A cross-encoder that reorders the best hits: a Hugging Face `NAME[@REVISION]` or a folder. Empty for none.
    reranker: str = ""
    # The ONNX file inside `reranker`.
    reranker_file: str = "onnx/model_quantized.onnx"


@dataclass(frozen=True)
class Extraction:
    """How entities and facts are found in text."""

    # A spaCy pipeline for English: an installed package or a folder. "none" does without. Default: en_core_web_sm.
    spacy_model: str = ""
    # Files of further technologies and aliases.
    lexicons: tuple[str, ...] = ()
    # Extractors that are installed but should not run.
    disabled: tuple[str, ...] = ()


@dataclass(frozen=True)
class General:
    """Who and where you are."""

    # The IANA zone in which a date, or a time without a zone, is read. Empty: the machine's.
    zone: str = ""
    # The name on what this home writes. Empty: your login name.
    author: str = ""


@dataclass(frozen=True)
class Llm:
    """An optional language model that reads observations after the rules have. It is sent their redacted text."""

    # `claude` or `codex`, or the path of one: it is run without tools, under your sign-in. Or else set `url`.
    agent: str = ""
    # How often that agent may be run in a day. A run reads one exchange.
    runs_per_day: int = 40
    # An OpenAI-compatible address, such as `http://localhost:11434/v1` for Ollama. With neither, no model is called.
    url: str = ""
    # The model's name. An agent has its own default.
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

    @property
    def agent_name(self) -> str:
        return self.agent.replace("\\", "/").rpartition("/")[2].partition(".")[0].lower()

    def may_read(self, project: str) -> bool:
        return bool(self.url or self.agent) and (not self.projects or project in self.projects)

    def __post_init__(self) -> None:
        if self.agent and self.agent_name not in ("claude", "codex"):
            raise ValueError("agent must be claude or codex, or the path of one of them.")
        if self.agent and self.url:
            raise ValueError("agent and url cannot both be set.")
        if self.runs_per_day < 1:
            raise ValueError("runs_per_day must be at least 1.")
        if self.url and (urlsplit(self.url).scheme not in ("http", "https") or not urlsplit(self.url).hostname):
            raise ValueError("url must be an http or https address, such as http://localhost:11434/v1.")
        if self.url and not self.model:
            raise ValueError("model must be set together with url.")
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise ValueError("api_key must be printable ASCII.")
        if self.timeout_seconds <= 0 or self.summarise_from_chars < 0:
            raise ValueError("timeout_seconds must be above 0, and summarise_from_chars at least 0.")


@dataclass(frozen=True)
class Neo4j:
    """Your own server, or how the managed one runs."""

    # The address of your own server, such as `neo4j+s://graph.example.com`. Empty: everwhen runs a private one.
    uri: str = ""
    # The user on your own server.
    user: str = "neo4j"
    # That user's password.
    password: str = field(default="", repr=False)
    # The database on your own server. If it has no `neo4j`, that name stands for the user's home database.
    database: str = "neo4j"
    # The same as `uri`, to say that nobody else can read that server. Otherwise it gets only the projects that you
    # share with `everwhen resume --share`.
    private_uri: str = ""
    # The most heap that the managed server may take. It takes only what it needs.
    heap_mb: int = 1024
    # The most that the managed server caches of its files.
    page_cache_mb: int = 256
    # The `java` program, version 21 or later. Empty: the one that was installed with everwhen, else the one on PATH.
    java: str = ""
    # More options for that Java, such as `-XX:ActiveProcessorCount=2`.
    java_options: tuple[str, ...] = ()
    # The address of a Maven repository to download the jars from. Empty: Maven Central.
    mirror: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.uri:
            address = urlsplit(self.uri)
            if address.scheme not in SCHEMES or not address.hostname or address.port == 0:
                raise ValueError(f"uri must look like bolt://host:7687, with one of the schemes {', '.join(SCHEMES)}.")
            if "@" in address.netloc:
                raise ValueError("uri must not hold a user or password. Use the settings user and password.")
        if self.mirror and urlsplit(self.mirror).scheme not in ("http", "https"):
            raise ValueError("mirror must be an http or https address.")
        if self.heap_mb < 256:
            raise ValueError("heap_mb must be at least 256.")
        if self.page_cache_mb < 16:
            raise ValueError("page_cache_mb must be at least 16.")


@dataclass(frozen=True)
class Outages:
    """The outbox, and the fallback that answers while Neo4j does not."""

    # A Neo4j that shows no sign of life is given up on within this time. Raise it for a slow link.
    notice_seconds: float = 2
    # Delivered events are kept this long, to refill a database that was restored from an older backup.
    keep_days: float = 7
    # New writes are refused once the outbox is this large. Delivered events may use an eighth of it.
    outbox_mb: int = 2048
    # The most current facts in the fallback, over all projects.
    fallback_facts: int = 20_000
    # The most recent observations in the fallback, over all projects. What is queued comes on top.
    fallback_observations: int = 5_000

    def __post_init__(self) -> None:
        if self.notice_seconds < 0.5:
            raise ValueError("notice_seconds must be at least 0.5.")
        if self.outbox_mb < 1:
            raise ValueError("outbox_mb must be at least 1.")
        if min(self.keep_days, self.fallback_facts, self.fallback_observations) < 0:
            raise ValueError("keep_days, fallback_facts and fallback_observations must not be negative.")


@dataclass(frozen=True)
class Retention:
    """Erasing old observations for good, when the daemon is idle. All off by default; `everwhen retention` previews."""

    # Erase observations that are older than this. 0: never.
    ttl_days: float = 0
    # Erase tool calls and their output when they are older than this. 0: never.
    tool_output_days: float = 0
    # Erase the oldest observations, tool output first, while a project holds more text than this. 0: no cap.
    max_megabytes: float = 0
    # The projects that these rules apply to. Empty: every project that this home writes to.
    projects: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("ttl_days", "tool_output_days", "max_megabytes"):
            if not 0 <= getattr(self, name) <= 1e6:
                raise ValueError(f"{name} must be from 0 to 1000000.")

    @property
    def enabled(self) -> bool:
        return bool(self.ttl_days or self.tool_output_days or self.max_megabytes)

    def covers(self, project: str) -> bool:
        return self.enabled and (not self.projects or project in self.projects)


@dataclass(frozen=True)
class Upkeep:
    """How memories age. Nothing here erases anything: see `[retention]` for that."""

    # The share of its weight that a memory keeps for each day since it was last confirmed. 1: no decay.
    decay_per_day: float = 0.995
    # How long a note in the working tier lasts.
    working_hours: float = 24
    # Consolidate, and apply retention if that is on, once nothing was written for this long. 0: only on request.
    idle_minutes: float = 15
    # Related sessions are folded into one summary once they are this old.
    fold_after_days: float = 30

    def __post_init__(self) -> None:
        if not 0 < self.decay_per_day <= 1:
            raise ValueError("decay_per_day must be above 0 and at most 1.")
        if not 0 < self.working_hours <= 24 * 366:
            raise ValueError("working_hours must be above 0 and at most a year.")
        for name in ("idle_minutes", "fold_after_days"):
            if not 0 <= getattr(self, name) <= 1e6:
                raise ValueError(f"{name} must be from 0 to 1000000.")


@dataclass(frozen=True)
class Vocabulary:
    """Additions to the built-in predicates. They apply to statements made from then on."""

    # Predicates whose subject has one object at a time.
    exclusive: tuple[str, ...] = ()
    # Built-in exclusive predicates that should allow several objects.
    shared: tuple[str, ...] = ()


@dataclass(frozen=True)
class Work:
    """The ledger's size, and the bounds of a goal's loop."""

    # What the approved facts of a project should fit in. They lead every brief; a warning comes at 80%.
    ledger_tokens: int = 1000
    # A goal is aborted after this many iterations.
    max_iterations: int = 12
    # A goal is blocked after this many failed verifications in a row.
    max_failures: int = 3

    def __post_init__(self) -> None:
        if min(self.ledger_tokens, self.max_iterations, self.max_failures) < 1:
            raise ValueError("ledger_tokens, max_iterations and max_failures must be at least 1.")


SECTIONS: tuple[type, ...] = (
    *(Agents, Capture, Context, Daemon, Embedding, Extraction, General),
    *(Llm, Neo4j, Outages, Retention, Upkeep, Vocabulary, Work),
)
