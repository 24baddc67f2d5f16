from dataclasses import dataclass


@dataclass(frozen=True)
class General:
    """Who and where you are."""

    # The IANA zone in which a date, or a time without a zone, is read. Empty: the machine's.
    zone: str = ""
    # The name on what this home writes. Empty: your login name.
    author: str = ""
