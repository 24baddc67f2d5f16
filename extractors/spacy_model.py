"""Finding spaCy's English pipeline, and fetching it into the cache the first time."""

import hashlib
import importlib.util
import io
import os
import shutil
import tempfile
import zipfile
from pathlib import Path

from ..schema.errors import SetupError
from .loopback import http_client

DEFAULT = "en_core_web_sm"
WITHOUT = "none"
VERSION = "3.8.0"
# Its makers' own release.
WHEEL = f"https://github.com/explosion/spacy-models/releases/download/{DEFAULT}-{VERSION}/{DEFAULT}-{VERSION}-py3-none-any.whl"
_WHEEL_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"
_SECONDS = 30


def locate(cache: str, chosen: str = "") -> str | None:
    """What to give `spacy.load`, if it is on this machine. Uses no network, and does not import spaCy."""
    if chosen == WITHOUT:
        return None
    if chosen:
        folder = os.path.expanduser(chosen)
        return chosen if _installed(chosen) else _pipeline_in(Path(folder))
    return DEFAULT if _installed(DEFAULT) else _pipeline_in(_cached(cache))


def fetch(cache: str, chosen: str = "") -> str | None:
    """Like `locate`, but downloads the default model if it is missing. None only if the user chose to do without."""
    from filelock import FileLock

    if (found := locate(cache, chosen)) or chosen == WITHOUT:
        return found
    if chosen:
        raise SetupError(
            f"The setting [extraction] spacy_model is {chosen!r}, which is neither an installed package nor a folder "
            "that holds config.cfg. Correct it, or remove it."
        )
    os.makedirs(cache, exist_ok=True)
    with FileLock(f"{_cached(cache)}.lock"):
        return locate(cache) or _download(cache)


def _download(cache: str) -> str:
    import httpx

    try:
        with http_client(WHEEL) as client:
            content = client.get(WHEEL, follow_redirects=True, timeout=_SECONDS).raise_for_status().content
        if hashlib.sha256(content).hexdigest() != _WHEEL_SHA256:
            raise OSError("its checksum is not that of the release")
        with tempfile.TemporaryDirectory() as unpacked, zipfile.ZipFile(io.BytesIO(content)) as wheel:
            wheel.extractall(unpacked)
            return keep_in_cache(cache, Path(unpacked))
    except (httpx.HTTPError, OSError) as error:
        why = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise SetupError(
            f"spaCy's model {DEFAULT} could not be fetched ({why}). Get {WHEEL} on another machine, unzip it here, "
            "and run `everwhen settings set extraction.spacy_model FOLDER`."
        ) from None


def keep_in_cache(cache: str, folder: Path) -> str:
    """Takes the pipeline that lies somewhere in the folder."""
    if (pipeline := _pipeline_in(folder, depth=7)) is None:
        raise OSError("it holds no config.cfg")
    with tempfile.TemporaryDirectory(dir=cache, prefix="spacy-partial-", ignore_cleanup_errors=True) as scratch:
        # Renamed, so that half a model is never found.
        whole = shutil.copytree(pipeline, Path(scratch, "whole"))
        shutil.rmtree(_cached(cache), ignore_errors=True)
        os.replace(whole, _cached(cache))
    return str(_cached(cache))


def _cached(cache: str) -> Path:
    return Path(cache, f"spacy-{DEFAULT}")


def _installed(package: str) -> bool:
    return package.isidentifier() and importlib.util.find_spec(package) is not None


def _pipeline_in(folder: Path, depth: int = 3) -> str | None:
    """A package's folder has the pipeline one level down, and an unzipped wheel two."""
    for level in range(depth):
        for config in sorted(folder.glob("*/" * level + "config.cfg")):
            return str(config.parent)
    return None
