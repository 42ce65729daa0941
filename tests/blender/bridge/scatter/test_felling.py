"""A scattered tree that is emptied vanishes, and nothing else does."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.scatter import instances
from bl_ext.user_default.rts_preview.core.scenario.orders import Target

from tests.blender.bridge.scatter.test_scatter import (  # noqa: F401
    SPOTS,
    WAYS,
    as_tree,
    meadow,
    model,
    order_at,
    scatter,
    worker,
)
from tests.blender.support import drawn
from tests.blender.support.making import box, curve, empty, fill, play, tag
from tests.blender.support.scattering import by_nodes, instance, library, points
from tests.snapshot import differences, snapshot

pytestmark = pytest.mark.usefixtures("worker")


def sight():
    """The middle and the height of everything that is drawn, but for the worker."""
    shapes = (shape for name, shape in drawn.meshes() if "Worker" not in name)
    return {tuple(np.round([*shape[:, :2].mean(axis=0), np.ptp(shape[:, 2])], 2) + 0.0) for shape in shapes}


def fell(preview, place):
    """Returns the id of the tree nearest to there."""
    tree = min(
        preview.world.scenario.factories, key=lambda each: np.hypot(*np.subtract(each.position, place))
    )
    preview.give(Target(("Worker",), tree.id))
    while not preview.world.sites.factories[tree.id].finished:
        assert preview.world.tick < 1500
        preview.advance(1)
    bpy.ops.rts.step(ticks=1)
    return tree.id


def stump():
    return library("Stumps", model("Stump", (1, 1, 0.5))).objects[0]


@pytest.mark.parametrize("way", WAYS)
def test_it_leaves_its_stump_in_play_and_in_a_bake_and_comes_back_on_a_seek(way):
    tag("STORE", box("Hut", -5))
    scatter(way, as_tree(model("Pine"), amount=5, leaves=stump()))
    authored, before = snapshot(), sight()
    preview = play()
    tree, after = fell(preview, SPOTS[1]), before - {(8, 0, 4)} | {(8, 0, 0.5)}
    tick = preview.world.tick
    assert sight() == after != before
    assert order_at(preview, 8, 0) == pytest.approx((8, 0)) and order_at(preview, 4, 0) not in (tree, (4, 0))
    bpy.ops.rts.step(ticks=-10)
    assert sight() == before and order_at(preview, 8, 0) == tree
    bpy.ops.rts.step(ticks=10)
    assert sight() == after
    bpy.ops.rts.stop()
    assert sight() == before

    bpy.context.scene.render.fps = 30
    bpy.ops.rts.bake(seconds=tick / 30 + 0.2)
    home, bpy.context.window.scene = bpy.context.scene, bpy.context.scene.rts.takes[0].baked_scene
    for frame, expected in ((tick, after), (tick - 1, before)):
        bpy.context.scene.frame_set(frame)
        assert sight() == expected
    bpy.context.window.scene = home
    bpy.ops.rts.remove_bake()
    home.render.fps = 24
    home.rts.takes.clear()
    assert not [each for each in differences(authored) if "take" not in each]


def test_on_the_landscape_the_ground_and_the_grass_stay_and_the_stump_has_the_trees_size(meadow, monkeypatch):  # noqa: F811
    tag("STORE", box("Hut", -5))
    fill(bpy.data.objects["Pine"].rts, amount=5, leaves=stump())
    before, preview = sight(), play()
    walked, walk = [], instances.walk
    monkeypatch.setattr(
        instances, "walk", lambda graph, objects: walked.extend(objects) or walk(graph, objects)
    )
    fell(preview, (0, 0))
    (gone,), (new,) = before - sight(), sight() - before
    assert new == pytest.approx((*gone[:2], gone[2] / 8), abs=0.01) and gone[2] != 4
    assert order_at(preview, *gone[:2]) == pytest.approx(gone[:2])
    bpy.context.scene.rts.movement.separation_strength = 2
    bpy.ops.rts.step(ticks=1)
    bpy.ops.rts.stop()
    play(1)
    assert not walked


def test_the_other_trees_keep_their_attributes():
    tag("STORE", box("Hut", -5))
    forest = scatter("nodes", as_tree(model("Pine"), amount=5))
    forest.data.attributes.new("shade", "FLOAT", "POINT").data.foreach_set("value", (1, 2, 3, 4))
    fell(play(), SPOTS[1])
    # What turns the instances into vertices brings their attributes within reach of Python.
    tree = bpy.data.objects["Forest (playing) Instances"].modifiers[0].node_group
    end = next(node for node in tree.nodes if node.type == "GROUP_OUTPUT").inputs[0]
    for kind in ("GeometryNodeInstancesToPoints", "GeometryNodePointsToVertices"):
        node = tree.nodes.new(kind)
        tree.links.new(end.links[0].from_socket, node.inputs[0])
        tree.links.new(node.outputs[0], end)
    mesh = (
        bpy.data.objects["Forest (playing) Instances"]
        .evaluated_get(bpy.context.evaluated_depsgraph_get())
        .data
    )
    assert [each.value for each in mesh.attributes["shade"].data] == [1, 3, 4]


def test_a_change_of_the_scatter_is_taken_in_after_a_tree_has_gone():
    tag("STORE", box("Hut", -5))
    forest = scatter("nodes", as_tree(model("Pine"), amount=5))
    preview = play()
    fell(preview, SPOTS[1])
    forest.data.vertices[3].co.y = 9
    forest.data.update()
    bpy.ops.rts.step(ticks=1)
    assert {each for each in sight() if each[2] == 4} == {(4, 0, 4), (12, 3, 4), (16, 9, 4)}
    assert order_at(preview, 16, 9) == "Forest#3"


def test_scattered_building_sites_are_ghosts_until_they_are_built():
    hut = model("Hut", (2, 2, 3))
    fill(hut.rts, role="FACTORY", job="BUILD", amount=10, use_cost=True)
    library("Huts", hut)
    by_nodes(points("Plots", SPOTS[:2]), hut)
    preview = play()
    assert len(preview.props.ghosts) == 2 and not [each for each in sight() if each[2]]
    assert order_at(preview, 4, 0) == fell(preview, SPOTS[0])
    assert [each for each in sight() if each[2]] == [(4, 0, 3)]
    bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=preview.world.time + 0.2)
    scene = bpy.context.window.scene = bpy.context.scene.rts.takes[0].baked_scene
    for frame, expected in ((scene.frame_start, []), (scene.frame_end, [(4, 0, 3)])):
        scene.frame_set(frame)
        assert [each for each in sight() if each[2]] == expected


def test_a_stump_with_roots_stays_in_the_ground():
    tag("STORE", box("Hut", -5))
    rooted = library("Stumps", model("Stump", (1, 1, 0.33), z=-0.1)).objects[0]
    fill(tag("FACTORY", box("Tree", 3), job="CHOP_WOOD").rts, amount=5, leaves=rooted)
    fell(play(), (3, 0))
    assert [shape[:, 2].min() for name, shape in drawn.meshes() if "Stump" in name] == pytest.approx([-0.1])


def on_hair(tree):
    floor = bpy.data.objects["Ground"]
    settings = floor.modifiers.new("Wood", "PARTICLE_SYSTEM").particle_system.settings
    fill(settings, type="HAIR", count=30, hair_length=1, use_advanced_hair=True, particle_size=1)
    fill(settings, use_rotations=True, rotation_mode="GLOB_X", render_type="COLLECTION")
    settings.instance_collection = library("Trees", tree, model("Fern", (1, 1, 0.7)))


def along_a_curve(tree):
    library("Trees", tree)
    by_nodes(curve("Avenue", "POLY", SPOTS), tree)


def turned_and_scaled(tree):
    forest = scatter("nodes", tree)
    forest.parent = empty("Top", location=(3, 4, 0), rotation_euler=(0, 0, 1), scale=(0.5,) * 3)


def made_by_the_nodes(tree):
    forest = as_tree(scatter("nodes", tree), amount=5, per_instance=True)
    nodes = forest.modifiers[0].node_group
    cone = nodes.nodes.new("GeometryNodeMeshCone")
    nodes.links.new(cone.outputs[0], nodes.nodes["Instance on Points"].inputs["Instance"])
    forest.rts.role = "NONE"
    as_tree(instance("Nested", library("Wood", forest)), amount=5, per_instance=True)


@pytest.mark.parametrize("plant", [on_hair, along_a_curve, turned_and_scaled, made_by_the_nodes])
def test_however_it_was_planted_only_that_tree_goes(plant):
    tag("STORE", box("Hut", -5))
    plant(as_tree(model("Pine"), amount=5))
    before, preview = sight(), play()
    place = preview.world.sites.factories[fell(preview, (0, 0))].spec.position
    (gone,) = before - sight()
    assert gone[:2] == pytest.approx(place, abs=0.02) and sight() < before
