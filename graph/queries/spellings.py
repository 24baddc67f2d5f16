"""Which file a path means, however it was spelt. Pure."""

import re
from collections.abc import Collection

from ...extractors.entities.code_names import code_names

_OUTSIDE = re.compile(r"[/~]|\.\./|\.git/|[a-zA-Z]:/")


def is_in_the_tree(path: str) -> bool:
    return not _OUTSIDE.match(path)


def has_a_file_name(name: str) -> bool:
    return any(named.mention.kind == "file" and named.end == len(name) for named in code_names(name))


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def ends_with(path: str, tail: str) -> bool:
    return f"/{path}".endswith(f"/{tail}")


def meant_by(spelling: str, spellings: Collection[str], listed: Collection[str]) -> str:
    """The path that it stands for, which is itself if there is no other or there are several.

    `spellings` are all that share its file name, and `listed` those that a tool call or a commit gave.
    """
    is_listed, inside = spelling in listed, [each for each in spellings if is_in_the_tree(each)]
    if is_listed and is_in_the_tree(spelling):
        return spelling
    known = [each for each in inside if each in listed]
    # A link in a reply, or the same file in another checkout. A bare name says too little for the second.
    may_be_bare = not (is_listed or is_in_the_tree(spelling))
    if within := [each for each in known if ends_with(spelling, each) and (may_be_bare or "/" in each)]:
        return max(within, key=len)
    longer = [each for each in known if ends_with(each, spelling)]
    if not longer:
        said = [each for each in inside if ends_with(each, spelling)]
        longer = [each for each in said if not any(other != each and ends_with(other, each) for other in said)]
    return longer[0] if len(longer) == 1 else spelling
