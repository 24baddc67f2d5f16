"""The release. A test keeps it equal to pyproject.toml: hooks cannot afford to read package metadata."""

VERSION = "0.1.0"


# Of the fallback's file, which the daemon writes and hooks read.
FALLBACK_FORMAT = 2
