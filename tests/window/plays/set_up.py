"""From an untagged level to a tagged one: Set Up Scene's list, and a collection's menu in the Outliner."""

import bpy
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import role_of


def roles(user):
    return {obj.name: role_of(obj) for obj in user.window.scene.objects if role_of(obj) != "NONE"}


def play_set_up_scene_is_cancelled_accepted_and_undone(user):
    yield from user.add_level()
    tagged = roles(user)
    for obj in user.window.scene.objects:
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
