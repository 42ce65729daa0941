"""A castle that Set Up Scene alone has tagged, with a hundred units on and under its bridge and its gate."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.core.scenario.orders import Move
from mathutils import Euler

from tests.blender.support.castle import DECK, WALKWAY, block, castle, solid

SIZE = 25
FROM_THE_ROAD = Euler((1.15, 0, -1.0)).to_quaternion()
# Where each company starts, and its goal: into the hall, into the yard, onto the bridge, onto the gate.
COMPANIES = {
    "First": ((-34, 0), (24, 0, 0)),
    "Second": ((-48, 0), (8, -8, 0)),
    "Third": ((-20, -20), (-20, 0, DECK)),
    "Fourth": ((0, -37), (0, 0, WALKWAY)),
}


def build():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    castle()
    bars = [block((-3.3, -3.1), (y / 2 - 0.08, y / 2 + 0.08), (0, 3.6)) for y in range(-6, 7)]
    portcullis = solid("Portcullis", *bars, block((-3.3, -3.1), (-3, 3), (0.8, 1)), colour=(0.1, 0.1, 0.1))
    for frame, height in (1, 0), (25, 3.4):
        portcullis.location.z = height
        portcullis.keyframe_insert("location", frame=frame)
    solid("Backdrop", block((-200, 200), (120, 121), (0, 40)), colour=(0.4, 0.6, 0.9))
    for name, (start, _) in COMPANIES.items():
        soldier = solid(
            f"{name} Soldier", block((-0.3, 0.3), (-0.25, 0.25), (0, 1.8)), colour=(0.1, 0.2, 0.9)
        )
        soldier.location.xy = start


def play_a_hundred_units_go_over_and_under(user):
    build()
    yield from user.look_at((-6, -6, 0), 85)
    yield from user.open_sidebar()
    button = yield from user.find("rts.set_up_scene")
    yield from user.click(button)
    yield from user.shot("castle-set-up")
    yield from user.key("RET", button)
    for name in COMPANIES:
        tag = bpy.data.objects[f"{name} Soldier"].rts
        tag.army.count, tag.unit_type.speed = SIZE, 4
    user.window.scene.frame_set(60)
    user.area.spaces.active.show_region_ui = False
    yield from user.operate(bpy.ops.rts.play, paused=True)
    assert len(user.world.units) == 100 and not user.world.is_walkable((-3.2, 0, 0))
    yield from user.operate(bpy.ops.rts.step, ticks=45)
    rows = {}
    for name, (_, goal) in COMPANIES.items():
        members = user.preview.members[f"{name} Soldier"]
        rows[name] = [user.world.units.row[member] for member in members]
        user.preview.give(Move(members, goal))

    highest = np.zeros(100)
    views = {6: ((-20, 0, 1), 38), 12: ((-3, -4, 2), 42), 26: ((2, 0, 0), 75)}
    for second in range(1, 27):
        user.preview.advance(30)
        highest = np.maximum(highest, user.world.units.z)
        if second in views:
            yield from user.operate(bpy.ops.rts.step, ticks=1)
            yield from user.look_at(*views[second])
            user.area.spaces.active.region_3d.view_rotation = FROM_THE_ROAD
            yield from user.shot(f"castle-{second}")
    position = user.world.render_state().position
    assert highest[rows["First"] + rows["Second"]].max() < 0.1
    for name, (_, goal) in COMPANIES.items():
        assert np.linalg.norm(position[rows[name]] - goal, axis=1).max() < 8, name
        assert np.abs(position[rows[name], 2] - goal[2]).max() < 0.5, name  # a rank is on the ramp
    yield from user.operate(bpy.ops.rts.stop)
    assert user.window.scene.frame_current == 60
