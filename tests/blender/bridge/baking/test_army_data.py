"""An army's bake repeats, leaves the user's data alone, has the size that was told, and exports."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.baking.bake import Bake
from bl_ext.user_default.rts_preview.core import Move
from bl_ext.user_default.rts_preview.core.scenario.orders import Spawn
from bl_ext.user_default.rts_preview.ui.common import scene_summary

from tests.blender.support.baked_armies import army, battle, members, saved_size, show_bake, walkers
from tests.blender.support.baking import animation, script
from tests.blender.support.drawn import meshes
from tests.blender.support.making import box, load, play, tag
from tests.blender.support.rigging import gait
from tests.snapshot import differences, snapshot


def records():
    found = {}
    for mesh in (mesh for mesh in bpy.data.meshes if "(baked)" in mesh.name):
        for layer in (
            layer for layer in mesh.attributes if layer.data_type in ("FLOAT_VECTOR", "FLOAT", "INT")
        ):
            found[mesh.name, layer.name] = [
                tuple(getattr(v, "vector", None) or [v.value]) for v in layer.data
            ]
    return found


def test_two_bakes_are_equal_the_users_data_stays_and_deleting_leaves_nothing():
    take = battle(projectile=box("Spear", 50, 50, (3, 0.1, 0.1)))
    take.bake_numbers = True
    own = bpy.data.node_groups.new("Bows Record (baked)", "GeometryNodeTree")
    bpy.data.objects["Bows"].data.materials.append(paint := bpy.data.materials.new("Paint"))
    before = snapshot()
    bpy.ops.rts.bake(seconds=2)
    first, arrays, keys = snapshot(), records(), animation()
    bpy.ops.rts.bake(seconds=2)
    assert not differences(first) and records() == arrays and animation() == keys
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups, bpy.data.collections, bpy.data.curves)
    assert all(block.users for blocks in kinds for block in blocks if "rts_baked" in block)
    bpy.ops.rts.remove_bake()
    assert not differences(before) and not bpy.data.curves and not own.nodes and paint.users == 1


def test_a_duplicate_of_a_baked_army_outlives_the_bake():
    take = battle(3)
    bpy.ops.rts.bake(seconds=1)
    twin = take.bake.objects["Pikes (baked)"].copy()
    bpy.context.scene.collection.objects.link(twin)
    twin["rts_army"] = "Twin"
    bpy.ops.rts.remove_bake()
    assert len(members("Twin")) == 3 and not any(group.name.startswith("~") for group in bpy.data.node_groups)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_giving_up_while_sampling_playing_or_writing_changes_nothing(share):
    walkers(4)
    bpy.ops.rts.bake(seconds=0.5)
    gait("Limp", step=share)  # which the pose cache does not know
    bpy.data.objects["Biped"].rts.unit_type.wiring["walk"].action = bpy.data.actions["Limp"]
    before, arrays = snapshot(), records()
    steps = Bake(bpy.context.scene, bpy.context.view_layer, 1).steps()
    next(done for done in steps if done > share)
    steps.close()
    assert not differences(before) and records() == arrays


def test_a_play_is_the_same_beside_a_baked_army():
    battle()
    state = play(40).world.state_hash()
    drawn = len(meshes())
    bpy.ops.rts.bake(seconds=1)
    assert play(40).world.state_hash() == state and len(meshes()) == drawn


@pytest.mark.parametrize(
    ("file", "count", "seconds"),
    [("quaternius_knight.fbx", 600, 8), ("khronos_fox.glb", 20, 1), (None, 500, 6)],
)
def test_the_size_that_is_told_beforehand_is_what_the_file_grows_by(file, count, seconds, tmp_path):
    if file:
        load(f"rigs/{file}")
        bpy.ops.rts.tag(role="UNIT")
        bpy.ops.rts.spawn(count=count)
    else:
        walkers(count)
    take = script(bake_seconds=seconds)
    bpy.context.view_layer.update()
    told, before = (
        scene_summary.view(bpy.context).scales.plan(bpy.context.scene, take),
        saved_size(tmp_path / "a"),
    )
    bpy.ops.rts.bake()
    assert saved_size(tmp_path / "a") - before == pytest.approx(told.size, rel=0.15)
    assert take.baked_scene.frame_end == 1 + 24 * seconds


@pytest.mark.parametrize("distance", [0.1, 100])
def test_the_size_that_a_bake_tells_of_rigs_counts_the_keys_of_their_feet(distance, tmp_path):
    load("rigs/quaternius_knight.fbx")
    bpy.ops.rts.tag(role="UNIT")
    bpy.ops.rts.spawn(count=6)
    knights = play().world.units.ids
    bpy.ops.rts.stop()
    script(Move(tuple(knights), (0, distance)), bake_armies="RIGS")
    bake, before = Bake(bpy.context.scene, bpy.context.view_layer, 20), saved_size(tmp_path / "a")
    list(bake.steps())
    strips = 6 * 20 * 4000  # bytes, which stay a guess
    assert saved_size(tmp_path / "a") - before == pytest.approx(bake.plan.size, abs=strips)


def test_the_size_that_a_bake_tells_counts_later_units_and_their_tilt(tmp_path):
    model = tag("UNIT", box("Glider"))
    model.rts.is_model, model.rts.unit_type.locomotion = True, "AIR"
    wave = Spawn(model.rts.unit_type.name, (0, 0), "wave", "red", 1000, time=0.5)
    script(wave, Move(("wave#0",), (90, 0), time=3))
    bake, before = Bake(bpy.context.scene, bpy.context.view_layer, 4), saved_size(tmp_path / "a")
    assert str(bake.plan) == "97 frames, 0.1 MB or more"
    list(bake.steps())
    assert "about" in str(bake.plan)
    assert saved_size(tmp_path / "a") - before == pytest.approx(bake.plan.size, rel=0.1)


def test_a_bake_past_the_limit_is_refused_at_once_with_what_would_fit():
    army("Host", 100_000)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"1,512 MB, and the limit is 1,000 MB. Bake at most 19 seconds"):
        bpy.ops.rts.bake(seconds=30)
    assert not differences(before)
    assert str(Bake(bpy.context.scene, bpy.context.view_layer, 19).plan) == "457 frames, about 964 MB"


def test_gltf_leaves_instanced_armies_out_and_keeps_the_rest(tmp_path, capfd):
    take = battle(3)
    tag("UNIT", box("Scout", 30, 9))
    bpy.ops.rts.bake(seconds=1)
    show_bake(take)
    bpy.ops.export_scene.gltf(
        filepath=str(tmp_path / "a.glb"), **take.baked_scene["glTF2ExportSettings"].to_dict()
    )
    assert "Set Armies to Real Rigs" in "".join(capfd.readouterr())
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert {name for name, _ in meshes()} == {"Ground", "Scout (baked):Scout"}
