import runpy
import sys
from types import SimpleNamespace

import pytest

from support.data import CHECKOUT


def test_only_an_intel_mac_with_a_python_that_lacks_wheels_is_refused_and_told_what_works(monkeypatch):
    def install(system, machine, python):
        with monkeypatch.context() as patch:
            patch.setitem(sys.modules, "setuptools", SimpleNamespace(setup=lambda: None))
            patch.setattr("platform.machine", lambda: machine)
            patch.setattr(sys, "platform", system)
            patch.setattr(sys, "version_info", python)
            runpy.run_path(str(CHECKOUT / "setup.py"))

    install("darwin", "x86_64", (3, 13, 9))
    install("darwin", "arm64", (3, 14, 0))
    install("linux", "x86_64", (3, 14, 0))
    with pytest.raises(SystemExit, match=r"onnxruntime.*--python 3\.13"):
        install("darwin", "x86_64", (3, 14, 0))
