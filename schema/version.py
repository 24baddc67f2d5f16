"""The release. A test keeps it equal to pyproject.toml: hooks cannot afford to read package metadata."""

VERSION = "0.1.0"
