from dataclasses import dataclass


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
