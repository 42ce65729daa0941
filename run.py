"""Sets up what it needs under .work/, then runs the demo, the tests or the linters.

It needs only Python and pip.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from build import ROOT, build
from scripts import environments
from scripts.environments import WHEELS, SetUpError
from scripts.find_blender import SETTING, find_blender, has_display

SUITES = ("window", "core", "blender", "voice")  # the longest first
AT_ONCE = 2


def demo(options: argparse.Namespace) -> int:
    profile = environments.WORK / "profile"
    profile.mkdir(parents=True, exist_ok=True)
    variables = {**os.environ, "BLENDER_USER_RESOURCES": str(profile)}
    what = str(build()), options.name.upper()
    blender = None if options.no_window else find_blender()
    if blender and has_display():
        print(f"Opening the demo in {blender}, with a profile of its own.", flush=True)
        command = [blender, "--python", str(ROOT / "scripts" / "open_demo.py"), "--", *what]
        return subprocess.call(command, env=variables, cwd=ROOT)
    if not options.no_window:
        lacking = "There is no display" if blender else f"No Blender 4.2 or later was found (set {SETTING})"
        print(f"{lacking}, so the demo plays without a window.", flush=True)
    python = environments.with_bpy(None)
    command = [python, "-m", "scripts.film_demo", *what, str(ROOT / "out")]
    return subprocess.call(command, env=variables, cwd=ROOT)


def test(options: argparse.Namespace) -> int:
    if unknown := set(options.suites) - set(SUITES):
        raise SetUpError(f"There is no suite {unknown.pop()}. Choose from {', '.join(SUITES)}.")
    commands = {
        f"{suite} {version or ''}".strip(): [
            _python_for(suite, version),
            "-m",
            "pytest",
            "-q",
            f"tests/{suite}",
        ]
        for suite in options.suites or SUITES
        for version in (options.bpy or [None] if suite == "blender" else [None])
    }
    with ThreadPoolExecutor(min(os.cpu_count() or 1, AT_ONCE)) as pool:
        passed = pool.map(lambda name: _passes(name, commands[name], alone=len(commands) == 1), commands)
        failed = [name for name, good in zip(commands, passed) if not good]  # noqa: B905
    print(f"Failed: {', '.join(failed)}" if failed else "All suites passed.")
    return bool(failed)


def _passes(name: str, command: list[str], alone: bool) -> bool:
    """Suites that run side by side each print their whole report as they end."""
    print(f"Running {name}", flush=True)
    output = None if alone else subprocess.PIPE
    done = subprocess.run(
        command, cwd=ROOT, stdout=output, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    if not alone:
        print(f"--- {name}\n{done.stdout}", flush=True)
    return not done.returncode


def _python_for(suite: str, bpy_version: str | None) -> str:
    if suite == "blender":
        return environments.with_bpy(bpy_version)
    return environments.with_voice() if suite == "voice" else environments.without_bpy()


def lint(_options: argparse.Namespace) -> int:
    python = environments.for_linting()
    commands = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"])
    return max(subprocess.call([python, "-m", *command], cwd=ROOT) for command in commands)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("demo", help="play a demo in Blender, or film it if there is no window")
    command.add_argument("name", nargs="?", choices=("caravan", "drill", "battle"), default="caravan")
    command.add_argument("--no-window", action="store_true", help="film it even if Blender could open")
    command.set_defaults(run=demo)
    command = commands.add_parser("test", help="run the tests")
    command.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    command.add_argument("--bpy", nargs="+", choices=WHEELS, help="the versions to run tests/blender on")
    command.set_defaults(run=test)
    commands.add_parser("lint", help="run ruff and mypy").set_defaults(run=lint)
    options = parser.parse_args()
    try:
        return int(options.run(options))
    except SetUpError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
