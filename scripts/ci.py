"""The jobs of `.ci/run`, in the order that keeps two cores busy while the downloads go on beside them.

Each suite runs whole on one Blender, and its short set on the others: the window suite on Debian's stable
4.3, which does not change under us, and tests/blender on 5.2, so that both major versions get a whole suite.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from .environments import WHEELS, SetUpError, python_of
from .find_blender import SETTING, find_blender
from .jobs import CORE_SUITE, Job, Skip, run_jobs

WHOLE_ON = "bpy-5.2"
SHORT_ON = [group for version in WHEELS if (group := f"bpy-{version}") != WHOLE_ON]
PYTEST = "-m", "pytest", "-q", "--durations=5"
ON_VULKAN = "play_selection_and_orders"
INSTALL_SECONDS = 900


def install_blender(release: str) -> str:
    """Install a Debian release's Blender with the tool in the data folder, and return its launcher."""
    if not (folder := os.environ.get("RTS_PREVIEW_DATA")):
        raise Skip(f"needs Debian {release}'s Blender: set RTS_PREVIEW_DATA to the folder that holds tools/")
    tool = Path(folder) / "tools" / "debian-program"
    command = ["timeout", str(INSTALL_SECONDS), "bash", str(tool), release, "blender"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if not done.returncode:
        launcher = done.stdout.strip()
        done = subprocess.run([launcher, "--version"], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SetUpError(f"Debian {release}'s Blender did not install:\n{done.stderr[-1500:]}")
    return launcher


def stable_blender() -> str:
    """The one that the setting names, or Debian's. Without the data folder, any that is installed."""
    is_ours_to_install = os.environ.get("RTS_PREVIEW_DATA") and not os.environ.get(SETTING)
    return (not is_ours_to_install and find_blender()) or install_blender("trixie")


def unstable_blender() -> str:
    """Debian sid changes daily, so a failure to install is reported, and does not fail the run."""
    try:
        return install_blender("sid")
    except SetUpError as error:
        warning = "!!!!!!!! WARNING: THE WINDOW TESTS DID NOT RUN ON BLENDER 5 !!!!!!!!"
        print(warning, error, warning, sep="\n", flush=True)
        raise Skip(warning) from error


def jobs(python: dict[str, Future[str]], stable: Future[str], unstable: Future[str]) -> list[Job]:
    """The longest first. Each waits only for the environment and the Blender that it needs."""

    def command(group: str, *arguments: str) -> Callable[[], list[str]]:
        return lambda: [python[group].result(), *arguments]

    def window(name: str, blender: Future[str], *tests: str, gpu: str = "opengl") -> Job:
        pytest = command("core", *PYTEST, *tests)
        return Job(name, pytest, lambda: {SETTING: blender.result(), "RTS_PREVIEW_GPU": gpu})

    return [
        window("window", stable, "tests/window"),
        Job(WHOLE_ON, command(WHOLE_ON, *PYTEST, "tests/blender")),
        Job("core", command("core", *PYTEST, *CORE_SUITE)),
        window("window on Debian sid, short set", unstable, "@tests/window/short.txt"),
        Job("voice", command("voice", *PYTEST, "tests/voice")),
        *(Job(f"{bpy}, short set", command(bpy, *PYTEST, "@tests/blender/short.txt")) for bpy in SHORT_ON),
        window("window on Debian sid, Vulkan", unstable, "tests/window", "-k", ON_VULKAN, gpu="vulkan"),
        Job("lint", command("lint", "run.py", "lint")),
        Job("demo", command("bpy-4.5", "run.py", "demo", "--no-window")),
    ]


def main() -> int:
    # One thread each: apt takes a lock, and the environments share one uv.
    with ThreadPoolExecutor(1) as apt, ThreadPoolExecutor(1) as uv:
        groups = WHOLE_ON, "core", "voice", *SHORT_ON, "lint"
        python = {group: uv.submit(python_of, group) for group in groups}
        return run_jobs(jobs(python, apt.submit(stable_blender), apt.submit(unstable_blender)))


if __name__ == "__main__":
    sys.exit(main())
