"""The baked scene renders as the authored one would, with baked units in place of the originals."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.baking.compositor import IS_A_GROUP, tree_of
from bl_ext.user_default.rts_preview.bridge.blender.versions import node_inputs

from tests.blender.support.making import add_move, baked, box, empty, fill, ground, new_collection, rig, tag
from tests.snapshot import differences, snapshot


@pytest.fixture
def hero():
    """It stands at (6, 0) from frame 100 on."""
    ground(30)
    unit = tag("UNIT", box("Hero"))
    add_move(unit, (6, 0))
    return unit


def take():
    return bpy.data.scenes["Scene"].rts.takes[0]


def add(name, data, **settings):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    fill(obj, **settings)
    return obj


def camera(name="Camera", **settings):
    return add(name, bpy.data.cameras.new(name), **settings)


def shown(name, frame=110):
    """The baked scene's evaluated object of this name, or its baked copy."""
    scene = bpy.context.window.scene = take().baked_scene
    scene.frame_set(frame)
    (obj,) = [each for each in scene.objects if each.name in (name, f"{name} (baked)")]
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def picture(scene, layer, path):
    for each in scene.view_layers:
        each.use = each.name == layer
    scene.frame_set(110)
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True, scene=scene.name)
    return np.array(bpy.data.images.load(str(path)).pixels)


def add_compositor(scene):
    if IS_A_GROUP:
        scene.compositing_node_group = tree = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
        tree.nodes.new("CompositorNodeRLayers").scene = scene
    else:
        scene.use_nodes = True
    return tree_of(scene)


def test_each_view_layer_renders_as_if_the_original_had_walked_there(hero, tmp_path):
    scene = bpy.context.scene
    scene.camera = camera(location=(4, 0, 24))
    fill(scene.render, engine="CYCLES", resolution_x=32, resolution_y=32, film_transparent=True)
    fill(scene.cycles, samples=1, use_denoising=False)
    new_collection("Cast", hero)
    new_collection("Mattes", box("Matte", 2, 4, (3, 3, 1)))
    new_collection("Far", box("Hill", 2, -4, (3, 3, 4)))
    late = box("Late", 9, 4, (2, 2, 4))
    for frame, is_hidden in ((110, False), (1, True)):
        late.hide_render = is_hidden
        late.keyframe_insert("hide_render", frame=frame)
    add("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(0.7, 0, 0))
    key = add("Key", bpy.data.lights.new("Key", "SUN"))
    key.data.color, key.light_linking.receiver_collection = (
        (1, 0, 0),
        bpy.data.collections.new("Lit"),
    )
    key.light_linking.receiver_collection.objects.link(hero)
    key.light_linking.receiver_collection.collection_objects[0].light_linking.link_state = "EXCLUDE"
    front, back = scene.view_layers[0], scene.view_layers.new("Back")
    front.layer_collection.children["Mattes"].holdout = True
    front.layer_collection.children["Far"].exclude = True
    back.layer_collection.children["Cast"].indirect_only = True
    before = picture(scene, front.name, tmp_path / "before.png")

    bpy.ops.rts.bake(seconds=5)
    assert np.array_equal(picture(scene, front.name, tmp_path / "after.png"), before)
    hero.matrix_world = shown("Hero (baked):Hero").matrix_world
    for layer in (front.name, back.name):
        wanted = picture(scene, layer, tmp_path / f"authored {layer}.png")
        assert np.abs(wanted - before).max() > 0.2
        got = picture(take().baked_scene, layer, tmp_path / f"baked {layer}.png")
        assert np.abs(got - wanted).max() < 0.02


def test_hidden_objects_and_keyed_parts_of_a_unit_stay_so(hero):
    hat, helper = box("Hat", z=2), box("Helper", 9, 9)
    hat.parent = hero
    helper.hide_set(True)
    for frame, is_hidden in ((20, False), (40, True), (1, True)):
        hat.hide_render = is_hidden
        hat.keyframe_insert("hide_render", frame=frame)
    bpy.ops.rts.bake(seconds=2)
    assert [shown("Hero (baked):Hat", frame).hide_render for frame in (19, 20, 39, 40)] == [1, 0, 0, 1]
    assert not helper.visible_get() and shown("Ground").original.visible_get()


def test_chains_of_pointers_lead_to_the_baked_unit_and_the_authored_ones_stay(hero):
    scene, guard = bpy.context.scene, tag("UNIT", rig("Guard", -5))
    guard.pose.bones["arm"].constraints.new("DAMPED_TRACK").target = hero
    dolly = empty("Dolly")
    dolly.constraints.new("COPY_LOCATION").target = hero
    scene.camera = camera(parent=dolly, location=(0, -5, 0))
    scene.camera.data.dof.focus_object = hero
    cart = tag("STORE", box("Cart", 0, 3))
    cart.parent = hero
    gauge = empty("Gauge")
    driver = gauge.driver_add("location", 2).driver
    driver.type = "SUM"
    fill(driver.variables.new().targets[0], id=hero, data_path="location.x")
    grass, tree = box("Grass", 9, 9), bpy.data.node_groups.new("Bend", "GeometryNodeTree")
    tree.interface.new_socket("Who", socket_type="NodeSocketObject")
    tree.nodes.new("GeometryNodeObjectInfo").inputs[0].default_value = hero
    grass.modifiers.new("Bend", "NODES").node_group = tree
    next(assign for value, assign in node_inputs(grass.modifiers[0]) if value is None)(guard)
    authored = snapshot()

    for _ in range(2):
        bpy.ops.rts.bake(seconds=5)
    body, rigged = bpy.data.objects["Hero (baked):Hero"], bpy.data.objects["Guard (baked):Guard"]
    assert shown("Camera").matrix_world.translation.xy[:] == pytest.approx((6, -5), abs=0.1)
    assert take().baked_scene.camera.data.dof.focus_object == body
    assert shown("Gauge").location.z == pytest.approx(6, abs=0.1)
    assert shown("Cart").original.parent == rigged.pose.bones["arm"].constraints[0].target == body
    bend = shown("Grass").original.modifiers[0]
    assert bend.node_group.nodes[0].inputs[0].default_value == body and rigged in dict(node_inputs(bend))
    assert scene.camera.data.dof.focus_object == tree.nodes[0].inputs[0].default_value == hero
    bpy.context.window.scene = scene
    scene.frame_set(1)
    bpy.ops.rts.remove_bake()
    assert not differences(authored) and len(bpy.data.cameras) == 1


def test_a_camera_that_tracks_an_army_follows_its_first_member(hero):
    bpy.ops.rts.spawn(count=3)
    add_move(hero, (12, 0), time=0.1)
    camera().constraints.new("COPY_LOCATION").target = hero
    bpy.ops.rts.bake(seconds=6)
    assert shown("Camera", 140).matrix_world.translation.x > 4
    assert not any(
        obj.type == "MESH" and not obj.hide_render for obj in shown("Hero#0 Target").original.children
    )


def test_a_new_bake_takes_the_present_settings_but_for_those_changed_in_the_baked_scene(hero):
    scene = bpy.context.scene
    scene.camera = old = camera("Old")
    scene.timeline_markers.new("Gone", frame=3)
    tree = add_compositor(scene)
    bpy.ops.rts.bake(seconds=1)
    final = take().baked_scene
    final.render.resolution_x = 4096
    final.timeline_markers.new("Mine", frame=5)
    scene.camera, scene.world = camera("New"), bpy.data.worlds.new("Dusk")
    scene.collection.objects.unlink(old)
    scene.timeline_markers.clear()
    scene.timeline_markers.new("Cut", frame=9).camera = scene.camera
    fill(scene.render, resolution_x=640, resolution_y=360)
    scene.view_layers.new("Mist").use_pass_mist = True
    layers = next(node for node in tree.nodes if node.type == "R_LAYERS")
    tree.links.new(layers.outputs[0], tree.nodes.new("CompositorNodeGlare").inputs[0])
    bpy.ops.rts.bake(seconds=2)
    assert (final.camera, final.world, final.frame_end) == (scene.camera, scene.world, 49)
    assert "Old" not in final.objects and final.view_layers["Mist"].use_pass_mist
    assert {(each.name, each.camera) for each in final.timeline_markers} == {
        ("Mine", None),
        ("Cut", final.camera),
    }
    assert (final.render.resolution_x, final.render.resolution_y) == (4096, 360)
    glare = next(node for node in tree_of(final).nodes if node.type == "GLARE")
    assert glare.inputs[0].links[0].from_node.scene == final and layers.scene == scene


@pytest.mark.parametrize("switch", ["hide_viewport", "hide_render"])
def test_hiding_the_bake_in_the_authored_scene_leaves_it_in_its_own(hero, switch):
    bpy.ops.rts.bake(seconds=1)
    for each in (take().bake, *take().bake.objects):
        setattr(each, switch, True)
    bpy.ops.rts.show_scene(uid=take().baked_scene.session_uid)
    (body,) = baked("Hero").children
    assert body.visible_get() and not body.hide_render
    assert not all(each.hide_render for each in body.users_collection)


def test_collections_that_change_places_are_mirrored_anew(hero):
    top, outer, inner = (
        bpy.context.scene.collection,
        new_collection("Outer", hero),
        bpy.data.collections.new("Inner"),
    )
    outer.children.link(inner)
    bpy.ops.rts.bake(seconds=1)
    top.children.unlink(outer), outer.children.unlink(inner)
    top.children.link(inner), inner.children.link(outer)
    bpy.ops.rts.bake(seconds=1)
    (mirror,) = take().scenery.children
    assert mirror.name == "Inner (baked)" and baked("Hero") in mirror.children[0].objects.values()


def test_a_kept_baked_scene_goes_back_to_the_authored_camera(hero):
    bpy.context.scene.camera = own = camera()
    own.constraints.new("TRACK_TO").target = hero
    bpy.ops.rts.bake(seconds=1)
    final = take().baked_scene
    final.name = "Final"
    bpy.ops.rts.remove_bake()
    assert final.camera == own and "Take 1 Kept" not in bpy.data.collections


def test_a_linked_scene_is_refused(hero, tmp_path):
    bpy.context.scene.name = "Level"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "level.blend"), link=True) as (_, wanted):
        wanted.scenes = ["Level"]
    bpy.context.window.scene = wanted.scenes[0]
    with pytest.raises(RuntimeError, match="linked from a library"):
        bpy.ops.rts.bake(seconds=1)


def test_keys_that_the_scene_and_its_compositor_get_after_a_bake_play_in_the_next(hero):
    scene = bpy.context.scene
    bpy.ops.rts.bake(seconds=1)
    node = add_compositor(scene).nodes.new("CompositorNodeExposure")
    for frame, value in ((1, 0), (20, 2)):
        scene.view_settings.exposure = node.inputs[1].default_value = value
        scene.keyframe_insert("view_settings.exposure", frame=frame)
        node.inputs[1].keyframe_insert("default_value", frame=frame)
    bpy.ops.rts.bake(seconds=1)
    baked_scene = bpy.context.window.scene = take().baked_scene
    for frame, value in ((20, 2), (1, 0)):
        baked_scene.frame_set(frame)
        evaluated = baked_scene.evaluated_get(bpy.context.evaluated_depsgraph_get())
        assert evaluated.view_settings.exposure == value
        assert tree_of(evaluated).nodes[node.name].inputs[1].default_value == value
    bpy.context.window.scene = scene
    bpy.ops.rts.remove_bake()
    assert bpy.data.scenes.keys() == ["Scene"]


def test_baking_again_drops_each_of_many_objects_that_have_left_the_scene(hero):
    trees = [add(f"Tree {number}", None) for number in range(250)]
    bpy.ops.rts.bake(seconds=1)
    own = bpy.data.objects.new("Own", None)
    take().scenery.objects.link(own)
    for tree in trees[::2]:
        bpy.context.scene.collection.objects.unlink(tree)
    bpy.ops.rts.bake(seconds=1)
    assert set(take().baked_scene.objects) & {own, *trees} == {own, *trees[1::2]}
