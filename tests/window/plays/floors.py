"""A gate with a walkway over it: the walkable ground, clicks on each floor, and a way that is cut."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.ui.overlay import walkable

from tests.blender.support.gatehouse import WALKWAY, gatehouse
from tests.blender.support.making import box, select, tag


def built_surface(user):
    yield from user.wait(3)
    while walkable.state.work:
        yield
    return walkable.state.surface


def play_floors_are_shown_clicked_and_explained(user):
    with user.in_viewport():
        for obj in list(user.window.scene.objects):
            bpy.data.objects.remove(obj)
        guard = gatehouse()
        tag("LANDSCAPE", tower := box("Tower", -9, -9, size=(4, 4, 2)))
        posts = [box("Post", x, -6, size=(0.6, 0.6, 2.6)) for x in (-4.5, -1.5)]
        select(*posts, box("Arch", -3, -6, size=(3.6, 0.6, 0.5), z=2.6))
        bpy.ops.object.join()
        tag("OBSTACLE", bpy.context.view_layer.objects.active)
        select(guard)
    overlays = user.window.scene.rts.overlays
    yield from user.look_at((0, -3, 1), 30, tilt=55)
    overlays.walkable = True
    assert (yield from built_surface(user)).island_count == 2
    yield from user.shot("floors-walkable")
    tower.location.z = -5  # which leaves no island on its top
    while (yield from built_surface(user)).vertices[:, 2].min() >= 0:
        pass
    tower.location.z = 1

    overlays.paths = overlays.mesh = True
    yield from user.operate(bpy.ops.rts.play, paused=True, replay=False)
    yield from user.click(user.pixel_of("Guard"))
    for aimed, meant in (
        ((0, -1, 0), (0, -1, 0)),  # under the gate
        ((5, -2, 2), (5, -2.5)),  # the wall's side
        ((0, 0, WALKWAY), (0, 0, WALKWAY)),
    ):
        yield from user.click(user.pixel(aimed), "RIGHTMOUSE")
        assert np.allclose(user.preview.timeline.orders[-1].move, meant, atol=0.3)
    yield from user.operate(bpy.ops.rts.step, ticks=10)
    yield from user.shot("floors-path")
    yield from user.drag(user.pixel((-4, 0, WALKWAY)), user.pixel((4, 0, WALKWAY)), "RIGHTMOUSE")
    assert np.allclose(user.preview.timeline.orders[-1].move, (0, 0, WALKWAY), atol=0.3)

    overlays.mesh, overlays.unit, overlays.slots, overlays.steering = False, True, True, True
    yield from user.key("P")
    yield from user.click(user.pixel((0, -1, 0)), shift=True)
    assert np.allclose(user.preview.timeline.orders[-1].patrol, [(0, -1, 0)], atol=0.3)
    yield from user.move(user.pixel((-6, 0, WALKWAY)))
    yield from user.shot("floors-patrol")
    yield from user.key("Q")
    yield from user.click(user.pixel((-9, -9, 2)), "RIGHTMOUSE")
    yield from user.operate(bpy.ops.rts.step, ticks=10)
    assert [problem.label for problem in user.preview.notifications.located.values()] == ["Too steep"]
    yield from user.shot("floors-cut")
