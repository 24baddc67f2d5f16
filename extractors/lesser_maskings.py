"""What earlier rules may have made of a text. As a rule they masked some of what today's do."""

from collections.abc import Iterator
from itertools import combinations, islice

from .masking.private import private_spans, without_private_spans
from .redact import masked, secret_spans

_MOST = 100


def lesser_maskings(text: str) -> Iterator[str]:
    """They hold secrets, so only digests may be made of them."""
    forms = [text]
    if private := private_spans(text):
        # A tag with attributes was once not known, and a span that is never closed left no mark.
        forms += (without_private_spans(text), without_private_spans(text[: private[-1][0]]))
    if "<private>" in text:
        forms.append(text.partition("<private>")[0])
    for form in forms:
        spans = sorted(set(secret_spans(form)))
        yield from islice(_with_some_masks(form, spans), _MOST)
        if (widened := [_with_quotes(form, *span) for span in spans]) != spans:
            yield from islice(_with_some_masks(form, widened), _MOST)


def _with_quotes(text: str, start: int, end: int) -> tuple[int, int]:
    """Some rules once took the quotes along."""
    return (start - 1, end + 1) if text[start - 1 : start] in tuple("\"'*“") else (start, end)


def _with_some_masks(text: str, spans: list[tuple[int, int]]) -> Iterator[str]:
    """Of many secrets, it is likeliest that hardly any or nearly all were known."""
    for count in sorted(range(len(spans) + 1), key=lambda count: min(count, len(spans) - count)):
        yield from (masked(text, chosen) for chosen in combinations(spans, count))
