"""Armies bake to instances that show what the play showed, in a file that needs no add-on."""

import os
import subprocess
import sys

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.armies.team_colours import linear_colour
from bl_ext.user_default.rts_preview.bridge.baking.sampling.army_samples import ArmySamples
from bl_ext.user_default.rts_preview.bridge.stage.node_builder import NodeBuilder
from bl_ext.user_default.rts_preview.bridge.stage.stage import mark_throwaway
from bl_ext.user_default.rts_preview.core import Move, Use, World

from tests.blender.support.armies import gap, render, shapes, spawn
from tests.blender.support.baked_armies import army, battle, members, saved_size, show_bake, walkers
from tests.blender.support.baking import go_to, moments, script
from tests.blender.support.drawn import meshes
from tests.blender.support.making import baked, box, empty, entry, exported, fill, ground, play, tag
from tests.blender.support.rigging import vertices


def heading_of(matrix):
    return np.arctan2(matrix[1, 0], matrix[0, 0])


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


def test_the_report_says_how_to_bake_an_armys_lights(capfd):
    top = army("Guard", 2)
    bpy.ops.object.light_add()
    bpy.context.object.parent = top
    take = script()
    for take.bake_armies, lights in (("INSTANCES", 0), ("RIGS", 2)):
        bpy.ops.rts.bake(seconds=0.1)
        assert sum(obj.type == "LIGHT" for obj in take.baked_scene.objects) == lights
        assert ("set Armies to Real Rigs" in capfd.readouterr().out) == (not lights)
