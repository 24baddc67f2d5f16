"""Only refuses an install that would fail without saying why. The package is described in pyproject.toml."""

import platform
import sys

from setuptools import setup

# `requires-python` cannot depend on the machine.
if (sys.platform, platform.machine()) == ("darwin", "x86_64") and sys.version_info >= (3, 14):
    sys.exit(
        "On an Intel Mac everwhen needs Python 3.11 to 3.13, because onnxruntime has no wheel for a later one. "
        "Try: uv tool install --python 3.13 ."
    )

setup()
