"""An outpost, played by mouse and keys: a building's bar, placing one, a duplicate, the fog and the end."""

import bpy
import numpy as np

from tests.blender.support.making import box, fill, select, tag
from tests.blender.support.outpost import outpost


def play_a_skirmish_is_commanded_from_the_bar(user):
    with user.in_viewport():
        for obj in list(user.window.scene.objects):
            bpy.data.objects.remove(obj)
        settings = outpost()
        bpy.data.objects["Camp"].rts.time, bpy.data.objects["Hut"].rts.build_time = 5, 4
        fill(tag("UNIT", box("Friend", -8, 8)).rts, team="green")
        scout = box("Scout", -8, -4)
    yield from user.look_at((-3, 0, 0), 48, tilt=45)
    yield from user.operate(bpy.ops.rts.play, paused=True, replay=False)

    yield from user.click(user.pixel((0, 0, 4)))
    train = next(name for name in user.buttons() if name.startswith("train:"))
    for identifier in (train, train, train, "research:drill"):
        yield from user.press(identifier)
    yield from user.click(user.pixel((-6, -9, 0)), "RIGHTMOUSE")
    yield from user.operate(bpy.ops.rts.step, ticks=10)
    assert len(user.preview.building.queue) == 3 and np.allclose(
        user.preview.building.rally, (-6, -9), atol=0.3
    )
    yield from user.shot("skirmish-training")

    yield from user.click(user.pixel_of("Worker"))
    yield from user.press("build:Hut")
    yield from user.move(user.pixel((2, -1.5, 0)))
    yield from user.shot("skirmish-blocked")
    yield from user.key("TAB", user.pixel((8, -6, 0)))
    yield from user.shot("skirmish-fits")
    yield from user.click(user.pixel((8, -6, 0)))
    yield from user.operate(bpy.ops.rts.step, ticks=90)
    hut = user.world.building("Hut:1")
    assert 0 < hut.progress < 1 and np.isclose(hut.heading, np.pi / 4)

    # A new unit joins where it is put down, though the game runs while it is moved.
    yield from user.key("SPACE", user.pixel((-8, -4, 0)))
    with user.in_viewport():
        select(scout)
        bpy.ops.transform.translate("INVOKE_DEFAULT")
        scout.rts.role = "UNIT"
    yield from user.move(user.pixel((-4, -12, 0)))
    assert "Scout" not in user.world.units.row
    yield from user.key("RET", user.pixel((-4, -12, 0)))
    yield from user.until(lambda: "Scout" in user.world.units.row, "the scout joins")
    assert np.allclose(user.world.unit("Scout").position[:2], scout.location[:2], atol=0.3)
    yield from user.key("SPACE", user.pixel((-8, -4, 0)))

    settings.overlays.fog = True
    yield from user.operate(bpy.ops.rts.seek, seconds=4.5)
    yield from user.shot("skirmish-fog")
    yield from user.key("SPACE", user.pixel((-8, -4, 0)))
    yield from user.until(lambda: user.running.paused, "the play ends")
    assert user.world.winner == "blue"
    yield from user.shot("skirmish-won")
