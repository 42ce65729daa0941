"""Scrubbing, taking over, editing orders and importing, with the mouse."""

import os

import bpy
from bl_ext.user_default.rts_preview.bridge.takes.order_storage import COMMAND_ITEMS
from bl_ext.user_default.rts_preview.ui.properties.playback import time_slider

from tests.blender.support.making import box, entry, fill, rule, select, tag


def slide(user, start, by):
    """A slider takes a few moves to tell a drag from a click."""
    yield from user.move(start)
    user.send("LEFTMOUSE", "PRESS", start)
    for share in range(1, 7):
        yield from user.move(end := (start[0] + by * share // 6, start[1]))
    user.send("LEFTMOUSE", "RELEASE", end)
    yield from user.wait()
    yield from end_of_seek(user)


def end_of_seek(user):
    while user.running.seek_target is not None:
        yield


def play_the_slider_winds_a_take_and_take_over_starts_a_new_one(user):
    bpy.context.preferences.inputs.use_mouse_continuous = False  # which simulated events cannot follow
    yield from user.add_level()
    yield from user.open_sidebar()
    takes = user.window.scene.rts.takes
    orders = len(takes[0].orders)
    yield from user.push("rts.play", paused=True)
    assert user.running.paused and user.world.tick == 0
    x, y = yield from user.find(time_slider(user.preview.recording.length / 30))
    yield from slide(user, (x - 70, y), 120)
    far = user.world.tick
    assert far > 100
    yield from user.shot("takes-scrubbed")
    yield from slide(user, (x + 20, y), -60)
    assert 0 < (tick := user.world.tick) < far
    yield from user.push("rts.step", ticks=-1)
    yield from end_of_seek(user)
    assert user.world.tick == tick - 1
    yield from user.push("rts.take_over")
    yield from user.shot("takes-taken-over")
    yield from user.operate(bpy.ops.rts.stop)
    assert len(takes[0].orders) == orders > len(takes[1].orders)
    user.window.scene.rts.take_index = 0
    yield from user.open_panel("Compare")
    yield from user.push("rts.set_reference")
    user.window.scene.rts.movement.formation_spacing *= 2
    yield from user.push("rts.compare")
    yield from user.shot("takes-compared")
    yield from user.operate(bpy.ops.rts.play, paused=True)
    yield from user.operate(bpy.ops.rts.seek, seconds=5)
    yield from user.shot("takes-ghosts")
    user.window.scene.rts.overlays.ghosts = False
    raiders = user.world.alive["red"]
    while user.world.alive["red"] == raiders:
        assert user.world.time < 60
        bpy.ops.rts.step(ticks=10)
    yield from user.look_at((20, 12, 0), 18)
    yield from user.shot("takes-numbers")


def play_an_order_is_unsaved_work_and_ctrl_z_takes_back_one_thing(user):
    yield from user.add_level()
    yield from user.open_sidebar()
    yield from user.operate(bpy.ops.wm.save_as_mainfile, filepath=os.environ["TMPDIR"] + "/saved.blend")
    yield from user.operate(bpy.ops.ed.undo_push, message="Authored")
    yield from user.operate(bpy.ops.wm.save_mainfile)
    yield from user.operate(bpy.ops.rts.play, replay=False)
    yield from user.click(user.pixel_of("Raider"))
    assert not bpy.data.is_dirty
    yield from user.key("H")
    assert bpy.data.is_dirty  # so Blender asks before quitting, or opening a file
    yield from user.turn_to("UNITS")
    yield from user.fill_in("unit_speed", "1")
    yield from user.click(user.pixel_of("Raider"))
    yield from user.key("H")
    yield from user.key("Z", ctrl=True)
    settings = user.window.scene.rts
    assert [order.kind for order in settings.takes[settings.take_index].orders] == ["STOP", "EDIT"]
    assert bpy.data.node_groups["Raider"].speed == 1 and not user.playing
    yield from user.turn_to("TAKES")
    yield from user.push("rts.apply_edits")
    yield from user.key("Z", ctrl=True)
    yield from user.shot("takes-edit")


def play_the_panel_and_the_overlay_show_every_kind_of_order(user):
    """A kind whose fields cannot be drawn leaves a traceback, which fails the play."""
    yield from user.add_level()
    yield from user.open_sidebar()
    yield from user.operate(bpy.ops.rts.new_take)
    yield from user.turn_to("TAKES")
    with user.in_viewport():
        rule("RESEARCH", "Lore")
        hall = tag("BUILDING", box("Hall", -6, -12, size=(4, 3, 3)))
        entry(hall.rts.trains, unit_type=bpy.data.node_groups["Raider"])
        fill(tag("BUILDING", box("Hut", 0, -60)).rts, is_model=True)
    select(hall, bpy.data.objects["Raider"])
    user.window.scene.cursor.location = 3, 4, 0
    yield from user.operate(bpy.ops.rts.add_order, kind="MOVE")
    yield from user.find("use_facing")
    for kind, *_ in COMMAND_ITEMS:
        yield from user.operate(bpy.ops.rts.add_order, kind=kind)
        yield from user.shot(f"takes-order-{kind.lower()}")
    assert len(user.window.scene.rts.takes[-1].orders) == 1 + len(COMMAND_ITEMS)
