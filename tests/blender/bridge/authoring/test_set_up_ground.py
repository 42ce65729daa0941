"""What Set Up Scene takes for ground, water and backdrop, and what it lists as skipped."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.authoring.set_up.proposals import propose

from tests.blender.support.castle import block, castle, solid, steps
from tests.blender.support.making import box, fill, rig, tag
from tests.blender.support.scattering import points
from tests.shared_data import shared_file


def survey():
    """Each listed object's proposed role or kind of ground, or the reason why it is skipped."""
    proposals, skipped = propose(bpy.context.scene, bpy.context.view_layer)
    found = {obj: row.tag.ground or row.tag.role for row in proposals for obj in row.objects}
    return found | {obj: row.reason for row in skipped for obj in row.objects}


def forget_names():
    for number, each in enumerate([*bpy.data.objects, *bpy.data.meshes]):
        each.name = f"x{number}"


def sheet(name, half, z, x=0):
    corners = [(x - half, -half, z), (x + half, -half, z), (x + half, half, z), (x - half, half, z)]
    return points(name, corners, [range(4)])


def valley():
    """Ground whose middle lies 2 m below its sides."""
    profile = (-30, 0), (-6, 0), (-2, -2), (2, -2), (6, 0), (30, 0)
    corners = [(x, y, z) for x, z in profile for y in (-30, 30)]
    return points("x", corners, [(at, at + 2, at + 3, at + 1) for at in range(0, 10, 2)])


@pytest.mark.parametrize("has_names", [True, False])
@pytest.mark.parametrize("has_a_unit", [True, False])
def test_what_can_be_walked_on_or_in_is_ground(has_names, has_a_unit):
    ground, obstacles = castle()
    if has_a_unit:
        rig(x=-10)
    if not has_names:
        forget_names()
    names = {obj: obj.name for obj in ground + obstacles}
    found = {names[obj]: role for obj, role in survey().items() if obj in names}
    assert found == {names[obj]: "LANDSCAPE" if obj in ground else "OBSTACLE" for obj in names}


def test_loose_steps_lead_to_a_wall_and_a_wall_without_any_is_in_the_way():
    sheet("x", 30, 0), rig(x=-10)
    flight = [solid("x", each) for each in steps((0, 2), 0, 4.5, 3, 15)]
    reached, other = (solid("x", block((x, x + 2), (4.5, 20), (0, 3))) for x in (0, 8))
    found = survey()
    assert {found[obj] for obj in (*flight, reached)} == {"LANDSCAPE"} and found[other] == "OBSTACLE"


@pytest.mark.parametrize("name", ["godot_level", "jupedsim_office_rooms", "recast_nav_test"])
@pytest.mark.parametrize("scale", [1, 2])
def test_a_public_level_in_one_mesh_is_landscape_without_a_unit(name, scale):
    path = str(shared_file(f"data/levels/{name}.obj"))
    bpy.ops.wm.obj_import(filepath=path, global_scale=scale, use_split_objects=False)
    forget_names()
    assert list(survey().values()) == ["LANDSCAPE"]


@pytest.mark.parametrize(("name", "scale"), [("godot_level", 2), ("jupedsim_office_rooms", 1)])
def test_a_public_level_in_loose_pieces_is_landscape(name, scale):
    bpy.ops.wm.obj_import(filepath=str(shared_file(f"data/levels/{name}.obj")), global_scale=scale)
    bpy.ops.mesh.separate(type="LOOSE")
    forget_names()
    assert set(survey().values()) == {"LANDSCAPE"}


def test_a_tall_level_in_one_mesh_is_landscape_but_a_sky_box_is_not():
    floors = [block((0, 12), (0, 12), (z - 0.3, z)) for z in (0, 4, 8, 12, 16)]
    level = solid("x", *floors, block((0, 1), (0, 1), (0, 16)))
    assert survey() == {level: "LANDSCAPE"}
    sky = solid("y", block((-200, 200), (-200, 200), (-200, 200)))
    assert survey() == {level: "LANDSCAPE", sky: "Is all round the level"}


def test_nameless_water_and_backdrops_are_no_ground():
    expected = {valley(): "LANDSCAPE", rig(x=-12): "UNIT", sheet("x", 5.5, -0.7): "WATER"}
    expected[sheet("x", 900, -6)] = "Lies under the level"
    expected[solid("x", block((90, 91), (-80, 80), (0, 40)))] = "Stands outside the level"
    pond = solid("x", block((12, 18), (0, 6), (0, 0.02)))
    pond.data.materials[0].diffuse_color = 0.1, 0.3, 0.8, 0.6
    forget_names()
    assert survey() == expected | {pond: "WATER"}


def test_a_nameless_sea_round_an_island_is_water():
    land, sea = valley(), sheet("x", 400, -1)
    assert survey() == {land: "LANDSCAPE", sea: "WATER"}


def test_every_visible_mesh_has_a_row_or_a_reason():
    hero = rig()
    expected = {hero: "UNIT", sheet("Ground", 30, 0): "LANDSCAPE", box("Rock_LOD0", 3): "OBSTACLE"}
    expected[box("Rock_LOD1", 3)] = "Is a lower level of detail"
    expected[box("UCX_Rock", 3)] = 'Named "ucx"'
    expected[box("x", z=30)] = "Hangs in the air"
    expected[tag("OBSTACLE", box("Done", 6))] = "Has a role already"
    expected[fill(box("y", 9), display_type="WIRE", hide_render=True)] = "Is an unrendered wireframe"
    expected[points("z", [(0, 0)])] = "Has no faces"
    expected[decided := box("Tree", 12)] = "Is set to have no role"
    expected[shape := box("Shape", 15)] = "Is a bone shape, or a model that a tag uses"
    decided.rts.click_layer, hero.pose.bones["arm"].custom_shape = "IGNORE", shape
    box("Hidden", 18).hide_set(True)
    assert survey() == expected


def test_a_steep_ramp_with_a_lip_is_ground_and_a_high_ledge_is_not():
    sheet("x", 30, 0), box("Soldier", -10, size=(0.6, 0.6, 1.8))
    ramp = solid("x", block((0, 3), (0, 4), (0, 0.42), rise=3.2))
    ledge = solid("x", block((8, 11), (0, 4), (0, 0.8)))
    found = survey()
    assert (found[ramp], found[ledge]) == ("LANDSCAPE", "OBSTACLE")


def test_a_tower_with_no_way_up_is_ground_if_a_unit_stands_on_it():
    sheet("x", 30, 0), box("Archer", 0, size=(0.6, 0.6, 1.8), z=6)
    manned, empty = (box("Tower", x, size=(3, 3, 6)) for x in (0, 8))
    found = survey()
    assert (found[manned], found[empty]) == ("LANDSCAPE", "OBSTACLE")


def test_a_long_flight_of_high_steps_is_ground_and_a_pile_of_crates_is_not():
    sheet("x", 30, 0), box("Soldier", -10, size=(0.6, 0.6, 1.8))
    flight, pile = (
        [box("x", x, 1.9 * n, size=(3, 2, 1.2), z=1.1 * n) for n in range(count)]
        for x, count in ((0, 6), (9, 3))
    )
    found = survey()
    assert {found[obj] for obj in flight} == {"LANDSCAPE"} and {found[obj] for obj in pile} == {"OBSTACLE"}


def test_what_stands_on_an_upper_floor_does_not_hang_in_the_air():
    sheet("Ground", 30, 0), rig(x=-10), sheet("Floor", 3, 9)
    standing, floating = (solid("x", block((x, x + 1), (0, 1), (9, 10))) for x in (0, 8))
    found = survey()
    assert (found[standing], found[floating]) == ("OBSTACLE", "Hangs in the air")


def test_a_shape_with_a_trunk_is_a_tree_only_if_it_stands_on_something():
    def stem_and_head(x, z):
        stem = block((x - 0.1, x + 0.1), (-0.1, 0.1), (z, z + 1))
        return solid("x", stem, block((x - 0.5, x + 0.5), (-0.5, 0.5), (z + 1, z + 2)))

    sheet("Ground", 30, 0), rig(x=-10), sheet("Terrace", 3, 3, x=20)
    solid("Wall", block((5.5, 6), (-3, 3), (0, 5)))
    expected = {
        stem_and_head(0, 0): "FACTORY",
        stem_and_head(20, 3): "FACTORY",
        stem_and_head(5, 2): "OBSTACLE",
    }
    found = survey()
    assert {obj: found[obj] for obj in expected} == expected
