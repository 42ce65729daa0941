"""What a preview frame costs beside Blender's own playback, and how much each real rig's feet slide.

    python -m benchmarks.rigs [speed] [slide]

It needs the `bpy` wheel, and RTS_PREVIEW_DATA. Times are processor times, and the two sides take turns.
"""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import bpy

import rts_addon
from benchmarks.data import data_folder, tool
from rts_addon.bridge.versions import assign_action
from rts_addon.ui import session

KNIGHTS, ROUNDS, FRAMES = 100, 5, 20
KNIGHT = "quaternius_knight.fbx"
SHARES = (0.7, 1.0, 1.4)
RIGS = (
    "kaykit_barbarian.glb",
    "kaykit_anim_movementbasic.glb",
    "mesh2motion_kaiju.glb",
    "kenney_character/character.glb",
    "khronos_fox.glb",
    "quaternius_knight.blend",
    KNIGHT,
)

_OPS: Any = bpy.ops
_CONTEXT: Any = bpy.context


def tagged(data: Path, file: str) -> Any:
    path = str(data / "data" / "rigs" / file)
    _OPS.wm.read_homefile(use_empty=True)
    if file.endswith(".blend"):
        _OPS.wm.open_mainfile(filepath=path)
    elif file.endswith(".fbx"):
        _OPS.import_scene.fbx(filepath=path)
    else:
        _OPS.import_scene.gltf(filepath=path)
    _OPS.rts.tag(role="UNIT")
    return next(obj for obj in _CONTEXT.scene.objects if obj.rts.role == "UNIT")


def copies(first: Any, scene: Any, numbers: range) -> list[Any]:
    """Of the knight, on a grid."""
    rigs, (skin,) = [], first.children
    for number in numbers:
        rig, its_skin = first.copy(), skin.copy()
        its_skin.parent = its_skin.modifiers[0].object = rig
        rig.location.xy = number % 10 * 5, number // 10 * 5
        for obj in (rig, its_skin):
            scene.collection.objects.link(obj)
        rigs.append(rig)
    return rigs


def knights(data: Path) -> list[Any]:
    first = tagged(data, KNIGHT)
    return [first, *copies(first, _CONTEXT.scene, range(1, KNIGHTS))]


def milliseconds(frame: Callable[[int], Any]) -> float:
    for number in range(-3, FRAMES):
        if not number:
            started = time.process_time()
        frame(number + 5)
    return (time.process_time() - started) / FRAMES * 1e3


def speed(data: Path) -> None:
    rigs = knights(data)
    walk, homes = rigs[0].rts.unit_type.wiring["walk"].action, [rig.location.copy() for rig in rigs]
    for rig in rigs:
        assign_action(rig, walk)
        rig.select_set(True)
    _OPS.rts.add_move(target=(22, -400))
    playback, preview = [], []
    for _ in range(ROUNDS):
        playback.append(milliseconds(_CONTEXT.scene.frame_set))
        for rig, home in zip(rigs, homes, strict=True):  # the walk keys the object too
            rig.location = home
        _OPS.rts.play()
        _OPS.rts.step(ticks=30)
        assert session.current and session.current.preview.world.units.velocity.any(axis=1).all()
        preview.append(milliseconds(lambda _: session.current.step(1) if session.current else None))
        _OPS.rts.stop()
    ours, theirs = median(preview), median(playback)
    print(f"| {bpy.app.version_string} | {ours:.1f} ms | {theirs:.1f} ms | {ours / theirs:.2f} |")


def slide(data: Path) -> None:
    for file in RIGS:
        top, scene = tagged(data, file), _CONTEXT.scene
        _OPS.rts.play()
        assert session.current
        units = session.current.preview.world.units
        walk = units.type_of(0).clips["walk"]
        natural, slides = (walk.speed or 0) * units.scale[0], []
        _OPS.rts.stop()
        for share in SHARES:
            for take in scene.rts.takes:
                take.orders.clear()
            _OPS.rts.add_move(target=(0, -20 * natural), speed=share * natural)
            seconds = math.ceil(4 * share / walk.length) * walk.length / share  # whole cycles
            _OPS.rts.bake(seconds=1.5 + seconds)
            baked = next(obj for obj in scene.objects if obj.get("rts_unit") == top.name)
            slides.append(
                tool("foot_slide").foot_slide(scene, baked, range(30, 31 + round(seconds * scene.render.fps)))
            )
        print(f"| `{file}` | {natural:.3g} | " + " | ".join(f"{value:.2f}" for value in slides) + " |")


@contextmanager
def add_on() -> Iterator[None]:
    """It ends the process, since the 4.5 wheel hangs in its own clean-up."""
    rts_addon.register()
    try:
        yield
    finally:
        rts_addon.unregister()
    sys.stdout.flush()
    os._exit(0)


def run(*parts: Callable[[Path], bool | None]) -> None:
    """Those that the command line names, or else all. One that returns False has missed its target."""
    data, by_name = data_folder(), {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"There is no benchmark {unknown.pop()}. Use {' or '.join(by_name)}.")
    with add_on():
        if False in [by_name[name](data) for name in sys.argv[1:] or by_name]:
            sys.stdout.flush()
            os._exit(1)


if __name__ == "__main__":
    run(speed, slide)
