"""The facts that say a file is gone. While one holds, other facts about that file are stale."""

FILE_STATUS = "file status"
DELETED = "deleted"
RENAMED_TO = "renamed to"
