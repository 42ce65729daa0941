"""The mouse and the keys, in the demo."""

import math

import bpy
import numpy as np
from bpy_extras.view3d_utils import region_2d_to_location_3d
from mathutils import Vector

from tests.snapshot import differences, snapshot
from tests.window import screen

SOLDIERS = ["Soldier", *(f"Soldier.00{n}" for n in range(1, 9))]


def play_selection_and_orders(user):
    yield from user.play_demo()
    yield from user.look_at((-3, -3, 0), 34)
    yield from user.click(user.pixel_of("Worker"))
    yield from user.click(user.pixel_of("Worker.002"), shift=True)
    assert user.selected == {"Worker", "Worker.002"}
    yield from user.click(user.pixel_of("Worker"), shift=True)
    assert user.selected == {"Worker.002"}
    yield from user.click(user.pixel((-2, -10, 0.5)))
    assert not user.selected
    yield from user.click(user.pixel_of("Soldier.004"), times=2)
    assert user.selected == set(SOLDIERS)

    yield from user.key("F")
    yield from user.drag(
        user.pixel((-2, -11, 0.5)), user.pixel((4, -11, 0.5)), "RIGHTMOUSE", shot="right-drag"
    )
    yield from user.click(user.pixel((6, -2, 0.5)), "RIGHTMOUSE", shift=True)
    first, second = user.preview.given
    assert (first.formation, first.queue, second.queue) == ("line", False, True)
    assert abs(first.width - 6) < 0.5 and abs(first.facing - math.pi / 2) < 0.1
    for name in ("mesh", "paths", "slots", "separation", "steering"):
        setattr(user.window.scene.rts.overlays, name, True)
    yield from user.shot("movement-overlays")
    yield from user.key("H")
    yield from user.until(lambda: not user.world.movement.travelling.any(), "halting", game_seconds=1)


def play_time(user):
    yield from user.play_demo()
    yield from user.key("SPACE")
    tick = user.world.tick
    yield from user.sleep(0.5)
    assert user.world.tick == tick and not user.window.screen.is_animation_playing
    yield from user.key("RIGHT_ARROW")
    assert user.world.tick == tick + 1 and user.window.scene.frame_current == 1
    yield from user.key("UP_ARROW")
    assert bpy.context.window_manager.rts.speed == 2
    yield from user.key("SPACE")
    yield from user.until(lambda: user.world.tick > tick + 30, "resuming")
    hints = (yield from user.shot("hints"))[:20].copy()
    yield from user.key("ESC")
    assert not user.playing and not user.window.modal_operators
    assert np.any((yield from user.shot("no-hints"))[:20] != hints)


def behind_pixel(user, pixel):
    region = user.region()
    local = pixel[0] - region.x, pixel[1] - region.y
    return region_2d_to_location_3d(region, region.data, local, region.data.view_location)


def play_the_interface_stays_usable(user):
    yield from user.play_demo()
    yield from user.click(user.pixel_of("Worker"))
    view, sidebar, header = user.region().data, user.region("UI"), user.region("TOOL_HEADER")
    on_a_panel = sidebar.x + 30, (yield from user.find("speed"))[1]  # its label, which takes no click
    for x, y in (on_a_panel, (header.x + 400, header.y + 12)):
        behind = behind_pixel(user, (x, y))
        view.view_location += Vector(user.world.unit("Soldier").position) + Vector((0, 0, 0.9)) - behind
        yield from user.wait()
        assert math.dist(user.pixel_of("Soldier"), (x, y)) < 3
        yield from user.click(user.pixel_of("Soldier"))
        yield from user.click(user.pixel_of("Soldier"), "RIGHTMOUSE")
        yield from user.move((100, 100))  # closes the menu that this may have opened
        yield from user.sleep(0.6)
        assert user.selected == {"Worker"} and not user.preview.given

    yield from user.click((300, 200))  # with nothing selected the panels are short
    view.view_location += Vector((0, 0, 0.5)) - behind_pixel(user, (sidebar.x + 100, sidebar.y + 60))
    yield from user.click((sidebar.x + 100, sidebar.y + 60))
    assert not user.window.view_layer.objects.selected  # the landscape shows through there
    yield from user.look_at((0, 0, 0), 54)
    yield from user.click(user.pixel_of("Worker"))

    distance, rotation = view.view_distance, view.view_rotation.copy()
    yield from user.key("WHEELUPMOUSE")
    yield from user.drag((400, 400), (460, 400), "MIDDLEMOUSE")
    assert view.view_distance < distance and view.view_rotation != rotation
    rotation = view.view_rotation.copy()
    gizmo = sidebar.x - 50, sidebar.y + sidebar.height - 50
    yield from user.drag(gizmo, (gizmo[0] - 60, gizmo[1]))
    assert view.view_rotation != rotation and user.selected == {"Worker"}
    yield from user.push("rts.stop")
    assert not user.playing


def play_a_setting_typed_in_the_sidebar_takes_effect_and_undo_brings_no_puppet_back(user):
    yield from user.add_level()
    authored = snapshot()
    yield from user.play_demo(add=False, replay=True)
    yield from user.click(user.pixel_of("Raider"))
    yield from user.shot("sidebar-while-playing")
    yield from user.turn_to("UNITS")
    yield from user.fill_in("unit_speed", "1")
    yield from user.until(
        lambda: user.world.units.speed[user.world.units.row["Raider"]] == 1, "the new speed", 5
    )
    yield from user.key("ESC")
    assert bpy.data.node_groups["Raider"].speed == 1
    yield from user.operate(bpy.ops.view3d.view_all)
    yield from user.operate(bpy.ops.ed.undo_push, message="Later")
    speeds = []
    for _ in range(3):  # to Stop's step, to the edit's, and to before the play
        yield from user.key("Z", ctrl=True)
        speeds.append(round(bpy.data.node_groups["Raider"].speed, 1))
        assert not differences(authored)
    assert speeds == [1, 1, 2.8]


def play_an_obstacle_is_dragged_with_blenders_own_tools(user):
    yield from user.play_demo()
    rock = bpy.data.objects["Rock.002"]
    x, y = rock.location.xy
    assert len(user.world.find_path((x - 3, y), (x + 3, y))) > 2
    yield from user.click(user.pixel(rock.location), ctrl=True)
    start = user.pixel(rock.location)
    yield from user.key("G", start)
    yield from user.move((start[0], start[1] - 40))
    yield from user.click((start[0], start[1] - 45))
    assert rock.location.y < y - 2
    yield from user.until(
        lambda: len(user.world.find_path((x - 3, y), (x + 3, y))) == 2, "the ground coming free", 5
    )
    yield from user.key("ESC")
    assert rock.location.y < y - 2


def play_the_overlay_shows_roles_while_authoring(user):
    yield from user.add_level()
    factory_label = (255, 229, 159)
    shown = len(screen.where((yield from user.shot("roles")), factory_label))
    user.window.scene.rts.overlays.roles = False
    assert shown > 50 + len(screen.where((yield from user.shot("no-roles")), factory_label))
