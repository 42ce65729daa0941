"""All that the game shows is in the bake, which renders without the add-on and survives glTF."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import assign_action
from bl_ext.user_default.rts_preview.core import Target, Use

from tests.blender.support.baking import MODULE, add_faces, go_to, moments, script
from tests.blender.support.drawn import meshes
from tests.blender.support.making import action, add_move, baked, box, entry, fill, ground, tag
from tests.blender.support.rigging import biped, gait, held, prop
from tests.snapshot import differences, snapshot


def village(own_models=False):
    """Within 8 seconds a tree falls, its chunk is fetched, a hut rises, and an archer kills."""
    ground(30)
    tag("STORE", box("Camp", -4))
    entry(bpy.context.scene.rts.stock, name="wood", amount=20)
    tree = tag("FACTORY", box("Tree", 0, 2), job="CHOP_WOOD")
    fill(tree.rts, amount=5, drops_chunks=True, leaves=box("Stump", 9, 9, (1, 1, 0.4)))
    fill(tag("FACTORY", box("Hut", 5, 3, (2, 2, 3)), job="BUILD").rts, amount=3, per_stroke=1)
    tag("UNIT", box("Peon"), box("Mason", 5))
    fill(tag("UNIT", box("Foe", 6, -6, (1, 1, 2.2))).rts, team="red", stance="PASSIVE")
    bpy.ops.rts.new_unit_type()
    bpy.data.objects["Foe"].rts.unit_type.can_move = False
    bpy.data.objects["Peon"].rts.stance = bpy.data.objects["Mason"].rts.stance = "PASSIVE"
    archer = tag("UNIT", box("Archer", -4, -6, (1, 1, 1.8)))
    bpy.ops.rts.new_unit_type()
    bow = archer.rts.unit_type
    fill(bow, attack="RANGED", range=15, damage=40, cooldown=0.5)
    if own_models:
        bow.projectile = box("Spear", 9, 11, (3, 0.1, 0.1))
        tree.rts.chunk_object = box("Plank", 9, 12, (0.5, 0.2, 0.1))
    return script(Target(("Peon",), "Tree"), Target(("Mason",), "Hut"), Target(("Archer",), "Foe"))


def sight(only=""):
    """The bounds of every mesh that can be seen, by what it is."""
    found = {}
    for drawn, shape in meshes():
        if only in drawn and np.ptp(shape, axis=0).max() > 0.01:
            name = drawn.rpartition(":")[2].split(".")[0].split(" (")[0]
            found.setdefault(name, []).append(np.r_[shape.min(axis=0), shape.max(axis=0)])
    return {name: np.sort(bounds, axis=0) for name, bounds in found.items()}


def assert_shows(expected, only=""):
    for frame in reversed(expected):
        go_to(frame)
        now = sight(only)
        assert now.keys() == expected[frame].keys(), frame
        for name, bounds in expected[frame].items():
            assert now[name] == pytest.approx(bounds, abs=0.015), (frame, name)


@pytest.mark.parametrize("own_models", [False, True])
def test_shots_chunks_stumps_and_buildings_are_as_in_the_preview_with_the_add_on_off(own_models, tmp_path):
    take, authored = village(own_models), snapshot()
    expected = {frame: sight() for frame, _ in moments(range(0, 200, 3))}
    assert {"Tree", "Foe"} <= expected[0].keys() - expected[198].keys() and len(expected[198]["Stump"]) == 2
    assert len({each["Hut"][0, 5] for each in expected.values() if "Hut" in each}) >= 3
    for name in ("Spear", "Plank") if own_models else ("Shot", "Chunk of wood"):
        assert any(len(each.get(name, ())) > own_models for each in expected.values())
    bpy.ops.rts.bake(seconds=9)
    home, bpy.context.window.scene = bpy.context.scene, take.baked_scene
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    bpy.context.window.scene = home
    bpy.ops.rts.remove_bake()
    assert not differences(authored)
    bpy.ops.preferences.addon_disable(module=MODULE)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert_shows(expected)


def test_frames_render_the_same_in_any_order_with_the_add_on_off_and_numbers_show(tmp_path):
    take = village()
    bpy.ops.object.camera_add(location=(6, -14, 3), rotation=(1.57, 0, 0))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.rts.bake(seconds=1)
    assert not any(obj.type == "FONT" for obj in take.bake.objects)
    take.bake_numbers = True
    hit = next(frame for frame, preview in moments(range(99)) if list(preview.notifications.numbers))
    bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=7)
    bpy.context.window.scene = scene = take.baked_scene
    bpy.ops.preferences.addon_disable(module=MODULE)
    fill(scene.render, engine="CYCLES", resolution_x=48, resolution_y=48, filepath=str(tmp_path / "a.png"))
    fill(scene.cycles, samples=2, use_denoising=False)

    def red(frame):
        go_to(frame)
        bpy.ops.render.render(write_still=True)
        return sum(bpy.data.images.load(scene.render.filepath).pixels[:][::4])

    seen = [red(frame) for frame in (hit + 3, hit - 1, 165, hit + 3)]
    assert seen[0] == seen[3] > 1 + max(seen[1:3])  # there is no light but the number's own


def test_switch_camera_becomes_markers_that_a_new_bake_replaces():
    scout = tag("UNIT", box("Scout"))
    for name in ("Switch Camera", "Switch Back"):
        entry(scout.rts.unit_type.abilities, name=name)
    bpy.ops.object.camera_add()
    bpy.context.scene.camera = own = bpy.context.object
    uses = Use(("Scout",), "switch_camera", time=1), Use(("Scout",), "switch_back", time=2)
    take, home = script(*uses, bake_cameras=True), bpy.context.scene
    for _ in range(2):
        bpy.ops.rts.bake(seconds=3)
        scene, through = take.baked_scene, []
        for frame in (10, 60, 36):
            scene.frame_set(frame)
            through.append(scene.camera)
        assert through[:2] == [own, own] and through[2].parent == baked("Scout")
        assert len(scene.timeline_markers) == 3 and not home.timeline_markers
    take.bake_cameras = False
    bpy.ops.rts.bake(seconds=3)
    assert scene.camera == own and not scene.timeline_markers and len(bpy.data.cameras) == 1


def test_the_sails_of_a_mill_that_is_built_go_on_turning():
    take, sails = village(), box("Sails", size=(0.1, 2, 0.1))
    sails.parent = bpy.data.objects["Hut"]
    assign_action(sails, action("Turn", {("rotation_euler", 0): [(1, 0), (201, 2)]}))
    bpy.ops.rts.bake(seconds=9)
    bpy.context.window.scene = take.baked_scene
    go_to(150)
    (copy,) = [obj for obj in take.scenery.objects if "Sails" in obj.name]
    shown = copy.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert copy != sails and shown.rotation_euler.x == pytest.approx(1.5)


def test_a_tree_sways_by_its_own_strip_until_it_is_felled():
    take, tree = village(), bpy.data.objects["Tree"]
    sway = action("Sway", {("rotation_euler", 0): [(1, 0), (11, 0.3), (21, 0)]})
    fill(tree.animation_data_create().nla_tracks.new().strips.new("Sway", 3, sway), scale=0.5, repeat=4)
    bpy.ops.rts.bake(seconds=9)
    go_to(17)
    wanted = np.array(tree.matrix_world)
    bpy.context.window.scene = take.baked_scene
    go_to(17)
    assert tree.rotation_euler.x > 0.2
    assert np.array(bpy.data.objects["Tree (baked):Tree"].matrix_world) == pytest.approx(wanted, abs=1e-4)


def test_the_torch_of_a_unit_that_has_left_goes_out():
    take = village()
    bpy.ops.object.light_add()
    bpy.context.object.parent = bpy.data.objects["Foe"]
    bpy.ops.rts.bake(seconds=9)
    (torch,) = [obj for obj in take.bake.objects if obj.type == "LIGHT"]
    for frame, is_out in ((200, True), (0, False)):
        go_to(frame)
        assert torch.hide_render == is_out


@pytest.mark.parametrize("how", ["defaults", "defaults without the add-on", "as offered"])
def test_a_take_survives_gltf(how, tmp_path):
    held("Idle"), gait("Walk")
    walker = biped()
    add_faces(walker.children[0].data)
    walker.location.y, axe = -2, prop("Axe", walker)
    entry(tag("UNIT", walker).rts.unit_type.wiring["walk"].props, obj=axe)
    take = village(own_models=True)
    add_move(walker, (3, -2), time=0.5, speed=1.2)
    bpy.ops.rts.bake(seconds=7)
    bpy.context.window.scene, expected = take.baked_scene, {}
    for frame in range(165, -1, -5):
        go_to(frame)
        expected[frame] = sight("(baked)")
    settings = take.baked_scene["glTF2ExportSettings"].to_dict() if how == "as offered" else {}
    if "without" in how:
        bpy.ops.preferences.addon_disable(module=MODULE)
        settings = {"use_active_scene": True}
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"), **settings)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert_shows(expected, "(baked)")
