"""How the graph speaks of the files that it was told about."""

# While one of these facts holds for a file, other facts about that file are stale.
FILE_STATUS = "file status"
DELETED = "deleted"
RENAMED_TO = "renamed to"

# The `rule` of a fact that was read from an instruction file.
INSTRUCTIONS = "instructions"
# The folder of a repository that `everwhen share` writes, and the `rule` of a fact that was read from it.
SHARED_FOLDER, SHARED = ".everwhen", "shared"
# A fact from a rule file that is meant for some paths has a tag for each pattern, with this before it.
PATH_TAG = "path:"
# The tags of text that is searchable, but is not the project's word, or not everywhere. It is never told unasked.
VENDORED, AGENT_PROMPT, REWOUND, FOR_SOME_PATHS = "vendored", "agent-prompt", "rewound", "for-some-paths"
# A summary restates old decisions at a new date.
UNTOLD_TAGS = ("summary", VENDORED, AGENT_PROMPT, REWOUND, FOR_SOME_PATHS)

# A record of a source that can change has the key `source:COLLECTION:SOURCE:CONTENT:RETURNS`.
SOURCE_KEYS = "source:"


def source_prefix(key: str) -> str:
    """What the keys of all the records and versions of this key's source start with."""
    return key.rsplit(":", 2)[0] + ":"


def symbol_in(path: str, name: str) -> str:
    """How an observation lists a function or type."""
    return f"{path}#{name}"


def path_and_name(symbol: str) -> tuple[str, str]:
    path, _, name = symbol.rpartition("#")
    return path, name
