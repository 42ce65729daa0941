"""Playing never costs the user work."""

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.versions import assign_action
from bl_ext.user_default.rts_preview.core import Move, Target
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.making import (
    action,
    add_move,
    bone,
    box,
    ground,
    play,
    puppet,
    rig,
    select,
    tag,
)
from tests.snapshot import differences, handlers, snapshot

MODULE = "bl_ext.user_default.rts_preview"


@pytest.fixture
def authored():
    """A rig with an action and a track of its own, moved and posed without keys, sent to fell a tree."""
    ground()
    tag("FACTORY", box("Tree", 0, 3), job="CHOP_WOOD").rts.amount = 1
    tag("STORE", box("Camp", -6))
    walk = action("Walk", {bone("arm", "location", 0): [(1, 0), (9, 1), (17, 0)], ("location", 0): [(1, 0)]})
    hero = tag("UNIT", rig("Hero"))
    assign_action(hero, walk)
    hero.animation_data.nla_tracks.new().strips.new("Walk", 1, walk)
    spare = box("Spare Axe")
    spare.parent = hero
    spare.hide_set(True)
    add_move(tag("UNIT", box("Crate", 4)), (4, 20))
    select(hero, bpy.data.objects["Tree"])
    bpy.context.view_layer.update()
    hero.location.x, hero.pose.bones["arm"].location.x = 1.5, 0.25
    return snapshot()


def fell_the_tree():
    preview = play()
    preview.give(Target(("Hero",), "Tree"))
    bpy.ops.rts.step(ticks=120)
    assert not bpy.data.objects["Tree"].visible_get() and not bpy.data.objects["Hero Skin"].visible_get()
    assert puppet("Crate").root.matrix_world.translation.y > 5
    return preview


def test_stop_leaves_everything_as_authored(authored):
    listening = handlers()
    fell_the_tree()
    assert [obj.visible_get() for obj in puppet("Hero").objects if obj.type == "MESH"] == [True, False]
    bpy.ops.rts.stop()
    assert not differences(authored) and handlers() == listening


def test_saving_stops_and_writes_the_authored_scene_with_the_take(authored, tmp_path):
    fell_the_tree()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not session.current and not differences(authored)
    bpy.ops.preferences.addon_disable(module=MODULE)  # or it would clean the file while opening it
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert set(differences(authored)) <= {"object Hero"}  # opening a file snaps it back to its keys
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert len(bpy.context.scene.rts.takes) == 2 and bpy.data.objects["Hero"].visible_get()


def test_revert_while_playing(authored, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.revert_mainfile()
    saved = snapshot()
    fell_the_tree()
    bpy.ops.wm.revert_mainfile()
    assert not session.current and not differences(saved)
    fell_the_tree()


def test_disabling_the_add_on_while_playing(authored):
    fell_the_tree()
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not session.current and not differences(authored)


def test_an_error_in_a_tick_is_reported_once_and_play_works_again(authored, capfd):
    fell_the_tree().world.movement.step = lambda: 1 / 0
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        bpy.ops.rts.step(ticks=5)
    assert capfd.readouterr().err.count("Traceback") == 1
    assert "ZeroDivisionError" in session.last_error and not differences(authored)
    fell_the_tree()
    assert not session.last_error


def test_no_undo_step_brings_a_simulated_position_back(authored):
    bpy.ops.ed.undo_push(message="authored")
    bpy.ops.ed.undo_push(message="still authored")
    fell_the_tree()
    for health in (50, 60):
        bpy.data.objects["Hero"].rts.unit_type.health = health
        bpy.ops.ed.undo_push(message="health")
        bpy.ops.rts.step(ticks=5)
    bpy.ops.rts.stop()
    bpy.ops.ed.undo_push(message="stopped")
    for move, health in (
        (bpy.ops.ed.undo, 60),
        (bpy.ops.ed.undo, 50),
        (bpy.ops.ed.undo, 100),
        (bpy.ops.ed.redo, 50),
    ):
        move()
        assert bpy.data.objects["Hero"].rts.unit_type.health == health
        assert set(differences(authored)) <= {"object Hero"}  # Blender's own undo snaps it back to its keys
        assert bpy.data.objects["Hero"].visible_get() and bpy.data.objects["Hero"].select_get()


@pytest.mark.parametrize("move", ["undo", "redo"])
def test_undo_and_redo_while_playing_stop_the_preview(authored, move):
    for _ in range(3):
        bpy.ops.ed.undo_push(message="authored")
    bpy.ops.ed.undo()
    before = snapshot()
    play(120)  # an order would be an undo step, which ends the redo history
    getattr(bpy.ops.ed, move)()
    assert not session.current and not differences(before)
    fell_the_tree()


def test_a_unit_that_is_renamed_plays_on_and_one_that_is_deleted_leaves(authored):
    preview = fell_the_tree()
    bpy.data.objects.remove(bpy.data.objects["Crate"])
    bpy.data.objects["Hero"].name = "Crate"
    preview.give(Move(("Hero", "Crate"), (0, -9)))
    bpy.ops.rts.step(ticks=200)
    assert preview.world.alive == {"blue": 1} and not any(puppet("Crate").objects[0].matrix_world.to_scale())
    assert preview.world.unit("Hero").position[1] == pytest.approx(-9, abs=0.1)
    bpy.ops.rts.stop()
    assert bpy.data.objects["Crate"].type == "ARMATURE" and bpy.data.objects["Crate"].visible_get()
    assert [entry.obj.name for entry in bpy.context.scene.rts.takes[-1].orders[-1].units] == ["Crate"]


def test_deleting_the_puppets_ends_the_preview_with_a_plain_message(authored):
    fell_the_tree()
    bpy.data.objects.remove(puppet("Hero").root)
    with pytest.raises(RuntimeError, match="puppets"):
        bpy.ops.rts.step()
    assert not differences(authored)


def test_edits_take_effect_at_once_and_stay(authored):
    preview, scene = fell_the_tree(), bpy.context.scene
    bpy.data.objects["Crate"].rts.unit_type.speed = 0.5
    scene.rts.movement.steering, scene.frame_end = "CLASSIC", 77
    rock = tag("OBSTACLE", box("Rock", 15, 0, (4, 4, 2)))
    bpy.ops.rts.step(ticks=10)
    assert preview.world.units.velocity[0, 1] == pytest.approx(0.5, abs=0.05)
    assert preview.world.movement.settings.steering == "classic"
    assert len(preview.world.find_path((10, 0), (20, 0))) > 2
    rock.location.y = -15
    bpy.ops.rts.step(ticks=10)
    assert len(preview.world.find_path((10, 0), (20, 0))) == 2
    puppet("Hero").root.users_collection[0].objects.link(stray := bpy.data.objects.new("Stray", None))
    bpy.ops.rts.stop()
    assert (rock.location.y, scene.frame_end, stray.name in scene.objects) == (-15, 77, True)


def test_wiring_changed_during_play_shows_at_once(authored):
    play(5)
    raised = action("Raised", {bone("arm", "location", 2): [(1, 0.7)]})
    bpy.data.objects["Hero"].rts.unit_type.wiring["idle"].action = raised
    bpy.ops.rts.step(ticks=1)
    assert puppet("Hero").objects[0].pose.bones["arm"].location.z == pytest.approx(0.7)


def test_a_play_is_kept_as_a_take_that_replays_bit_for_bit(authored):
    preview = fell_the_tree()
    preview.give(Move(("Hero", "Crate"), (0.1, -9.3), facing=0.3, width=4.1, formation="line"))
    bpy.ops.rts.step(ticks=70)
    bpy.ops.rts.stop()
    assert [len(take.orders) for take in bpy.context.scene.rts.takes] == [1, 3]
    assert play(190).world.state_hash() == preview.world.state_hash()
    bpy.ops.rts.stop()
    assert len(bpy.context.scene.rts.takes) == 2  # a replay with no new orders is no new take
