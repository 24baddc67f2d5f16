from dataclasses import dataclass

OK, WARNING, FAILED = "ok", "warning", "failed"


@dataclass(frozen=True)
class Check:
    name: str
    status: str
    detail: str
    # The command that mends it.
    fix: str | None = None
