import numpy as np
import pytest

from everwhen.extractors.exchanges.gists import gist_of, same_subjects


def gists(cosine, usual):
    """Twelve exchanges with no word in common. The first two are `cosine` alike in meaning, and the rest `usual`."""
    likeness = np.full((12, 12), usual) + (1 - usual) * np.eye(12)
    likeness[0, 1] = likeness[1, 0] = cosine
    texts = ("the " + " ".join(f"w{number}x{word}" for word in range(40)) for number in range(12))
    said = zip(texts, np.linalg.cholesky(likeness).tolist(), strict=True)
    return [gist_of(str(number), number, [passage]) for number, passage in enumerate(said)]


@pytest.mark.parametrize(("cosine", "usual", "links"), [(0.85, 0.1, {("1", "0")}), (0.85, 0.5, set()), (0.5, 0, set())])
def test_a_later_exchange_in_other_words_is_linked_if_it_stands_far_out(cosine, usual, links):
    every = gists(cosine, usual)
    assert same_subjects([every[1]], every) == links
