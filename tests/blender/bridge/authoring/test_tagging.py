import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.storage.click_layers import click_layer

from tests.blender.support.making import (
    action,
    add_move,
    bone,
    box,
    empty,
    ground,
    play,
    problems,
    rig,
    select,
    tag,
)
from tests.samples import BLEND_SAMPLES
from tests.snapshot import differences, snapshot

SWAY = {bone("body", "location", 0): [(1, 0), (9, 0.2), (17, 0)]}


def roles():
    return {obj.name: obj.rts.role for obj in bpy.data.objects if obj.rts.role != "NONE"}


def test_duplicates_share_one_type_and_one_edit_changes_them_all():
    first = tag("UNIT", rig(), rig("Rig.001", 3))
    select(first, *first.children)
    bpy.ops.object.duplicate()
    bpy.context.object.location.y = 3
    (unit_type,) = bpy.data.node_groups
    unit_type.speed = 7
    assert list(play().world.units.speed) == [7, 7, 7]


def test_different_characters_get_types_of_their_own():
    tag("UNIT", rig(), box("Crate", 3))
    assert sorted(tree.name for tree in bpy.data.node_groups) == ["Crate", "Rig Skin"]


def test_tagging_a_characters_mesh_tags_the_character():
    character = rig()
    tag("UNIT", character.children[0])
    assert roles() == {"Rig": "UNIT"}
    tag("NONE", character.children[0])
    assert roles() == {}


def test_an_empty_is_one_thing_if_its_parts_overlap_and_a_group_if_they_do_not():
    tree, forest = empty("Tree"), empty("Forest")
    parts = [box("Trunk"), box("Crown", size=(3, 3, 2), z=2), box("Oak", 9), box("Elm", 14)]
    for part, parent in zip(parts, (tree, tree, forest, forest), strict=True):
        part.parent = parent
    tag("FACTORY", tree, forest, *parts, job="CHOP_WOOD")
    assert set(roles()) == {"Tree", "Oak", "Elm"}
    tag("UNIT", box("Woodcutter", -5))
    assert play().world.sites.factories["Tree"].spec.radius == pytest.approx(0.707, abs=0.01)


def test_roles_set_the_click_layer_and_the_user_can_change_it():
    character, tree, grass = tag("UNIT", rig()), tag("FACTORY", box("Tree", 4), job="MINE"), box("Grass")
    layers = [click_layer(obj).name for obj in (character.children[0], tree, grass, ground())]
    assert layers == ["BLOCK", "PASS", "IGNORE", "BLOCK"]
    select(tree, grass)
    bpy.ops.rts.set_click_layer(layer="BLOCK")
    assert click_layer(tree).name == click_layer(grass).name == "BLOCK"


def test_figures_follow_the_size_until_they_are_set():
    small, large = box("A"), box("B", 20)
    tag("UNIT", small, large)
    large.scale = (10, 10, 10)
    bpy.context.view_layer.update()
    assert (small.rts.unit_radius, large.rts.unit_radius) == (0.5, 5)
    large.rts.unit_radius = 0.75
    assert list(play().world.units.radius) == [0.75, 0.75]
    small.rts.unit_radius = 0
    assert list(play().world.units.radius) == [0.5, 5]


def test_tags_and_wiring_survive_rename_save_reopen_purge_and_append(tmp_path):
    unit_type = tag("UNIT", rig()).rts.unit_type
    unit_type.health, unit_type.wiring["chop"].action = 42, action("Swing", SWAY)
    bpy.data.actions["Swing"].name = "Renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.data.orphans_purge(do_recursive=True)
    assert bpy.data.objects["Rig"].rts.unit_type.wiring["chop"].action.name == "Renamed"
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "a.blend" / "Object"), filename="Rig Skin")
    world = play().world
    assert world.unit("Rig").health == 42 and list(world.units.type_of(0).clips) == ["chop"]


def test_copy_to_selected_sets_a_whole_team():
    units = [box(name, 3 * n) for n, name in enumerate("ABC")]
    tag("UNIT", *units)
    units[0].rts.team = "red"
    select(*units[:2])
    bpy.ops.rts.copy_tag()
    assert play().world.alive == {"red": 2, "blue": 1}


def test_a_linked_object_is_refused_by_name(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "lib.blend"), {box("Far")})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "lib.blend" / "Object"), filename="Far")
    with pytest.raises(RuntimeError, match="Far: is linked"):
        tag("UNIT", bpy.data.objects["Far"])


def test_without_units_play_says_so_and_changes_nothing():
    ground()
    before = snapshot()
    assert bpy.ops.rts.play() == {"CANCELLED"}
    assert "no units" in problems()[0] and not differences(before)


def test_without_landscape_or_actions_a_unit_walks_on_flat_ground_at_its_own_level():
    add_move(tag("UNIT", box("Crate", z=5)), (9, 0))
    assert ["no landscape" in problems()[0], "Crate: has no actions" in problems()[1]] == [True, True]
    assert play(200).world.unit("Crate").position == pytest.approx((9, 0, 5), abs=0.05)


def test_a_deleted_action_and_one_for_another_rig_are_named():
    ground()
    unit_type = tag("UNIT", rig()).rts.unit_type
    unit_type.wiring["walk"].action = action("Stroll", SWAY)
    unit_type.wiring["idle"].action = action("Flap", {bone("wing", "location", 0): [(1, 0), (5, 1)]})
    bpy.data.actions.remove(bpy.data.actions["Stroll"])
    deleted, foreign = problems()
    assert "Stroll, wired to Walk, was deleted" in deleted and "Flap, wired to Idle, moves nothing" in foreign
    assert play(5).world.tick == 5


def test_odd_things_play_with_defaults():
    tag("LANDSCAPE", empty("No Ground"))
    tag("UNIT", empty("Point"), box("Flat", 4))
    bpy.data.objects["Flat"].scale = (0, 0, 0)
    bpy.data.objects["Point"].rts.unit_type = None
    for role in ("FACTORY", "STORE", "OBSTACLE"):
        tag(role, empty(role, location=(8, len(role) * 3, 0)))
    tag("OBSTACLE", box("Cloud", z=30))
    assert np.isfinite(play(5).render_state.position).all()


def test_a_take_whose_unit_is_gone_names_it_and_plays_the_rest():
    ground()
    for name, x in (("A", 0), ("B", 3)):
        add_move(tag("UNIT", box(name, x)), (x, 9))
    select(bpy.data.objects["A"])
    bpy.ops.object.delete()
    assert any(text.startswith("A: Take 1 has orders") for text in problems())
    assert play(200).world.unit("B").position[1] == pytest.approx(9, abs=0.05)


def test_an_l_shaped_wall_blocks_only_where_it_stands():
    ground()
    tag("UNIT", box("A", -9))
    select(box("Wall", 5, 0, (10, 1, 2)), box("Arm", 0, 5, (1, 10, 2)))
    bpy.ops.object.join()
    tag("OBSTACLE", bpy.context.object)
    world = play().world
    assert len(world.find_path((2, 2), (9, 9))) == 2 < len(world.find_path((2, 2), (-2, -2)))


def test_a_format_1_file_opens_whole():
    bpy.ops.wm.open_mainfile(filepath=str(BLEND_SAMPLES / "format_1.blend"))
    assert problems() == []
    assert click_layer(bpy.data.objects["Rock"]).name == "BLOCK"
    world = play(30 * 30).world
    assert (world.stock["blue"], world.alive) == ({"minerals": 12}, {"blue": 1, "red": 0})
    assert (world.movement.settings.turn_rate, world.units.speed[0], world.units.type_of(0).capacity) == (
        7,
        4,
        6,
    )


def test_a_caravan_carries_the_navigation_mesh_to_a_far_target():
    ground(400)
    cart = tag("CARAVAN", box("Cart", -150, size=(2, 3, 2)))
    cart.rts.navigation_range, cart.rts.unit_type.speed = 15, 12
    add_move(cart, (50, 0))
    preview = play(1)
    assert preview.world.ground.navmesh_edges()[..., 0].max() < -50
    bpy.ops.rts.step(ticks=600)
    assert (
        preview.world.unit("Cart").position[0] == pytest.approx(50, abs=0.1)
        and not preview.notifications.notices
    )
    assert preview.world.ground.navmesh_edges()[..., 0].min() > -50
