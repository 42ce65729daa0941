"""The jobs of `.ci/run`, in the order that keeps two cores busy while the downloads go on beside them.

Each suite runs whole on one Blender, and its short set on the others: the window suite on Debian's stable
4.3, which does not change under us, and tests/blender on 5.2, so that both major versions get a whole suite.
"""

from __future__ import annotations

import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from . import environments
from .environments import SetUpError
from .find_blender import SETTING, find_blender
from .jobs import Job, Skip, run_jobs

WHOLE_ON = "5.2"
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


def main() -> int:
    # One thread each: apt takes a lock, and the environments share one uv.
    with ThreadPoolExecutor(1) as apt, ThreadPoolExecutor(1) as uv:
        stable, unstable = apt.submit(stable_blender), apt.submit(unstable_blender)
        others = [version for version in environments.WHEELS if version != WHOLE_ON]
        names = f"bpy-{WHOLE_ON}", "core", "voice", "lint", *(f"bpy-{version}" for version in others)
        python = {name: uv.submit(environments.python_of, name) for name in names}

        def command(environment: str, *arguments: str) -> Job:
            return Job(" ".join(arguments), lambda: [python[environment].result(), *arguments])

        def tests(name: str, environment: str, *arguments: str) -> Job:
            return Job(name, command(environment, "-m", "pytest", "-q", "--durations=5", *arguments).command)

        def window(name: str, blender: Future[str], *arguments: str, gpu: str = "opengl") -> Job:
            job = tests(name, "core", *arguments)
            job.variables = lambda: {SETTING: blender.result(), "RTS_PREVIEW_GPU": gpu}
            return job

        return run_jobs(
            [
                window("window", stable, "tests/window"),
                tests(f"blender {WHOLE_ON}", f"bpy-{WHOLE_ON}", "tests/blender"),
                tests("core", "core", "tests/core"),
                window("window on Debian sid, short set", unstable, "@tests/window/short.txt"),
                tests("voice", "voice", "tests/voice"),
                *(tests(f"blender {v}, short set", f"bpy-{v}", "@tests/blender/short.txt") for v in others),
                window(
                    "window on Debian sid, Vulkan", unstable, "tests/window", "-k", ON_VULKAN, gpu="vulkan"
                ),
                command("lint", "run.py", "lint"),
                command("bpy-4.5", "run.py", "demo", "--no-window"),
            ]
        )


if __name__ == "__main__":
    sys.exit(main())
