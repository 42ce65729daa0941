"""Real rigs, maps and measuring tools, which are kept outside the project."""

import importlib.util
import os
from pathlib import Path

import pytest

SETTING = "RTS_PREVIEW_DATA"


def missing(reason):
    """Skip the test, except in CI, where everything has to run."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_file(relative):
    folder = os.environ.get(SETTING)
    if not folder or not (Path(folder) / relative).exists():
        missing(f"needs {relative}: set {SETTING} to the folder that holds data/ and tools/")
    return Path(folder).resolve() / relative


def shared_tool(name):
    spec = importlib.util.spec_from_file_location(name, shared_file(f"tools/{name}.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
