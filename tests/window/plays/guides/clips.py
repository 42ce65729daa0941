"""The first section of docs/guide-animator.md: from a folder of files to a fight on a hill."""

import math
import os
import shutil
import tempfile
from pathlib import Path

import bpy

MOST_CLICKS = 9


def add_hill(user):
    bpy.data.batch_remove(list(bpy.data.objects))
    yield from user.operate(bpy.ops.mesh.primitive_grid_add, size=60, x_subdivisions=24, y_subdivisions=24)
    hill = user.window.view_layer.objects.active
    for vertex in hill.data.vertices:
        vertex.co.z = 6 * math.exp(-vertex.co.length_squared / 300) - 6
    hill.data.update()
    yield from user.look_at((2, 0, 1), 24, 68)
    yield from user.open_sidebar()


def play_a_character_goes_from_its_files_to_a_fight_on_a_hill(user):
    clicks, click = [], user.click
    yield from add_hill(user)

    def counted(pixel, button="LEFTMOUSE", **more):
        clicks.extend([pixel] * button.endswith("MOUSE"))  # keys come this way too
        yield from click(pixel, button, **more)

    user.click = counted
    yield from user.push("rts.tag", role="LANDSCAPE")
    with tempfile.TemporaryDirectory() as folder:
        for name, source in (
            ("Man.fbx", "quaternius_man.fbx"),
            ("Animations.glb", "kaykit_anim_general.glb"),
        ):
            shutil.copy(Path(os.environ["PLAY_DATA"], "rigs", source), Path(folder, name))
        Path(folder, "Broken.bvh").write_text("")
        yield from user.turn_to("ANIMATION")
        yield from user.find("rts.import_clips")
        clicks += ["Animation", "Import Clips", "the folder", "Import Clips, in the file browser"]
        yield from user.operate(bpy.ops.rts.import_clips, directory=folder)
    unit = user.window.view_layer.objects.active
    unit_type = unit.rts.unit_type
    assert unit_type.name == "Man" and unit_type.wiring["hit"].action.name.startswith("Hit_A")
    yield from user.operate(bpy.ops.object.duplicate_move, TRANSFORM_OT_translate={"value": (7, 0, 0)})
    clicks.append("placing the copy")
    assert user.window.view_layer.objects.active.children
    yield from user.turn_to("UNITS")
    clicks.append("Units")
    yield from user.fill_in("team", "red")
    yield from user.push("rts.play")
    assert len(clicks) <= MOST_CLICKS
    yield from user.operate(bpy.ops.rts.step, ticks=100)
    yield from user.shot("clips-1-fight")
    assert [health < unit_type.health for health in user.world.units.health] == [True, True]
    yield from user.key("ESC")
    yield from user.open_panel("Bone Map")
    yield from user.shot("clips-2-bone-map")
