"""Scattered trees, rocks and grass."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.geometry import instance_footprints
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.bridge.scatter import instances
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan
from bl_ext.user_default.rts_preview.core.navigation.navmesh import mesh
from bl_ext.user_default.rts_preview.core.scenario.orders import Target
from bl_ext.user_default.rts_preview.ui.common import scene_summary
from mathutils import Vector

from tests.blender.support.making import box, empty, exported, fill, ground, play, problems, select, tag
from tests.blender.support.scattering import by_nodes, by_particles, instance, library, points, realize

SPOTS = [(4, 0), (8, 0), (12, 3), (16, 0)]


def model(name, size=(1, 1, 4), z=0):
    obj = box(name, size=size, z=z)
    bpy.ops.object.transform_apply()
    return obj


def on_children(kind, forest, tree):
    forest.instance_type, tree.parent = kind, forest
    return forest


def scatter(way, tree):
    """A forest of that tree on `SPOTS`."""
    if way == "vertices":
        return on_children("VERTS", points("Forest", SPOTS), tree)
    if way == "faces":
        corners = [(x + dx, y + dy) for x, y in SPOTS for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        return on_children("FACES", points("Forest", corners, np.arange(16).reshape(4, 4).tolist()), tree)
    trees = library("Trees", tree)
    if way == "collection":
        return instance("Forest", library("Wood", *(instance("Tree", trees, spot) for spot in SPOTS)))
    forest = points("Inner" if way == "nested" else "Forest", SPOTS)
    if way == "particles":
        by_particles(forest, tree)
    else:
        source = trees if way in ("picked", "whole collection") else tree
        by_nodes(forest, source, as_instance=way == "as instance", pick=way == "picked")
    return instance("Forest", library("Wood", forest)) if way == "nested" else forest


WAYS = [
    "nodes",
    "as instance",
    "picked",
    "whole collection",
    "particles",
    "vertices",
    "faces",
    "collection",
    "nested",
]


@pytest.fixture
def worker():
    ground()
    return tag("UNIT", box("Worker", 0, -3))


def as_tree(obj, **more):
    fill(obj.rts, role="FACTORY", job="CHOP_WOOD", **more)
    return obj


def order_at(preview, x, y):
    preview.selected[:] = True
    return Raycaster(preview, Ray(Vector((x, y, 30)), Vector((0, 0, -1)))).order()


def places(pieces):
    return sorted(tuple(np.round(piece.position, 3)) for piece in pieces)


def scan():
    return SceneScan.now(bpy.context.scene, bpy.context.view_layer)


@pytest.mark.parametrize("tagged", ["source", "scatterer"])
@pytest.mark.parametrize("way", WAYS)
def test_each_scattered_tree_gives_its_own_job(worker, way, tagged):
    forest = scatter(way, tree := model("Pine"))
    as_tree(tree) if tagged == "source" else as_tree(forest, per_instance=True)
    assert not [problem for problem in problems() if "Pine" in problem and "store" not in problem]
    preview = play()
    factories = preview.world.scenario.factories
    assert places(factories) == SPOTS
    for factory in factories:
        assert factory.id.startswith("Forest#") and factory.radius == pytest.approx(0.5**0.5, abs=1e-3)
        assert order_at(preview, *factory.position) == factory.id
    assert order_at(preview, 6, 0) == pytest.approx((6, 0))


def test_a_tagged_instance_stays_one_thing_whatever_it_holds(worker):
    forest = as_tree(scatter("collection", tree := model("Pine")))
    tree.rts.role = "OBSTACLE"
    preview = play()
    assert [each.id for each in preview.world.scenario.factories] == ["Forest"]
    assert not preview.world.scenario.obstacles and order_at(preview, 8, 0) == "Forest"
    assert scan().holds_many(forest)


def test_walls_and_a_roof_are_not_many_things():
    walls = [
        box("Wall", x, y, size)
        for x, y, size in ((2, 0, (0.2, 4, 2)), (-2, 0, (0.2, 4, 2)), (0, 2, (4, 0.2, 2)))
    ]
    house = instance("House", library("Kit", *walls, box("Roof", size=(4, 4, 1), z=2)))
    assert not scan().holds_many(house)


@pytest.mark.parametrize("tagged", ["source", "scatterer"])
@pytest.mark.parametrize("pick", [False, True])
def test_a_trunk_and_its_crown_are_one_tree(worker, tagged, pick):
    trunk, crown, top = model("Trunk", (0.4, 0.4, 2)), box("Crown", 0.3, 0, (3, 3, 2), z=2), empty("Pine")
    trunk.parent = crown.parent = top
    source = library("Tree", top, trunk, crown)
    forest = points("Forest", SPOTS)
    by_nodes(forest, library("Trees", instance("Whole", source)) if pick else source, pick=pick)
    as_tree(top) if tagged == "source" else as_tree(forest, per_instance=True)
    preview = play()
    factories = preview.world.scenario.factories
    assert places(factories) == SPOTS and factories[0].radius == pytest.approx(0.08**0.5, abs=1e-3)
    assert order_at(preview, 5.5, 1) == order_at(preview, 4, 0) == factories[0].id


@pytest.mark.parametrize("as_instance", [False, True])
def test_instanced_leaves_belong_to_their_tree(worker, as_instance):
    tree, leaf = model("Pine", (2, 2, 3)), model("Leaf", (1.2, 1.2, 1.2))
    by_nodes(tree, leaf, density=3)
    library("Trees", tree, leaf)
    by_nodes(points("Forest", SPOTS), as_tree(tree), as_instance=as_instance)
    preview = play()
    assert len(preview.world.scenario.factories) == len(SPOTS)
    assert order_at(preview, 5.2, 0) == preview.world.scenario.factories[0].id


@pytest.fixture
def meadow(worker):
    """Trees, rocks and grass on the landscape itself. Returns what distributes each."""
    tree, rock, grass = as_tree(model("Pine")), model("Rock", (3, 1, 1)), model("Grass", (0.6, 0.6, 5))
    rock.rts.role = "OBSTACLE"
    library("Models", tree, rock, grass)
    floor, densities = bpy.data.objects["Ground"], {tree: 0.01, rock: 0.01, grass: 0.5}
    return {
        obj.name: by_nodes(floor, obj, density, seed=seed, sizes=(0.8, 1.3))
        for seed, (obj, density) in enumerate(densities.items())
    }


def shown(name):
    """Where the viewport has instances of that model."""
    every = bpy.context.evaluated_depsgraph_get().object_instances
    size = len(bpy.data.objects[name].data.vertices), bpy.data.objects[name].data.name
    found = (i for i in every if i.is_instance and i.object.type == "MESH")
    alike = (i for i in found if (len(i.object.data.vertices), i.object.data.name) == size)
    return sorted(tuple(np.round(i.matrix_world.translation[:2], 3)) for i in alike)


def test_on_the_landscape_trees_rocks_and_grass_each_go_by_their_source(meadow, tmp_path):
    level = exported(tmp_path)
    assert level.terrain.heights is None
    assert np.array(places(level.factories)) == pytest.approx(np.array(shown("Pine")), abs=2e-3)
    assert len(level.obstacles) == len(shown("Rock")) > 16
    navigator = play().world.navigator
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.object.data.name == bpy.data.objects["Rock"].data.name:
            ends = [(each.matrix_world @ Vector((x, 0, 0)))[:2] for x in (-1.4, 1.4)]
            assert not navigator.fits(np.array(ends), 0.01).any()
    assert all(rock.outlines for rock in level.obstacles)


def test_grass_takes_no_click_until_it_is_told_to(meadow):
    x, y = shown("Grass")[500]
    ray = Ray(Vector((x, y, 30)), Vector((0, 0, -1)))
    assert [hit.id for hit in Raycaster(play(), ray).met] == ["Ground"]
    assert "Grass on Ground" in [hit.id for hit in Raycaster(play(), ray, thorough=True).hits]
    bpy.data.objects["Grass"].rts.click_layer = "BLOCK"
    assert [hit.id for hit in Raycaster(play(), ray).met] == ["Grass on Ground"]


def test_a_tree_keeps_its_id_when_the_rest_changes(meadow, tmp_path):
    before = {each.id: each.position for each in exported(tmp_path).factories}
    meadow["Grass"].inputs["Density"].default_value = 0.2
    meadow["Pine"].inputs["Density"].default_value = 0.02
    as_tree(bpy.data.objects["Rock"])
    after = {each.id: each.position for each in exported(tmp_path).factories}
    assert len(after) > 2 * len(before)
    assert np.array([after[name] for name in before]) == pytest.approx(np.array([*before.values()]), abs=1e-3)


def test_a_take_keeps_its_tree_and_says_when_that_is_gone(meadow, tmp_path):
    preview = play()
    tree = preview.world.scenario.factories[5].id
    preview.give(Target(("Worker",), tree))
    bpy.ops.rts.stop()
    bpy.data.objects["Ground"].name = "Land"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    tree = tree.replace("Ground", "Land")
    assert [order.target for order in exported(tmp_path).orders] == [tree]
    assert not [problem for problem in problems() if "orders" in problem]
    bpy.data.objects["Land"].modifiers[0].show_viewport = False
    assert not exported(tmp_path).orders
    assert [problem for problem in problems() if problem.startswith(tree) and "orders" in problem]


def test_clicks_edits_and_later_plays_do_not_go_through_the_instances(meadow, worker, monkeypatch):
    rock = tag("OBSTACLE", instance("Boulder", library("Boulders", model("Stone")), (5, 5)))
    preview, walked, walk = play(), [], instances.walk
    monkeypatch.setattr(
        instances, "walk", lambda graph, objects: walked.extend(objects) or walk(graph, objects)
    )
    order_at(preview, 3, 3)
    bpy.context.scene.rts.movement.separation_strength = 2
    rock.location.x += 3
    bpy.ops.rts.step(ticks=2)
    assert not preview.world.navigator.fits(np.array([(8, 5)]), 0.1)[0]
    bpy.ops.rts.stop()
    play(2)
    assert not walked


def test_a_change_of_the_scatter_is_taken_in_during_play(meadow):
    preview = play(2)
    meadow["Pine"].inputs["Seed"].default_value = 9
    bpy.ops.rts.step(ticks=2)
    there = [site.spec for site in preview.world.sites.factories.values() if site.present]
    assert np.array(places(there)) == pytest.approx(np.array(shown("Pine")), abs=2e-3)
    assert order_at(preview, *there[0].position) == there[0].id
    assert "landscape" not in str(vars(preview.notifications))


def test_scattered_tiles_that_are_tagged_as_landscape_are_the_ground(tmp_path):
    tag("UNIT", box("Worker", z=1))
    tile = model("Tile", (10, 10, 1))
    tile.rts.role = "LANDSCAPE"
    library("Tiles", tile)
    by_nodes(points("Map", [(0, 0), (10, 0)]), tile)
    vertices = exported(tmp_path).terrain.mesh.vertices
    assert (vertices.min(axis=0).tolist(), vertices.max(axis=0).tolist()) == ([-5, -5, 0], [15, 5, 1])
    assert not [problem for problem in problems() if "landscape" in problem or "Tile" in problem]


def test_a_meadow_that_is_tagged_by_mistake_is_refused_with_the_remedy(meadow):
    meadow["Grass"].inputs["Density"].default_value = 7
    as_tree(bpy.data.objects["Grass"])
    assert [problem for problem in problems() if "more than 20,000" in problem and "Ignore" in problem]
    assert not play().world.scenario.factories


def test_realized_trees_are_named_with_the_remedy(worker):
    realize(scatter("nodes", as_tree(model("Pine"))))
    assert [
        problem for problem in problems() if problem.startswith("Pine") and "Realize Instances" in problem
    ]


def test_tuning_is_taken_in_without_a_survey_but_an_edit_beside_it_is_not_missed(meadow):
    preview, movement = play(1), bpy.context.scene.rts.movement
    before, movement.separation_strength = preview.props.scan, 2
    bpy.ops.rts.step(ticks=1)
    assert preview.props.scan is before and preview.world.movement.settings.separation_strength == 2
    movement.separation_strength, bpy.data.objects["Pine"].rts.amount = 3, 7
    bpy.ops.rts.step(ticks=1)
    assert {site.amount for site in preview.world.sites.factories.values()} == {7}
    assert preview.world.movement.settings.separation_strength == 3


def test_a_later_play_is_the_first_bit_for_bit(meadow, worker, tmp_path):
    def played():
        preview = play()
        preview.give(Target(("Worker",), preview.world.scenario.factories[3].id))
        preview.advance(200)
        found = repr(preview.world.scenario), preview.world.state_hash()
        bpy.ops.rts.stop()
        bpy.context.scene.rts.takes.clear()
        return found

    first = played()
    assert played() == first
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    mesh._built.clear()
    instance_footprints._measured.clear()
    assert played() == first


def test_hundreds_of_duplicates_block_what_each_covers(worker):
    wall, chance = model("Wall", (3, 0.6, 2)), np.random.default_rng(0)
    wall.rts.role, walls = "OBSTACLE", [wall]
    for index in range(120):
        walls.append(copy := wall.copy())
        copy.location.xy, copy.rotation_euler.z = (
            (index % 11 * 5 - 25, index // 11 * 5 - 24),
            chance.uniform(0, 6),
        )
        copy.scale = chance.uniform(0.7, 1.2, 3) * (-1 if index % 5 else 1, 1, 1)
        bpy.context.scene.collection.objects.link(copy)
    navigator = play().world.navigator
    for reach, fits in (((1.4, 0.25), False), ((1.65, 0), True), ((0, 0.45), True)):
        spots = [
            (each.matrix_world @ Vector((*reach, 0)))[:2] for each in walls[13:] if each.location.length > 4
        ]
        assert (navigator.fits(np.array(spots), 0.001) == fits).all()


def test_the_panel_lists_what_the_active_object_scatters(meadow):
    select(bpy.data.objects["Ground"])
    listed = [(each.key[0], each.count, each.use) for each in scene_summary.view(bpy.context).scattered]
    uses = {"Grass": "DECOR", "Pine": "WHOLE", "Rock": "WHOLE"}
    assert listed == [(name, len(shown(name)), use) for name, use in uses.items()]


def test_a_landscape_that_is_tagged_in_place_of_its_trees_is_no_tree_itself(meadow):
    bpy.data.objects["Grass"].rts.click_layer = "IGNORE"
    assert tag("FACTORY", bpy.data.objects["Ground"], job="MINE").rts.per_instance
    assert [problem for problem in problems() if problem.startswith("Ground: is not the landscape")]
    assert [each.job for each in play().world.scenario.factories] == ["chop_wood"] * len(shown("Pine"))
