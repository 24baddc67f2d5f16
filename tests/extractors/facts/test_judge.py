"""The judge's base model, and what it is given to read."""

from pathlib import Path

import pytest

from everwhen.extractors.entities.lexicon import Lexicon
from everwhen.extractors.facts.judge import networks
from everwhen.extractors.facts.judge.base import base_files
from everwhen.extractors.facts.judge.inputs import MOST_TOKENS, exchange, pair, windows
from everwhen.extractors.facts.judge.networks import Judge
from everwhen.extractors.facts.prose import sentences_of
from everwhen.extractors.onnx_model import open_tokenizer
from everwhen.graph.home import Home
from everwhen.schema.errors import SetupError
from everwhen.schema.kinds import Role

ODD_TEXTS = ["word " * 900, "x" * 5_000, "数据库" * 400, "🙂 " * 300, "\u200b", "a.\n" * 300, "\u0301 \x00 \ufffd ﬁ ½"]


@pytest.fixture(scope="module")
def tokenizer(extractor):
    return open_tokenizer(base_files(Home().cache)[0])


@pytest.mark.parametrize("text", ODD_TEXTS, ids=range(len(ODD_TEXTS)))
def test_any_text_fits_the_networks_and_gets_likelihoods(extractor, tokenizer, text):
    turn = f"{text}\n\n{text}:\n- {text}\n- {text}"
    given = [*windows(tokenizer, Role.USER, sentences_of(turn)), pair(tokenizer, Lexicon(), text, text)]
    given.append(exchange(tokenizer, sentences_of(turn), sentences_of(turn)[:-1], sentences_of(turn)))
    assert max(len(each.ids) for each in given) <= MOST_TOKENS
    assert all(0 <= each.lasts <= 1 for each in extractor.judged(Role.USER, turn).sentences)
    assert sum(extractor.relation(text, text).values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "rules", [("We use uv.", "Always pin versions.", "Never log emails."), ("We use Poetry.", "Never commit secrets.")]
)
def test_rules_in_a_row_are_a_fact_each(found, rules):
    assert tuple(fact.draft.text for fact in found(" ".join(rules)).facts) == rules


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Same-day orders close at 14:00.", ["Same-day orders close at 14:00."]),
        ("Same for the worker.", []),
        ("The latter is always faster.", []),
        ("## Why not floats?\n\nWe store money as integer cents.", ["We store money as integer cents."]),
    ],
)
def test_a_fact_is_clear_alone_and_has_no_question_as_its_heading(found, said, kept):
    assert [fact.draft.text for fact in found(said).facts] == kept


def test_a_finding_is_found_among_much_that_the_sieve_holds_back(found):
    finding = "The real cause is that the CI image has no tzdata, so every zone silently falls back to UTC."
    report = "\n\n".join(("I ran the tests again.", "All 31 pass.", "I renamed two helpers.") * 2)
    assert [fact.draft.text for fact in found(f"{report}\n\n{finding}\n\n{report}", Role.ASSISTANT).facts] == [finding]


def test_the_shipped_weights_stay_under_five_megabytes():
    files = [each for each in Path(networks.__file__).parent.iterdir() if each.suffix in (".onnx", ".safetensors")]
    assert 4_000_000 < sum(each.stat().st_size for each in files) < 5_000_000


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "models").touch()
    with pytest.raises(SetupError, match="could not be prepared"):
        base_files(str(tmp_path))


def test_a_damaged_base_is_named_and_left_to_be_fetched_again(tmp_path):
    files = [tmp_path / each.relative_to(Home().cache) for each in base_files(Home().cache)]
    files[0].parent.mkdir(parents=True)
    for file in files:
        file.write_text("damaged")
    with pytest.raises(SetupError, match=r"DeBERTa\S+ could not be loaded.*everwhen fetch"):
        Judge(str(tmp_path), Lexicon())
    assert not files[1].exists()
