"""Every error that a user can meet. `code` is the GraphQL `extensions.code`; the message says what to do next."""

from __future__ import annotations


class EverwhenError(Exception):
    code = "INTERNAL"


class BadInput(EverwhenError):
    code = "BAD_INPUT"


class LimitExceeded(BadInput):
    code = "LIMIT_EXCEEDED"


class NotFound(EverwhenError):
    code = "NOT_FOUND"


class Conflict(EverwhenError):
    """The request clashes with what is stored, such as a key that was sent before with other content."""

    code = "CONFLICT"


class Unauthenticated(EverwhenError):
    code = "UNAUTHENTICATED"


class Forbidden(EverwhenError):
    code = "FORBIDDEN"


class GraphUnavailable(EverwhenError):
    """Nothing is wrong with the request: the same one can succeed later."""

    code = "UNAVAILABLE_RETRY"


class DaemonUnavailable(EverwhenError):
    code = "DAEMON_UNAVAILABLE"


class OutboxFull(EverwhenError):
    code = "OUTBOX_FULL"


class SetupError(EverwhenError):
    """A download, setting or server that everwhen needs is missing or unusable."""

    code = "SETUP"


class StoreTooNew(SetupError):
    code = "STORE_TOO_NEW"


def error_for(code: str, message: str) -> EverwhenError:
    """Rebuild an error that crossed a process boundary."""
    classes: list[type[EverwhenError]] = [EverwhenError]
    for known in classes:
        if known.code == code:
            return known(message)
        classes.extend(known.__subclasses__())
    return EverwhenError(message)
