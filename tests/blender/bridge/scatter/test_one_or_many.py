"""Tagging tells a wood from one thing that is made of instances, and the problems name what it cannot."""

import bpy
import pytest

from tests.blender.bridge.scatter.test_scatter import SPOTS, model, places, scan, worker  # noqa: F401
from tests.blender.support.making import box, exported, problems, tag
from tests.blender.support.scattering import (
    by_nodes,
    by_particles,
    instance,
    library,
    patch,
    pine,
    points,
    realize,
)

pytestmark = pytest.mark.usefixtures("worker")

CLOSE = [(2 * x, 2 * y) for x in range(4) for y in range(3)]  # the crowns touch


def chop(obj):
    return tag("FACTORY", obj, job="CHOP_WOOD")


def source(obj):
    return library("Models", obj).objects[0]


def said_of(name):
    return " ".join(problem for problem in problems() if problem.startswith(f"{name}:"))


@pytest.mark.parametrize("role", ["FACTORY", "OBSTACLE"])
@pytest.mark.parametrize("spots", [CLOSE, CLOSE[:3], CLOSE[:2]], ids=["thicket", "row", "pair"])
@pytest.mark.parametrize("way", ["nodes", "particles", "collection"])
def test_trees_whose_crowns_touch_are_many(way, spots, role, tmp_path):
    if way == "collection":
        wood = instance("Wood", library("Trees", *(pine("Pine", *spot) for spot in spots)))
    else:
        (by_nodes if way == "nodes" else by_particles)(wood := points("Wood", spots), source(pine()))
    tag(role, wood, job="CHOP_WOOD")
    level = exported(tmp_path)
    assert places([*level.factories, *level.obstacles]) == spots


def test_what_grows_on_an_emitter_is_many_however_close(tmp_path):
    by_particles(emitter := patch("Wood", 1), source(model("Pine", (1.5, 1.5, 4))))
    chop(emitter)
    assert places(exported(tmp_path).factories) == [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]


def test_a_row_of_blocks_is_a_fence_unless_it_is_cut():
    by_nodes(row := points("Row", [(x, 0) for x in range(8)]), source(model("Block", (1, 1, 2))))
    assert not tag("OBSTACLE", row).rts.per_instance
    assert not tag("FACTORY", row, job="BUILD").rts.per_instance
    assert chop(row).rts.per_instance


def test_a_bush_is_one_thing_with_its_berries(tmp_path):
    by_particles(bush := model("Bush", (2, 2, 2)), source(model("Berry", (0.1, 0.1, 0.1))))
    tag("FACTORY", bush, job="HARVEST")
    assert [each.id for each in exported(tmp_path).factories] == ["Bush"]


def test_a_trunk_with_clumps_of_leaves_and_a_mine_with_its_sign_are_one_thing_each():
    clumps = [box("Clump", x, y, (1.6, 1.6, 1.6), z=2.5) for x, y in ((1, 0), (-1, 0.5), (0, -1))]
    assert not chop(
        instance("Tree", library("Oak", box("Trunk", size=(0.4, 0.4, 3)), *clumps))
    ).rts.per_instance
    mine = instance("Mine", library("Pit", box("Pit", size=(3, 3, 3)), box("Sign", 4, 0, (0.2, 0.2, 1))))
    assert not tag("FACTORY", mine, job="MINE").rts.per_instance


@pytest.mark.parametrize("way", ["nodes", "instances", "set up"])
def test_a_trunk_and_a_crown_that_are_tagged_apart_are_one_tree(way, tmp_path):
    pieces = model("Trunk", (0.4, 0.4, 2)), box("Leaves", 0.3, 0, (3, 3, 2), z=2)
    if way != "set up":
        tag("FACTORY", *pieces, job="CHOP_WOOD")
    tree = library("Tree", *pieces)
    if way == "instances":
        for spot in SPOTS:
            instance("Tree", tree, spot)
    else:
        by_nodes(points("Wood", SPOTS), tree)
    if way == "set up":
        bpy.ops.rts.set_up_scene()
    assert places(exported(tmp_path).factories) == SPOTS
    assert [len(entity.pieces) for entity in scan().scatter.entities("FACTORY")] == [2] * len(SPOTS)


def test_a_pond_is_one_thing_with_the_lilies_that_are_ignored(tmp_path):
    by_particles(pond := patch("Pond", 6), lily := source(model("Lily", (0.3, 0.3, 0.1))))
    lily.rts.click_layer = "IGNORE"
    tag("OBSTACLE", pond)
    assert [each.id for each in exported(tmp_path).obstacles] == ["Pond"]


def test_a_wood_that_was_planted_after_tagging_is_named_until_the_user_decides():
    by_nodes(wood := chop(patch("Wood", 30)), source(pine()), density=0.02)
    assert "Tick Each Instance" in said_of("Wood")
    wood.rts.per_instance = False
    assert not said_of("Wood")


def test_a_realized_scatter_is_named_on_a_factory_and_on_the_landscape():
    tree = source(pine())
    for obj in (chop(patch("Wood", 30)), bpy.data.objects["Ground"]):
        by_nodes(obj, tree, density=0.01)
        assert "Realize" not in said_of(obj.name)
        realize(obj)
        assert "Leave out Realize Instances" in said_of(obj.name)


@pytest.mark.parametrize("plant", [by_nodes, by_particles])
def test_a_wood_that_shows_only_in_renders_is_named(plant):
    plant(wood := patch("Wood", 30), source(pine()))
    wood.modifiers[0].show_viewport = False
    assert "no instances in the viewport" in said_of(chop(wood).name)


def test_a_source_may_be_parked_beside_the_level():
    tree = chop(pine("Pine", 100))
    assert "off the landscape" in said_of("Pine")
    by_nodes(points("Wood", CLOSE), tree)
    assert not said_of("Pine")
