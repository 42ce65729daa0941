"""Benchmark of two small games against another revision of this project, whose core plays the same files.

    python run.py bench revisions [--quick] [--against REVISION_OR_FOLDER]

The games are the Caravan demo, as the other revision exports it, and tests/core/samples/whole_game.json. The
two cores take turns, a second of play each, so a busy machine slows both alike. Times are processor times.
"""

import importlib
import importlib.util
import io
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from types import ModuleType

import numpy as np

from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.crowd_scenarios import ScenarioData
from rts_addon import core
from rts_addon.core.base.clock import DT, to_ticks

ROOT = Path(__file__).parent.parent
BASELINE = "253c3c8"
TURN_TICKS = to_ticks(1)

# It leaves by `os._exit`, since the 4.5 wheel hangs in its own clean-up.
_EXPORT_DEMO = """
import os, sys, bpy, rts_addon
rts_addon.register()
bpy.ops.rts.add_demo(demo="CARAVAN")
bpy.ops.rts.export_scenario(filepath=sys.argv[1])
os._exit(0)
"""


def tree_of(revision: str, folder: Path) -> Path:
    """Return the folder that `revision` names, or else unpack that git revision into `folder`."""
    if Path(revision, "rts_addon").is_dir():
        return Path(revision).resolve()
    git = subprocess.run(["git", "archive", "--format=zip", revision], cwd=ROOT, capture_output=True)
    if git.returncode:
        sys.exit(f"{revision} is neither a folder that holds rts_addon nor a revision of this repository.")
    zipfile.ZipFile(io.BytesIO(git.stdout)).extractall(folder)
    return folder


def import_core(tree: Path) -> ModuleType:
    """Import another tree's core under a name of its own."""
    spec = importlib.util.spec_from_file_location("other_addon", tree / "rts_addon" / "__init__.py")
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{spec.name}.core")


def export_demo(tree: Path, path: Path) -> Path:
    subprocess.run(
        [sys.executable, "-c", _EXPORT_DEMO, str(path)], cwd=tree, check=True, stdout=subprocess.DEVNULL
    )
    return path


def tick_times(cores: list[ModuleType], scenario: ScenarioData, seconds: int) -> list[float]:
    """Play the scenario with each core, and return the mean milliseconds of their ticks."""
    worlds, times = [each.World(each.parse_scenario(scenario)) for each in cores], [0.0] * len(cores)
    for _ in range(seconds):
        for index, world in enumerate(worlds):
            times[index] += sum(seconds_taken(world.step) for _ in range(TURN_TICKS))
    return [1e3 * time / (seconds * TURN_TICKS) for time in times]


def main() -> None:
    parser = BenchmarkParser(__doc__)
    parser.add_argument(
        "--against", default=BASELINE, help=f"a git revision or a folder; {BASELINE} by default"
    )
    options = parser.parse(full={"plays": 5, "seconds": 40}, quick={"plays": 1, "seconds": 5})
    print("Input: the project's own games.")
    with tempfile.TemporaryDirectory() as folder:
        tree = tree_of(options.against, Path(folder))
        cores = [core, import_core(tree)]
        games = export_demo(tree, Path(folder, "caravan.json")), ROOT / "tests/core/samples/whole_game.json"
        print_header(
            f"The median of {options.plays} plays of {options.seconds} s",
            ("Game", "Tick", options.against, "Ratio", "Times real time"),
        )
        for path in games:
            scenario = json.loads(path.read_text())
            plays = np.array([tick_times(cores, scenario, options.seconds) for _ in range(options.plays)])
            (own, other), ratio = np.median(plays, axis=0), np.median(plays[:, 0] / plays[:, 1])
            print_row(path.stem, f"{own:.2f} ms", f"{other:.2f} ms", f"{ratio:.2f}", f"{1e3 * DT / own:.0f}")


if __name__ == "__main__":
    main()
