"""Benchmark of how long rigs and armies take to bake, and of how far a bake is from the play that it keeps.

    python run.py bench baking [--quick] [speed] [army] [error]

It uses third-party rigs if RTS_PREVIEW_DATA has them, and a generated soldier otherwise. Times are
processor times. It exits with status 1 if a figure misses its target.
"""

import math
import tempfile
import time
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks.support.add_on import play, run_and_exit
from benchmarks.support.battlefield import Battlefield
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.data import find_data
from benchmarks.support.models import RIG_FILES, RigSource, all_rigs, knight, open_squad
from benchmarks.support.vertex_tracks import visible_vertices
from rts_addon.bridge.baking.bake import Bake
from rts_addon.bridge.takes import takes
from rts_addon.core import Move, Stop, Target, World
from rts_addon.core.base.arrays import Floats
from rts_addon.core.base.clock import TICK_RATE
from rts_addon.core.scenario.orders import Command

MAX_BAKE_SECONDS = 10  # for the rigs
MAX_TIMES_SIMULATING, MAX_SIZE_ERROR = 2, 0.15  # for an army
MAX_ERRORS = (0.005, 0.01)  # of position and of pose, on whole frames, in heights of the rig
DUEL_SECONDS = 8
FULL = {"units": 100, "army_units": 10_000, "seconds": 30, "rig_limit": None}
QUICK = {"units": 10, "army_units": 400, "seconds": 5, "rig_limit": 1}

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


def add_take(*orders: Command) -> None:
    take = takes.new_take(_CONTEXT.scene)
    for order in orders:
        takes.write_order(take, order, dict(_CONTEXT.scene.objects.items()))


def saved_size() -> int:
    """The bytes of the open file, uncompressed."""
    with tempfile.TemporaryDirectory() as folder:
        _OPS.wm.save_as_mainfile(filepath=f"{folder}/baked.blend", compress=False, copy=True)
        return Path(folder, "baked.blend").stat().st_size


def report_speed(data: Path | None, options: Namespace) -> bool:
    """In one take the rigs march, turn about and march back. In the other, half of them attack the rest."""
    print_header(f"Baking {options.seconds} s of {options.units} rigs", ("Take", "Bake", "File"))
    times, half = [], options.units // 2
    for take in ("March", "Battle"):
        rigs = open_squad(knight(data), options.units)
        names = tuple(rig.name for rig in rigs)
        if take == "March":
            add_take(Move(names, (22, -40)), Move(names, (-30, 20), time=14))
        else:
            for rig in rigs[half:]:
                rig.rts.team = "red"
                rig.location.y += 40
            add_take(Move(names[:half], (22, 80), attack=True))
        times.append(seconds_taken(partial(_OPS.rts.bake, seconds=options.seconds)))
        print_row(take, f"{times[-1]:.1f} s", f"{saved_size() / 1e6:.1f} MB")
    return options.quick or max(times) < MAX_BAKE_SECONDS


def report_army(data: Path | None, options: Namespace) -> bool:
    """Bake a battle beside the bare simulation of the same take. Then jump to random frames of the bake."""
    field = Battlefield(knight(data), time.process_time)
    field.add_battle(options.army_units)
    scene, world = _CONTEXT.scene, World(play().world.scenario)
    _OPS.rts.stop()
    simulating = sum(seconds_taken(world.step) for _ in range(options.seconds * TICK_RATE))
    plan, size_before = Bake(scene, _CONTEXT.view_layer, options.seconds).plan, saved_size()
    baking = seconds_taken(partial(_OPS.rts.bake, seconds=options.seconds))
    growth, baked_scene = saved_size() - size_before, scene.rts.takes[0].baked_scene
    frames = np.random.default_rng(0).integers(plan.frames, size=50).tolist()
    jump = np.mean([field.milliseconds(partial(baked_scene.frame_set, frame)) for frame in frames][1:])
    print_header(
        f"Baking {options.seconds} s of a battle of {options.army_units:,}",
        ("Bake", "Simulation alone", "Size told", "The file grows by", "A frame"),
    )
    sizes = f"{plan.size / 1e6:.1f} MB", f"{growth / 1e6:.1f} MB"
    print_row(f"{baking:.1f} s", f"{simulating:.1f} s", *sizes, f"{jump:.1f} ms")
    is_fast = baking < MAX_TIMES_SIMULATING * simulating
    return options.quick or (is_fast and abs(growth / plan.size - 1) < MAX_SIZE_ERROR)


def open_duel(source: RigSource) -> tuple[str, float]:
    """Start a file in which the rig walks, stops, runs at a box and fights it. Return its name and height."""
    top = source.open_as_unit()
    height = float(play().proxies.height[0])
    _OPS.rts.stop()
    _OPS.mesh.primitive_cube_add(size=height / 2, location=(0, -2 * height, height / 4))
    _OPS.rts.tag(role="UNIT")
    enemy = _CONTEXT.object
    enemy.rts.team, enemy.rts.stance, top.rts.stance = "red", "PASSIVE", "PASSIVE"
    enemy.rts.unit_type.damage = 60
    add_take(
        Move((top.name,), (4 * height, 0), time=0.2, speed=0.3 * height),
        Stop((top.name,), time=1.5),
        Target((top.name,), enemy.name, time=1.7),
        Target((enemy.name,), top.name, time=5),
    )
    return top.name, height


def bake_errors(source: RigSource) -> Floats:
    """[half frames, 2]: how far the baked root, and the worst baked vertex, are from the preview's."""
    name, height = open_duel(source)
    scene, preview, previewed = _CONTEXT.scene, play(), []
    row = preview.world.units.row[name]
    for frame in np.arange(0, DUEL_SECONDS * scene.render.fps, 0.5).tolist():
        tick = round(frame * TICK_RATE / scene.render.fps, 6)
        preview.advance(math.ceil(tick) - preview.world.tick)
        preview.show(preview.world.tick - tick)
        if preview.render_state.shown[row]:
            vertices = visible_vertices(preview.proxies.puppets[row].root)
            previewed.append((frame, preview.render_state.position[row], vertices))
    _OPS.rts.bake(seconds=DUEL_SECONDS)
    baked, errors = next(obj for obj in scene.objects if obj.get("rts_unit") == name), []
    for frame, position, vertices in previewed:
        scene.frame_set(scene.frame_start + int(frame), subframe=frame % 1)
        pose_error = np.linalg.norm(visible_vertices(baked) - vertices, axis=1).max()
        errors.append((np.linalg.norm(baked.location[:] - position), pose_error))
    return np.array(errors) / height


def report_error(data: Path | None, options: Namespace) -> bool:
    print_header(
        "The worst distance between the bake and the preview, as a share of the rig's height",
        ("Rig", "Position", "Pose", "Position at half frames", "Pose at half frames"),
    )
    met = True
    for source in all_rigs(data)[: options.rig_limit]:
        errors = bake_errors(source)
        on_frames, between = errors[::2].max(axis=0), errors[1::2].max(axis=0)
        met &= bool((on_frames < MAX_ERRORS).all())
        print_row(source.name, *(f"{share:.2%}" for share in (*on_frames, *between)))
    return met


PARTS = {"speed": report_speed, "army": report_army, "error": report_error}


def main() -> None:
    options = BenchmarkParser(__doc__, PARTS).parse(FULL, QUICK)
    data = find_data("rigs", RIG_FILES)
    run_and_exit(partial(PARTS[name], data, options) for name in options.parts or PARTS)


if __name__ == "__main__":
    main()
