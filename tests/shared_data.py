"""Finds the optional third-party test data, and skips or fails a test that lacks what it needs."""

import os
from pathlib import Path

import pytest

from benchmarks.support.data import SETTING


def missing(reason):
    """Skip the test, except in CI, which has set up what is missing and so has to run it."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_file(relative):
    """The path of a third-party file. Without the setting the test is skipped, in CI too."""
    folder = os.environ.get(SETTING)
    if not folder:
        pytest.skip(f"needs third-party data: set {SETTING} to the folder that holds data/")
    path = Path(folder).resolve() / relative
    if not path.exists():
        missing(f"needs {path}: set {SETTING} to the folder that holds {relative}")
    return path
