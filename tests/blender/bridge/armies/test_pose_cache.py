"""An instance looks as the real rig does, whatever that is made of, and is not sampled twice."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.armies.pose_cache import MEMORY, cache
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.core import Target
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.bridge.rig.test_real_rigs import RIGS, tagged
from tests.blender.bridge.rig.test_rig_kinds import SWING
from tests.blender.support.armies import as_shown, gap, render, shapes, spawn, walker, worst_instance_error
from tests.blender.support.making import action, add_move, bone, box, empty, fill, play, select, tag
from tests.blender.support.rigging import held, prop
from tests.snapshot import differences, snapshot

rts = bpy.ops.rts


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear()
    yield
    cache.limit = MEMORY


def sampled_by(deed):
    before = cache.sampled
    deed()
    return cache.sampled - before


@pytest.mark.parametrize("file", RIGS)
def test_a_real_rigs_instances_are_where_its_vertices_are(file):
    top = spawn(tagged(file), 3, mode="INSTANCES")
    top.rts.unit_type.foot_ik = False  # which only a real rig has
    add_move(top, (40 * RIGS[file][0], 0), speed=RIGS[file][3])
    authored = snapshot()
    preview = play()
    assert worst_instance_error() < 0.01
    rts.step(ticks=45)
    assert preview.world.unit(f"{top.name}#0").state == "walk" and worst_instance_error() < 0.04
    rts.stop()
    assert not differences(authored)


def plain_box():
    return tag("UNIT", box("Crate"))


def with_modifiers():
    character = walker()
    skin = character.children[0]
    skin.modifiers.new("Smooth", "SUBSURF")
    skin.modifiers.new("Mirror", "MIRROR")
    skin.modifiers.move(2, 0)
    return character


def with_a_mirrored_curve_on_a_bone():
    character = walker()
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.2)
    fill(bpy.context.object, parent=character, parent_type="BONE", parent_bone="hand", scale=(-1, 1, 1))
    bpy.context.object.data.bevel_depth = 0.05
    return character


def collection_instance():
    character, source = walker(), bpy.data.collections.new("Source")
    unit_type = character.rts.unit_type
    tag("NONE", character)
    for obj in (character, *character.children):
        obj.users_collection[0].objects.unlink(obj)
        source.objects.link(obj)
    top = tag("UNIT", empty("Copy", instance_type="COLLECTION", instance_collection=source, scale=(3, 3, 3)))
    top.rts.unit_type = unit_type
    return top


@pytest.mark.parametrize(
    "make", [plain_box, with_modifiers, with_a_mirrored_curve_on_a_bone, collection_instance]
)
def test_every_kind_of_unit_can_be_an_army(make):
    top = spawn(make(), 4, mode="INSTANCES")
    top.rts.army.size_variation = 0.3
    add_move(top, (0, -30))
    preview = play(20)
    assert worst_instance_error() < 0.01
    heights = [np.ptp(shape[:, 2]) for _, shape in sorted(shapes().items())]
    assert heights / preview.proxies.height == pytest.approx([1] * 4, abs=0.12) and np.ptp(heights) > 0.2


@pytest.mark.parametrize("display", ["WIRE", "BOUNDS"])
def test_a_unit_that_is_all_wire_has_instances(display):
    spawn(walker(), 5).children[0].display_type = display
    play(20)
    assert worst_instance_error() < 0.01


def test_the_scenes_simplify_holds_for_instances_as_for_rigs():
    spawn(walker(), 5).children[0].modifiers.new("Smooth", "SUBSURF").levels = 2
    fill(bpy.context.scene.render, use_simplify=True, simplify_subdivision=1)
    play(20)
    assert worst_instance_error() < 0.01


def test_a_driven_shape_key_is_sampled():
    crate = box("Crate")
    crate.shape_key_add()
    for point in crate.shape_key_add(name="Tall").data:
        point.co.z *= 2
    driver = crate.data.shape_keys.key_blocks["Tall"].driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    crate["tall"], target.id, target.data_path = 0.0, crate, '["tall"]'
    action("Idle", {('["tall"]', 0): [(0, 0), (12, 1), (24, 0)], ("location", 2): [(0, 1), (24, 1)]})
    spawn(tag("UNIT", crate), 12, mode="INSTANCES").rts.army.size_variation = 0
    play(3)
    assert worst_instance_error() < 0.02
    assert np.ptp([np.ptp(shape[:, 2]) for shape in shapes().values()]) > 1


def test_a_part_that_a_clip_hides_shrinks_away():
    crate, flag = box("Crate"), box("Flag", z=3, size=(0.2, 0.2, 0.2))
    flag.parent, flag.matrix_parent_inverse = crate, crate.matrix_world.inverted()
    action("Crate|Idle", {("location", 2): [(0, 1), (24, 1)]}, made_for="Slot")
    action("Flag|Idle", {("hide_viewport", 0): [(0, 0), (11, 0), (12, 1), (24, 1)]}, made_for="Slot")
    spawn(tag("UNIT", crate), 12, mode="INSTANCES").rts.army.size_variation = 0
    play(3)
    assert {round(float(shape[:, 2].max()), 1) for shape in shapes().values()} == {2, 3.2}


def test_props_variants_and_a_load_carried_over_walking_legs():
    held("Chop", value=-0.3), held("Holding", value=0.7)
    character = spawn(walker(), 6, mode="INSTANCES")
    wiring = character.rts.unit_type.wiring
    wiring["idle"].variants.add().action = held("Look", "chest", value=-0.5)
    for state, name in (("chop", "Axe"), ("carry", "Log")):
        wiring[state].props.add().obj = prop(name, character)
    bpy.data.objects["Log"].hide_viewport = True
    tag("FACTORY", box("Tree", 0, -3)).rts.amount = 50
    tag("STORE", box("Barn", 0, 9))
    preview, seen = play(), set()
    assert set(preview.render_state.layers.variant[:, 0]) == {0, 1}
    preview.give(Target(("Biped#0",), "Tree"))
    for _ in range(25):
        assert worst_instance_error() < 0.01
        if preview.proxies.batches[0].poses.index.agree(preview.render_state.layers)[0]:
            seen.add((preview.world.unit("Biped#0").state, len(shapes()[0])))
        rts.step(ticks=12)
    assert {("idle", 40), ("chop", 48), ("carry", 48)} <= seen


@pytest.mark.parametrize("engine", ["BLENDER_WORKBENCH", "CYCLES"])
def test_an_instance_renders_as_the_rig_does_with_textures_normals_and_mirrored_parts(engine, tmp_path):
    top = spawn(tagged("kaykit_barbarian.glb"), 1)
    for state in top.rts.unit_type.wiring:
        state.action = state.action if state.name == "stunned" else None
    hat = bpy.data.objects["Barbarian_Hat"]
    hat.scale.x, hat.data.uv_layers[0].name = -hat.scale.x, "Other"
    top.location.y = 9  # where the authored rig, which renders too, is out of the picture
    add_move(top, (0, 0))
    bpy.ops.object.camera_add(location=(4, -2, 2), rotation=(1.4, 0, 1.1))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", rotation=(1, 0, 0.8))
    bpy.context.object.data.energy, bpy.context.scene.display.shading.color_type = 3, "TEXTURE"
    pictures = []
    play(200)
    for mode in ("AUTO", "INSTANCES"):
        as_shown(mode)
        pictures.append(render(tmp_path / f"{mode}.png", engine))
    assert not session.current.preview.proxies.rigs and pictures[0][..., :3].std() > 0.05
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.002


def test_it_is_kept_between_plays_and_through_a_reload_and_shared_by_armies_in_other_materials(tmp_path):
    blue = spawn(walker(), 20)
    assert sampled_by(play) > 50
    rts.stop()
    select(blue, *blue.children)
    bpy.ops.object.duplicate()
    red = fill(bpy.data.objects["Biped.001"], location=(30, 7, 0), scale=(2, 2, 2))
    red.children[0].data.materials.append(bpy.data.materials.new("Red"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert sampled_by(play) == 0
    pieces = [batch.poses.groups[0] for batch in session.current.preview.proxies.batches]
    assert [piece.mesh.materials[:] for piece in pieces] == [[None], [bpy.data.materials["Red"]]]


def edit_action(_character):
    (curve,) = next(iter(curves_by_slot(bpy.data.actions["Idle"]).values()))
    for key in curve.keyframe_points:
        key.co.y += 1
    bpy.data.actions["Idle"].update_tag()


def edit_wiring(character):
    character.rts.unit_type.wiring["idle"].action = action("Reach", {bone("hand", "location", 0): SWING})


def edit_mesh(character):
    character.children[0].data.vertices[-1].co.x += 1


def edit_weights(character):
    groups = character.children[0].vertex_groups
    groups["hand"].remove([39])
    groups["hips"].add([39], 1, "REPLACE")


def edit_rig(character):
    limit = character.pose.bones["hand"].constraints.new("LIMIT_LOCATION")
    fill(limit, use_max_z=True, max_z=0.05, owner_space="LOCAL")


@pytest.mark.parametrize("playing", [False, True])
@pytest.mark.parametrize("edit", [edit_action, edit_wiring, edit_mesh, edit_weights, edit_rig])
def test_an_edit_refreshes_it(edit, playing):
    character = spawn(walker(), 8, mode="INSTANCES")
    play(10)
    before = shapes()
    if not playing:
        rts.stop()
    edit(character)
    rts.step(ticks=0) if playing else play(10)
    after = shapes()
    assert max(gap(before[row], after[row]) for row in before) > 0.1
    rts.step(ticks=10)
    assert worst_instance_error() < 0.02


def test_an_edit_of_one_action_samples_that_alone_and_one_of_a_figure_nothing():
    character = spawn(walker(), 20)
    everything = sampled_by(play)
    batches = session.current.preview.proxies.batches
    character.rts.unit_type.damage += 1
    rts.step(ticks=2), rts.step()
    assert session.current.preview.proxies.batches == batches
    edit_action(character)
    assert 0 < sampled_by(rts.step) < everything / 2


def test_it_thins_its_poses_and_forgets_the_oldest_to_stay_under_its_limit():
    character = spawn(walker(), 20)
    full = sampled_by(play)
    cache.clear()
    cache.limit = 40 * 12 * full // 2
    for _ in range(3):
        rts.stop()
        edit_mesh(character)
        assert 16 < sampled_by(play) <= full / 2 and 0 < cache.nbytes <= cache.limit


def test_a_mesh_that_is_too_heavy_is_refused_before_any_sampling_and_plays_once_it_is_lighter():
    character = spawn(walker(), 20)
    smooth = fill(character.children[0].modifiers.new("Smooth", "SUBSURF"), levels=3)
    cache.limit, authored, sampled = 1 << 19, snapshot(), cache.sampled
    with pytest.raises(RuntimeError, match=r"Biped: has 2,890 vertices.*can have 2,570.*Decimate"):
        rts.play()
    assert cache.sampled == sampled and not differences(authored) and not session.current
    smooth.levels = 2
    preview = play()
    smooth.levels = 3
    rts.step()
    assert len(shapes()) == 20 and "2,890 vertices" in preview.notifications.notices[-1][1]


def test_a_modifier_after_the_armature_that_would_reshape_every_pose_is_sampled_ahead_of_it():
    top = tagged("quaternius_knight.fbx")
    top.children[0].modifiers.new("Less", "DECIMATE").ratio = 0.5
    top.children[0].modifiers.new("Twin", "MIRROR").merge_threshold = 0.1
    spawn(top, 2, mode="INSTANCES")
    play(5)
    assert all(200 < len(shape) < 600 for shape in shapes().values())
    assert [modifier.type for modifier in top.children[0].modifiers] == ["ARMATURE", "DECIMATE", "MIRROR"]
