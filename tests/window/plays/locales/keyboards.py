"""Control groups and zoom on other people's keyboards, with the events that Blender sends for those."""

import bpy
from bl_ext.user_default.rts_preview.ui.play import camera, key_bindings

from tests.blender.support.making import box, ground, select, tag

PIXEL = 400, 400
# A key's type and its character, and which way it zooms.
ZOOM_KEYS = {
    "US": [("EQUAL", "=", -1), ("MINUS", "-", 1)],
    "German on X11 and macOS": [("PLUS", "+", -1)],
    "French on Windows": [("LEFT_BRACKET", ")", 1)],
    "Emulate Numpad": [("NUMPAD_PLUS", "=", -1), ("NUMPAD_MINUS", "-", 1)],
}


def recalled_by(user, key, **more):
    user.preview.selected[:] = False
    user.send(key, "PRESS", PIXEL, **more)
    user.send(key, "RELEASE", PIXEL)
    yield from user.wait()
    return user.selected


def play_groups_and_zoom_on_any_keyboard(user):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with user.in_viewport():
        land, *_ = ground(), tag("UNIT", box("A", -4), box("B", 4)), tag("OBSTACLE", box("Rock", y=5))
        select(land)
    yield from user.look_at((0, 0, 0), 30)
    yield from user.operate(bpy.ops.rts.play)
    inputs, view = bpy.context.preferences.inputs, user.region().data
    inputs.mouse_double_click_time = 1

    yield from user.click(user.pixel_of("A"))
    yield from user.key("ONE", oskey=True)
    assert (yield from recalled_by(user, "ONE")) == {"A"} and not land.modifiers
    yield from user.click(user.pixel((0, 5, 1)), oskey=True)
    assert user.window.view_layer.objects.active.name == "Rock"
    assert not (yield from recalled_by(user, "NUMPAD_1")) and view.view_perspective == "ORTHO"
    yield from user.look_at((0, 0, 0), 30)

    inputs.use_emulate_numpad, before = True, user.view()
    yield from user.click(user.pixel_of("B"))
    yield from user.key("NUMPAD_6", ctrl=True)
    assert (yield from recalled_by(user, "NUMPAD_1")) == {"A"}
    assert (yield from recalled_by(user, "NUMPAD_6")) == {"B"} and user.view() == before
    key_bindings.SECTION.values().group_6 = "NUMPAD_1"  # what the key field stores under Emulate Numpad
    assert (yield from recalled_by(user, "NUMPAD_1")) == {"B"}
    key_bindings.SECTION.values().property_unset("group_6")

    camera.SECTION.values().use = True
    for layout, zoom_keys in ZOOM_KEYS.items():
        inputs.use_emulate_numpad = layout == "Emulate Numpad"
        for key, character, way in zoom_keys:
            yield from user.look_at((0, 0, 0), 30)
            start = view.view_distance
            user.send(key, "PRESS", PIXEL, unicode=character)
            yield from user.until(lambda way=way, start=start: way * (view.view_distance - start) > 1, key, 5)
            assert user.running.camera.held, layout
            user.send(key, "RELEASE", PIXEL)
            yield from user.wait()
            assert not user.running.camera.held
    inputs.use_emulate_numpad = False
    assert (yield from recalled_by(user, "SIX", unicode="-")) == {"B"}  # the French 6
    assert not user.running.camera.held
