"""The state machines in the Node Editor: edited with the mouse, undone, and lit during an audition."""

import bpy
from bl_ext.user_default.rts_preview.bridge.graph import nodes
from bl_ext.user_default.rts_preview.ui.animation import graph

from tests.blender.support.making import tag
from tests.blender.support.rigging import biped, gait, held
from tests.window import screen


def lit(picture, colour, area):
    """The count of pixels in the area's columns that have this colour."""
    return len(screen.where(picture[:, area.x : area.x + area.width], [255 * c for c in colour[:3]], 8))


def play_a_drawn_link_is_a_transition_and_an_audition_lights_the_nodes(user):
    with user.in_viewport():
        held("Idle"), gait("Walk"), gait("Run", 1, 12), held("Stunned", value=1)
        tag("UNIT", biped())
    yield from user.operate(bpy.ops.rts.edit_graph)
    area = next(area for area in user.window.screen.areas if area.type == "NODE_EDITOR")
    region = next(region for region in area.regions if region.type == "WINDOW")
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
    picture = yield from user.shot("1-walk")
    assert lit(picture, graph.MAIN, area) > 100 and lit(picture, graph.URGENT, area) < 50
    yield from user.click(pixel("walk", 0.5, -37))
    yield from user.sleep(0.5)
    assert ends()[kind().transition_index] == ("idle", "walk") and area.spaces.active.show_region_ui
    user.running.paused = True
    yield from user.operate(bpy.ops.rts.audition, state="stunned")
    yield from user.operate(bpy.ops.rts.step, ticks=2)
    picture = yield from user.shot("2-stunned")
    assert lit(picture, graph.URGENT, area) > 100
    yield from user.operate(bpy.ops.rts.stop)
