"""An animator's loop: audition a rig, watch the graph, and edit an action while it plays."""

import bpy
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.ui.animation import graph

from tests.snapshot import differences, snapshot
from tests.window import screen


def lit(picture, colour):
    return len(screen.where(picture, [255 * part for part in colour[:3]], 8))


def play_an_audition_lights_the_graph_and_takes_in_an_edited_action(user):
    yield from user.add_level()
    layer = user.window.view_layer
    unit = next(obj for obj in layer.objects if obj.rts.role == "UNIT" and obj.type == "ARMATURE")
    for obj in layer.objects:
        obj.select_set(obj == unit)
    layer.objects.active, unit_type = unit, unit.rts.unit_type
    yield from user.open_sidebar()
    yield from user.look_at((*unit.location[:2], unit.location.z + 1), 7, 70)
    unit_type.wire_index = unit_type.wiring.find("chop")
    yield from user.operate(bpy.ops.rts.add_transition)
    for items in ("variants", "props"):
        yield from user.operate(bpy.ops.rts.edit_state_list, items=items)
    yield from user.operate(bpy.ops.rts.rig_check)
    authored = snapshot()

    yield from user.open_panel("Audition")
    yield from user.operate(bpy.ops.rts.audition, state="walk")
    driver = user.preview.driver
    yield from user.until(lambda: driver.reading(0, driver.tick).weights == {"walk": 1}, "the walk")
    picture = yield from user.shot("1-walk")
    assert lit(picture, graph.MAIN) > 300 and lit(picture, graph.URGENT) < 100

    for button in ("LEFTMOUSE", "RIGHTMOUSE"):  # they would select a puppet, or open a menu
        yield from user.click(user.pixel(user.preview.render_state.position[0] + (0, 0, 1)), button)
    assert layer.objects.active == unit
    yield from user.key("SPACE")
    assert user.running.paused

    yield from user.open_panel("Transitions")
    with user.in_viewport():
        for state, ticks in (("chop", 12), ("stunned", 2)):
            bpy.ops.rts.audition(state=state)
            bpy.ops.rts.step(ticks=ticks)
    picture = yield from user.shot("2-stun-fades-in-over-chop")
    assert lit(picture, graph.URGENT) > 200 and lit(picture, graph.MAIN) > 100

    for panel in ("State", "Rig Check"):
        yield from user.open_panel(panel)
    yield from user.operate(bpy.ops.rts.step, ticks=5)
    hips = user.preview.proxies.puppets[0].objects[0].pose.bones["hips"]
    before = hips.location.y
    (curves,) = curves_by_slot(unit_type.wiring["stunned"].action).values()
    curve = next(c for c in curves if (c.data_path, c.array_index) == (hips.path_from_id("location"), 1))
    for key in curve.keyframe_points:
        key.co.y += 0.5
    yield from user.shot("3-edited-while-paused")
    assert abs(hips.location.y - before - 0.5) < 1e-3
    yield from user.key("ESC")
    assert not user.playing and not differences(authored)
