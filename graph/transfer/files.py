import contextlib
from collections.abc import Iterator
from pathlib import Path

from ...schema.errors import BadInput
from ..home import Replacing


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise BadInput(f"The folder {path.parent} does not exist.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A private file to write, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be renamed over.
        yield path
        return
    require_folder(path)
    with Replacing(str(path.resolve())) as draft:
        yield Path(draft)
