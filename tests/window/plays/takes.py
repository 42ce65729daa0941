"""Scrubbing, taking over, editing orders and importing, with the mouse."""

import bpy


def play_the_slider_winds_a_take_and_take_over_starts_a_new_one(user):
    bpy.context.preferences.inputs.use_mouse_continuous = False  # which simulated events cannot follow
    yield from user.operate(bpy.ops.rts.add_demo)
    yield from user.open_sidebar()
    takes, sidebar = user.window.scene.rts.takes, user.region("UI")
    orders = len(takes[0].orders)
    yield from user.shot("takes-stopped")
    yield from user.click((sidebar.x + sidebar.width - 45, user.play_button()[1]))
    assert user.running.paused and user.world.tick == 0
    x, y = yield from user.find_field("share", sidebar.x + 40, user.play_button()[1])
    yield from user.drag((x, y), (x + 90, y), shot="takes-winding")
    while user.running.sought is not None:
        yield
    far = user.world.tick
    assert far > 100
    yield from user.shot("takes-scrubbed")
    yield from user.drag((x + 90, y), (x + 40, y))
    while user.running.sought is not None:
        yield
    assert 0 < (tick := user.world.tick) < far
    yield from user.click((sidebar.x + 45, y - 20))
    assert user.world.tick == tick - 1
    yield from user.click((sidebar.x + 170, y - 20))
    yield from user.shot("takes-taken-over")
    yield from user.operate(bpy.ops.rts.stop)
    assert len(takes[0].orders) == orders > len(takes[1].orders)
