"""Typed and spoken orders, without a window."""

import shlex
import sys
import time

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray
from bl_ext.user_default.rts_preview.core import Move, Stop, Target
from bl_ext.user_default.rts_preview.ui.common.preferences import ADDON
from bl_ext.user_default.rts_preview.ui.hands_free import sentences, state
from bl_ext.user_default.rts_preview.ui.play import session
from bl_ext.user_default.rts_preview.ui.voice import listening
from bl_ext.user_default.rts_preview.ui.voice.settings import VOICE
from mathutils import Vector

from tests.blender.support.making import box, ground, play, tag
from tests.recogniser import Speaker

GOBLINS = ("Goblin", "Goblin.001")


@pytest.fixture
def preview():
    ground()
    tag("STORE", box("Camp", -8))
    tag("FACTORY", box("SM_Tree_01", 0, 6), job="CHOP_WOOD")
    tag("FACTORY", box("SM_Tree_02", 9, 9), job="CHOP_WOOD")
    tag("OBSTACLE", box("Old_Tower", 8, -8))
    tag("UNIT", box("Giant", 12, size=(2, 2, 5))).rts.team = "red"
    for x in (0, 2):
        tag("UNIT", box("Goblin", x))
    bpy.context.scene.collection.objects.link(bridge := bpy.data.objects.new("Bridge", None))
    bridge.location = -4, -7, 0
    yield play()
    listening.stop()
    VOICE.values().property_unset("program")


def order(text):
    assert bpy.ops.rts.command(text=text) == {"FINISHED"}, reply()
    return session.current.preview.given[-1] if session.current.preview.given else None


def reply():
    return state.state_of(session.current).reply.answer


def test_a_typed_order_is_carried_out_marked_and_kept_in_the_take(preview):
    given = order("Goblins, chop the tree!")
    assert (type(given), given.units, given.target) == (Target, GOBLINS, "SM_Tree_01")
    assert preview.selected_ids == GOBLINS and "SM_Tree_01" in reply()
    assert [marker.label for marker in session.current.markers] == ["Chop Wood"]
    order("giant, hold fire")
    assert order("goblins, be passive and go to the bridge").move == pytest.approx((-4, -7))
    bpy.ops.rts.step(ticks=150)
    ended = preview.world.units.position.copy()
    assert np.linalg.norm(ended[preview.selected].mean(axis=0) - (-4, -7)) < 1
    bpy.ops.rts.stop()
    assert np.array_equal(play(150).world.units.position, ended)


def test_sentences_reach_groups_formations_and_the_clock(preview):
    order("select all goblins")
    order("make this group two")
    order("deselect")
    assert not preview.selected.any()
    given = order("group two attack the giant")
    assert (given.units, given.target) == (GOBLINS, "Giant")
    assert order("form a line").formation == bpy.context.window_manager.rts.formation == "line"
    assert isinstance(order("stop"), Stop) and session.current
    assert np.linalg.norm(np.subtract(order("go to the old tower").move, (8, -8))) < 0.1
    order("next tick")
    assert preview.world.tick == 1
    order("step back")
    assert preview.world.tick == 0
    order("play")
    assert not session.current.paused
    order("deselect")
    assert order("giant, attack the nearest enemy").target == "Goblin.001"
    bpy.context.window_manager.rts.formation = "square"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "Nothing was said"),
        ("nice weather", "no order"),
        ("stop", "No unit"),
        ("goblins, go there", "pointer"),
    ],
)
def test_what_is_no_order_does_nothing_and_says_why(preview, text, why):
    assert bpy.ops.rts.command(text=text) == {"CANCELLED"}
    assert why in reply() and session.current.preview is preview
    assert not (preview.given or preview.selected.any() or bpy.context.scene.rts.takes)


def test_there_and_that_are_what_the_pointer_is_on(preview):
    def obey(text, x, y):
        spot = state.PointedAt(Ray(Vector((x, y, 30)), Vector((0, 0, -1))))
        assert not sentences.obey(session.current, text, at=spot).refused, reply()
        return preview.given[-1] if preview.given else None

    obey("select that", 2, 0)
    assert preview.selected_ids == ("Goblin.001",)
    assert obey("go there", 3, -4).move == pytest.approx((3, -4))
    assert obey("chop the tree", 9, 9).target == "SM_Tree_02"
    assert obey("attack that", 12, 0).target == "Giant"


def test_that_is_the_thing_on_the_ray_that_suits_or_the_unit_that_was_there(preview):
    through_tree = state.PointedAt(
        Ray(Vector((0, 20, 1.5)), Vector((0, -1, -0.02)).normalized()), unit="Goblin"
    )
    assert sentences.obey(session.current, "select that", at=through_tree).answer == "Select Goblin"
    assert sentences.obey(session.current, "chop that", at=through_tree).answer.endswith("SM_Tree_01")
    left_behind = state.PointedAt(Ray(Vector((5, -5, 30)), Vector((0, 0, -1))), unit="Giant")
    assert sentences.obey(session.current, "attack that", at=left_behind).answer.endswith("attack Giant")


def test_the_field_gives_the_order_and_is_empty_again(preview):
    bpy.context.window_manager.rts_order = "select goblins"
    assert preview.selected_ids == GOBLINS and bpy.context.window_manager.rts_order == ""


def until(condition):
    limit = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < limit
        listening.run_frame(session.current)
        time.sleep(0.01)


@pytest.fixture
def speaker(preview, tmp_path):
    speaker = Speaker(tmp_path)
    VOICE.values().program = speaker.program
    listening.toggle(session.current)
    until(speaker.started_with)
    return speaker


def test_what_the_program_hears_is_obeyed_until_it_is_turned_off(preview, speaker):
    _, offline, *arguments = speaker.started_with()
    assert offline == "1" and not bpy.app.online_access and "Goblin" in arguments[-1]
    assert listening.status() == "Loading"
    for line in ("!ready", "The goblins attack the giant.", "Goblins, go to the bridge."):
        speaker.say(line)
    until(lambda: preview.given)
    assert [type(given) for given in preview.given] == [Move] and listening.status() == "Listening"
    listening.toggle(session.current)
    assert not speaker.is_heard() and not listening.status()


def test_the_program_does_not_listen_through_a_bake(speaker):
    assert speaker.is_heard()
    bpy.ops.rts.bake(seconds=0.1)
    assert not speaker.is_heard() and not listening.status()


def test_the_program_ends_with_the_add_on(speaker):
    assert speaker.is_heard()
    bpy.ops.preferences.addon_disable(module=ADDON)
    assert not speaker.is_heard()
    bpy.ops.preferences.addon_enable(module=ADDON)


def test_a_failing_or_missing_program_is_named_and_the_play_goes_on(speaker, tmp_path):
    speaker.say("!fail microphone: there is none. Plug one in.")
    until(lambda: not listening.status())
    assert "Plug one in" in reply() and reply() == listening.failure
    VOICE.values().program = shlex.join([sys.executable, "-c", "pass"])
    listening.toggle(session.current)
    until(lambda: not listening.status())
    assert "ended before it listened" in reply()
    VOICE.values().program = str(tmp_path / "nowhere")
    listening.toggle(session.current)
    assert "nowhere: cannot be started" in reply() and "pip install" in reply() and not listening.status()
