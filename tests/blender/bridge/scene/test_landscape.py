"""The meshes that are tagged as Landscape become the terrain, with their roads and mud."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.scene.scenario_builder import same_level
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan

from tests.blender.support.levels import boxes, bridge_level, mesh, walker
from tests.blender.support.making import empty, exported, fill, ground, new_collection, play, problems, tag
from tests.blender.support.scattering import by_nodes, points

SQUARE = [(0, 0, 0), (8, 0, 0), (8, 8, 0), (0, 8, 0)]


def normals(terrain):
    a, b, c = terrain.vertices[terrain.triangles].transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def material(name, **settings):
    made = bpy.data.materials.new(name)
    fill(made.rts, **settings)
    return made


def test_only_an_upright_plane_stays_plain_bounds(tmp_path):
    plane, _ = ground(20), walker("Man", 0, 0)
    assert exported(tmp_path).terrain.bounds == ((-10, -10), (10, 10))
    plane.rotation_euler.z = 0.3
    assert len(exported(tmp_path).terrain.mesh.triangles) == 2


def test_mirrored_instanced_and_modified_meshes_all_face_up(tmp_path):
    walker("Man", 2, 2)
    tile = mesh("Tile", SQUARE, [range(4)])
    tile.modifiers.new("Array", "ARRAY").count = 2
    tiles = new_collection("Tiles", tile)
    mirror = empty("Mirror", instance_type="COLLECTION", instance_collection=tiles, scale=(-1, 1, 1))
    tag("LANDSCAPE", tile, mirror)
    terrain = exported(tmp_path).terrain
    assert terrain.corners == (-16, 16 + 8j) and (normals(terrain.mesh)[:, 2] > 0).all()


def test_broken_faces_and_loose_vertices_are_left_out(tmp_path):
    walker("Man", 2, 2)
    vertices = [*SQUARE, (4, 12, 1), (9, 9, 0), (1e12, 0, 0)]
    land = tag("LANDSCAPE", mesh("Land", vertices, [range(4), (3, 2, 4), (1, 5, 2)]))
    land.data.attributes["position"].data.foreach_set(
        "vector", np.ravel([*vertices[:5], [np.nan] * 3, vertices[6]])
    )
    land.data.update()
    terrain = exported(tmp_path).terrain
    assert terrain.corners == (0, 8 + 12j) and len(terrain.mesh.triangles) == 3


def test_a_landscape_past_the_limits_is_named():
    walker("Man", 2, 2)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100)
    tile = tag("LANDSCAPE", fill(bpy.context.object, name="Tile"))
    tile.location.x = 1e10
    assert any(problem.startswith("Tile: reaches further") for problem in problems())
    tile.location.x = 0
    by_nodes(points("Map", [(2 * n, 0) for n in range(200)]), tile)
    assert any(problem.startswith("Tile") and "4,000,000" in problem for problem in problems())
    with pytest.raises(RuntimeError, match="Decimate"):
        bpy.ops.rts.play()


def test_the_ground_is_built_once_for_the_scan_and_for_every_play(tmp_path):
    land = bridge_level()
    walker("Man", 0, 10), walker("Ogre", 5, 10, radius=1.1, height=3.9)
    fill(bpy.context.scene.rts, step_height=0.3, slope_limit=0.6, strict_range=True)
    scanned, before = (
        SceneScan.now(bpy.context.scene, bpy.context.view_layer).terrain()[1],
        exported(tmp_path),
    )
    for _ in range(2):
        world = play().world
        assert world.navigator.ground is scanned and world.scenario.navigation.strict_range
        bpy.ops.rts.stop()
    assert same_level(before, exported(tmp_path))
    land.location.z = 0.1
    assert not same_level(before, exported(tmp_path)) and play().world.navigator.ground is not scanned


def test_a_material_wins_over_its_object(tmp_path):
    walker("Man", 1, 1)
    land = tag("LANDSCAPE", boxes("Land", *((4 * n, 4 * n + 4, 0, 4, -1, 0) for n in range(4))))
    road = material("Road", ground="ROAD", speed_factor=2)
    for each in (material("Grass"), road, material("Dry", ground="PLAIN"), material("Lava", ground="NO_GO")):
        land.data.materials.append(each)
    land.data.polygons.foreach_set("material_index", np.arange(4).repeat(6).tolist())
    land.rts.ground = "MUD"
    assert exported(tmp_path).terrain.mesh.speeds[::12].tolist() == [0.5, 2, 1, 0]
    road.rts.speed_factor, land.rts.ground = 0, "DEFAULT"
    fill(land.material_slots[3], link="OBJECT", material=road)
    assert exported(tmp_path).terrain.mesh.speeds[::12].tolist() == [1, 1.5, 1, 1.5]


def test_scattered_tiles_have_their_materials_speed(tmp_path):
    ground(20), walker("Man", 1, 1)
    tile = tag("LANDSCAPE", mesh("Tile", SQUARE, [range(4)]))
    tile.data.materials.append(material("Road", ground="ROAD"))
    by_nodes(points("Map", [(-9, 0), (-9, -9)]), tile)
    assert sorted(exported(tmp_path).terrain.mesh.speeds) == [1] * 2 + [1.5] * 6
