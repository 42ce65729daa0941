"""Armies of boxes, since without a graphics card each triangle counts."""

from collections import Counter

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.bridge.playback.game_preview import GamePreview
from bl_ext.user_default.rts_preview.core import Effect
from bl_ext.user_default.rts_preview.ui.common import scene_summary
from bl_ext.user_default.rts_preview.ui.common.redraw import redraw_viewports
from bl_ext.user_default.rts_preview.ui.common.viewport import Viewport
from bl_ext.user_default.rts_preview.ui.hands_free.settings import GAZE
from bl_ext.user_default.rts_preview.ui.overlay.ground_draw import MarkedUnits
from bl_ext.user_default.rts_preview.ui.play import camera, control_groups
from bpy_extras.view3d_utils import location_3d_to_region_2d

from tests.blender.support.making import box, entry, ground, select, tag
from tests.blender.support.scattering import by_nodes, points
from tests.counting import grown, lines_run


def set_up(user):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with user.in_viewport():
        ground(400)
        for name, y, turn in (("Blue", -1, np.pi), ("Red", 1, 0)):
            unit = tag("UNIT", box(name, y=y))
            unit.rotation_euler.z, unit.rts.team = turn, name.lower()
            unit.rts.unit_type.damage = 12
        entry(bpy.data.objects["Blue"].rts.unit_type.abilities, name="heal_area")
    yield from user.open_sidebar()


def spawn(user, count, files):
    """Face to face, and just out of each other's sight."""
    for name, side in (("Blue", -1), ("Red", 1)):
        unit = bpy.data.objects[name]
        unit.rts.army.files, unit.location.y = files, side * (0.9 * count / files + 6)
        select(unit)
        yield from user.operate(bpy.ops.rts.spawn, count=count)


def play_a_battle_of_armies(user):
    yield from set_up(user)
    yield from spawn(user, 400, files=40)
    yield from user.look_at((0, 0, 0), 110)
    yield from user.shot("armies-authored")
    yield from user.operate(bpy.ops.rts.play)
    yield from user.click(user.pixel_of("Blue#17", 0.9))
    assert user.selected == {"Blue#17"}
    yield from user.click(user.pixel_of("Red#17", 0.9), times=2)
    assert user.selected == set(user.preview.members["Red"])
    yield from user.click(user.pixel((0, -45, 0)))
    yield from user.box(user.preview.members["Blue"])
    assert user.selected == set(user.preview.members["Blue"])
    yield from user.drag(user.pixel((-30, 1, 0)), user.pixel((30, 1, 0)), "RIGHTMOUSE", shot="armies-drag")
    yield from user.key("A")
    yield from user.click(user.pixel((0, 38, 0)))
    assert user.preview.given[-1].attack and len(user.preview.given[-1].units) == 400
    yield from user.until(lambda: len(user.preview.notifications.numbers) > 40, "the battle", game_seconds=30)
    yield from user.shot("armies-battle")
    assert user.running.profiler.reading.seconds["overlay"] > 0

    user.running.paused, user.window.scene.rts.takes[-1].order_index = True, 0
    assert (yield from lines_in_a_frame("chosen_order._outline"))
    yield from user.look_at((0, 8, 0), 40)
    yield from user.shot("armies-paused")
    user.running.paused = False

    camera.SECTION.values().use, before = True, user.view()
    user.area.spaces.active.clip_end = 100
    yield from user.sleep(0.5)
    assert user.area.spaces.active.clip_end > 400
    user.world.units.position[0] = -190, -190
    user.running.step(0)
    user.running.camera.held["MINUS"] = "zoom_out"
    user.running.camera.steer(user.area.spaces.active, 10, 0, bpy.context.window_manager.rts)
    assert 600 < user.region().data.view_distance < user.area.spaces.active.clip_end / 4
    yield from user.key("ESC")
    assert user.area.spaces.active.clip_end == 100 and user.view() == before


def play_no_python_runs_for_each_unit_in_a_frame(user):
    """With all selected, wounded, slowed and on the march, an ability armed, and everything turned on."""
    yield from set_up(user)
    overlays = user.window.scene.rts.overlays
    for name in ("mesh", "paths", "slots", "separation", "steering", "unit", "click"):
        setattr(overlays, name, True)
    GAZE.values().use, GAZE.values().seconds = True, 5
    counts = []
    for count in (200, 2000):
        yield from spawn(user, count, files=count // 20)
        yield from user.look_at((0, 0, 0), 220)
        yield from user.sleep(1)
        authoring = yield from lines_in_a_frame("roles.draw_outlines")
        yield from user.operate(bpy.ops.rts.play)
        if not counts:
            yield from user.open_panel("Unit Inspector")
        units = user.world.units
        user.preview.selected = np.ones(len(units), bool)
        units.health[:], units.vision[0] = 0.6 * units.full_health, 500
        for row in range(len(units)):  # for the badge alone
            units.statuses.start(row, Effect("slow", seconds=10**4, factor=1), row, user.world.tick)
        control_groups.assign(user.running, 1)
        yield from user.click(user.pixel((0, -70, 0)), "RIGHTMOUSE")
        assert len(user.preview.given[-1].units) == 2 * count
        yield from user.key("R")
        yield from user.move(user.pixel((0, -10, 0)))
        assert user.running.armed == "ability:heal_area"
        playing = yield from lines_in_a_frame("world_pass._draw_selection")
        assert all(any(part in name for name in playing) for part in ("inspector_panels", "candidates"))
        counts.append(authoring + playing)
        yield from user.shot(f"armies-overlays-{count}")
        yield from user.operate(bpy.ops.rts.stop)
    loops = grown(*counts, by=900)  # one line for each further unit would be 3,600
    assert not loops, loops


def play_a_choice_of_rings_follows_the_view(user):
    """The marked units stand still, so only the view can outdate a choice."""
    yield from set_up(user)
    yield from spawn(user, 70, files=14)
    yield from user.operate(bpy.ops.rts.play)
    user.running.paused, units, feet = True, user.world.units, user.preview.render_state.position
    marked, region = MarkedUnits(units, units.alive, 1, [(1, 1, 1, 1)] * 2), user.region()
    pans = [((0.1 * step, 0.05 * step - 10, 0), 10, 50) for step in range(12)]
    choices = []
    for point, distance, tilt in [*pans, (pans[-1][0], 10, 75), (pans[-1][0], 14, 75)]:
        yield from user.look_at(point, distance, tilt)
        choices.append(choice := marked.choice(Viewport(user.area, region), feet, 1))
        pixels = [location_3d_to_region_2d(region, region.data, foot, default=(-1, -1)) for foot in feet]
        seen = {row for row, (x, y) in enumerate(pixels) if 0 <= x < region.width and 0 <= y < region.height}
        assert len(seen) > 10 and seen <= set(choice.ringed.tolist())
    assert 1 < len(set(map(id, choices[: len(pans)]))) <= len(pans) / 3
    yield from user.operate(bpy.ops.rts.stop)


def play_the_roles_of_a_forest(user):
    yield from set_up(user)
    yield from user.look_at((0, 0, 0), 120)
    with user.in_viewport():
        tree = tag("FACTORY", box("Tree", 150, size=(1.5, 1.5, 5)), job="CHOP_WOOD")
        select(bpy.data.objects["Blue"])
        bpy.ops.rts.spawn(count=1000)
        bpy.ops.rts.add_move(target=(-30, 40))
    counts = []
    for count in (100, 2000):
        places = np.random.default_rng(count).uniform((-90, -90, 0), (90, 90, 0), (count, 3))
        by_nodes(points("Forest", places.tolist()), tree)
        while len(scene_summary.view(bpy.context).markings) < count:
            yield
        yield from user.shot("forest-roles")
        counts.append((yield from lines_in_a_frame("chosen_order._draw")))
    loops = grown(*counts, by=900)
    assert not loops, loops


def lines_in_a_frame(witness, frames=4):
    """The tick and the posing have tests of their own."""
    with lines_run(apart_from=[GamePreview.advance, GamePreview.show]) as counts:
        for _ in range(frames):
            redraw_viewports()
            yield
    assert any(name.endswith(witness) for name in counts)
    return Counter({name: count / frames for name, count in counts.items()})
