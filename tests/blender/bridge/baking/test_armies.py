"""Armies bake to instances that show what the play showed, in a file that needs no add-on."""

import os
import subprocess
import sys

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.armies.team_colours import linear_colour
from bl_ext.user_default.rts_preview.bridge.baking.bake import Bake
from bl_ext.user_default.rts_preview.bridge.baking.sampling.army_samples import ArmySamples
from bl_ext.user_default.rts_preview.bridge.baking.sampling.bake_samples import SHOT_SAMPLE
from bl_ext.user_default.rts_preview.bridge.baking.writers.instanced_props import fit_flight_arcs
from bl_ext.user_default.rts_preview.bridge.playback.unit_camera import UnitCamera
from bl_ext.user_default.rts_preview.bridge.stage.node_builder import NodeBuilder
from bl_ext.user_default.rts_preview.bridge.stage.stage import mark_throwaway
from bl_ext.user_default.rts_preview.core import Move, Target, Use, World
from bl_ext.user_default.rts_preview.core.scenario.orders import Spawn
from bl_ext.user_default.rts_preview.ui.common import scene_summary

from tests.blender.support.armies import gap, render, shapes, spawn
from tests.blender.support.baking import add_faces, animation, go_to, moments, script
from tests.blender.support.drawn import meshes, vertices_of
from tests.blender.support.making import baked, box, empty, entry, exported, fill, ground, load, play, tag
from tests.blender.support.rigging import biped, gait, held, prop, vertices
from tests.snapshot import differences, snapshot


def army(name, count, x=0, y=0, team="blue", **stats):
    top = tag("UNIT", box(name, x, y))
    bpy.ops.rts.new_unit_type()
    fill(top.rts.unit_type, **stats)
    top.rts.team = team
    return spawn(top, count, mode="INSTANCES")


def walkers(count):
    """Their hands differ by variant, and hold an axe while they walk."""
    held("Idle"), gait("Walk")
    top = biped()
    add_faces(top.children[0].data)
    axe = prop("Axe", top)
    wiring = tag("UNIT", top).rts.unit_type.wiring
    for state in ("walk", "run"):
        entry(wiring[state].props, obj=axe)
    entry(wiring["idle"].variants, action=held("Wave", value=1))
    return spawn(top, count, mode="INSTANCES")


def battle(count=12, **stats):
    """Within 8 seconds some of the pikes have died and gone."""
    ground(200)
    army("Bows", count, y=7, attack="RANGED", range=14, damage=60, cooldown=0.5, **stats)
    army("Pikes", count, y=-7, team="red")
    return script(Move(("Pikes",), (0, 7), attack=True))


def members(name):
    """By number: the matrix and the vertices of each member of a baked army that shows."""
    found = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.is_instance and instance.parent.original.get("rts_army") == name:
            matrix = np.array(instance.matrix_world)
            _, shape = found.setdefault(instance.persistent_id[1] % 500_000, (matrix, []))
            shape.append(vertices_of(instance))
    return {number: (matrix, np.concatenate(shape)) for number, (matrix, shape) in found.items()}


def heading_of(matrix):
    return np.arctan2(matrix[1, 0], matrix[0, 0])


def places(name):
    """Of all that is drawn under this name: the mean vertex of each, in an order that two lists share."""
    found = np.reshape([shape.mean(axis=0) for drawn, shape in meshes() if name in drawn], (-1, 3))
    return np.sort(found, axis=0)


def show_bake(take):
    bpy.context.window.scene = take.baked_scene


def saved_size(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    return path.stat().st_size


def test_members_have_the_shapes_of_the_play_with_their_sizes_variants_and_props():
    ground()
    walkers(9).rts.army.size_variation = 0.2
    tag("UNIT", box("Scout", 9, 9))
    take = script(Move(("Biped",), (3, -4), time=0.5), Move(("Scout",), (5, 9)))
    bpy.context.scene.frame_start, bpy.context.scene.render.fps = 11, 25
    played = {frame: shapes() for frame, _ in moments(range(0, 100, 9))}
    assert len(played[0][0]) < len(played[36][0])  # the axe
    bpy.ops.rts.bake(seconds=4)
    show_bake(take)
    assert {obj.name for obj in take.baked_scene.objects} == {
        *("Ground", "Biped (baked)", "Scout (baked)", "Scout (baked):Scout")
    }
    for frame in np.random.default_rng(0).permutation(list(played)).tolist():
        go_to(frame)
        shown = members("Biped")
        assert sorted(shown) == list(range(9))
        assert max(gap(shown[row][1], played[frame][row]) for row in shown) < 1e-4
        assert gap(vertices(baked("Scout").children), played[frame][9]) < 0.01


WITHOUT_THE_ADD_ON = """
import os, sys, bpy, numpy as np
folder, frames = sys.argv[1], [float(frame) for frame in sys.argv[2:]]
bpy.ops.wm.open_mainfile(filepath=folder + "/a.blend", use_scripts=False)
assert not hasattr(bpy.types.Object, "rts")
scene, rows, pictures = bpy.context.scene, [], []
scene.render.filepath = folder + "/a.png"
for order, frame in enumerate(frames):
    scene.frame_set(scene.frame_start + int(frame), subframe=frame % 1)
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and (army := each.parent.original.get("rts_army")):
            row = 12 * (army == "Pikes") + each.persistent_id[1]
            rows.append((order, row, *each.matrix_world.translation))
    bpy.ops.render.render(write_still=True)
    pictures.append(bpy.data.images.load(scene.render.filepath).pixels[:])
np.savez(folder + "/seen.npz", rows=rows, pictures=pictures)
os._exit(0)
"""


def test_a_blender_without_the_add_on_shows_the_worlds_own_positions_and_colours_in_any_order(tmp_path):
    take, glow = battle(), bpy.data.materials.new("Glow")
    if not glow.node_tree:
        glow.use_nodes = True
    nodes = glow.node_tree.nodes
    team = fill(nodes.new("ShaderNodeAttribute"), attribute_type="INSTANCER", attribute_name="team_colour")
    glow.node_tree.links.new(team.outputs["Color"], nodes["Material Output"].inputs["Surface"])
    for name in ("Bows", "Pikes"):
        bpy.data.objects[name].data.materials.append(glow)
    bpy.ops.object.camera_add(location=(0, 0, 50))
    bpy.context.scene.camera = bpy.context.object
    world = World(exported(tmp_path))
    bpy.ops.rts.bake(seconds=8)
    show_bake(take)
    scene = take.baked_scene
    fill(scene.render, engine="CYCLES", resolution_x=48, resolution_y=48, use_motion_blur=True)
    fill(scene.cycles, samples=2, use_denoising=False)
    scene.view_settings.view_transform = "Standard"
    saved_size(tmp_path / "a.blend")
    frames = [192, 0, 20.8, 192]
    command = [sys.executable, "-c", WITHOUT_THE_ADD_ON, str(tmp_path), *map(str, frames)]
    subprocess.run(
        command, env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)}, check=True, timeout=300
    )
    rows, pictures = np.load(tmp_path / "seen.npz").values()
    for order in np.argsort(frames):
        world.run(frames[order] / 24 - world.time)
        moment, seen = world.render_state(), rows[rows[:, 0] == order]
        seen = seen[np.argsort(seen[:, 1])]
        assert seen[:, 1].tolist() == np.flatnonzero(moment.shown).tolist()
        assert np.abs(seen[:, 2:] - moment.position[moment.shown]).max() < (0.02 if order == 2 else 1e-4)
    assert not moment.shown.all()
    assert (pictures[0] == pictures[3]).all() and (pictures[0] != pictures[1]).any()
    below, above = pictures[1].reshape(2, -1, 4)[..., :3].mean(axis=1)
    assert below.argmax() == 0 and above.argmax() == 2  # red, and blue


def test_between_frames_members_go_straight_never_spin_and_keep_their_pose_and_a_teleport_is_a_step():
    ground()
    top = walkers(3)
    entry(top.rts.unit_type.abilities, name="Teleport")
    turns = (Move(("Biped",), point, time=1.5 * n) for n, point in enumerate([(-9, 1), (-9, -9), (-20, 5)]))
    script(*turns, Use(("Biped#1",), "teleport", at=(-2, -9), time=4.6))
    bpy.ops.rts.bake(seconds=5)
    seen = []
    for frame in np.arange(0, 120, 0.25):
        go_to(frame)
        seen.append(members("Biped")[1])
    matrices = np.array([matrix for matrix, _ in seen])
    position, heading = matrices[:, :3, 3], heading_of(matrices.transpose(1, 2, 0))
    steps = np.linalg.norm(np.diff(position, axis=0), axis=1)
    assert np.sort(steps)[-2] < 0.1 < 2 < steps.max() and steps.argmax() % 4 == 1
    assert np.abs(np.diff(heading)).max() > 6 and np.abs(np.diff(np.unwrap(heading))).max() < 0.2
    assert position[2:400:4] == pytest.approx((position[0:400:4] + position[4:404:4]) / 2, abs=1e-4)
    local = [(shape - matrix[:3, 3]) @ matrix[:3, :3] for matrix, shape in seen[39:42]]  # a shutter's time
    assert np.ptp(local, axis=0).max() < 1e-3
    go_to(-20), (before := members("Biped")[1][0]), go_to(500)
    assert (before == matrices[0]).all() and members("Biped")[1][0][:3, 3] == pytest.approx(
        position[-1], abs=0.1
    )


def test_rows_past_what_a_float_can_count_are_found():
    army("Host", 2)
    count, frames = 4001, 4300
    samples = ArmySamples("Long", "blue", slice(0, count), play().proxies.batches[0].poses, frames)
    samples.trajectories.position[-1, :, 0] = np.arange(count)
    samples.write(np.ones(count), 1, bpy.context.scene.collection, mark_throwaway)
    go_to(frames - 1)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    seen = [each.matrix_world[0][3] for each in instances if each.parent and "Long" in each.parent.name]
    assert count * (frames - 1) > 2**24 and seen == list(range(count))


@pytest.mark.parametrize("own_model", [False, True])
def test_the_shots_chunks_and_stumps_of_armies_are_instances_where_the_play_has_them(own_model):
    battle(projectile=box("Spear", 50, 50, (3, 0.1, 0.1)) if own_model else None)
    tag("STORE", box("Camp", 40, 9))
    fill(
        tag("FACTORY", box("Tree", 40, 3), job="CHOP_WOOD").rts,
        amount=5,
        drops_chunks=True,
        leaves=box("Stump", 70, 70),
    )
    army("Peons", 3, x=40)
    take = script(Move(("Pikes",), (0, 7), attack=True), Target(("Peons",), "Tree"))
    shot = "Spear (" if own_model else "Shot ("
    played = {
        frame: (places(shot), places("Chunk of"), places("Stump (")) for frame, _ in moments(range(0, 150, 2))
    }
    assert max(len(shots) for shots, *_ in played.values()) > 5
    assert any(len(chunks) and len(stumps) for _, chunks, stumps in played.values())
    bpy.ops.rts.bake(seconds=7)
    show_bake(take)
    assert len(take.bake.objects) == 5
    for frame, (shots, chunks, stumps) in reversed(played.items()):
        go_to(frame)
        assert places(shot) == pytest.approx(shots, abs=0.05), frame
        assert places("Chunk of") == pytest.approx(chunks, abs=1e-3), frame
        assert places("Stump (") == pytest.approx(stumps, abs=1e-3), frame


def test_arcs_pass_close_to_any_flight_and_a_plain_one_is_a_single_arc():
    random, lengths = np.random.default_rng(0), [1, 2, 3, 4, 40, 40]
    seen = np.zeros(sum(lengths), SHOT_SAMPLE)
    seen["id"], frame = np.repeat(range(6), lengths), np.concatenate([np.arange(n) + n for n in lengths])
    seen["position"] = random.normal(size=(len(seen), 3)).cumsum(axis=0)
    seen["position"][-40:] = np.column_stack([frame, 0 * frame, (frame - 60) ** 2 / 50])[-40:]
    arcs = fit_flight_arcs(seen, frame, np.ones(len(seen)), 0.01)
    arc = np.repeat(np.arange(len(arcs.id)), arcs.last - arcs.first + 1)
    age = (frame - arcs.first[arc])[:, None]
    found = arcs.position[arc] + age * (arcs.velocity[arc] + age * arcs.bend[arc])
    assert np.abs(found - seen["position"]).max() <= 0.01 and (arcs.id == 5).sum() == 1


def test_a_battles_numbers_are_few_and_near_the_camera_but_a_hand_placed_units_are_all_there():
    ground(400)
    army("Bows", 300, y=6, attack="RANGED", range=14, damage=1, cooldown=0.3).rts.army.files = 100
    army("Pikes", 300, y=-6, team="red", can_move=False).rts.army.files = 100
    fill(tag("UNIT", box("Hero", -150, 0)).rts, team="red", stance="PASSIVE")
    army("Sniper", 1, -150, 6, attack="RANGED", range=14, damage=7, cooldown=0.5)
    bpy.ops.object.camera_add(location=(40, 0, 50))
    bpy.context.scene.camera = bpy.context.object
    take = script(bake_numbers=True)
    world = play(120).world
    hits = round((world.units.full_health - world.units.health)[world.units.row["Hero"]] / 7)
    assert (world.units.full_health - world.units.health).sum() > 600
    bpy.ops.rts.bake(seconds=4)
    texts = [obj for obj in take.bake.objects if obj.type == "FONT"]
    sevens = set()
    for frame in range(97):
        go_to(frame)
        shown = [obj for obj in texts if obj.scale.x]
        sevens |= {frame for obj in shown if obj.data.body == "7" and obj.location.z < 2.5}
    assert len(texts) < 80 and len(shown) > 10
    assert hits > 1 and sum(frame - 1 not in sevens for frame in sevens) == hits
    ones = np.array([obj.location[:2] for obj in shown if obj.data.body == "1"])
    assert np.sort(np.linalg.norm(ones[:, None] - ones, axis=2))[:, 1].min() > 0.5
    assert np.median([abs(obj.location.x - 40) for obj in shown]) < 18  # of a front from -90 to 90


@pytest.mark.parametrize("kind", ["INSTANCES", "RIGS"])
@pytest.mark.parametrize("has_camera", [False, True])
def test_a_cut_to_a_member_looks_from_where_the_play_does(kind, has_camera):
    top = army("Pikes", 4)
    top.rts.army.size_variation = 0.3
    if has_camera:
        bpy.ops.object.camera_add(location=(0, 3, 3), rotation=(1, 0, 3))
        bpy.context.object.parent = top
    entry(top.rts.unit_type.abilities, name="Switch Camera")
    orders = Move(("Pikes",), (9, 3)), Use(("Pikes#2",), "switch_camera", time=0.5)
    take = script(*orders, bake_cameras=True, bake_armies=kind)
    bpy.context.scene.rts.detail.mode = "RIGS"
    ((_, outlook),) = [(frame, UnitCamera(preview).view_of("Pikes#2")) for frame, preview in moments([36])]
    bpy.ops.rts.bake(seconds=2)
    show_bake(take)
    go_to(36)
    camera = take.baked_scene.camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
    position, rotation, _ = camera.matrix_world.decompose()
    assert (position - outlook.position).length < 0.02 and abs(rotation.dot(outlook.rotation)) > 0.9999


@pytest.mark.parametrize(
    "setting", [{"hide_render": True}, {"hide_viewport": True}, {"display_type": "WIRE"}], ids=str
)
def test_a_part_shows_in_renders_and_in_the_viewport_as_on_a_real_rig(setting, tmp_path):
    top = army("Guard", 1, y=8, speed=20)
    fill(box("Hat", size=(2, 2, 0.5), z=1), parent=top, **setting)
    take = script(Move(("Guard",), (0, 0)))
    bpy.ops.object.camera_add(location=(7, 0, 1), rotation=(np.pi / 2, 0, np.pi / 2))
    scene, pictures = fill(bpy.context.scene, camera=bpy.context.object), []
    for take.bake_armies in ("RIGS", "INSTANCES"):
        bpy.ops.rts.bake(seconds=2)
        bpy.context.window.scene = take.baked_scene
        take.baked_scene.frame_set(48)
        pictures.append(render(tmp_path / "guard.png", "BLENDER_WORKBENCH"))
        bpy.context.window.scene = scene
    assert pictures[0].std() > 0.05 and np.abs(pictures[0] - pictures[1]).mean() < 0.001
    assert len(members("Guard")[0][1]) == (16 if "hide_render" in setting else 8)


def test_an_army_renders_though_its_whole_original_is_kept_out_of_renders(tmp_path):
    army("Guard", 1).hide_render = True
    bpy.ops.object.camera_add(location=(7, 0, 1), rotation=(np.pi / 2, 0, np.pi / 2))
    fill(bpy.context.scene, camera=bpy.context.object).render.film_transparent = True
    bpy.ops.rts.bake(seconds=0.1)
    assert not render(tmp_path / "authored.png", "BLENDER_WORKBENCH")[..., 3].any()
    bpy.context.window.scene = bpy.context.scene.rts.takes[0].baked_scene
    assert render(tmp_path / "baked.png", "BLENDER_WORKBENCH")[..., 3].mean() > 0.03


def test_a_small_army_can_bake_as_real_rigs_and_a_large_one_is_refused():
    ground()
    top = walkers(4)
    top.rts.army.size_variation, bpy.context.scene.rts.detail.mode = 0.2, "RIGS"
    script(Move(("Biped",), (3, -4), time=0.5), bake_armies="RIGS")
    played = {frame: shapes() for frame, _ in moments([0, 14, 30])}
    bpy.ops.rts.bake(seconds=2)
    for frame, by_row in played.items():
        go_to(frame)
        for row, shape in by_row.items():
            parts = [
                obj for obj in baked(f"Biped#{row}").children_recursive if any(obj.matrix_world.to_scale())
            ]
            assert gap(vertices(parts), shape) < 0.02
            assert parts[0]["team_colour"][:] == pytest.approx(linear_colour("blue"))
    top.rts.army.count = 501
    with pytest.raises(RuntimeError, match=r"501 members.*Set Armies to Instances"):
        bpy.ops.rts.bake(seconds=1)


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


def test_an_army_with_nothing_to_show_and_one_that_is_a_collection_instance_bake():
    spawn(tag("UNIT", empty("Ghost", location=(20, 0, 0))), 20)
    model = bpy.data.collections.new("Model")
    model.objects.link(crate := box("Crate"))
    bpy.context.scene.collection.objects.unlink(crate)
    spawn(tag("UNIT", empty("Guard", instance_type="COLLECTION", instance_collection=model)), 20)
    bpy.ops.rts.bake(seconds=0.5)
    show_bake(bpy.context.scene.rts.takes[0])
    go_to(5)
    assert len(members("Guard")) == len(meshes()) == 20


def test_each_instance_carries_its_members_number_for_nodes_and_materials():
    take = battle()
    bpy.ops.rts.bake(seconds=8)
    go_to(192)
    alive, obj = sorted(members("Pikes")), take.bake.objects["Pikes (baked)"]
    tree = NodeBuilder("Probe", lambda group: group)
    obj.modifiers.new("Probe", "NODES").node_group = tree.finish(
        tree.out("GeometryNodeRealizeInstances", {0: tree.geometry})
    )
    numbers = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes["member"].data
    assert sorted({number.value for number in numbers}) == alive and 0 < len(alive) < 12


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


def test_the_report_says_how_to_bake_an_armys_lights(capfd):
    top = army("Guard", 2)
    bpy.ops.object.light_add()
    bpy.context.object.parent = top
    take = script()
    for take.bake_armies, lights in (("INSTANCES", 0), ("RIGS", 2)):
        bpy.ops.rts.bake(seconds=0.1)
        assert sum(obj.type == "LIGHT" for obj in take.baked_scene.objects) == lights
        assert ("set Armies to Real Rigs" in capfd.readouterr().out) == (not lights)
