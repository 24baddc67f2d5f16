"""Evaluation data, which is not part of the repository."""

import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


def shared_data(*parts: str) -> Path:
    """A path under `../shared/data` beside the checkout, or under `TEST_DATA`. Skips the test when it is absent."""
    path = Path(os.environ.get("TEST_DATA") or CHECKOUT.parent / "shared" / "data").joinpath(*parts)
    if not path.exists():
        pytest.skip(f"{path} is not there", allow_module_level=True)
    return path
