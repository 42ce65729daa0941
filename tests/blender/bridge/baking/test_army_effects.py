"""The shots, chunks, damage numbers and camera cuts of a baked army."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.baking.sampling.bake_samples import SHOT_SAMPLE
from bl_ext.user_default.rts_preview.bridge.baking.writers.instanced_props import fit_flight_arcs
from bl_ext.user_default.rts_preview.bridge.playback.unit_camera import UnitCamera
from bl_ext.user_default.rts_preview.core import Move, Target, Use

from tests.blender.support.baked_armies import army, battle, show_bake
from tests.blender.support.baking import go_to, moments, script
from tests.blender.support.drawn import meshes
from tests.blender.support.making import box, entry, fill, ground, play, tag


def places(name):
    """Of all that is drawn under this name: the mean vertex of each, in an order that two lists share."""
    found = np.reshape([shape.mean(axis=0) for drawn, shape in meshes() if name in drawn], (-1, 3))
    return np.sort(found, axis=0)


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
