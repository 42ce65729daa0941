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
GODOT_SETTING = "RTS_PREVIEW_GODOT"
INSTALL_SECONDS = 900


def install_program(release: str, program: str = "Blender") -> str:
    """Install a Debian release's program with the tool in the data folder, and return its launcher."""
    if not (folder := os.environ.get("RTS_PREVIEW_DATA")):
        raise Skip(
            f"needs Debian {release}'s {program}: set RTS_PREVIEW_DATA to the folder that holds tools/"
        )
    tool = Path(folder) / "tools" / "debian-program"
    command = ["timeout", str(INSTALL_SECONDS), "bash", str(tool), release, program.lower()]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if not done.returncode:
        launcher = done.stdout.strip()
        done = subprocess.run([launcher, "--version"], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SetUpError(f"Debian {release}'s {program} did not install:\n{done.stderr[-1500:]}")
    return launcher


def stable_blender() -> str:
    """The one that the setting names, or Debian's. Without the data folder, any that is installed."""
    is_ours_to_install = os.environ.get("RTS_PREVIEW_DATA") and not os.environ.get(SETTING)
    return (not is_ours_to_install and find_blender()) or install_program("trixie")


def unstable_blender() -> str:
    """Debian sid changes daily, so a failure to install is reported, and does not fail the run."""
    try:
        return install_program("sid")
    except SetUpError as error:
        warning = "!!!!!!!! WARNING: THE WINDOW TESTS DID NOT RUN ON BLENDER 5 !!!!!!!!"
        print(warning, error, warning, sep="\n", flush=True)
        raise Skip(warning) from error


def godot() -> str:
    """The one that the setting names, or Debian sid's, whose failure to install is only reported too."""
    try:
        return os.environ.get(GODOT_SETTING) or install_program("sid", "Godot")
    except SetUpError as error:
        warning = "!!!!!!!! WARNING: THE GODOT TESTS DID NOT RUN !!!!!!!!"
        print(warning, error, warning, sep="\n", flush=True)
        raise Skip(warning) from error


def jobs(
    python: dict[str, Future[str]], stable: Future[str], unstable: Future[str], engine: Future[str]
) -> list[Job]:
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
        Job("godot", command("bpy-4.5", *PYTEST, "tests/godot"), lambda: {GODOT_SETTING: engine.result()}),
        Job("lint", command("lint", "run.py", "lint")),
        Job("demo", command("bpy-4.5", "run.py", "demo", "--no-window")),
    ]


def main() -> int:
    # One thread each: apt takes a lock, and the environments share one uv.
    with ThreadPoolExecutor(1) as apt, ThreadPoolExecutor(1) as uv:
        groups = WHOLE_ON, "core", "voice", *SHORT_ON, "lint"
        python = {group: uv.submit(python_of, group) for group in groups}
        return run_jobs(
            jobs(python, apt.submit(stable_blender), apt.submit(unstable_blender), apt.submit(godot))
        )


if __name__ == "__main__":
    sys.exit(main())
