"""An animator's loop: audition a rig, watch the graph, edit an action while it plays, and edit the nodes."""

import bpy
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.bridge.graph import nodes
from bl_ext.user_default.rts_preview.ui.animation import graph

from tests.blender.support.making import tag
from tests.blender.support.rigging import biped, gait, held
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

    yield from user.turn_to("ANIMATION")
    yield from user.operate(bpy.ops.rts.audition, state="walk")
    driver = user.preview.driver
    yield from user.until(lambda: driver.reading(0, driver.tick).weights == {"walk": 1}, "the walk")
    picture = yield from user.shot("1-walk")
    assert lit(picture, graph.MAIN) > 300 and lit(picture, graph.URGENT) < 100
    bpy.context.window_manager.rts_animation.ground = "STAIRS_UP"
    yield from user.shot("1-stairs")
    assert user.preview.treadmill.has_stairs and user.preview.proxies.own_legs
    bpy.context.window_manager.rts_animation.ground = "FLAT"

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


def play_a_drawn_link_is_a_transition_and_an_audition_lights_the_nodes(user):
    with user.in_viewport():
        held("Idle"), gait("Walk"), gait("Run", 1, 12), held("Stunned", value=1)
        tag("UNIT", biped())
    yield from user.operate(bpy.ops.rts.edit_graph)
    area = next(area for area in user.window.screen.areas if area.type == "NODE_EDITOR")
    region = next(region for region in area.regions if region.type == "WINDOW")
    editor = slice(area.x, area.x + area.width)
    yield from user.sleep(2)

    def kind():
        return bpy.data.objects["Biped"].rts.unit_type

    def pixel(state, across, down):
        """A point of a node, given in shares of its width and in the editor's units below its top."""
        node = nodes.originals(kind(), nodes.STATE_NODE)[state]
        left, top = nodes.corner_of(node)
        scale = bpy.context.preferences.system.ui_scale
        x, y = (left + across * node.width) * scale, top * scale - down * scale % node.dimensions.y
        x, y = region.view2d.view_to_region(x, y)
        return region.x + x, region.y + y

    def ends():
        return [(stored.source, stored.target) for stored in kind().transitions]

    usual = ends()
    yield from user.drag(pixel("idle", 1, 35), pixel("walk", 0, -15))
    yield from user.drag(pixel("walk", 1, 35), pixel("idle", 0, -15))
    assert ends() == [*usual, ("idle", "walk"), ("walk", "idle")]
    yield from user.drag(pixel("idle", 0, -37), pixel("run", 0, -15))
    assert ends()[-1] == ("walk", "run") and not kind().transitions[-1].when
    yield from user.key("Z", pixel("run", 0.5, 10), ctrl=True)
    assert ends()[-1] == ("walk", "idle")

    yield from user.click(pixel("attack", 0.5, 10))
    yield from user.sleep(0.5)
    assert kind().wiring[kind().wire_index].name == "attack"
    yield from user.key("D", pixel("attack", 0.5, 10), shift=True)
    yield from user.move(pixel("shoot", 0.5, 10))
    yield from user.key("RET", pixel("shoot", 0.5, 10))
    assert kind().wiring[-1].name == "Attack 2"
    yield from user.key("X", pixel("run", 0.5, 10))
    assert "Attack 2" not in kind().wiring

    yield from user.operate(bpy.ops.rts.audition, state="walk")
    yield from user.until(lambda: user.preview.driver.tick > 10, "the walk")
    picture = yield from user.shot("nodes-1-walk")
    assert lit(picture[:, editor], graph.MAIN) > 100 and lit(picture[:, editor], graph.URGENT) < 50
    yield from user.click(pixel("walk", 0.5, -37))
    yield from user.sleep(0.5)
    assert ends()[kind().transition_index] == ("idle", "walk") and area.spaces.active.show_region_ui
    user.running.paused = True
    yield from user.operate(bpy.ops.rts.audition, state="stunned")
    yield from user.operate(bpy.ops.rts.step, ticks=2)
    picture = yield from user.shot("nodes-2-stunned")
    assert lit(picture[:, editor], graph.URGENT) > 100
    yield from user.operate(bpy.ops.rts.stop)
