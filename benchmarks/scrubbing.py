"""Benchmark of a seek in Blender, posing and props included, in a five-minute take of 200 units.

    python run.py bench scrubbing [--quick]

The levels are two of the `game` benchmark's, imported, with a demo character on each stand-in. Alike units
are imported as armies, so most show as instances. Times are processor times.
"""

import json
import tempfile
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks.support.add_on import play, run_and_exit
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.crowd_scenarios import ScenarioData
from benchmarks.support.game_scenarios import game_scenario
from rts_addon.bridge.blender.hierarchy import role_of

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


def lasting_scenario(level: str, count: int, seconds: int) -> ScenarioData:
    """A game scenario in which the work and the fight go on for minutes."""
    scenario = game_scenario(level, count)
    scenario["duration"] = seconds
    for unit in scenario["units"]:
        unit["health"] = 1e5
    for unit in scenario["units"][::3]:
        unit["health_share"] = 0.005  # so that some still die
    for factory in scenario["factories"]:
        factory.setdefault("amount", 400)
    return scenario


def open_with_rigs(scenario: ScenarioData) -> None:
    """Import the scenario into a new file, and parent a copy of a demo character to each unit."""
    _OPS.wm.read_homefile(use_empty=True)
    _OPS.rts.add_demo()
    model = next(obj for obj in _CONTEXT.scene.objects if obj.type == "ARMATURE" and role_of(obj) == "UNIT")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "level.json")
        path.write_text(json.dumps(scenario))
        _OPS.rts.import_scenario(filepath=str(path))
    scene, hierarchy = _CONTEXT.scene, [model, *model.children_recursive]
    for stand_in in [obj for obj in scene.objects if role_of(obj) == "UNIT"]:
        copies = {obj: obj.copy() for obj in hierarchy}
        for obj, copy in copies.items():
            copy.parent = copies.get(obj.parent, stand_in)
            for modifier in copy.modifiers:
                modifier.object = copies[model]
            scene.collection.objects.link(copy)
        copies[model].rts.role, copies[model].location = "NONE", (0, 0, 0)
        for wire in model.rts.unit_type.wiring:
            stand_in.rts.unit_type.wiring[wire.name].action = wire.action


def report(options: Namespace) -> None:
    print_header(
        f"{options.seeks} random seeks in {options.seconds} s of {options.units} units",
        ("Level", "Real rigs", "Median seek", "Longest", "Memory", "Playing it first"),
    )
    for level in ("melee", "mixed"):
        open_with_rigs(lasting_scenario(level, options.units, options.seconds))
        preview = play()
        playing = seconds_taken(partial(_OPS.rts.seek, seconds=options.seconds))
        targets = np.random.default_rng(0).uniform(0, options.seconds, options.seeks).tolist()
        times = [seconds_taken(partial(_OPS.rts.seek, seconds=target)) for target in targets]
        seeks = f"{np.median(times):.2f} s", f"{max(times):.2f} s"
        memory = f"{preview.timeline.memory_used / 2**20:.0f} MB"
        print_row(level, preview.proxies.rigs, *seeks, memory, f"{playing:.1f} s")
        _OPS.rts.stop()


def main() -> None:
    options = BenchmarkParser(__doc__).parse(
        full={"units": 200, "seconds": 300, "seeks": 60}, quick={"units": 80, "seconds": 12, "seeks": 8}
    )
    print("Input: generated levels and rigs.")
    run_and_exit([partial(report, options)])


if __name__ == "__main__":
    main()
