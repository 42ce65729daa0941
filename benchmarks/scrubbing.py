"""How long a seek takes in Blender, puppets and props included, in a five-minute take of 200 units.

python -m benchmarks.scrubbing    # with the Python of a bpy wheel

The levels are those of `benchmarks.game`, imported, with the demo's rigged characters for the stand-ins.
Alike units are imported as armies, so most show as instances.
"""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy as blender
import numpy as np

from benchmarks.game import make
from benchmarks.rigs import add_on
from rts_addon.bridge.hierarchy import role_of
from rts_addon.ui import session

bpy: Any = blender  # whose stubs know nothing of the add-on

UNITS, SECONDS, SEEKS = 200, 300, 60


def stage(level: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.rts.add_demo()
    model = next(
        obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and role_of(obj) == "UNIT"
    )
    data: Any = make(level, UNITS) | {"duration": SECONDS}
    for unit in data["units"]:
        unit["health"] = 1e5  # so that the fight lasts
    for unit in data["units"][::3]:
        unit["health_share"] = 0.005  # and yet some die
    for factory in data["factories"]:
        factory.setdefault("amount", 400)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / f"{level}.json").write_text(json.dumps(data))
        bpy.ops.rts.import_scenario(filepath=str(path))
    scene, family = bpy.context.scene, [model, *model.children_recursive]
    for stand_in in [obj for obj in scene.objects if role_of(obj) == "UNIT"]:
        copies = {obj: obj.copy() for obj in family}
        for obj, copy in copies.items():
            copy.parent = copies.get(obj.parent, stand_in)
            for modifier in copy.modifiers:
                modifier.object = copies[model]
            scene.collection.objects.link(copy)
        copies[model].rts.role, copies[model].location = "NONE", (0, 0, 0)
        for wire in model.rts.unit_type.wiring:
            stand_in.rts.unit_type.wiring[wire.name].action = wire.action


def main() -> None:
    for level in ("melee", "mixed"):
        stage(level)
        bpy.ops.rts.play()
        started = time.process_time()
        bpy.ops.rts.seek(seconds=SECONDS)
        played, times = time.process_time() - started, []
        for seconds in np.random.default_rng(0).uniform(0, SECONDS, SEEKS).tolist():
            started = time.process_time()
            bpy.ops.rts.seek(seconds=seconds)
            times.append(time.process_time() - started)
        assert session.current
        preview = session.current.preview
        print(
            f"{level}: {preview.cast.rigs} real rigs, first played in {played:.1f} s, "
            f"{preview.timeline.memory_used / 2**20:.0f} MB kept; "
            f"a seek takes {np.median(times):.2f} s at the median and {max(times):.2f} s at most",
            flush=True,
        )
        bpy.ops.rts.stop()


if __name__ == "__main__":
    with add_on():
        main()
