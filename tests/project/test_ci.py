"""What fails CI, and what it only lists as skipped."""

import os
import sys

import pytest

from scripts.ci import stable_blender, unstable_blender
from scripts.find_blender import SETTING
from scripts.jobs import Job, run_jobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="CI runs on Linux")


def python(code):
    return lambda: [sys.executable, "-c", code]


def needing(blender):
    return Job(blender.__name__, lambda: [blender(), "--version"])


@pytest.fixture
def broken_installer(tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "debian-program").write_text("echo unmet dependencies >&2; exit 1")
    monkeypatch.setenv("RTS_PREVIEW_DATA", os.fspath(tmp_path))
    monkeypatch.delenv(SETTING, raising=False)


def test_one_failed_job_fails_the_run_and_skipped_tests_are_listed(capsys):
    assert run_jobs([Job("bad", python("exit(1)")), Job("good", python("print('SKIPPED [1] no rig')"))])
    summary = capsys.readouterr().out.partition("Summary")[2].split()
    assert summary[0] == "FAILED" and summary[4] == "passed" and summary[-2:] == ["no", "rig"]


def test_without_the_data_folder_debians_blender_is_skipped(monkeypatch, capsys):
    monkeypatch.delenv("RTS_PREVIEW_DATA", raising=False)
    assert not run_jobs([needing(unstable_blender)])
    assert "SKIPPED" in capsys.readouterr().out


@pytest.mark.usefixtures("broken_installer")
def test_a_failed_install_fails_the_run_unless_it_is_of_sid(capsys):
    assert not run_jobs([needing(unstable_blender)])
    said = capsys.readouterr().out
    assert "unmet dependencies" in said and "WARNING" in said.partition("Summary")[2]
    assert run_jobs([needing(stable_blender)])
