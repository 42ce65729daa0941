"""Runs test suites and other commands two at a time, and sums up what passed, failed and was skipped."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from .environments import ROOT, SetUpError

AT_ONCE = 2

CORE_SUITE = "tests/core", "tests/cli", "tests/benchmarks", "tests/project"  # these need no Blender


class Skip(Exception):
    """Raised by a job that cannot run here, and need not. The message says why."""


@dataclass
class Job:
    """A named command. `command` is called at the job's turn, and may wait for an install or raise `Skip`."""

    name: str
    command: Callable[[], list[str]]
    variables: Callable[[], dict[str, str]] = dict  # added to the environment


@dataclass
class Outcome:
    """How a job ended."""

    status: str  # "passed", "FAILED" or "SKIPPED"
    seconds: float = 0
    notes: list[str] = field(default_factory=list)  # why it, or some of its tests, did not run


def run_jobs(jobs: list[Job]) -> int:
    """Start them in this order, which should be the longest first. Returns the exit status."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, AT_ONCE)) as pool:
        outcomes = list(pool.map(lambda job: _run(job, alone=len(jobs) == 1), jobs))
    print("=== Summary")
    for job, outcome in zip(jobs, outcomes):  # noqa: B905
        print(f"{outcome.status:8}{outcome.seconds:5.0f} s  {job.name}", *outcome.notes, sep="\n" + " " * 19)
    return any(outcome.status == "FAILED" for outcome in outcomes)


def _run(job: Job, alone: bool) -> Outcome:
    """Jobs that run side by side each print their whole report as they end."""
    try:
        variables, command = {**os.environ, **job.variables()}, job.command()
    except (Skip, SetUpError) as error:
        return Outcome("SKIPPED" if isinstance(error, Skip) else "FAILED", notes=str(error).splitlines())
    print(f"Running {job.name}", flush=True)
    began, output = time.monotonic(), None if alone else subprocess.PIPE
    done = subprocess.run(
        command, cwd=ROOT, env=variables, stdout=output, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if not alone:
        print(f"--- {job.name}\n{done.stdout}", flush=True)
    skipped = re.findall(r"^SKIPPED .*", done.stdout or "", re.MULTILINE)
    return Outcome("FAILED" if done.returncode else "passed", time.monotonic() - began, skipped)
