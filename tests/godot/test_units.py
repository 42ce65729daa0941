"""Godot's AnimationTree against our own animator, for the same run of conditions."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.exporting.godot.names import SafeNames
from bl_ext.user_default.rts_preview.bridge.rig.scratch_rig import open_scratch_rig
from bl_ext.user_default.rts_preview.bridge.scene.scenario_builder import ScenarioBuilder
from bl_ext.user_default.rts_preview.bridge.scene.scene_scan import SceneScan
from bl_ext.user_default.rts_preview.core import World
from bl_ext.user_default.rts_preview.core.animation.animator import Animator
from bl_ext.user_default.rts_preview.core.scenario.animation.conditions import CONDITIONS, bits

from tests.blender.support.making import action, bone, entry, load, select, tag
from tests.blender.support.rigging import biped, gait, held, prop

RIGS = [
    "kaykit_barbarian.glb",
    "mesh2motion_kaiju.glb",
    "khronos_fox.glb",
    "quaternius_knight.fbx",
    "kenney_character/character.glb",
]
FADE = 9  # ticks after a change, in which the poses are not compared
# Ticks, the conditions that hold, and the state that the game asks for.
STUN_IN_MID_SWING = [
    (14, "", ""),
    (25, "moving", ""),
    (20, "moving running", ""),
    (12, "fighting working", "attack"),
    (20, "fighting stunned", ""),
    (45, "fighting working", "attack"),
    (2, "moving", ""),
    (2, "moving flinching", ""),
    (14, "working", "skill"),
    (12, "", ""),
    (40, "dead", ""),
]


class ScriptedAnimator(Animator):
    """The game's animator, with conditions that are given."""

    def play(self, tick, conditions, asked):
        self.conditions, row = conditions, np.array([0])
        is_new = asked and (not self._units.stroking[0] or self.stroke_name(0) != asked)
        if is_new or (asked and tick >= self._units.stroke_ends[0] and asked != "skill"):
            self.begin_stroke(row, asked, tick)
        self._units.stroking[0] = bool(asked)
        self.speed = 0.0
        if "moving" in conditions:
            gait = self.names.index("run" if "running" in conditions else "walk")
            self.speed = float(self._gaits.natural_speed(row, gait)[0])
        self.step(tick)

    def _read_facts(self, _tick):
        self._gaits.moving[:], self._gaits.running[:] = (c in self.conditions for c in ("moving", "running"))
        return np.array([self.speed]), self._sensor.requested_states() | bits(self.conditions)


def bones_of(rig):
    objects = [obj.evaluated_get(rig.view_layer.depsgraph) for obj in rig.puppet.objects if obj.pose]
    if not objects:  # its clips move objects
        parts = (obj.evaluated_get(rig.view_layer.depsgraph) for obj in rig.puppet.objects)
        return {obj.name.partition(":")[2]: np.array(obj.matrix_world)[:3, 3] for obj in parts}
    return {each.name: np.array(obj.matrix_world @ each.head) for obj in objects for each in obj.pose.bones}


def ours(top, script):
    """Returns the question for Godot, what each tick should show, the last pose's box, and the height."""
    scan = SceneScan(
        bpy.context.scene,
        bpy.context.view_layer,
        SceneScan.now(bpy.context.scene, bpy.context.view_layer).hierarchy.members(top),
    )
    builder, (unit,) = ScenarioBuilder(scan), scan.scene_units
    animator = ScriptedAnimator(World(builder.scenario).units, np.random.default_rng(1))
    table, asks, expected, changed = builder.clip_tables[top.name], [], [], 0
    with open_scratch_rig(unit.parts, unit.size.frame(unit.unit_type)) as rig:
        for ticks, words, asked in script:
            changed = len(asks)
            for _ in range(ticks):
                tick = len(asks) + 1
                animator.play(tick, words.split(), asked)
                conditions = {name: name in words.split() for name in CONDITIONS} | {"asked": asked}
                asks.append({"conditions": conditions, "speed": animator.speed})
                states, joints = list(animator.reading(0, tick).active), None
                changed = tick if expected and states != expected[-1][0] else changed
                if tick > changed + FADE:
                    rig.puppet.pose(table.channels, table.poses(animator.layers(tick))[0])
                    rig.view_layer.update()
                    joints = bones_of(rig)
                expected.append((states, joints))
        points = rig._points([rig.puppet.objects[part] for part in table.channels.props])
    box = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
    return {"phase": float(animator._phase[0]), "ticks": asks}, expected, box, unit.size.height


def assert_plays_alike(seen, expected, height):
    assert [tick["states"] for tick in seen] == [states for states, _ in expected]
    compared, wrong = 0, {}
    for number, (tick, (states, joints)) in enumerate(zip(seen, expected, strict=True)):
        compared += bool(joints)
        for name, place in (joints or {}).items():
            if (error := np.linalg.norm(tick["bones"][SafeNames().new(name)] - place) / height) > 0.01:
                wrong.setdefault(" ".join(states), f"{name} is off by {error:.3f} at tick {number}")
    assert compared > len(seen) / 4
    assert not wrong, str(wrong)


def test_the_shared_rigs_go_through_our_states_and_poses(godot, tmp_path):
    runs = {}
    for index, file in enumerate(RIGS):
        objects = load(f"rigs/{file}")
        tag("UNIT", *objects)
        (top,) = [obj for obj in objects if obj.rts.role == "UNIT"]
        top.rts.unit_type.name = f"Type{index}"
        runs[f"units/Type{index}.tscn"] = ours(top, STUN_IN_MID_SWING)
    assert bpy.ops.rts.export_godot(directory=str(tmp_path)) == {"FINISHED"}
    answer = godot("animate.gd", {scene: run[0] for scene, run in runs.items()})
    for scene, (_, expected, box, height) in runs.items():
        assert ["idle", "stunned"] in [states for states, _ in expected]
        assert_plays_alike(answer[scene]["ticks"], expected, height)
        assert np.abs(np.subtract(answer[scene]["box"], box)).max() < 0.02 * height


def test_own_states_exit_times_masks_props_and_markers(godot, tmp_path):
    odd, top = 'Gähn "a/b"', biped()
    axe = prop("Axe", top)
    bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, 0, 1.9))
    head = bpy.context.object
    head.parent = top
    head.shape_key_add()
    (grin := head.shape_key_add(name='Grin: "x"')).data[0].co.z += 0.1
    driver = grin.driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = top, 'pose.bones["hand"].location[2]'
    held("Idle", value=0.1), gait("Walk", travel=True), gait("Run", step=1.2, frames=16, shift=0.5)
    swing = action("Attack", {bone("hand", "location", 2): [(0, 0), (12, 1), (24, 0)]})
    for name, frame in (("hit", 12), ('whoosh "ü"', 6), ('whoosh "ü"', 18)):
        swing.pose_markers.new(name).frame = frame
    held("Shoot", value=0.8)
    kind = tag("UNIT", top).rts.unit_type
    kind.name = 'Späher "1/2"'
    select(top)
    bpy.ops.rts.add_state(name=odd, machine="MAIN")
    own = kind.wiring[-1]
    own.action, own.playback = held("Stretch", value=-0.4, frames=12), "ONCE"
    entry(kind.wiring["attack"].props, obj=axe)
    entry(kind.transitions, source="idle", target=own.name, when={"WOUNDED"}, priority=5, fade=0.1)
    entry(
        kind.transitions,
        source=own.name,
        target="idle",
        unless={"WOUNDED"},
        priority=6,
        use_exit_time=True,
        exit_time=2,
    )
    script = [
        (12, "", ""),
        (15, "wounded", ""),
        (30, "", ""),
        (30, "moving", ""),
        (25, "moving working", "shoot"),
    ]
    script += [(20, "working", "attack"), (25, "moving running", ""), (12, "", "")]
    question, expected, _, height = ours(top, script)
    bpy.ops.rts.export_godot(directory=str(tmp_path))
    (seen,) = godot("animate.gd", {"units/Späher _1_2_.tscn": question}).values()
    assert expected[35][0] == [own.name] and expected[50][0] == ["idle"]
    assert_plays_alike(seen["ticks"], expected, height)
    assert [seen["ticks"][tick]["hidden"] for tick in (10, 130)] == [["Axe Mesh"], []]
    assert seen["markers"]["attack"] == pytest.approx({'whoosh "ü"': 0.25, "hit": 0.5, 'whoosh "ü" 2': 0.75})
    assert [seen["ticks"][tick]["shapes"][0] for tick in (10, 105)] == pytest.approx([0.1, 0.8], abs=1e-3)
