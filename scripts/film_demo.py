"""Plays a demo on the bpy wheel, and leaves a .blend, a scenario and pictures: film_demo ZIP DEMO FOLDER."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector
from tqdm import tqdm

MODULE = "bl_ext.user_default.rts_preview"
TICKS_A_SECOND = 30
# By demo: each picture's name, its time in the take, and whom it shows from nearby.
SHOTS = {
    "CARAVAN": (
        ("1-overview", 2, ""),
        ("2-work", 4, "Worker"),
        ("3-caravan", 17, "Caravan"),
        ("4-ogre", 20, "Ogre"),
    ),
    "DRILL": (("1-wedge", 8.5, "Soldier"), ("2-bridge", 12, "Soldier"), ("3-circle", 29, "")),
    "BATTLE": (("1-charge", 3, ""), ("2-battle", 12, "")),
}

OPERATORS: Any = bpy.ops


def main(archive: str, demo: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    context: Any = bpy.context
    with quiet():
        OPERATORS.wm.read_homefile(use_empty=True)
        OPERATORS.extensions.package_install_files(
            filepath=archive, repo="user_default", enable_on_install=True
        )
    try:
        OPERATORS.rts.add_demo(demo=demo)
        take = context.scene.rts.takes[0]
        play(round(take.duration))
        with quiet():
            OPERATORS.rts.export_scenario(filepath=str(folder / "demo.json"))
            OPERATORS.rts.bake()
            context.window.scene = take.baked_scene
            OPERATORS.wm.save_as_mainfile(filepath=str(folder / "demo.blend"), compress=True)
        photograph(take.baked_scene, demo, folder)
    finally:
        OPERATORS.preferences.addon_disable(module=MODULE)
    print(f"Look in {folder}: demo.blend plays on the timeline, and demo.json runs with `rts run`.")


def play(seconds: int) -> None:
    OPERATORS.rts.play()
    world = sys.modules[f"{MODULE}.ui.play.session"].current.preview.world
    for _ in tqdm(range(seconds), "Playing", unit=" game s"):
        OPERATORS.rts.step(ticks=TICKS_A_SECOND)
    OPERATORS.rts.stop()
    print(f"Stock: {world.stock}. Alive: {world.alive}.")


def photograph(scene: Any, demo: str, folder: Path) -> None:
    scene.render.engine = "CYCLES"  # the only engine that needs no graphics driver
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 8, 2, False
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    overview = scene.camera.location.copy()
    for name, seconds, whom in tqdm(SHOTS[demo], "Rendering", unit=" pictures"):
        scene.frame_set(scene.frame_start + round(seconds * scene.render.fps))
        scene.camera.location = overview
        if whom:
            places = [obj.location for obj in scene.objects if obj.get("rts_unit", "").startswith(whom)]
            back = scene.camera.matrix_world.to_quaternion() @ Vector((0, 0, 17))
            scene.camera.location = sum(places, Vector()) / len(places) + back
        scene.render.filepath = str(folder / f"{name}.png")
        with quiet():
            OPERATORS.render.render(write_still=True, scene=scene.name)


@contextmanager
def quiet() -> Iterator[None]:
    """Blender logs to standard output from C, which would break up the progress bars."""
    sys.stdout.flush()
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
        os.close(nowhere)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
