"""Benchmark of a preview frame with real rigs, beside Blender's own playback, and of each rig's foot slide.

    python run.py bench rigs [--quick] [speed] [slide]

It uses third-party rigs if RTS_PREVIEW_DATA has them, and a generated soldier otherwise. Times are
processor times, and the two sides take turns.
"""

import math
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import bpy

from benchmarks.support.add_on import play, play_frame, run_and_exit
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.data import find_data
from benchmarks.support.foot_slide import foot_slide
from benchmarks.support.models import RIG_FILES, all_rigs, knight, open_squad
from benchmarks.support.vertex_tracks import vertex_tracks
from rts_addon.bridge.blender.versions import assign_action

WARM_UP_FRAMES, FRAMES = range(2, 5), range(5, 25)
SPEED_FACTORS = (0.7, 1.0, 1.4)  # of the walk clip's own speed
FIRST_STEADY_FRAME = 30  # of a bake, by which the unit walks at full speed

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


def frame_milliseconds(show_frame: Callable[[int], object]) -> float:
    for number in WARM_UP_FRAMES:
        show_frame(number)
    return 1e3 * mean(seconds_taken(partial(show_frame, number)) for number in FRAMES)


def add_hills() -> None:
    """Tag rolling ground under the squad and its way, with slopes of up to 25 degrees."""
    _OPS.mesh.primitive_grid_add(x_subdivisions=32, y_subdivisions=64, size=1)
    hills = _CONTEXT.object
    for vertex in hills.data.vertices:
        x, y = 22 + 130 * vertex.co.x, -60 + 260 * vertex.co.y
        vertex.co = x, y, 5 * math.sin(x / 11) * math.cos(y / 13)
    _OPS.rts.tag(role="LANDSCAPE")
    hills.select_set(False)


def report_speed(data: Path | None, options: Namespace) -> None:
    rigs = open_squad(knight(data), options.units)
    add_hills()
    unit_type = rigs[0].rts.unit_type
    walk, homes = unit_type.wiring["walk"].action, [rig.location.copy() for rig in rigs]
    for rig in rigs:
        assign_action(rig, walk)
        rig.select_set(True)
    _OPS.rts.add_move(target=(22, -160))
    playback: list[float] = []
    previews: dict[bool, list[float]] = {True: [], False: []}  # by whether foot IK is on
    for _ in range(options.rounds):
        playback.append(frame_milliseconds(_CONTEXT.scene.frame_set))
        for rig, home in zip(rigs, homes, strict=True):  # the knight's walk keys the object too
            rig.location = home
        for has_ik, times in previews.items():
            unit_type.foot_ik = has_ik
            preview = play()
            _OPS.rts.step(ticks=30)
            assert preview.world.units.velocity.any(axis=1).all()
            assert len(preview.proxies.own_legs) == has_ik * len(rigs)
            times.append(frame_milliseconds(lambda _: play_frame()))
            _OPS.rts.stop()
    columns = "Foot IK", "Preview", "Blender's playback", "Ratio"
    print_header(f"A frame with {len(rigs)} rigs that walk on hills", columns)
    for has_ik, times in previews.items():
        ours, theirs = median(times), median(playback)
        print_row("On" if has_ik else "Off", f"{ours:.1f} ms", f"{theirs:.1f} ms", f"{ours / theirs:.2f}")


def report_slide(data: Path | None, options: Namespace) -> None:
    columns = "Rig", "Measured speed", *map(str, SPEED_FACTORS)
    print_header("Foot slide, at multiples of the walk's measured speed", columns)
    for source in all_rigs(data)[: options.rig_limit]:
        top, scene = source.open_as_unit(), _CONTEXT.scene
        top.rts.unit_type.foot_ik = False  # which would hide a speed that is measured wrong
        units = play().world.units
        walk = units.type_of(0).clips["walk"]
        clip_speed, slides = (walk.speed or 0) * units.scale[0], []
        _OPS.rts.stop()
        for factor in SPEED_FACTORS:
            for take in scene.rts.takes:
                take.orders.clear()
            _OPS.rts.add_move(target=(0, -20 * clip_speed), speed=factor * clip_speed)
            cycle = walk.length / factor
            seconds = math.ceil(4 / cycle) * cycle  # a foot slides more in some parts of a cycle
            _OPS.rts.bake(seconds=1.5 + seconds)
            baked = next(obj for obj in scene.objects if obj.get("rts_unit") == top.name)
            frames = range(FIRST_STEADY_FRAME, FIRST_STEADY_FRAME + round(seconds * scene.render.fps) + 1)
            slides.append(foot_slide(vertex_tracks(scene, baked, frames)))
        print_row(source.name, f"{clip_speed:.3g}", *(f"{slide:.2f}" for slide in slides))


PARTS = {"speed": report_speed, "slide": report_slide}


def main() -> None:
    options = BenchmarkParser(__doc__, PARTS).parse(
        full={"units": 100, "rounds": 5, "rig_limit": None}, quick={"units": 20, "rounds": 1, "rig_limit": 1}
    )
    data = find_data("rigs", RIG_FILES)
    run_and_exit(partial(PARTS[name], data, options) for name in options.parts or PARTS)


if __name__ == "__main__":
    main()
