"""How long 30 seconds of 100 knights take to bake, and how far each real rig's bake is from its preview.

    python -m benchmarks.baking [speed] [error]

It needs the `bpy` wheel, and RTS_PREVIEW_DATA. Times are processor times. Exits with status 1 on a miss.
"""

import importlib.util
import math
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import rts_addon
from benchmarks.rigs import RIGS, knights, tagged
from rts_addon.bridge import takes
from rts_addon.core import Move, Stop, Target
from rts_addon.ui import session

SECONDS, TARGET = 30, 10

_OPS: Any = bpy.ops
_CONTEXT: Any = bpy.context


def script(*orders: Any) -> Any:
    take = takes.new_take(_CONTEXT.scene)
    for order in orders:
        takes.write_order(take, order, dict(_CONTEXT.scene.objects.items()))
    return take


def speed(data: Path) -> bool:
    """They march, turn about and march back; or half of them fall on the other half."""
    times = []
    for what in ("March", "Battle"):
        rigs = knights(data)
        names = tuple(rig.name for rig in rigs)
        if what == "March":
            script(Move(names, (22, -40)), Move(names, (-30, 20), time=14))
        else:
            for rig in rigs[50:]:
                rig.rts.team = "red"
                rig.location.y += 40
            script(Move(names[:50], (22, 80), attack=True))
        started = time.process_time()
        _OPS.rts.bake(seconds=SECONDS)
        times.append(time.process_time() - started)
        with tempfile.TemporaryDirectory() as folder:
            _OPS.wm.save_as_mainfile(filepath=f"{folder}/baked.blend", compress=False)
            size = Path(folder, "baked.blend").stat().st_size / 1e6
        print(f"| {bpy.app.version_string} | {what} | {times[-1]:.1f} s | {size:.0f} MB |")
    return max(times) < TARGET


def error(data: Path) -> bool:
    """At every frame and half frame of a walk, a stop, a run, a fight and its end."""
    spec: Any = importlib.util.spec_from_file_location("foot_slide", data / "tools" / "foot_slide.py")
    spec.loader.exec_module(tool := importlib.util.module_from_spec(spec))
    worst = []
    for file in RIGS:
        top, scene = tagged(data, file), _CONTEXT.scene
        _OPS.rts.play()
        assert session.current
        height, name = float(session.current.preview.cast.height[0]), (top.name,)
        _OPS.rts.stop()
        _OPS.mesh.primitive_cube_add(size=height / 2, location=(0, -2 * height, height / 4))
        _OPS.rts.tag(role="UNIT")
        foe = _CONTEXT.object
        foe.rts.team, foe.rts.stance, top.rts.stance = "red", "PASSIVE", "PASSIVE"
        foe.rts.unit_type.damage = 60
        script(
            Move(name, (4 * height, 0), time=0.2, speed=0.3 * height),
            Stop(name, time=1.5),
            Target(name, foe.name, time=1.7),
            Target((foe.name,), top.name, time=5),
        )
        frames = np.arange(0, 8 * scene.render.fps, 0.5).tolist()
        _OPS.rts.play()
        preview, shown = session.current.preview, []
        row = preview.world.units.row[top.name]
        for frame in frames:
            tick = round(frame * 30 / scene.render.fps, 6)
            preview.advance(math.ceil(tick) - preview.world.tick)
            preview.show(preview.world.tick - tick)
            if preview.moment.shown[row]:
                shown.append(
                    (frame, preview.moment.position[row], tool.world_vertices(preview.cast.puppets[row].root))
                )
        _OPS.rts.bake(seconds=8)
        root, errors = next(obj for obj in scene.objects if obj.get("rts_unit") == top.name), []
        for frame, position, points in shown:
            scene.frame_set(scene.frame_start + int(frame), subframe=frame % 1)
            apart = np.linalg.norm(tool.world_vertices(root) - points, axis=1).max()
            errors.append((np.linalg.norm(root.location[:] - position) / height, apart / height))
        on_frames, between = np.max(errors[::2], axis=0), np.max(errors[1::2], axis=0)
        worst.append(on_frames / (0.005, 0.01))
        print(f"| `{file}` | " + " | ".join(f"{share:.2%}" for share in (*on_frames, *between)) + " |")
    return bool(np.max(worst) < 1)


def main() -> int:
    if not (folder := os.environ.get("RTS_PREVIEW_DATA")):
        sys.exit("Set RTS_PREVIEW_DATA to the folder that holds data/ and tools/.")
    benchmarks = {"speed": speed, "error": error}
    if unknown := set(sys.argv[1:]) - set(benchmarks):
        sys.exit(f"There is no benchmark {unknown.pop()}. Use speed or error.")
    rts_addon.register()
    try:
        return sum(not benchmarks[name](Path(folder)) for name in sys.argv[1:] or benchmarks) > 0
    finally:
        rts_addon.unregister()


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # the 4.5 wheel hangs in its own clean-up
