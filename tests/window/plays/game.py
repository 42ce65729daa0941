"""The bar, the camera, research and the inspectors, in the demo with more of the game switched on."""

import math

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.core import Move, Patrol, Research, Stance, Target, Use
from bl_ext.user_default.rts_preview.ui.play import camera, key_bindings

from tests.blender.support.making import box, fill, select, tag
from tests.blender.support.outpost import outpost
from tests.window import screen

SOLDIERS = ["Soldier", *(f"Soldier.00{n}" for n in range(1, 9))]
ABILITIES = ("teleport", "heal_unit", "heal_area", "poison_cloud", "switch_camera")


def village(user):
    yield from user.add_level()
    soldier = bpy.data.node_groups["Soldier"]
    soldier.attack, soldier.range = "RANGED", 7
    soldier.abilities.clear()
    for name in ABILITIES:
        soldier.abilities.add().name = name
    bpy.data.objects["Worker"].rts.health_share = 0.3


def step(user, ticks):
    with user.in_viewport():
        bpy.ops.rts.step(ticks=ticks)
    yield from user.wait()


def last(user, kind):
    order = user.preview.given[-1]
    assert isinstance(order, kind), order
    return order


def play_the_bar_gives_orders_and_abilities(user):
    yield from village(user)
    yield from user.play_demo(add=False)
    yield from user.look_at((-6, -6, 0), 26)
    yield from step(user, 1)
    assert not user.buttons()
    yield from user.click(user.pixel_of("Soldier.004"), times=2)
    yield from user.key("ONE", ctrl=True)

    yield from user.key("A")
    yield from user.click(user.pixel((-2, -2, 0.5)))
    assert last(user, Move).attack and user.running.armed == "select" and user.selected == set(SOLDIERS)
    yield from user.press("patrol")
    for point in ((-2, -9, 0.5), (1, -3, 0.5)):
        yield from user.click(user.pixel(point), shift=True)
    yield from user.move(user.pixel((-4, 1, 0.5)))
    yield from user.shot("patrol")
    assert last(user, Patrol).queue and len(user.preview.given) == 3
    yield from user.click(user.pixel((0, 0, 0.5)), "RIGHTMOUSE")  # cancels, and is no move
    assert user.running.armed == "select" and len(user.preview.given) == 3
    yield from user.key("H")
    yield from user.press("stance:hold")
    yield from user.key("S")
    assert last(user, Stance).stance == "passive"

    yield from user.key("E")
    yield from user.click(user.pixel_of("Worker"))
    assert last(user, Use).on == "Worker" and user.selected == set(SOLDIERS)
    yield from step(user, 8)
    yield from user.key("R")
    yield from user.move(user.pixel((-11, -2, 0.5)))
    assert len(screen.where((yield from user.shot("heal-area")), (89, 255, 89), 12)) > 30  # the "+20"
    yield from user.key("ESC")
    assert user.playing and user.running.armed == "select"

    yield from user.click(user.pixel_of("Soldier"))
    yield from user.key("T")
    yield from user.click(user.pixel((-1, -1, 0.5)))
    yield from step(user, 50)
    assert math.dist(user.world.unit("Soldier").position[:2], (-1, -1)) < 1
    given = len(user.preview.given)
    yield from user.press("ability:teleport")
    yield from user.shot("cooldown")
    assert user.running.armed == "select" and "ready in" in user.preview.notifications.notices[-1][1]

    view, button = user.region().data, user.buttons()["select"]
    for _ in range(6):  # bring a worker behind that button
        (x, y), there = user.pixel_of("Worker.001"), view.view_location
        view.view_location = there.x + (x - button[0]) / 45, there.y + (y - button[1]) / 45, there.z
        yield from user.wait()
    assert math.dist(user.pixel_of("Worker.001"), button) < 12
    for mouse in ("LEFTMOUSE", "RIGHTMOUSE"):
        yield from user.click(user.pixel_of("Worker.001"), mouse)
    assert user.selected == {"Soldier"} and len(user.preview.given) == given

    key_bindings.SECTION.values().group_1 = "F5"
    bpy.context.preferences.inputs.mouse_double_click_time = 1000
    yield from user.key("F5", times=2)
    middle = user.preview.render_state.position[user.preview.selected].mean(axis=0)
    assert user.selected == set(SOLDIERS) and math.dist(view.view_location.xy, middle[:2]) < 0.01


def play_the_view_returns_from_the_rts_camera_and_from_a_units_eyes(user):
    yield from village(user)
    yield from user.open_sidebar()
    yield from user.look_at((-5, -4, 0), 30, tilt=65)
    own, view, playback = user.view(), user.region().data, bpy.context.window_manager.rts

    def switch():
        yield from user.operate(bpy.ops.rts.play, replay=False)
        user.preview.selected[user.world.units.row["Soldier.004"]] = True
        yield from user.key("C")
        yield from user.until(lambda: user.view() != own, "the switch", 2)
        yield from user.wait()

    yield from switch()
    eye = view.view_matrix.inverted().translation
    assert math.dist(eye.xy, user.world.unit("Soldier.004").position[:2]) < 1
    user.preview.selected[:] = False
    yield from user.shot("through-a-unit")
    assert list(user.buttons()) == ["ability:switch_back"]
    yield from user.key("B")
    yield from user.until(lambda: user.view() == own, "the way back", 2)
    yield from switch()
    (area := user.area).type = "TEXT_EDITOR"
    yield from user.wait(4)
    area.type = "VIEW_3D"
    yield from user.wait()
    assert not user.playing and user.view() == own

    camera.SECTION.values().use, view = True, user.region().data
    yield from user.operate(bpy.ops.rts.play, replay=False)
    yield from user.until(lambda: user.view() != own, "looking down", 2)
    start, pixel = view.view_location.copy(), (400, 400)
    user.send("L", "PRESS", pixel)
    yield from user.until(lambda: view.view_location.x > start.x + 2, "panning by key", 5)
    user.send("L", "RELEASE", pixel)
    yield from user.move((400, user.region().y + 12))
    yield from user.until(lambda: view.view_location.y < start.y - 2, "panning at the edge", 5)
    user.preview.selected[user.world.units.row["Raider"]] = True
    yield from user.key("O")
    raider = user.world.unit("Raider").position[:2]
    yield from user.until(lambda: math.dist(view.view_location.xy, raider) < 0.3, "following", 10)
    yield from user.shot("rts-camera")
    assert playback.follow
    yield from user.key("Z", ctrl=True)
    assert not user.playing and user.view() == own

    user.area.type = "PREFERENCES"
    bpy.context.preferences.active_section = "ADDONS"
    bpy.context.window_manager.addon_search = "RTS"
    bpy.ops.preferences.addon_expand(module="bl_ext.user_default.rts_preview")
    yield from user.wait(3)
    yield from user.click(halt := (486, 249))
    yield from user.click(halt, "F6")
    yield from user.shot("preferences")
    assert key_bindings.action_of("F6") == "halt" and key_bindings.action_of("H") is None


def play_research_the_inspectors_and_what_the_game_makes(user):
    yield from village(user)
    scene, objects = user.window.scene, bpy.data.objects
    with user.in_viewport():
        bpy.ops.rts.apply_preset(kind="RESEARCH", name="village")
    scene.rts.stock.add().amount = 60
    site = bpy.data.objects.new("New Hut", next(o for o in objects if o.rts.role == "STORE").data)
    site.location = -3, -1, objects["Soldier.002"].location.z
    scene.collection.objects.link(site)
    site.rts.role, site.rts.job, site.rts.amount = "FACTORY", "BUILD", 100
    objects["Tree"].rts.drops_chunks = True
    scene.rts.overlays.click = scene.rts.overlays.unit = True
    yield from user.play_demo(add=False)
    yield from user.look_at((-6, 2, 0), 26)
    yield from step(user, 1)

    yield from user.open_panel("Research")
    yield from user.shot("research")
    yield from user.push("rts.research", topic="tools")
    assert last(user, Research).research == "tools"
    yield from user.box(["Worker.002", "Worker.003"])
    yield from user.click(user.pixel(np.add(site.location, (0, 0, 1))), "RIGHTMOUSE")
    assert last(user, Target).target == "New Hut"
    yield from user.click(user.pixel_of("Worker.001"))
    yield from user.click(user.pixel(np.add(objects["Tree"].location, (0, 0, 1))), "RIGHTMOUSE")
    assert [finding.hit.id for finding in user.running.trace.findings if finding.won] == ["Tree"]
    yield from step(user, 170)
    assert user.preview.props.chunks and 0 < user.preview.props.prop_state.buildings()["New Hut"] < 1
    ray = (255, 102, 242)
    head_on = len(screen.where((yield from user.shot("building")), ray))
    yield from user.drag((400, 400), (520, 400), "MIDDLEMOUSE")
    yield from user.close_panel("Research")
    for inspector in ("Click Inspector", "Unit Inspector"):
        yield from user.open_panel(inspector)
    assert len(screen.where((yield from user.shot("inspectors")), ray)) > head_on + 50

    user.preview.give(Move(tuple(SOLDIERS), (14, 7), attack=True))
    yield from step(user, 1)
    while len(user.preview.props.flights.id) < 2:
        assert user.world.time < 40
        yield from step(user, 10)
    user.preview.give(Use(tuple(SOLDIERS), "poison_cloud", user.world.unit("Raider").position[:2]))
    yield from user.look_at((12, 6, 0), 20)
    yield from step(user, 45)
    while len(user.preview.props.flights.id) < 2:
        assert user.world.time < 60
        yield from step(user, 3)
    assert len(screen.where((yield from user.shot("fight")), (191, 255, 64), 30)) > 10  # the sign of poison
    user.preview.selected[:] = False
    user.preview.give(Move(("Worker.001",), tuple(objects["Tree"].location.xy)))
    yield from step(user, 10)
    yield from user.look_at(user.world.unit("Worker.001").position, 12, tilt=20)
    assert len(screen.where((yield from user.shot("problem")), (255, 217, 153), 12)) > 30  # its words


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
