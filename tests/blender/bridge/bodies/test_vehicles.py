"""A model's body is guessed, and its hull, wheels and turret move alike in play and in a bake."""

import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.core import World
from mathutils import Vector

from tests.blender.support.baking import assert_matches, go_to
from tests.blender.support.making import (
    action,
    add_move,
    baked,
    bone,
    box,
    exported,
    fill,
    load,
    play,
    points,
    problems,
    puppet,
    rig,
    select,
    tag,
)
from tests.blender.support.vehicles import WHEEL_RADIUS, assemble, car, slope, tank

BUILDS = [("children", 1), ("applied", 0.02), ("bones", 40)]


def copy_of(unit, part):
    return next(obj for obj in puppet(unit.name).objects if obj.name.partition(":")[2] == part.name)


def kind_of(unit, folder):
    return exported(folder).unit_types[unit.rts.unit_type.name]


@pytest.mark.parametrize(
    ("file", "locomotion", "length", "has_a_turret"),
    [
        ("tank", "tracks", 14.7, True),
        ("suv", "wheels", 4.2, False),
        ("dragon", "air", 0, False),
        ("shark", "water", 15.8, False),
        ("wolf", "legs", 10, False),
    ],
)
def test_the_bodies_of_real_models_are_guessed(tmp_path, file, locomotion, length, has_a_turret):
    tag("UNIT", *load(f"rigs/quaternius_{file}.fbx"))
    (kind,) = exported(tmp_path).unit_types.values()
    assert (kind.locomotion, bool(kind.turret_turn_rate)) == (locomotion, has_a_turret)
    assert (kind.length or 0) == pytest.approx(length, rel=0.02)


@pytest.mark.parametrize(
    ("name", "size", "locomotion"),
    [
        ("Model", (1, 1, 2), "LEGS"),
        ("Model", (3, 5, 1.5), "TRACKS"),
        ("Horse", (1, 3, 1.5), "LEGS"),
        ("Fishing Boat", (2, 6, 1.5), "WATER"),
        ("Drone", (1, 1, 0.3), "AIR"),
    ],
)
def test_a_plain_mesh_goes_by_its_name_and_proportions(name, size, locomotion):
    kind = tag("UNIT", box(name, size=size)).rts.unit_type
    assert kind.locomotion == locomotion
    kind.locomotion = "WHEELS"
    bpy.ops.rts.auto_wire()
    assert kind.locomotion == "WHEELS"


def test_a_vehicle_that_lies_along_x_drives_along_it(tmp_path):
    parts = car()
    select(*parts)
    bpy.ops.transform.rotate(value=math.pi / 2, orient_axis="Z")
    unit = assemble(parts, "applied")
    assert "X" in unit.rts.unit_type.forward
    assert (kind_of(unit, tmp_path).locomotion, kind_of(unit, tmp_path).length) == ("wheels", 4)


@pytest.mark.parametrize(("build", "size"), BUILDS)
def test_wheels_roll_without_slipping_on_a_slope(build, size):
    slope(20, 200 * size)
    parts = car()
    unit = assemble(parts, build, size, turn=math.radians(60))
    assert unit.rts.unit_type.locomotion == "WHEELS" and problems() == []
    add_move(unit, (17 * size, -10 * size))
    preview = play(40)
    for part in parts[1:]:
        before = points([copy_of(unit, part)])
        preview.advance(1)
        preview.show()
        after = points([copy_of(unit, part)])
        gaps = ((before + after) / 2) @ (-math.sin(math.radians(20)), 0, math.cos(math.radians(20)))
        steps, driven = np.linalg.norm(after - before, axis=1), np.linalg.norm((after - before).mean(axis=0))
        assert abs(gaps.min()) < 0.05 * WHEEL_RADIUS * size
        assert steps[gaps.argmin()] < 0.3 * driven and steps[gaps.argmax()] > 1.8 * driven


@pytest.mark.parametrize("poses", ["STRIPS", "KEYS"])
def test_a_bake_has_the_wheels_of_the_play_in_place_of_a_clips(poses):
    slope(15)
    parts = car("Wheel")
    parts[1].animation_data_create()
    action("Wheel|Walk", {("rotation_euler", 0): [(1, 0), (25, math.tau)]}, "Wheel")
    unit = assemble(parts, "children")
    assert unit.rts.unit_type.wiring["walk"].action
    add_move(unit, (5, -6))
    fill(bpy.context.scene.rts.takes[0], bake_poses=poses)
    assert_matches([unit.name], [0, 3, 10.5, 24, 50, 71])


def test_a_seek_finds_the_wheels_where_they_were():
    unit = assemble(car(), "children")
    add_move(unit, (8, -12))
    play(75)
    first = points(puppet(unit.name).objects)
    bpy.ops.rts.step(ticks=40)
    bpy.ops.rts.seek(seconds=2.5)
    assert np.allclose(points(puppet(unit.name).objects), first, atol=1e-5)


def test_gltf_has_the_tilt_and_the_wheels(tmp_path):
    slope(15)
    unit = assemble(car(), "children")
    add_move(unit, (5, -6))
    bpy.ops.rts.bake(seconds=2)
    go_to(30)
    wanted = points(baked(unit.name).children_recursive)
    bpy.ops.rts.export_take(filepath=str(tmp_path / "take.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "take.glb"))
    bpy.context.scene.frame_set(round(bpy.data.actions[0].frame_range[0]) + 30)
    found = points(bpy.context.scene.objects)
    assert np.linalg.norm(wanted[:, None] - found, axis=2).min(axis=1).max() < 0.01


@pytest.mark.parametrize(("build", "size"), BUILDS)
def test_a_gun_points_at_its_target_from_a_hull_on_a_slope(build, size):
    slope(15, 200 * size)
    parts = tank()
    unit = assemble(parts, build, size)
    target = tag("UNIT", box("Target", 14 * size, 5 * size, np.multiply((1, 1, 2), size), 3.75 * size))
    target.rts.team = "red"
    fill(target.rts.unit_type, can_move=False, damage=0, health=1e5)
    preview = play(90)
    barrel = points([copy_of(unit, parts[2])])
    direction = np.linalg.svd(barrel - barrel.mean(axis=0))[2][0]
    wanted = Vector(target.location[:] - barrel.mean(axis=0)).normalized()
    assert abs(direction @ wanted) > math.cos(math.radians(5))
    assert (barrel.mean(axis=0) - points([copy_of(unit, parts[1])]).mean(axis=0)) @ wanted > 2 * size
    assert preview.world.unit(unit.name).heading == pytest.approx(-math.pi / 2, abs=1e-3)
    bpy.ops.rts.stop()
    assert_matches([unit.name], [0, 12, 30])


def test_instances_tilt_and_long_ones_stand_clear_of_each_other(tmp_path):
    slope(20)
    unit = assemble(car(), "children")
    unit.rts.army.count, bpy.context.scene.rts.detail.mode = 6, "INSTANCES"
    ranks = np.unique(World(exported(tmp_path)).units.position[:, 1].round(2))
    assert np.diff(ranks).min() > 4

    def assert_tilted():
        shown = [
            each.matrix_world.copy()
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.is_instance
        ]
        ups = np.array([matrix.col[2].xyz.normalized() for matrix in shown])
        assert len(ups) >= 6 and np.allclose(
            ups, (-math.sin(math.radians(20)), 0, math.cos(math.radians(20))), atol=1e-3
        )

    play(1)
    assert_tilted()
    bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=0.3)
    go_to(2)
    assert_tilted()


def test_a_click_finds_the_nose_of_a_long_instance_and_a_flyer_aloft():
    long, flyer = tag("UNIT", box("Model", size=(1, 6, 1))), tag("UNIT", box("Drone", 10, size=(1, 1, 0.3)))
    bpy.context.scene.rts.detail.mode = "INSTANCES"
    preview = play(60)

    def picked(origin, direction):
        row = Raycaster(preview, Ray(Vector(origin), Vector(direction))).unit(np.zeros(2))
        return row if row is None else preview.world.units.ids[row]

    altitude = preview.world.unit(flyer.name).position[2]
    assert (picked((0, -2.7, 20), (0, 0, -1)), picked((2.7, 0, 20), (0, 0, -1))) == (long.name, None)
    assert (picked((10, -20, altitude), (0, 1, 0)), picked((10, -20, 0.1), (0, 1, 0))) == (flyer.name, None)


def test_a_flyer_clears_a_tree_that_is_taller_than_its_altitude(tmp_path):
    flyer = tag("UNIT", box("Drone", -15, size=(1, 1, 0.3)))
    tag("FACTORY", box("Tree", size=(4, 4, 6)), job="CHOP_WOOD")
    add_move(flyer, (15, 0))
    world = World(exported(tmp_path))
    world.run_until(lambda: world.unit("Drone").position[0] > 0, 30)
    assert world.unit("Drone").position[2] > 6


def test_a_bird_hovers_by_its_flight_and_not_by_the_idle_of_its_perch():
    bird = rig("Model")
    flight = action("Flying", {bone("body", "location", 1): [(1, 0), (12, 0.6), (24, 0)]})
    action("Idle", {bone("body", "location", 1): [(1, 0), (12, 0.02), (24, 0)]})
    kind = tag("UNIT", bird).rts.unit_type
    assert (kind.locomotion, kind.wiring["walk"].action, kind.wiring["idle"].action) == (
        "AIR",
        flight,
        flight,
    )


def test_a_tower_turns_only_its_head():
    parts = [box("Tower", size=(2, 2, 5)), box("Head", size=(1, 2, 1), z=5)]
    unit = assemble(parts, "applied")
    fill(unit.rts.unit_type, can_move=False, attack="RANGED", range=20)
    fill(tag("UNIT", box("Target", 8, -8)).rts, team="red", stance="PASSIVE")
    before = [points([part]) for part in parts]
    play(20)
    tower, head = (points([copy_of(unit, part)]) for part in parts)
    along = np.linalg.svd(head - head.mean(axis=0))[2][0]
    assert np.allclose(tower, before[0], atol=1e-5) and along[0] / along[1] == pytest.approx(-1, abs=0.1)


def test_godot_gets_the_body(tmp_path):
    slope(0)
    assemble(tank(), "children")
    bpy.ops.rts.export_godot(directory=str(tmp_path))
    stats = (tmp_path / "units" / "Model.stats.tres").read_text()
    assert all(line in stats for line in ('locomotion = "tracks"', "length = 5.0", "turret_turn_rate = 1.57"))
