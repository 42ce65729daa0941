"""A bake moves and poses as the preview does, on sparse keys and on strips of the user's own actions."""

import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.hierarchy import BAKED
from bl_ext.user_default.rts_preview.bridge.blender.versions import HAS_SLOTS, curves_by_slot
from bl_ext.user_default.rts_preview.core import Move, Stop, Target, Use

from tests.blender.bridge.rig.test_posing import (
    as_an_instance,
    as_an_override,
    in_a_collection,
    lying_in_centimetres,
    under_a_scaled_parent,
)
from tests.blender.support.baking import assert_matches, curves_of, go_to, script, strips_of
from tests.blender.support.making import action, add_move, baked, bone, box, empty, entry, fill, load, tag
from tests.blender.support.rigging import biped, gait, held, prop, scene_unit_of, vertices

FILES = (
    "kaykit_barbarian.glb",
    "mesh2motion_kaiju.glb",
    "khronos_fox.glb",
    "quaternius_knight.fbx",
    "quaternius_knight.blend",
    "kenney_character/character.glb",
)
TRAVEL = {bone("body", "location", 0): [(1, 0), (7, 1), (25, 2)]}


def turning(key, angles, sign=1):
    frames = np.linspace(0, 24, len(angles))
    return {
        bone(key, "rotation_quaternion", index): [
            (f, sign * part(a / 2)) for f, a in zip(frames, angles, strict=True)
        ]
        for index, part in ((0, math.cos), (3, math.sin))
    }


def there_and_fight(name, height=2):
    """It walks, stops in the middle of a fade, runs and strikes."""
    foe = tag("UNIT", box("Foe", 0, -1.5 * height, size=(height / 2, height / 2, height * 1.1)))
    fill(foe.rts, team="red", stance="PASSIVE")
    bpy.data.objects[name].rts.stance = "PASSIVE"
    return script(
        Move((name,), (4 * height, 0), time=0.2, speed=0.3 * height),
        Stop((name,), time=0.9),
        Move((name,), (-4 * height, 0), time=1.1),
        Target((name,), "Foe", time=1.5),
    )


@pytest.mark.parametrize("file", FILES)
def test_a_real_rig_plays_its_own_actions_as_in_the_preview(file):
    tag("UNIT", *load(f"rigs/{file}"))
    (top,) = [obj for obj in bpy.context.scene.objects if obj.rts.role == "UNIT"]
    there_and_fight(top.name, scene_unit_of(top).size.height)
    assert_matches([top.name], [*range(0, 48, 2), *range(48, 100, 4)], "idle", "walk", "attack")
    tracks = strips_of(top.name)
    played = {s.action for name in tracks.keys() - {"Fades", "At Rest"} for s in tracks[name]}
    assert top.rts.unit_type.wiring["idle"].action in played and not any(BAKED in each for each in played)


@pytest.mark.parametrize(
    ("fps", "poses"), [((24, 1.001), "STRIPS"), ((60, 1), "STRIPS"), ((12, 1), "STRIPS"), ((24, 1), "KEYS")]
)
def test_fades_match_at_any_rate_whatever_each_clip_keys_and_however_it_spells_a_turn(fps, poses):
    scene = bpy.context.scene
    (scene.render.fps, scene.render.fps_base), scene.frame_start = fps, 10
    action("Idle", turning("hips", (0, 0.3, 0)) | {bone("hand", "location", 0): [(3, 0.4), (9, 0.8)]})
    gait("Walk", more=turning("hips", (0.8, 1.2, 0.8), sign=-1))
    action("Attack", {bone("chest", "location", 0): [(5, 0), (12, 1)], bone("hand", "scale", 0): [(5, 3)]})
    tag("UNIT", biped())
    there_and_fight("Biped").bake_poses = poses
    frames = np.unique(np.linspace(0, 4 * fps[0], 90).round())
    assert_matches(["Biped"], frames, "idle", "walk", "attack")
    assert ("Fades" in strips_of("Biped")) == (poses == "STRIPS")


def test_it_matches_between_frames_too():
    held("Idle"), gait("Walk")
    tag("UNIT", biped())
    there_and_fight("Biped")
    assert_matches(["Biped"], np.arange(0, 60, 0.4), "walk")


def test_a_one_frame_action_and_a_one_tick_state():
    bpy.context.scene.render.fps_base = 1.001
    action("Idle", {bone("hand", "location", 2): [(7, 0.5)]})
    gait("Walk")
    kind = tag("UNIT", biped()).rts.unit_type
    kind.wiring["attack"].action = action("Jab", {bone("hand", "location", 1): [(3, -1)]})
    for transition in kind.transitions:
        transition.fade = 0
    there_and_fight("Biped")
    assert_matches(["Biped"], range(110), "idle", "attack")


def test_a_walk_is_a_few_keys_and_one_strip_whose_action_can_be_edited():
    held("Idle")
    walk = gait("Walk", more={bone("hand", "location", 2): [(0, 0.25)]})
    add_move(tag("UNIT", biped()), (0, -24), time=1, speed=1.2)
    bpy.ops.rts.bake(seconds=25)
    assert sum(len(curve.keyframe_points) for curve in curves_of(baked("Biped"))) < 40
    tracks = strips_of("Biped")
    assert {name: [strip.name.split(".")[0] for strip in strips] for name, strips in tracks.items()} == {
        "Idle": ["Idle", "Idle"],
        "Walk": ["Walk"],
    }
    (strip,) = tracks["Walk"]
    assert strip.action == walk and (strip.repeat, strip.scale) == pytest.approx((20, 1), rel=0.05)
    assert len(strip.fcurves.find("influence").keyframe_points) <= 6
    next(iter(curves_by_slot(walk).values()))[-1].keyframe_points[0].co.y = 0.75
    walk.update_tag()
    go_to(200)
    assert baked("Biped").children[0].pose.bones["hand"].location.z == 0.75


def test_only_root_motion_and_a_mask_make_copies_and_variants_and_props_show():
    idle = held("Idle")
    gait("Walk", travel=True, more={bone("chest", "location", 0): [(0, 0), (12, 0.2), (24, 0)]})
    archer = biped()
    bow = prop("Bow", archer)
    kind = fill(
        tag("UNIT", archer).rts.unit_type, attack="RANGED", range=9, fires_on_the_move=True, cooldown=1
    )
    shoot = kind.wiring["shoot"]
    shoot.action = action(
        "Loose", {bone("hand", "location", 1): [(0, 0), (12, -1)]} | turning("foot.L", (0, 2))
    )
    entry(shoot.variants, action=action("Volley", {bone("hand", "location", 0): [(0, 0), (9, 1)]}))
    entry(shoot.props, obj=bow)
    foe = tag("UNIT", box("Foe", 6, -5, size=(1, 1, 2.2)))
    fill(foe.rts, team="red", stance="PASSIVE").unit_type.health = 1000
    script(Move(("Biped",), (0, -7), time=0.3, speed=1.2))
    assert_matches(["Biped"], range(0, 200), "shoot", "walk")
    played = {
        strip.action for name, strips in strips_of("Biped").items() if name != "Fades" for strip in strips
    }
    copies = {each.name for each in played if BAKED in each}
    assert idle in played and copies == {"Walk (in place)", "Loose (upper body)", "Volley (upper body)"}


def test_keys_on_the_top_object_on_a_child_and_on_switches():
    crate, lid = box("Crate", 7, 7), box("Lid", 0, 0, z=1)
    lid.parent, lid["open"] = crate, 2
    tag("UNIT", crate)
    wiring = crate.rts.unit_type.wiring
    hop = {("location", 0): [(1, 7)], ("location", 2): [(1, 1), (13, 2), (25, 1)]}
    wiring["walk"].action = action("Crate|Walk", hop | {("rotation_euler", 0): [(1, 0), (13, 0.5), (25, 0)]})
    action("Lid|Walk", {("location", 2): [(1, 3)], ('["open"]', 0): [(1, 5)]})
    add_move(crate, (7, 4), time=0.5, speed=2)
    assert_matches(["Crate"], range(80), "idle", "walk")
    copy = next(obj for obj in baked("Crate").children_recursive if "open" in obj)
    for frame, value in ((0, 2), (30, 5), (79, 2)):
        go_to(frame)
        assert copy["open"] == value


@pytest.mark.parametrize(
    "make", [under_a_scaled_parent, lying_in_centimetres, as_an_instance, as_an_override]
)
def test_however_a_unit_is_filed_it_is_baked_in_its_place(make, tmp_path):
    top = tag("UNIT", make(tmp_path))
    top.rts.unit_type.wiring["walk"].action = action("Sway", turning("body", (0, 1, 0)))
    add_move(top, (-5, 5), time=0.2, speed=0.5)
    name = top.name
    assert_matches([name], range(0, 40, 3), "walk")
    go_to(20)
    shown = vertices(baked(name).children_recursive)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert vertices(baked(name).children_recursive) == pytest.approx(shown, abs=1e-4)
    assert bool(bpy.context.scene.objects[name].override_library) == (make is as_an_override)


@pytest.mark.skipif(not HAS_SLOTS, reason="actions have slots from Blender 4.4 on")
@pytest.mark.parametrize("travel", [0, 2])
def test_of_two_slots_a_strip_plays_the_one_with_the_rigs_bones(travel):
    walk = action("Walk", {bone("wing", "location", 0): [(1, 5)]}, made_for="Biped")
    bag = walk.layers[0].strips[0].channelbags.new(walk.slots.new("OBJECT", "Someone Else"))
    for key, values in (("hand", (0, 1, 0)), ("root", (0, travel / 2, travel))):
        curve = bag.fcurves.new(bone(key, "location", 0)[0])
        for frame, value in zip((1, 13, 25), values, strict=True):
            curve.keyframe_points.insert(frame, value)
    tag("UNIT", biped()).rts.unit_type.wiring["walk"].action = walk
    script(Move(("Biped",), (0, -9), speed=1))
    assert_matches(["Biped"], range(0, 40, 3), "walk")
    assert (strips_of("Biped")["Walk"][0].action == walk) == (not travel)


def test_a_rig_with_drivers_and_a_starred_track_of_its_own():
    idle, _ = held("Idle"), gait("Walk")
    character = biped()
    character.pose.bones["chest"].driver_add("location", 0).driver.expression = "0.2"
    track = character.animation_data.nla_tracks.new()
    track.strips.new("Own", 1, idle)
    track.is_solo, character.animation_data.use_nla = True, False
    add_move(tag("UNIT", character), (0, -9), time=0.3, speed=1)
    assert_matches(["Biped"], range(0, 30, 3), "walk")
    assert track.is_solo


def test_a_rig_and_actions_that_are_linked_from_a_library(tmp_path):
    library = str(tmp_path / "lib.blend")
    bpy.data.libraries.write(library, {held("Idle", "arm"), action("Walk", TRAVEL), in_a_collection()})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.collections, linked.actions = ["Hero"], ["Idle", "Walk"]
    hero = tag("UNIT", empty("Hero", instance_type="COLLECTION", instance_collection=linked.collections[0]))
    for state, played in zip(("idle", "walk"), linked.actions, strict=True):
        hero.rts.unit_type.wiring[state].action = played
    add_move(hero, (0, -9), time=0.3, speed=0.5)
    assert_matches(["Hero"], range(0, 40, 3), "walk")
    assert strips_of("Hero")["Idle"][0].action.library


def test_a_teleport_is_a_jump_and_the_dead_leave():
    mage = tag("UNIT", box("Mage"))
    entry(mage.rts.unit_type.abilities, name="Teleport")
    mage.rts.unit_type.damage, mage.rts.stance = 500, "PASSIVE"
    fill(tag("UNIT", box("Foe", 9, size=(1, 1, 2.2))).rts, team="red", stance="PASSIVE")
    script(Use(("Mage",), "teleport", at=(7, 0), time=0.5), Target(("Mage",), "Foe", time=2))
    assert_matches(["Mage", "Foe"], range(0, 200, 4))
    go_to(196)
    assert baked("Foe").scale[:] == (0, 0, 0)
    places = set()
    for frame in np.arange(0, 46, 0.1):
        go_to(frame)
        places.add(round(baked("Mage").location.x, 2))
    assert places == {0, 7}


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_two_circles_have_no_spin_between_frames(mode):
    crate = tag("UNIT", fill(box("Crate", 4), rotation_mode=mode))
    corners = [(4 * math.cos(step * math.pi / 4), 4 * math.sin(step * math.pi / 4)) for step in range(1, 17)]
    script(*(Move(("Crate",), corner, time=second) for second, corner in enumerate(corners)))
    bpy.ops.rts.bake(seconds=16)
    turns, (body,) = [], baked(crate.name).children
    for half in range(2 * 384):
        go_to(half / 2)
        turns.append(body.matrix_world.to_euler().z)
    turns = np.unwrap(turns)
    assert np.abs(np.diff(turns)).max() < 0.3 and np.ptp(turns) > 3 * math.pi


def test_baked_units_stand_on_uneven_ground():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=40)
    hills = bpy.context.object
    for vertex in hills.data.vertices:
        vertex.co.z = math.sin(vertex.co.x / 3) + 0.2 * vertex.co.y
    tag("LANDSCAPE", hills)
    add_move(tag("UNIT", box("Crate", -15, -9)), (15, 9))
    bpy.ops.rts.bake(seconds=16)
    for frame in range(1, 385, 12):
        bpy.context.scene.frame_set(frame)
        x, y, z = baked("Crate").matrix_world.translation
        assert z == pytest.approx(hills.ray_cast((x, y, 50), (0, 0, -1))[1].z, abs=0.01)
    assert x == pytest.approx(15, abs=0.05)
