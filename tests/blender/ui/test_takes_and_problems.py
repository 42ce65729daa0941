"""Comparing takes, folding trials away, the time slider, and the list of problems."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.checks import problem_list
from bl_ext.user_default.rts_preview.bridge.comparison import comparisons
from bl_ext.user_default.rts_preview.bridge.takes import trials
from bl_ext.user_default.rts_preview.core import Stop
from bl_ext.user_default.rts_preview.ui.common import scene_summary
from bl_ext.user_default.rts_preview.ui.play import session
from bl_ext.user_default.rts_preview.ui.properties.playback import time_slider

from tests.blender.support.making import add_move, box, ground, play, problems, tag


@pytest.fixture
def man():
    ground()
    tag("UNIT", obj := box("Man"))
    return obj


def arrivals():
    comparison = comparisons[bpy.context.scene.session_uid]
    plays = comparison.reference, comparison.current
    return [float(each.summary.figures["Time to Arrive"].removesuffix(" s")) for each in plays]


def test_one_take_is_compared_under_two_speeds_and_with_another_take(man):
    add_move(man, (16, 0))
    scene, unit_type = bpy.context.scene, man.rts.unit_type
    scene.rts.takes[0].duration, unit_type.speed = 10, 2
    assert not bpy.ops.rts.compare.poll()
    bpy.ops.rts.set_reference()
    unit_type.speed = 4
    bpy.ops.rts.compare()
    assert arrivals() == pytest.approx([8, 4], abs=0.8)
    bpy.ops.rts.new_take()
    add_move(man, (4, 0))
    scene.rts.takes[1].duration = 3
    bpy.ops.rts.set_reference(take=scene.rts.takes[0].name)
    bpy.ops.rts.compare()
    assert arrivals() == pytest.approx([4, 1], abs=0.8)
    with pytest.raises(RuntimeError, match="Tak 1"):
        bpy.ops.rts.set_reference(take="Tak 1")
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not comparisons


def test_earlier_trials_fold_away_and_only_those_can_be_deleted(man):
    scene = bpy.context.scene
    for _ in range(8):
        bpy.ops.rts.play(replay=False)
        session.current.preview.give(Stop(("Man",)))
        bpy.ops.rts.step(ticks=3)
        bpy.ops.rts.stop()
    scene.rts.takes[0].name = "Good"
    bpy.ops.rts.keep_take(index=1)
    scene.rts.take_index = 2
    bpy.ops.rts.bake()
    assert trials.earlier_trials(scene) == [3, 4]
    scene.rts.take_index = 4
    bpy.ops.rts.remove_trials()
    assert scene.rts.takes.keys() == ["Good", *(f"Take {number}" for number in (2, 3, 5, 6, 7, 8))]
    assert scene.rts.takes[scene.rts.take_index].name == "Take 5"


def test_the_slider_takes_seconds_and_stops_at_the_end_of_the_take(man):
    add_move(man, (16, 0))
    bpy.context.scene.rts.takes[0].duration = 8
    play()
    playback, slider = bpy.context.window_manager.rts, time_slider(8)
    assert playback.bl_rna.properties[slider].soft_max == 10
    for typed, reached in ((2.5, 2.5), (9.5, 8)):
        setattr(playback, slider, typed)
        assert getattr(playback, slider) == pytest.approx(reached)


def listed():
    bpy.context.view_layer.update()
    found = problem_list.open_problems(bpy.context.scene, scene_summary.view(bpy.context).problems)
    return found.get("Level", [])


def hidden_wall(x):
    tag("OBSTACLE", wall := box("Wall", x, 9))
    wall.hide_viewport = True


def test_like_problems_are_one_entry_and_a_dismissed_one_hides_no_new_one(man):
    for x in (0, 3, 6):
        hidden_wall(x)
    (group,) = listed()
    assert len(group.problems) == 3
    bpy.ops.rts.dismiss_problems(problem_keys=group.keys)
    assert not listed()
    hidden_wall(9)
    assert [problem.subject for problem in listed()[0].problems] == ["Wall.003"]
    bpy.ops.rts.show_dismissed()
    assert len(listed()[0].problems) == 4


def test_a_tower_is_not_warned_that_it_has_no_actions(man):
    assert any("no actions" in problem for problem in problems())
    man.rts.unit_type.can_move = False
    assert problems() == []
