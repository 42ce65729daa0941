"""One ray through grass, a tree, a unit and the ground."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.picking import pick_trace
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.ui.play import session
from mathutils import Vector

from tests.blender.support.making import box, empty, ground, play, tag


@pytest.fixture
def objects():
    floor = ground()
    tag("UNIT", box("Target"), box("Mine", 10))
    tree = tag("FACTORY", box("Tree", 0, -3, (1, 1, 6)), job="CHOP_WOOD")
    return {"floor": floor, "tree": tree, "grass": box("Grass", 0, -6, (3, 0.1, 8))}


def cast_ray(x=0.0, thorough=False):
    preview = play()
    preview.selected = np.array([name == "Mine" for name in preview.world.units.ids])
    return Raycaster(preview, Ray(Vector((x, -10, 6)), Vector((0, 10, -5)).normalized()), thorough)


def clicked(x=0.0, tolerance=0.0):
    row = cast_ray(x).unit(np.full(2, tolerance))
    return None if row is None else ["Mine", "Target"][row]


def test_left_click_selects_through_grass_and_tree_and_right_click_chops(objects):
    assert [hit.id for hit in cast_ray().met] == ["Tree", "Target"]
    assert (clicked(), cast_ray().order()) == ("Target", "Tree")


def test_with_no_valid_job_at_the_tree_a_friend_means_its_feet_and_an_enemy_means_attack(objects):
    bpy.data.node_groups[0].jobs = {"MINE"}
    assert cast_ray().order() == (0, 0)
    bpy.data.objects["Target"].rts.team = "red"
    assert cast_ray().order() == "Target"


def test_an_ignored_tree_gives_no_job_and_a_blocking_one_hides_the_unit(objects):
    objects["tree"].rts.click_layer = "IGNORE"
    assert cast_ray().order() == (0, 0)
    objects["tree"].rts.click_layer = "BLOCK"
    assert (clicked(tolerance=0.3), cast_ray().order()) == (None, "Tree")


def test_a_near_miss_selects_and_a_right_click_there_moves_to_the_landscape(objects):
    assert (clicked(0.7, tolerance=0.3), clicked(1.0, tolerance=0.3)) == ("Target", None)
    assert cast_ray(0.7).order() == pytest.approx((0.7, 2))


def test_without_a_landscape_a_right_click_finds_the_flat_ground(objects):
    bpy.data.objects.remove(objects["floor"])
    assert cast_ray(3).order() == pytest.approx((3, 2), abs=1e-3)


def test_an_instanced_tree_gives_the_job_of_its_own_empty(objects):
    source = bpy.data.collections.new("Source")
    tag("NONE", objects["tree"])
    bpy.context.scene.collection.objects.unlink(objects["tree"])
    source.objects.link(objects["tree"])
    pines = [
        empty(f"Pine {x}", location=(x, 0, 0), instance_type="COLLECTION", instance_collection=source)
        for x in (3, 6)
    ]
    tag("FACTORY", *pines)
    assert (cast_ray(3).order(), cast_ray(6).order()) == ("Pine 3", "Pine 6")


def test_the_inspector_says_what_won_and_why_the_others_did_not(objects):
    tag("FACTORY", box("Ore", 0, -4.5, (1, 1, 6)), job="MINE")
    bpy.data.node_groups[0].jobs = {"CHOP_WOOD"}
    bpy.data.objects["Target"].rts.team = "red"
    raycaster = cast_ray(thorough=True)
    trace = pick_trace.of_right_click(session.current.preview, raycaster, raycaster.order())
    assert [(found.hit.id, found.fate, found.won, found.why) for found in trace.findings] == [
        ("Grass", "ignored", False, "It is on the Ignore layer"),
        ("Ore", "passed", False, "It offers Mine, which no selected unit takes"),
        ("Tree", "passed", True, "It offers Chop Wood"),
        ("Target", "hit", False, "It offers Attack, but Tree is nearer"),
    ]
    assert trace.outcome == "Right click: Chop Wood at Tree"
    assert trace.points([trace.length])[0] == pytest.approx((0, -0.5, 1.25), abs=1e-4)
    trace = pick_trace.of_left_click(session.current.preview, raycaster, raycaster.unit(np.zeros(2)))
    assert [found.hit.id for found in trace.findings if found.won] == ["Target"]
