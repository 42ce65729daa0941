"""Export Take, the navigation mesh as an object, and exporting to a Godot project again."""

import json
import struct

import bmesh
import bpy
import numpy as np
import pytest

from tests.blender.support.gatehouse import WALKWAY, gatehouse
from tests.blender.support.levels import boxes, walker
from tests.blender.support.making import (
    action,
    add_move,
    baked,
    bone,
    box,
    exported,
    ground,
    points,
    rig,
    tag,
)
from tests.snapshot import differences, snapshot


def walking_unit():
    ground(30)
    top = rig("Scout")
    action("Walk", {bone("body", "location", 0): [(0, 0), (12, 0.5), (24, 0)]})
    action("Idle", {bone("body", "location", 0): [(0, 0), (24, 0)]})
    tag("UNIT", top).rts.team = 'röd "1"'
    add_move(top, (8, 3))
    bpy.context.scene.rts.takes[0].bake_seconds = 1
    return top


def document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_take_comes_back_as_one_animation_with_its_tags_in_words(suffix, tmp_path):
    walking_unit()
    bpy.ops.rts.bake()
    bpy.context.scene.frame_set(19)
    expected, before = points(baked("Scout").children_recursive), snapshot()
    path = tmp_path / f"take.{suffix}"
    assert bpy.ops.rts.export_take(filepath=str(path)) == {"FINISHED"}
    assert np.allclose(points(baked("Scout").children_recursive), expected)
    assert not [
        key for key in differences(before) if "(baked)" not in key
    ]  # those follow the last scene updated
    bpy.ops.wm.read_homefile(use_empty=True)
    if suffix == "glb":
        assert len(document(path)["animations"]) == 1
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        assert path.read_bytes().count(b"\x00\x01AnimStack") == 1
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    bpy.context.scene.frame_set(19)
    found = points([obj for obj in bpy.data.objects if "Skin" in obj.name])
    assert np.linalg.norm(found[:, None] - expected, axis=2).min(axis=0).max() < 0.01
    assert bpy.data.objects["Ground"]["rts_role"] == "landscape"
    assert (baked("Scout")["rts_role"], baked("Scout")["rts_team"]) == ("unit", 'röd "1"')


def test_an_army_goes_as_rigs_or_is_refused_with_the_number_that_fits(tmp_path):
    top, path = walking_unit(), tmp_path / "take.glb"
    top.rts.army.count = 3
    bpy.ops.rts.bake()
    before = snapshot()
    bpy.ops.rts.export_take(filepath=str(path))
    assert not differences(before)
    units = {node.get("extras", {}).get("rts_unit") for node in document(path)["nodes"]}
    assert units == {None, "Scout#0", "Scout#1", "Scout#2"}
    top.rts.army.count, written = 600, path.read_bytes()
    with pytest.raises(RuntimeError, match="600 members, and 500 fit"):
        bpy.ops.rts.export_take(filepath=str(path))
    with pytest.raises(RuntimeError, match="neither"):
        bpy.ops.rts.export_take(filepath=str(tmp_path / "take.blend"))
    assert path.read_bytes() == written and list(tmp_path.iterdir()) == [path]


def test_blenders_own_gltf_export_and_the_scenario_have_words(tmp_path):
    walking_unit()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"), export_extras=True, export_animations=False)
    extras = {node["name"]: node.get("extras") for node in document(tmp_path / "a.glb")["nodes"]}
    assert extras["Ground"] == {"rts_role": "landscape", "rts_click_layer": "block"}
    (kind,) = exported(tmp_path).unit_types.values()
    assert kind.clips["walk"].action == "Walk"


def area_joined_to_the_ground(z):
    """Make the navigation mesh, and measure its faces at this height that shared edges lead to."""
    bpy.ops.rts.add_navigation_mesh()
    mesh = bmesh.new()
    mesh.from_mesh(bpy.data.objects["Navigation Mesh"].data)
    assert all(len(edge.link_faces) <= 2 for edge in mesh.edges)
    reached = [max(mesh.faces, key=lambda face: face.calc_center_median().y)]
    for face in reached:
        reached += {other for edge in face.edges for other in edge.link_faces}.difference(reached)
    return sum(face.calc_area() for face in reached if abs(face.calc_center_median().z - z) < 0.01)


def test_the_navigation_mesh_of_two_floors_is_one_piece():
    gatehouse()
    assert area_joined_to_the_ground(WALKWAY) == pytest.approx((24 - 0.9) * (4 - 0.9), rel=0.05)


def test_stairs_join_three_floors_where_a_layers_mesh_covers_only_a_part():
    parts = [(-20, 20, -20, 20, -1, 0), (-15, 15, -4, 4, 3.7, 4), (-15, -5, -4, 4, 7.7, 8)]
    parts += [(10, 14, -4.5 - step / 2, -4 - step / 2, 0, 3.75 - step / 4) for step in range(15)]
    parts += [(-5 + step / 2, -4.5 + step / 2, 1, 4, 4, 7.75 - step / 4) for step in range(15)]
    tag("LANDSCAPE", boxes("Level", *parts)).rotation_euler.z = 0.4
    walker("Guard", 0, -15)
    assert area_joined_to_the_ground(8) == pytest.approx((10 - 0.9) * (8 - 0.9), rel=0.05)


def test_exporting_again_updates_its_own_files_and_keeps_the_users(tmp_path):
    top = walking_unit()
    top.rts.unit_type.name = "Scout"
    (tmp_path / "project.godot").write_text("mine")
    before = snapshot()
    bpy.ops.rts.export_godot(directory=str(tmp_path))
    assert not differences(before)
    (tmp_path / "unit.gd").write_text("edited")
    (tmp_path / "units/Scout.tscn").unlink()
    top.rts.unit_type.health = 77
    tag("OBSTACLE", box("Rock", 5, 5))
    for _ in range(2):
        bpy.ops.rts.export_godot(directory=str(tmp_path))
    assert [(tmp_path / name).read_text() for name in ("project.godot", "unit.gd")] == ["mine", "edited"]
    assert "metadata/health = 77.0" in (tmp_path / "units/Scout.stats.tres").read_text()
    assert "Rock" in (tmp_path / "level.tscn").read_text("utf-8") and (tmp_path / "units/Scout.tscn").exists()
    assert "- project.godot\n- unit.gd\n" in (tmp_path / "export_report.md").read_text("utf-8")
    with pytest.raises(RuntimeError, match="is a file"):
        bpy.ops.rts.export_godot(directory=str(tmp_path / "unit.gd"))
