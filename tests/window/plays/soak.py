"""Hundreds of random clicks, keys, edits, undos, saves, plays and stops leave the scene as it was authored.

RTS_PREVIEW_SEED chooses the steps.
"""

import os

import bpy

from tests.blender.support import scattering
from tests.blender.support.making import action, bone, box, rig, tag
from tests.blender.support.village import village
from tests.window import sidebar
from tests.window.soak.run import Soak

STEPS = 300


def build_level():
    """The village, with a rig, a scattered wood, and an object that its author has hidden."""
    bpy.data.batch_remove(list(bpy.data.objects))
    village()
    swing = {bone("arm", "location", 2): [(1, 0), (9, 0.5), (17, 0)]}
    for name in ("Idle", "Walk", "Attack"):
        action(name, swing).use_fake_user = True
    tag("UNIT", rig("Knight", 2))
    pine = tag("FACTORY", box("Pine"), job="CHOP_WOOD")
    scattering.library("Library", pine)
    scattering.by_nodes(scattering.points("Wood", [(x, 13) for x in range(-9, 10, 3)]), pine)
    box("Spare", 20).hide_set(True)
    for name in ("Road", "Arrow", "Stump", "Log", "Pine", "Spare"):
        bpy.data.objects[name]["fixed"] = True
    bpy.data.orphans_purge(do_recursive=True)


def draw_cheaply(space):
    """Without a graphics card, these take most of a frame."""
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.overlay.show_outline_selected = space.shading.show_object_outline = False
    space.shading.light, space.show_region_toolbar = "FLAT", False


def play_at_random(user):
    with user.in_viewport():
        build_level()
    draw_cheaply(user.area.spaces.active)
    sidebar.open_all()
    yield from user.look_at((0, 0, 0), 40)
    yield from user.open_sidebar()
    soak = Soak(user, int(os.environ.get("RTS_PREVIEW_SEED", "0")))
    yield from soak.run(STEPS)
    yield from user.shot("soak")
    print(f"{soak.plays} plays, and {len(soak.orders)} orders")
    assert soak.plays >= 5 and len(soak.orders) >= 8

    first, second, third = soak.objects()[:3]  # the ledger does notice damage
    first.location.z += 0.001
    second.hide_set(True)
    third.rts.army.seed += 1
    bpy.data.meshes.new("Stray")
    assert len(soak.ledger.faults()) == 4
