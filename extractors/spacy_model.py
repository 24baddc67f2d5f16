"""Finding spaCy's English pipeline, and fetching it into the cache the first time."""

import importlib.util
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..schema.errors import SetupError
from .loopback import no_proxy_for_loopback

DEFAULT = "en_core_web_sm"
WITHOUT = "none"
REDUCED_NOTICE = (
    f"Extraction is reduced: spaCy's model {DEFAULT} is not here, so fewer facts are found in text. "
    "Run `everwhen fetch`, restart with `everwhen down`, then run `everwhen reextract`."
)
_HUB_REPOSITORY = f"spacy/{DEFAULT}"
_CONDA_PACKAGE = f"spacy-model-{DEFAULT}=3.8.0"
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")
_CONDA_SECONDS = 180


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
    failures = []
    sources: dict[str, Callable[[Path], None]] = {"huggingface.co": _from_hub, "conda-forge": _from_conda}
    for name, source in sources.items():
        with tempfile.TemporaryDirectory(dir=cache, prefix="spacy-partial-", ignore_cleanup_errors=True) as scratch:
            try:
                source(Path(scratch, "model"))
                if (pipeline := _pipeline_in(Path(scratch), depth=7)) is None:
                    raise OSError("the download holds no config.cfg")
                # Copied, since conda links files into its own cache. Renamed, so that half a model is never found.
                whole = shutil.copytree(pipeline, Path(scratch, "whole"))
                shutil.rmtree(_cached(cache), ignore_errors=True)
                os.replace(whole, _cached(cache))
                return str(_cached(cache))
            except Exception as error:  # Each client has exceptions of its own, and any of them means "try the next".
                failures.append(f"{name}: {(str(error).strip() or type(error).__name__).splitlines()[0][:200]}")
    raise SetupError(
        f"spaCy's model {DEFAULT} could not be fetched ({'; '.join(failures)}). Install it with "
        f"`python -m spacy download {DEFAULT}`, or set [extraction] spacy_model to a folder that holds it."
    )


def _from_hub(folder: Path) -> None:
    from huggingface_hub import constants, snapshot_download

    with no_proxy_for_loopback(constants.ENDPOINT):
        snapshot_download(_HUB_REPOSITORY, local_dir=folder, ignore_patterns=["*.whl"], token=False)


def _from_conda(folder: Path) -> None:
    client = next(filter(None, map(shutil.which, _CONDA_CLIENTS)), None)
    if client is None:
        raise OSError("no conda client is on the path")
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    done = subprocess.run(
        [client, "create", "--prefix", str(folder), *options, _CONDA_PACKAGE],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_CONDA_SECONDS,
    )
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace"))


def _cached(cache: str) -> Path:
    return Path(cache, f"spacy-{DEFAULT}")


def _installed(package: str) -> bool:
    return package.isidentifier() and importlib.util.find_spec(package) is not None


def _pipeline_in(folder: Path, depth: int = 2) -> str | None:
    """A package's folder has the pipeline one level down."""
    for level in range(depth):
        for config in sorted(folder.glob("*/" * level + "config.cfg")):
            return str(config.parent)
    return None
