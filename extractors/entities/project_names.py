"""Names that a working tree teaches: its dependencies, its own packages and services, and its folders."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from ...schema.errors import BadInput
from ..sources.git.command import git, names
from ..sources.git.manifests import OTHER_PEOPLES, READERS, read_manifest
from .proper_names import is_common

_MOST_NAMES = 3_000
_MOST_MANIFESTS = 200
_LARGEST_MANIFEST_BYTES = 1_000_000
_DEEPEST_FOLDER = 3
_COMPOSE_FILES = ("compose*.y*ml", "docker-compose*.y*ml")
_HOLDERS_OF_SERVICES = ("services", "apps", "cmd")
_OWN_NAME = re.compile(r'^\s{0,4}"?name"?\s*[:=]\s*"([^"\s]+)"|^module\s+(\S+)', re.MULTILINE)
_MAJOR_VERSION = re.compile(r"/v\d+$")


def project_names(root: Path) -> dict[str, str]:
    """Each name with its kind. Where two sources give one name, the first wins."""
    paths = [path for path in map(PurePosixPath, _files(root)) if set(path.parts).isdisjoint(OTHER_PEOPLES)]
    paths.sort(key=lambda path: (len(path.parts), path))
    found: dict[str, str] = {}
    for name, kind in (*_from_manifests(root, paths), *_from_folders(paths)):
        if len(found) < _MOST_NAMES and len(name) > 2 and not is_common(name):
            found.setdefault(name, kind)
    return found


def _files(root: Path) -> list[str]:
    """Outside git only the top is read: the folder may be somebody's whole home."""
    try:
        return names(git(root, "ls-files", "-z"))
    except (BadInput, OSError):
        try:
            return [path.name for path in root.iterdir()]
        except OSError:
            return []


def _from_manifests(root: Path, paths: list[PurePosixPath]) -> Iterator[tuple[str, str]]:
    shapes = (*READERS, *_COMPOSE_FILES)
    for path in [path for path in paths if any(fnmatchcase(path.name, shape) for shape in shapes)][:_MOST_MANIFESTS]:
        file = root / path
        try:
            if not file.is_file() or file.stat().st_size > _LARGEST_MANIFEST_BYTES:
                continue
            content = file.read_bytes()
        except OSError:
            continue
        if any(fnmatchcase(path.name, shape) for shape in _COMPOSE_FILES):
            yield from ((service, "service") for service in _services(content))
            continue
        own = _OWN_NAME.search(content.decode("utf-8-sig", "replace"))
        for name in (*([own[1] or own[2]] if own else ()), *(read_manifest(path.name, content) or ())):
            yield _spoken(name), "package"


def _spoken(package: str) -> str:
    """People say "cobra" for `github.com/spf13/cobra`, and "guava" for `com.google.guava:guava`."""
    return package if package.startswith("@") else re.split("[/:]", _MAJOR_VERSION.sub("", package))[-1]


def _services(content: bytes) -> list[str]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return [name for name in YAML(typ="base", pure=True).load(content)["services"] if isinstance(name, str)]
    except (YAMLError, TypeError, KeyError, ValueError, RecursionError):
        return []


def _from_folders(paths: list[PurePosixPath]) -> Iterator[tuple[str, str]]:
    folders = dict.fromkeys(
        path.parts[:depth] for path in paths for depth in range(1, min(len(path.parts), _DEEPEST_FOLDER + 1))
    )
    for parts in folders:
        if len(parts) > 1:
            yield "/".join(parts), "folder"
        if len(parts) == 2 and parts[0] in _HOLDERS_OF_SERVICES:
            yield parts[1], "service"
        elif "-" in parts[-1].strip("-"):  # A folder named by one ordinary word would match ordinary prose.
            yield parts[-1], "folder"
