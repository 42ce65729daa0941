"""How long 100 knights and a battle of 10,000 take to bake, and how far a real rig's bake is from its play.

    python -m benchmarks.baking [speed] [army] [error]

It needs the `bpy` wheel, and RTS_PREVIEW_DATA. Times are processor times. Exits with status 1 on a miss.
"""

import math
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks.armies import ARMY, Field
from benchmarks.data import tool
from benchmarks.rigs import RIGS, knights, run, tagged
from rts_addon.bridge import takes
from rts_addon.bridge.baking.bake import Bake
from rts_addon.core import Move, Stop, Target, World
from rts_addon.core.clock import TICK_RATE
from rts_addon.ui import session

SECONDS, TARGET = 30, 10
SLOWER_THAN_SIMULATING, SIZE_ERROR = 2, 0.15  # at most, for an army

_OPS: Any = bpy.ops
_CONTEXT: Any = bpy.context


def script(*orders: Any) -> Any:
    take = takes.new_take(_CONTEXT.scene)
    for order in orders:
        takes.write_order(take, order, dict(_CONTEXT.scene.objects.items()))
    return take


def saved_size() -> int:
    with tempfile.TemporaryDirectory() as folder:
        _OPS.wm.save_as_mainfile(filepath=f"{folder}/baked.blend", compress=False, copy=True)
        return Path(folder, "baked.blend").stat().st_size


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
        size = saved_size() / 1e6
        print(f"| {bpy.app.version_string} | {what} | {times[-1]:.1f} s | {size:.0f} MB |")
    return max(times) < TARGET


def army(_data: Path) -> bool:
    """Beside the bare simulation of the same take. Then frames of the bake, in a random order."""
    field, scene = Field(time.process_time), _CONTEXT.scene
    field.line_up(ARMY)
    _OPS.rts.play()
    assert session.current
    world = World(session.current.preview.world.scenario)
    _OPS.rts.stop()

    def simulate() -> None:
        for _ in range(SECONDS * TICK_RATE):
            world.step()

    simulating = field.milliseconds(simulate) / 1e3
    plan, before = Bake(scene, _CONTEXT.view_layer, SECONDS).plan, saved_size()
    baking = field.milliseconds(lambda: _OPS.rts.bake(seconds=SECONDS)) / 1e3
    grown, shown = saved_size() - before, scene.rts.takes[0].baked_scene
    order = np.random.default_rng(0).integers(plan.frames, size=50).tolist()
    frame = np.mean([field.milliseconds(partial(shown.frame_set, number)) for number in order][1:])
    figures = f"{baking:.1f} s | {simulating:.1f} s | {plan.size / 1e6:.0f} MB | {grown / 1e6:.0f} MB"
    print(f"| {bpy.app.version_string} | {figures} | {frame:.1f} ms |")
    return baking < SLOWER_THAN_SIMULATING * simulating and abs(grown / plan.size - 1) < SIZE_ERROR


def error(data: Path) -> bool:
    """At every frame and half frame of a walk, a stop, a run, a fight and its end."""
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
                    (
                        frame,
                        preview.moment.position[row],
                        tool("foot_slide").world_vertices(preview.cast.puppets[row].root),
                    )
                )
        _OPS.rts.bake(seconds=8)
        root, errors = next(obj for obj in scene.objects if obj.get("rts_unit") == top.name), []
        for frame, position, points in shown:
            scene.frame_set(scene.frame_start + int(frame), subframe=frame % 1)
            apart = np.linalg.norm(tool("foot_slide").world_vertices(root) - points, axis=1).max()
            errors.append((np.linalg.norm(root.location[:] - position) / height, apart / height))
        on_frames, between = np.max(errors[::2], axis=0), np.max(errors[1::2], axis=0)
        worst.append(on_frames / (0.005, 0.01))
        print(f"| `{file}` | " + " | ".join(f"{share:.2%}" for share in (*on_frames, *between)) + " |")
    return bool(np.max(worst) < 1)


if __name__ == "__main__":
    run(speed, army, error)
