"""Put spaCy's model into the cache, also on a build machine that reaches only package registries."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from everwhen.extractors import spacy_model
from everwhen.graph.home import Home
from everwhen.graph.settings import load
from everwhen.schema.errors import SetupError
from everwhen.schema.settings import Extraction


def main() -> None:
    home = Home()
    try:
        spacy_model.fetch(home.cache, load(home, Extraction).spacy_model)
    except SetupError as error:
        if not shutil.which("micromamba"):
            print(error, file=sys.stderr)
            return
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
            package = f"spacy-model-{spacy_model.DEFAULT}={spacy_model.VERSION}"
            if not subprocess.run(
                ["micromamba", "create", "--prefix", f"{scratch}/model", *options, package]
            ).returncode:
                spacy_model.keep_in_cache(home.cache, Path(scratch))


if __name__ == "__main__":
    main()
