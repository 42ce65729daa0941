"""Sets up what it needs under .work/, then runs the demo, the tests, the linters or a benchmark.

It needs only Python and pip.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys

from build import ROOT, build
from scripts import environments
from scripts.environments import WHEELS, SetUpError, bpy_group, python_of
from scripts.find_blender import SETTING, find_blender, has_display
from scripts.jobs import CORE_SUITE, Job, run_jobs

SUITES = ("window", "core", "blender", "voice")  # the longest first
BENCHMARKS = sorted(path.stem for path in (ROOT / "benchmarks").glob("[a-z]*.py"))
# The dependency groups of the benchmarks that run without Blender.
BENCHMARK_GROUPS = {
    "crowds": "core",
    "game": "core",
    "paths": "core",
    "ticks": "core",
    "voice": "voice-bench",
}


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
    python = python_of(bpy_group(None))
    command = [python, "-m", "scripts.film_demo", *what, str(ROOT / "out")]
    return subprocess.call(command, env=variables, cwd=ROOT)


def test(options: argparse.Namespace) -> int:
    if unknown := set(options.suites) - set(SUITES):
        raise SetUpError(f"There is no suite {unknown.pop()}. Choose from {', '.join(SUITES)}.")
    jobs = []
    for suite in options.suites or SUITES:
        short = f"tests/{suite}/short.txt"
        whole = CORE_SUITE if suite == "core" else (f"tests/{suite}",)
        tests = (f"@{short}",) if options.short and (ROOT / short).exists() else whole
        for version in options.bpy or [None] if suite == "blender" else [None]:
            group = bpy_group(version) if suite == "blender" else "voice" if suite == "voice" else "core"
            command = [python_of(group), "-m", "pytest", "-q", *tests]
            jobs.append(Job(f"{suite} {version or ''}".strip(), command.copy))
    return run_jobs(jobs)


def bench(options: argparse.Namespace) -> int:
    python = python_of(BENCHMARK_GROUPS.get(options.name) or bpy_group(options.bpy))
    return subprocess.call([python, "-m", f"benchmarks.{options.name}", *options.passed_on], cwd=ROOT)


def lint(_options: argparse.Namespace) -> int:
    python = python_of("lint")
    commands = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"])
    return max(subprocess.call([python, "-m", *command], cwd=ROOT) for command in commands)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("demo", help="play a demo in Blender, or film it if there is no window")
    command.add_argument(
        "name", nargs="?", choices=("caravan", "drill", "battle", "skirmish"), default="caravan"
    )
    command.add_argument("--no-window", action="store_true", help="film it even if Blender could open")
    command.set_defaults(run=demo)
    command = commands.add_parser("test", help="run the tests")
    command.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    command.add_argument("--bpy", nargs="+", choices=WHEELS, help="the versions to run tests/blender on")
    command.add_argument(
        "--short", action="store_true", help="run only the short set of a suite that has one"
    )
    command.set_defaults(run=test)
    commands.add_parser("lint", help="run ruff and mypy").set_defaults(run=lint)
    command = commands.add_parser("bench", help="run a benchmark", allow_abbrev=False)
    command.add_argument("name", choices=BENCHMARKS, help="further arguments, such as --quick, go to it")
    command.add_argument("--bpy", choices=WHEELS, help="the version for a benchmark that needs Blender")
    command.set_defaults(run=bench)
    options, passed_on = parser.parse_known_args()
    if passed_on and options.run is not bench:
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    options.passed_on = passed_on
    try:
        return int(options.run(options))
    except SetUpError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
