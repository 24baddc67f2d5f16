"""How the graph speaks of the files that it was told about."""

# While one of these facts holds for a file, other facts about that file are stale.
FILE_STATUS = "file status"
DELETED = "deleted"
RENAMED_TO = "renamed to"

# A record of a source that can change has the key `source:COLLECTION:SOURCE:CONTENT:RETURNS`.
SOURCE_KEYS = "source:"


def source_prefix(key: str) -> str:
    """What the keys of all the records and versions of this key's source start with."""
    return key.rsplit(":", 2)[0] + ":"
