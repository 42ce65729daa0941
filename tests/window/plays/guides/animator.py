"""The steps of docs/guide-animator.md, with the sidebar's own buttons."""

import os

import bpy
from bl_ext.user_default.rts_preview.ui.animation.view import animator_status

from tests.snapshot import differences, snapshot

FILES = ("anim_general", "anim_movementbasic", "anim_tools", "barbarian")


def search_for(user, text, pixel):
    """In a field that has just been opened."""
    yield from user.type(text, pixel)
    yield from user.wait(3)
    yield from user.key("RET", pixel)


def wire(user):
    bpy.data.batch_remove(list(bpy.data.objects))
    files = [{"name": f"kaykit_{name}.glb"} for name in FILES]
    yield from user.operate(
        bpy.ops.rts.import_clips, directory=f"{os.environ['PLAY_DATA']}/rigs", files=files
    )
    yield from user.look_at((0, 0, 1.2), 7, 75)
    yield from user.open_sidebar()
    yield from user.shot("animator-1-tagged")
    yield from user.turn_to("ANIMATION")
    yield from user.shot("animator-2-wired")
    (unit,) = (obj for obj in user.window.view_layer.objects if obj.type == "ARMATURE" and obj.visible_get())
    unit_type = unit.rts.unit_type
    assert unit_type.name == "kaykit_barbarian" and unit_type.wiring["mine"].action.name.startswith(
        "Pickaxing"
    )
    field = yield from user.find("rts.pick_action", state="walk")
    yield from user.click(field)
    yield from search_for(user, "Walking_B", field)
    assert unit_type.wiring["walk"].action.name.startswith("Walking_B")
    unit_type.wiring["stunned"].action = next(a for a in bpy.data.actions if a.name.startswith("Hit_B"))
    return unit


def add_skill(user, unit_type):
    button = yield from user.find("rts.add_skill")
    yield from user.click(button)
    yield from user.type("cleave", button)
    yield from user.key("TAB", button)
    yield from search_for(user, "2H_Melee_Attack_Chop", button)
    yield from user.shot("animator-3-add-skill")
    yield from user.key("RET", (button[0] - 250, button[1]))  # over a field, Enter would open that
    assert [skill.state for skill in unit_type.skills] == ["cleave"]
    assert unit_type.wiring["cleave"].action.name.startswith("2H_Melee_Attack_Chop")
    return unit_type.wiring["cleave"].action


def step_until(user, condition):
    for _ in range(90):
        if condition():
            return (yield from user.wait())
        with user.in_viewport():
            bpy.ops.rts.step(ticks=1)
    raise AssertionError(animator_status())


def audition(user, action):
    walk = yield from user.find("rts.audition", state="walk")
    yield from user.click(walk)
    yield from user.key("SPACE")
    assert user.running.paused and (yield from user.find("rts.audition", state="walk")) == walk

    yield from user.push("rts.audition", state="cleave")
    yield from step_until(user, lambda: animator_status().progress.get("cleave", 0) > 0.55)
    frame = user.preview.shown_clip().frame
    yield from user.push("rts.mark_hit_here")
    assert [(marker.name, marker.frame) for marker in action.pose_markers] == [("hit", frame)]
    yield from user.shot("animator-4-hit-marked")

    yield from user.push("rts.audition", state="stunned")
    yield from user.key("RIGHT_ARROW")
    assert (
        user.running.paused
        and animator_status().fade[:2] == ("cleave", "stunned")
        and animator_status().weights["cleave"]
    )
    yield from user.shot("animator-5-stunned-in-mid-swing")
    yield from user.key("ESC")
    yield from user.open_panel("State")
    yield from user.find("rts.mark_hit")
    yield from user.shot("animator-6-state")


def fight(user, unit):
    yield from user.operate(bpy.ops.object.duplicate)
    enemy = next(obj for obj in user.window.view_layer.objects.selected if not obj.parent)
    enemy.location.x = 4
    yield from user.turn_to("UNITS")
    yield from user.fill_in("team", "red")
    assert (unit.rts.team, enemy.rts.team) == ("blue", "red")
    yield from user.look_at((2, 0, 1), 12, 65)
    authored = snapshot()
    yield from user.push("rts.play")
    yield from user.operate(bpy.ops.rts.step, ticks=270)  # a skill is first ready after its cooldown
    yield from user.shot("animator-7-fight")
    yield from user.key("ESC")
    assert not differences(authored)


def play_an_animator_wires_adds_a_skill_auditions_and_bakes(user):
    unit = yield from wire(user)
    action = yield from add_skill(user, unit.rts.unit_type)
    yield from audition(user, action)
    yield from fight(user, unit)

    yield from user.turn_to("TAKES")
    yield from user.shot("animator-8-bake")
    yield from user.push("rts.bake")
    takes = user.window.scene.rts.takes
    while not (takes and takes[0].bake):
        yield
    yield from user.push("rts.show_scene")
    user.window.scene.frame_set(45)
    yield from user.shot("animator-9-baked")
    rigs = [obj for obj in takes[0].bake.all_objects if obj.type == "ARMATURE"]
    played = {s.action for rig in rigs for track in rig.animation_data.nla_tracks for s in track.strips}
    assert len(rigs) == 2 and action in played
