"""A model is fetched from one place, and only as it was when the figures were measured."""

import hashlib
import io
import zipfile
from pathlib import Path

import httpx
import huggingface_hub
import pytest

from everwhen.extractors import onnx_model, spacy_model
from everwhen.schema.errors import SetupError
from everwhen.schema.settings import Embedding


def test_spacys_model_is_kept_only_with_the_pinned_checksum_and_a_folder_stands_in(tmp_path, monkeypatch):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as wheel:
        wheel.writestr("en_core_web_sm/en_core_web_sm-3.8.0/config.cfg", "[nlp]")

    def release(request):
        moved = httpx.Response(302, headers={"Location": "https://assets.invalid/wheel"})
        return moved if request.url == spacy_model.WHEEL else httpx.Response(200, content=packed.getvalue())

    monkeypatch.setattr(spacy_model, "http_client", lambda _: httpx.Client(transport=httpx.MockTransport(release)))
    monkeypatch.setattr(spacy_model, "_installed", lambda _: False)
    cache = str(tmp_path / "cache")
    with pytest.raises(SetupError, match=r"checksum.*extraction\.spacy_model FOLDER"):
        spacy_model.fetch(cache)
    assert spacy_model.locate(cache) is None
    zipfile.ZipFile(packed).extractall(tmp_path / "unzipped")
    assert Path(spacy_model.fetch(cache, str(tmp_path / "unzipped")), "config.cfg").is_file()
    monkeypatch.setattr(spacy_model, "_WHEEL_SHA256", hashlib.sha256(packed.getvalue()).hexdigest())
    assert Path(spacy_model.fetch(cache), "config.cfg").read_text() == "[nlp]"


def test_the_default_embedder_and_a_named_revision_are_asked_for_by_revision(tmp_path, monkeypatch):
    asked = {}
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda name, _, revision, **__: asked.update({name: revision})
    )
    for model in (Embedding().model, "a/b@v2"):
        onnx_model.model_files(str(tmp_path), model, "model.onnx")
    assert len(asked.pop(Embedding().model)) == 40 and asked == {"a/b": "v2"}
