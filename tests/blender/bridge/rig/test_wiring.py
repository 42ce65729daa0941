"""Auto Wire, the editable machines, variants, masks, props, Audition and Rig Check."""

import json
from itertools import pairwise

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.bridge.checks.rig_check import rig_check
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan
from bl_ext.user_default.rts_preview.bridge.storage.wiring import state_names, wired_actions
from bl_ext.user_default.rts_preview.core import Target, World, load_scenario
from bl_ext.user_default.rts_preview.core.scenario.animation.states import OPTIONAL_STATES

from tests.blender.support.making import (
    action,
    add_move,
    baked,
    bone,
    box,
    play,
    problems,
    puppet,
    select,
    tag,
)
from tests.blender.support.rigging import (
    audition,
    biped,
    gait,
    held,
    posed,
    prop,
    scene_unit_of,
    slide_of,
    vertices,
)
from tests.snapshot import differences, snapshot

# The names in a file. Those with a colon are to be wired to the state before it, and the others to none.
CONVENTIONS = {
    "mixamo": "idle:Breathing Idle, walk:Standard Walk, walk_back:Walking Backwards, Start Walking, "
    "run:Fast Run, attack:Sword And Shield Slash, hit:Hit Reaction, death:Standing React Death Backward, "
    "Standing Jump, gather:Picking Up, shoot:Shooting Arrow, strafe_left:Left Strafe Walking",
    "quaternius": "idle:Idle_Loop, Crouch_Idle_Loop, walk:Walk_Loop, Walk_Formal_Loop, run:Jog_Fwd_Loop, "
    "Sprint_Loop, carry:Walk_Carry_Loop, Run_Carry, chop:TreeChopping_Loop, harvest:Farm_Harvest, "
    "hit:HitRecieve, death:Death01, attack:Sword_Attack, Sword_Attack_RM, shoot:Pistol_Shoot, "
    "Sitting_Idle_Loop",
    "kaykit": "Jump_Idle, Fishing_Bite, Fishing_Cast, Lockpicking, Chop, chop:Chopping, mine:Pickaxing, "
    "build:Hammering, Death_A_Pose, Block_Hit, cast:Spellcast_Raise, carry:Holding_A",
    "fbx": "walk:Armature|Walk, idle:Armature|Pickaxe_Idle|BaseLayer, run:Death Knight|Run",
    "sets": "Walk_B, walk:Walk_F, Walk_L, walk_back:Run_Bck, run:Run_Fwd, Wounded Walk, Hurt_Idle, "
    "idle:Idle, attack:Punching",
    "kenney": "attack-kick-left, attack:attack-melee-left, run:sprint, death:die",
    "joined": "walk:walkcycle, idle:IDLELOOP, Walk2Run, chop:CutTree",
    "by hand": "walk:walk_loop, idle:IDLE, run:Run.001, stunned:Biped_Dizzy, attack:attack-melee-right",
}


def unit():
    character = tag("UNIT", biped())
    return character, character.rts.unit_type


def wired(unit_type):
    return {state: made.name for state, made in wired_actions(unit_type).items()}


def checked(character):
    scan = SceneScan.now(bpy.context.scene, bpy.context.view_layer)
    return "\n".join(map(str, rig_check(scan, scene_unit_of(character))))


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_auto_wire_reads_each_convention(convention):
    entries = [entry.rpartition(":") for entry in CONVENTIONS[convention].split(", ")]
    for _, _, name in entries:
        held(name)
    assert wired(unit()[1]) == {state: name for state, _, name in entries if state}


def test_auto_wire_says_what_it_was_unsure_of_and_keeps_the_users_choices():
    for name in ("Survey", "Walking_A", "Walking_B", "Run"):
        gait(name)
    action("Death", {bone("wing", "location", 0): [(0, 1)]})
    _, unit_type = unit()
    assert {wire.name for wire in unit_type.wiring if wire.doubt} == {"idle", "walk"}
    assert unit_type.wiring["walk"].others == "Walking_B"
    unit_type.wiring["walk"].action, unit_type.forward = bpy.data.actions["Run"], "X"
    bpy.ops.rts.add_state(name="fish")
    held("Fishing")
    bpy.ops.rts.auto_wire()
    assert wired(unit_type) == {"idle": "Survey", "walk": "Run", "run": "Run", "fish": "Fishing"}
    assert unit_type.forward == "X" and not unit_type.wiring["walk"].doubt


@pytest.mark.parametrize("pattern", ["Armature|mixamo.com|Layer0{}", "Biped{}|mixamo.com|Layer0"])
def test_actions_without_names_are_told_apart_by_how_they_move(pattern):
    names = [pattern.format(suffix) for suffix in ("", ".001", ".002")]
    gait(names[0], step=1, frames=12, travel=True), held(names[1]), gait(names[2], travel=True)
    _, unit_type = unit()
    assert wired(unit_type) == dict(zip(("run", "idle", "walk"), names, strict=True))
    assert "Guessed" in unit_type.wiring["walk"].doubt


def test_of_two_brisk_gaits_without_names_the_slower_is_the_walk():
    gait("Action", step=1.2, frames=10), gait("Action.001", step=0.8, frames=12)
    assert wired(unit()[1]) == {"run": "Action", "walk": "Action.001"}


def test_a_walk_that_goes_along_y_sets_the_forward_axis():
    gait("Walk", step=-0.6)
    character, unit_type = unit()
    assert unit_type.forward == "Y" and slide_of(character, 1.5) < 0.03


def test_walk_and_run_are_measured_and_put_the_same_foot_down_together():
    gait("Walk"), gait("Run", step=1, frames=12, shift=0.25)
    unit()
    units = play().world.units
    walk, run = (units.type_of(0).clips[state] for state in ("walk", "run"))
    assert (walk.speed * units.scale[0], run.speed * units.scale[0]) == pytest.approx((1.2, 4), rel=0.01)
    assert (walk.phase, run.phase) == pytest.approx((0, 0.75), abs=0.01)


def worker():
    gait("Walk"), held("Idle", value=0), held("Chop", value=-0.3), held("Holding", value=0.7)
    character, unit_type = unit()
    unit_type.speed = 2.5
    for state, name in (("chop", "Axe"), ("carry", "Log")):
        unit_type.wiring[state].props.add().obj = prop(name, character)
    bpy.data.objects["Log"].hide_viewport = True
    tag("FACTORY", box("Tree", 0, -2)).rts.amount = 5
    tag("STORE", box("Barn", 0, 5))
    return character


def props_shown(objects):
    props = {name: obj for name in ("Axe", "Log") for obj in objects if name in obj.name}
    return {
        name for name, obj in props.items() if obj.visible_get() and np.ptp(vertices([obj]), axis=0).any()
    }


def test_the_axe_shows_while_chopping_and_the_log_is_carried_over_walking_legs_in_preview_and_bake():
    character, seen, shown = worker(), {}, {}
    preview = play()
    preview.give(Target(("Biped",), "Tree"))
    for frame in range(5, 150, 4):
        bpy.ops.rts.step(ticks=5)
        objects = puppet("Biped").objects
        shown[frame] = vertices(sorted(objects, key=lambda obj: obj.name))
        feet, hand = posed(character, "foot.L").location.y, posed(character, "hand").location.z
        seen.setdefault(preview.world.unit("Biped").state, []).append((props_shown(objects), feet, hand))
    for state, wanted in (("chop", {"Axe"}), ("carry", {"Log"}), ("idle", set())):
        assert seen[state][-1][0] == wanted
    _, feet, hand = zip(*seen["carry"][2:], strict=True)
    assert np.ptp(feet) > 0.3 and hand == pytest.approx([0.7] * len(hand))
    bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=6.5)
    for frame, points in shown.items():
        bpy.context.scene.frame_set(frame)
        objects = sorted(baked("Biped").children_recursive, key=lambda obj: obj.name)
        assert vertices(objects) == pytest.approx(points, abs=2e-3)  # keys may err by 0.1% of a height


def test_a_duplicate_shows_its_own_copy_of_a_renamed_prop():
    character = worker()
    bpy.data.objects["Log"].hide_viewport = False
    select(character, *character.children)
    bpy.ops.object.duplicate()
    bpy.data.objects["Axe"].name = "Hatchet"
    twin = bpy.data.objects["Biped.001"]
    for state, wanted in (("chop", {"Axe"}), ("idle", set())):
        audition(twin, state, 2)
        assert props_shown(puppet(twin.name).objects) == wanted


def test_the_user_can_say_where_the_upper_body_begins():
    character = worker()
    character.rts.unit_type.upper_body = "chest"
    audition(character, "carry", 20)
    assert posed(character, "hand").location.z == 0


@pytest.mark.parametrize(
    ("marker", "hit", "ticks"), [(6, 0.9, 8), (None, 0.9, 27), (None, 0.5, 15), (24, 0.5, 30)]
)
def test_the_resource_lands_on_the_marker_or_else_where_the_user_says(marker, hit, ticks):
    wire = worker().rts.unit_type.wiring["chop"]
    wire.hit = hit
    if marker:
        wire.action.pose_markers.new("Hit").frame = marker
    world = play().world
    world.give(Target(("Biped",), "Tree"))
    states = []
    while not any(event.kind == "cut" for event in world.events):
        world.step()
        states.append(world.unit("Biped").state)
        assert world.tick < 200
    assert world.tick - 1 - states.index("chop") == ticks


def test_an_edited_action_shows_at_once_while_paused_and_a_moved_marker_with_the_next_tick():
    character = worker()
    idle, chop = bpy.data.actions["Idle"], bpy.data.actions["Chop"]
    world = play(3).world
    (curve,) = next(iter(curves_by_slot(idle).values()))
    for key in curve.keyframe_points:
        key.co.y = 0.25
    bpy.ops.rts.step(ticks=0)
    assert posed(character, "hand").location.z == 0.25
    chop.pose_markers.new("hit").frame = 6
    bpy.ops.rts.step()
    assert world.units.type_of(0).clips["chop"].hit == 0.25


def test_an_edited_walk_is_measured_again():
    character = worker()
    preview = audition(character, "walk", 10)
    before = preview.driver.speed
    for curve in next(iter(curves_by_slot(bpy.data.actions["Walk"]).values())):
        for key in curve.keyframe_points:
            key.co.y *= 2
    bpy.ops.rts.step()
    assert preview.driver.speed == pytest.approx(2 * before, rel=0.02)


def with_a_fidget():
    held("Idle", value=0)
    character, unit_type = unit()
    bpy.ops.rts.add_state(name="yawn")
    wire, into = unit_type.wiring["yawn"], unit_type.transitions[-1]
    wire.action, wire.playback = held("Stretch", value=1), "ONCE"
    into.source, into.when, into.use_exit_time, into.exit_time = "idle", set(), True, 2
    bpy.ops.rts.add_transition()
    unit_type.transitions[-1].use_exit_time = True
    return character, unit_type


def test_a_state_of_the_users_own_plays_is_renamed_survives_saving_and_runs_the_same_outside(tmp_path):
    _, unit_type = with_a_fidget()
    unit_type.wiring["idle"].variants.add().action = held("Look", value=0.2, frames=10)
    unit_type.wiring["yawn"].title = "bored"
    unit_type.wiring["bored"].title = "Walk"  # which is taken
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.data.orphans_purge(do_recursive=True)
    bpy.ops.rts.export_scenario(filepath=str(tmp_path / "a.json"))
    inside, outside, hands = play().world, World(load_scenario(tmp_path / "a.json")), {}
    for _ in range(300):
        bpy.ops.rts.step()
        outside.step()
        assert inside.state_hash() == outside.state_hash()
        height = round(puppet("Biped").objects[0].pose.bones["hand"].location.z, 4)
        hands.setdefault(inside.unit("Biped").state, set()).add(height)
    assert set(hands) == {"idle", "bored"} and {0, 0.2} <= hands["idle"] and 1 in hands["bored"]


def test_the_usual_machines_add_nothing_to_a_scenario_and_a_state_goes_with_its_transitions(tmp_path):
    _, unit_type = with_a_fidget()
    bpy.ops.rts.remove_state()
    assert "yawn" not in state_names(unit_type)
    bpy.ops.rts.export_scenario(filepath=str(tmp_path / "a.json"))
    (exported,) = json.loads((tmp_path / "a.json").read_text())["unit_types"].values()
    assert not exported.get("states") and "transitions" not in exported


@pytest.mark.parametrize(("name", "said"), [("Walk", "has this state already"), (" ", "has no name")])
def test_a_state_needs_a_name_of_its_own(name, said):
    unit()
    with pytest.raises(RuntimeError, match=said):
        bpy.ops.rts.add_state(name=name)


def test_a_transition_that_cannot_work_is_named_and_skipped():
    _, unit_type = with_a_fidget()
    unit_type.transitions[-1].target = "death"
    unit_type.transitions[-2].target = "yawm"
    said = "\n".join(problems())
    assert "leads from Main into Status Effects" in said and 'The nearest is "yawn"' in said
    assert play(90).world.unit("Biped").state == "idle"


def test_audition_tries_states_and_transitions_on_one_rig_and_leaves_no_trace():
    character, unit_type = with_a_fidget()
    unit_type.wiring["death"].action = held("Fall", value=-1)
    tag("UNIT", box("Foe", 1.2)).rts.team = "red"
    for state in OPTIONAL_STATES:
        unit_type.wiring[state].action = gait(state)
    select(character)
    authored = snapshot()
    for state in state_names(unit_type):
        preview = audition(character, state, 75 if state == "yawn" else 5)
        assert state == "yawn" or preview.driver.state_name(0) == state
    assert len(preview.proxies.puppets) == 1 and bpy.data.objects["Foe"].visible_get()
    audition(character, "death", 200)
    assert posed(character, "hand").location.z == -1
    bpy.ops.rts.audition(transition=len(unit_type.transitions) - 1)
    states = []
    for _ in range(200):
        bpy.ops.rts.step()
        states.append(preview.driver.state_name(0))
    assert ("yawn", "idle") in pairwise(states)
    with pytest.raises(RuntimeError, match='The nearest is "walk"'):
        bpy.ops.rts.audition(state="wakl")
    bpy.ops.rts.stop()
    assert not differences(authored) and not bpy.context.scene.rts.takes


def test_rig_check_has_only_missing_states_for_a_sound_rig():
    gait("Walk"), gait("Run", step=1, frames=16), held("Idle")
    lines = checked(unit()[0]).splitlines()
    assert all("there is no action for" in line for line in lines)
    assert any("Carry, so Walk shows" in line for line in lines)
    assert bpy.ops.rts.rig_check() == {"FINISHED"}


def test_rig_check_lists_each_fault_with_its_remedy():
    gait("Walk", step=0.2)
    action("Idle", {bone("hand", "location", 2): [(0, 0), (24, 0.5)]})
    action("Attack", {bone("root", "location", 1): [(0, 0), (24, -1)]})
    character, unit_type = unit()
    unit_type.wiring["mine"].action = action("Flap", {bone("wing", "location", 0): [(0, 1)]})
    unit_type.wiring["run"].action = held("Skate")
    unit_type.speed = 2.5
    unit_type.wiring["chop"].props.add().obj = box("Stray", 5, size=(3, 3, 3))
    said = checked(character)
    for wanted in (
        "Idle pops when it loops: its ends are 25% of the unit's height apart. Copy",
        "Attack drifts by 50% of the unit's height, and then snaps back. Set",
        "Flap, wired to Mine, moves nothing on this rig. Wire",
        "no foot is planted in Skate",
        "times its own rate. Set Speed to about 0.4",
        "Stray, a prop of Chop, is not part of it",
    ):
        assert wanted in said
    unit_type.wiring["attack"].root_motion, unit_type.wiring["walk"].stride_speed = "REMOVE", 2.5
    said = checked(character)
    assert "drifts" not in said and "the planted foot in Walk slides at 8" in said


def test_each_variant_of_a_walk_keeps_its_feet_planted():
    gait("Walk")
    character, unit_type = unit()
    unit_type.wiring["walk"].variants.add().action = gait("Stride", step=1)
    add_move(character, (0, -50), speed=1)
    shown = set()
    for bpy.context.scene.rts.seed in range(6):
        shown.add(int(play(20).render_state.layers.variant[0, 0]))
        bpy.ops.rts.stop()
        assert slide_of(character, 1) < 0.03
    assert shown == {0, 1}


def test_a_switch_that_keeps_every_action_from_showing_is_named():
    gait("Walk")
    character, _ = unit()
    assert "no action shows" not in checked(character)
    character.data.pose_position = "REST"
    assert any("is in Rest Position" in text for text in problems())
    character.data.pose_position = "POSE"
    character.children[0].modifiers[0].show_viewport = False
    assert "the Armature modifier of Biped Skin is off" in checked(character)
