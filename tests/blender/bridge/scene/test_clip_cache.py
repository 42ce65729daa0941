"""A play takes over the last one's sampled clips only when nothing that they come from has changed."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import curves_by_slot
from bl_ext.user_default.rts_preview.bridge.scene import clip_reader

from tests.blender.support.making import action, bone, play, puppet, rig, tag


@pytest.fixture
def sampled(monkeypatch):
    action("Idle", {bone("arm", "location", 0): [(1, 1), (9, 1)]}, "Rig")
    tag("UNIT", rig())
    found, sample = [], clip_reader.sample
    monkeypatch.setattr(
        clip_reader, "sample", lambda clip, parts: found.append(clip.name) or sample(clip, parts)
    )
    return found


def arm():
    play(2)
    found = puppet("Rig").objects[0].pose.bones["arm"].location.x
    bpy.ops.rts.stop()
    return found


def test_an_unchanged_rig_is_sampled_once(sampled):
    assert arm() == arm() == arm() == 1 and sampled == ["Idle"]


def test_keys_that_a_script_has_changed_unseen_are_sampled_again(sampled):
    arm()
    ((curve,),) = curves_by_slot(bpy.data.actions["Idle"]).values()
    curve.keyframe_points.foreach_set("co", np.array([1, 3, 9, 3], np.float32))
    assert arm() == 3


def test_a_changed_rig_is_sampled_again(sampled):
    arm()
    bpy.data.objects["Rig"].pose.bones["body"].scale.x = 2
    arm()
    assert sampled == ["Idle"] * 2
