"""From an untagged level to a tagged one: Set Up Scene's list, a castle, and a collection's menu."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import role_of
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


def roles(user):
    return {obj.name: role_of(obj) for obj in user.window.scene.objects if role_of(obj) != "NONE"}


def play_set_up_scene_is_cancelled_accepted_and_undone(user):
    yield from user.add_level()
    tagged = roles(user)
    for obj in list(user.window.scene.objects):
        obj.property_unset("rts")
        obj.update_tag()
    yield from user.operate(bpy.ops.ed.undo_push, message="Untagged")
    yield from user.open_sidebar()
    button = yield from user.find("rts.set_up_scene")
    for key in ("ESC", "RET"):
        assert not roles(user)
        yield from user.click(button)
        yield from user.shot("set-up-scene")
        yield from user.key(key, button)
    assert roles(user) == tagged
    yield from user.key("Z", ctrl=True)
    assert not roles(user)


def play_a_collection_is_tagged_in_the_outliner_and_a_newcomer_follows(user):
    outliner = next(area for area in user.window.screen.areas if area.type == "OUTLINER")
    row = outliner.x + 90, outliner.y + outliner.height - 58
    yield from user.open_sidebar()
    yield from user.open_panel("Collection")
    yield from user.click(row)
    yield from user.click(row, "RIGHTMOUSE")
    for key in ("UP_ARROW", "UP_ARROW", "RIGHT_ARROW"):
        user.send(key, "PRESS", row)
        yield from user.wait()
    yield from user.shot("tag-collection")
    user.send("S", "PRESS", row)
    yield from user.wait()
    assert roles(user) == {"Cube": "STORE"}
    yield from user.operate(bpy.ops.mesh.primitive_cone_add, location=(4, 0, 0))
    yield from user.shot("tag-collection-newcomer")
    assert roles(user) == {"Cube": "STORE", "Cone": "STORE"}
    yield from user.key("Z", ctrl=True)
    yield from user.key("Z", ctrl=True, shift=True)
    assert roles(user) == {"Cube": "STORE", "Cone": "STORE"}
    for _ in range(2):
        yield from user.key("Z", ctrl=True)
    assert not roles(user)


def build_castle():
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
    build_castle()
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
