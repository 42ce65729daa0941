"""A collection's tag reaches the objects in it, now and later, and never an object's own."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import role_of

from tests.blender.support.making import (
    box,
    empty,
    exported,
    ground,
    new_collection,
    play,
    rig,
    rule,
    select,
    tag,
)
from tests.blender.support.scattering import by_nodes, library, points
from tests.snapshot import differences, snapshot


def tag_collection(collection, **arguments):
    assert bpy.ops.rts.tag_collection(collection=collection.name, **arguments) == {"FINISHED"}
    return collection


def move(obj, collection):
    obj.users_collection[0].objects.unlink(obj)
    collection.objects.link(obj)
    bpy.context.view_layer.update()
    return obj


def roles():
    bpy.context.view_layer.update()
    return {obj.name: obj.rts.role for obj in bpy.data.objects if role_of(obj) != "NONE"}


def test_each_top_object_is_one_thing_and_a_grouping_empty_is_none(tmp_path):
    trunk, crown, group = box("Trunk", 3), box("Crown", 3), empty("Group")
    crown.parent, grouped = trunk, [box("A", 9), box("B", 12)]
    for obj in grouped:
        obj.parent = group
    bpy.ops.object.light_add()
    trees = new_collection("Trees", trunk, crown, group, *grouped, bpy.context.object, empty("Marker"))
    tag_collection(trees, role="FACTORY", job="MINE", layer="BLOCK")
    tag("UNIT", box("Worker"))
    assert {(site.id, site.job) for site in exported(tmp_path).factories} == {
        (name, "mine") for name in ("Trunk", "A", "B")
    }
    assert trunk.rts.click_layer == "BLOCK"


def test_things_follow_when_they_come_go_or_get_a_parent():
    rocks = tag_collection(new_collection("Rocks", first := box("First")), role="OBSTACLE", layer="BLOCK")
    late, child = move(box("Late", 3), rocks), move(box("Child", 6), rocks)
    assert roles() == dict.fromkeys(("First", "Late", "Child"), "OBSTACLE")
    child.parent = late
    assert roles().keys() == {"First", "Late"}
    move(first, bpy.context.scene.collection)
    assert roles().keys() == {"Late"} and first.rts.click_layer == "ROLE"
    bpy.context.scene.collection.objects.link(late)
    bpy.data.collections.remove(rocks)
    assert not roles()


def test_an_own_tag_wins_and_so_does_the_inner_collection():
    objects = [
        box(name, 3 * index) for index, name in enumerate(("Before", "Same", "Out", "Script", "Plain"))
    ]
    tag("STORE", objects[0])
    outer, inner = new_collection("Outer", *objects), new_collection("Inner", box("Inside"), in_scene=False)
    outer.children.link(inner)
    tag_collection(inner, role="LANDSCAPE")
    tag_collection(outer, role="OBSTACLE")
    tag("OBSTACLE", objects[1])
    tag("NONE", objects[2])
    objects[3].rts.role = "STORE"
    own = {"Before": "STORE", "Same": "OBSTACLE", "Script": "STORE", "Inside": "LANDSCAPE"}
    tag_collection(outer, role="FACTORY", layer="IGNORE")
    assert roles() == own | {"Plain": "FACTORY"} and objects[0].rts.click_layer == "ROLE"
    tag("NONE", objects[0])
    assert roles()["Before"] == "FACTORY"
    tag_collection(outer, role="NONE")
    assert roles().keys() == own.keys() - {"Before"}


def test_units_get_a_type_and_the_collections_team():
    first = rig("First")
    army = tag_collection(new_collection("Army", first, *first.children), role="FACTORY", job="ATTACK")
    assert (first.rts.role, first.rts.team) == ("UNIT", "red") and first.rts.unit_type
    late = move(rig("Late", 3), army)
    army.rts.team = "green"
    select(late)
    bpy.ops.rts.auto_wire()
    assert (first.rts.team, late.rts.team, late.rts.unit_type) == ("green", "green", first.rts.unit_type)


def test_things_still_follow_after_their_job_type_is_renamed():
    job = rule("JOB_TYPES", "Dig")
    pits = tag_collection(new_collection("Pits", box("Pit")), role="FACTORY", job="DIG")
    job.name = "Delve"
    assert move(box("Late"), pits).rts.own_job == "Delve"
    tag_collection(pits, role="OBSTACLE")
    assert set(roles().values()) == {"OBSTACLE"}


def test_undo_redo_and_playing_keep_it_in_step():
    ground(), tag("UNIT", box("Worker", -5)), box("Late", 3)
    tag_collection(new_collection("Rocks", box("First")), role="OBSTACLE")
    bpy.ops.ed.undo_push()
    bpy.data.collections["Rocks"].objects.link(bpy.data.objects["Late"])
    bpy.ops.ed.undo_push()
    assert "Late" in roles()
    bpy.ops.ed.undo()
    assert "Late" not in roles()
    bpy.ops.ed.redo()
    assert "Late" in roles()
    before = snapshot()
    play(3)
    bpy.ops.rts.stop()
    assert not differences(before)


def test_a_linked_collection_comes_tagged_and_is_not_written_to(tmp_path):
    tag_collection(new_collection("Rocks", box("Rock")), role="OBSTACLE")
    new_collection("Plain", box("Other"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.collections = ["Rocks", "Plain"]
    local = new_collection("Local")
    for collection in linked.collections:
        local.children.link(collection)
    tag_collection(local, role="STORE")
    assert roles() == {"Rock": "OBSTACLE"}
    with pytest.raises(RuntimeError, match="linked from a library"):
        tag_collection(linked.collections[1], role="STORE")


def test_a_forest_that_is_tagged_or_put_into_a_tagged_collection_is_many_trees(tmp_path):
    tag("UNIT", box("Worker"))
    library("Sources", source := box("Cube"))
    forests = [points("Forest", [(x, y) for x in range(0, 20, 4)]) for y in (9, 18)]
    for forest in forests:
        by_nodes(forest, source)
    tag("FACTORY", forests[0])
    move(forests[1], tag_collection(new_collection("Trees"), role="FACTORY"))
    assert len(exported(tmp_path).factories) == 10
