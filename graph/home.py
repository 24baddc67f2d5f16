"""Where one store keeps its state. Hooks import this, so it uses only the cheapest parts of the standard library."""

from __future__ import annotations

import os
import stat
import sys
import time

from ..schema.errors import SetupError


class Home:
    """A folder that is private to its user. Nothing is made on disk until it is needed."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = _absolute(path or os.environ.get("EVERWHEN_HOME") or default_data_folder())
        self.cache = _absolute(os.environ.get("EVERWHEN_CACHE") or default_cache_folder())
        self.outbox_path = self.file("outbox.sqlite")
        self._kept: dict[str, str] = {}

    def __repr__(self) -> str:
        return f"Home({self.path!r})"

    def file(self, *parts: str) -> str:
        return os.path.join(self.path, *parts)

    def ensure(self) -> None:
        if os.path.exists(self.file("token")):
            return
        try:
            os.makedirs(self.path, mode=0o700, exist_ok=True)
            make_private(self.path)
            create_private_file(self.file("token"), _random_text(32) + "\n")
        except OSError as error:
            raise SetupError(
                f"The home {self.path} cannot be set up ({error.strerror}). Set EVERWHEN_HOME to a folder of yours."
            ) from error

    def token(self) -> str:
        """What the owner sends as `Authorization: Bearer`. Read each time, so that deleting the file replaces it."""
        return self.secret("token")

    def secret(self, name: str) -> str:
        """The random text in the file `name`, made on first use."""
        return self._read_or_create(name, _random_text(32))

    @property
    def machine(self) -> str:
        """The name on this home's records: the host name at first use, kept in the file `machine`."""
        return self._keep("machine", _host_name())

    @property
    def user_id(self) -> str:
        """Whose `@user` this home reads and writes. Homes with the same `user-id` file are one person."""
        return self._keep("user-id", _random_text(10))

    def _keep(self, name: str, first_value: str) -> str:
        if name not in self._kept:
            self._kept[name] = self._read_or_create(name, first_value)
        return self._kept[name]

    def _read_or_create(self, name: str, first_value: str) -> str:
        path = self.file(name)
        if not os.path.exists(path):
            self.ensure()
            create_private_file(path, first_value + "\n")
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read().strip()
        if not text:
            raise SetupError(f"{path} is empty. Delete it, and a new one will be made.")
        return text


class Replacing:
    """`with Replacing(path) as draft` names an empty private file, which becomes `path` only if the block succeeds.

    Readers see the old content or the new, also after a crash.
    """

    def __init__(self, path: str, keep_existing: bool = False) -> None:
        self._path, self._draft = path, f"{path}.{_random_text(6)}.tmp"
        self._put_in_place = _link_unless_there if keep_existing else _rename_over

    def __enter__(self) -> str:
        os.close(os.open(self._draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        return self._draft

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if failure is None:
                with open(self._draft, "rb+") as written:
                    sync_file(written.fileno())
                self._put_in_place(self._draft, self._path)
                sync_folder(os.path.dirname(self._path))
        finally:
            if os.path.exists(self._draft):
                os.unlink(self._draft)


def sync_file(descriptor: int) -> None:
    """On macOS, `fsync` leaves the content in the drive's cache, which a power cut empties."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:  # Network file systems have only the plain one.
            pass
    os.fsync(descriptor)


def sync_folder(path: str) -> None:
    """Makes a rename in it outlast a power cut."""
    try:
        descriptor = os.open(path or ".", os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)
    except OSError:  # Windows and some file systems cannot, and the rename is done.
        return


def create_private_file(path: str, text: str) -> None:
    """Does nothing if the file exists. Of several racing processes one wins, and nobody reads half a file."""
    replace_private_file(path, text, keep_existing=True)


def replace_private_file(path: str, text: str, keep_existing: bool = False) -> None:
    with Replacing(path, keep_existing) as draft, open(draft, "wb") as file:
        file.write(text.encode("utf-8", "replace"))


def _link_unless_there(draft: str, path: str) -> None:
    try:
        os.link(draft, path)
    except OSError:  # It is there, or the file system has no hard links.
        if not os.path.exists(path):
            os.replace(draft, path)


def _rename_over(draft: str, path: str) -> None:
    for _ in range(100):
        try:
            return os.replace(draft, path)
        except PermissionError:  # Windows refuses while a reader has the file open.
            time.sleep(0.01)
    return os.replace(draft, path)


def default_data_folder() -> str:
    """As `platformdirs` answers, which takes longer to import than a hook takes to run."""
    if sys.platform == "win32":
        return os.path.join(os.environ.get("LOCALAPPDATA") or "~/AppData/Local", "everwhen")
    fallback = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    return os.path.join(_xdg_folder("XDG_DATA_HOME") or fallback, "everwhen")


def default_cache_folder() -> str:
    if sys.platform == "win32":
        return os.path.join(default_data_folder(), "Cache")
    fallback = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return os.path.join(_xdg_folder("XDG_CACHE_HOME") or fallback, "everwhen")


def _xdg_folder(variable: str) -> str | None:
    folder = os.environ.get(variable, "").strip()
    return folder if os.path.isabs(folder) else None


def _absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _random_text(byte_count: int) -> str:
    return os.urandom(byte_count).hex()


def _host_name() -> str:
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME") or "localhost"
    return os.uname().nodename or "localhost"


def make_private(folder: str) -> None:
    if sys.platform != "win32":
        found = os.stat(folder)
        # A folder that is another user's, or everyone's like /tmp, is not ours to close.
        if found.st_uid == os.geteuid() and not found.st_mode & stat.S_ISVTX:
            os.chmod(folder, 0o700)
