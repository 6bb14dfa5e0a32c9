"""A pytest plugin for Pythons that have no Rasa: a test is skipped where it first imports what Rasa brings.

import-linter and `test_installed.py` make sure that the core itself never does.
"""

import sys

import pytest

from rasa_topid.running.rasa_process import COME_WITH_RASA

ONLY_FOR_TESTS = {"aiohttp", "distributed", "psycopg2", "requests", "yaml"}


class SkipOnImport:
    def find_spec(self, name, path, target=None):
        # A library that looks for an optional package must get its usual answer.
        frame = sys._getframe(1)
        while frame.f_globals["__name__"].startswith(("importlib", "_frozen_importlib")):
            frame = frame.f_back
        is_ours = frame.f_globals["__name__"].startswith(("rasa_topid", "tests", "training", "benchmarks"))
        if is_ours and name in COME_WITH_RASA | ONLY_FOR_TESTS:
            pytest.skip(f"needs {name}", allow_module_level=True)


def pytest_sessionstart():
    # Last, so that it is asked only for what is not installed.
    sys.meta_path.append(SkipOnImport())
