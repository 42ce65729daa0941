"""The demos, by their buttons."""

import bpy
from bl_ext.user_default.rts_preview.ui.drawing import primitives

from tests.window import screen

HINT_GOLD = [255 * channel for channel in primitives.GOLD[:3]]


def hint_marks(user):
    """How many pixels of the hints' gold edges there are."""
    picture, region = (yield from user.shot("demo")), user.region()
    corner = picture[region.y + region.height - 200 : region.y + region.height - 100, 60:80]
    return len(screen.where(corner, HINT_GOLD, tolerance=6))


def play_a_demo_is_added_hinted_at_and_left(user):
    yield from user.open_sidebar()
    home, view = user.window.scene, user.view()
    yield from user.push("rts.add_demo", demo="DRILL")
    assert user.window.scene.name == "RTS Drill"
    assert (yield from hint_marks(user)) > 100
    user.window.scene.rts.demo.show_hints = False
    assert (yield from hint_marks(user)) < 20
    yield from user.operate(bpy.ops.rts.play, paused=True)
    # Blender now and then walks every scene's depsgraph for buffers to free, and trips over deleted puppets.
    system = bpy.context.preferences.system
    system.vbo_collection_rate = system.vbo_time_out = 1
    yield from user.operate(bpy.ops.rts.add_demo, demo="BATTLE")
    yield from user.operate(bpy.ops.rts.leave_demo)
    assert (user.window.scene, user.view(), user.playing) == (home, view, False)
    for _ in range(3):
        user.area.tag_redraw()
        yield from user.sleep(1.1)
