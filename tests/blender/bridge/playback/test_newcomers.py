"""Units that come into play later: spawned, or added to the scene during play."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.armies import level_of_detail
from bl_ext.user_default.rts_preview.bridge.baking import estimate
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.core import Move
from bl_ext.user_default.rts_preview.core.scenario.orders import Spawn
from bl_ext.user_default.rts_preview.ui.play import control_groups, session
from mathutils import Vector

from tests.blender.support.armies import walker
from tests.blender.support.baking import assert_matches, go_to, script
from tests.blender.support.making import baked, box, fill, ground, play, puppet, tag
from tests.snapshot import differences, snapshot


@pytest.fixture
def raider():
    """A strong blue Guard, and the hidden model of red raiders. Returns the name of their type."""
    ground()
    guard = tag("UNIT", box("Guard"))
    fill(guard.rts.unit_type, damage=1000, health=1e6, cooldown=0.1, attack="RANGED")
    model = tag("UNIT", box("Raider", 20, size=(0.8, 0.8, 1.5)))
    fill(model.rts, is_model=True, team="red")
    model.hide_set(True)
    return model.rts.unit_type.name


def wave(kind, time, count=2, at=(-20, 0)):
    return Spawn(kind, at, "wave", "red", count, time=time)


def shown_meshes():
    depsgraph = bpy.context.evaluated_depsgraph_get()
    drawn = (each for each in depsgraph.object_instances if each.object.type == "MESH")
    return sum(each.matrix_world.to_scale().length > 0 and each.object.name != "Ground" for each in drawn)


def clicked(preview, name):
    x, y, _ = preview.world.unit(name).position
    return Raycaster(preview, Ray(Vector((x, y, 9)), Vector((0, 0, -1)))).unit(
        np.zeros(len(preview.selected))
    )


def test_spawned_units_show_can_be_picked_and_grouped_and_vanish_on_a_seek_back(raider):
    script(wave(raider, 1))
    authored = snapshot()
    preview, running = play(40), session.current
    assert shown_meshes() == 3 and puppet("wave#1").root.location.x == pytest.approx(-20, abs=3)
    preview.selected = np.arange(len(preview.selected)) == clicked(preview, "wave#1")
    assert preview.selected_ids == ("wave#1",)
    control_groups.assign(running, 1)
    bpy.ops.rts.seek(seconds=0.5)
    assert shown_meshes() == 1 and not preview.selected.any()
    bpy.ops.rts.seek(seconds=2)
    bpy.context.scene.rts.seed += 1  # so that the next seek plays a new world
    bpy.ops.rts.seek(seconds=2)
    control_groups.recall(running, 1)
    assert shown_meshes() == 3 and preview.selected_ids == ("wave#1",)
    bpy.ops.rts.stop()
    assert not differences(authored)


def test_waves_that_die_reuse_their_proxies_and_leave_no_heirs_to_their_group(raider):
    script(*(wave(raider, time, 8, (4, 0)) for time in (0, 30)))
    preview, running = play(1), session.current
    preview.selected = running.living(["wave#0"])
    control_groups.assign(running, 1)
    row, objects = preview.world.units.row["wave#0"], len(bpy.data.objects)
    bpy.ops.rts.step(ticks=900)
    assert preview.world.units.ids[row] not in ("", "wave#0") and preview.world.units.alive[row]
    assert (len(bpy.data.objects), shown_meshes()) == (objects, 9)
    assert not control_groups.members(running, 1).any() and not preview.selected.any()


def test_a_large_wave_is_instanced_in_play_and_in_the_bake(raider):
    count = max(level_of_detail.MOST_COPIES, estimate.MOST_COPIES_AS_RIGS) + 1
    script(wave(raider, 0.2, count))
    preview = play(10)
    assert preview.proxies.rigs <= 1 + level_of_detail.USUAL_BUDGET and shown_meshes() >= count + 1
    assert preview.world.units.ids[clicked(preview, "wave#7")] == "wave#7"
    bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=0.5)
    bpy.context.window.scene = bpy.context.scene.rts.takes[0].baked_scene
    assert len(bpy.context.scene.objects) < 10
    go_to(2)
    before = shown_meshes()
    go_to(8)
    assert shown_meshes() - before == count


def test_a_spawned_rig_is_baked_as_it_played_and_is_hidden_before_it_comes():
    ground()
    kind = walker().rts.unit_type.name
    script(wave(kind, 0.5, 1), Move(("wave#0",), (-20, 9), time=0.6))
    assert_matches(["wave#0"], [13, 20, 30], "walk")
    go_to(5)
    assert not any(baked("wave#0").scale)
    go_to(20)
    assert all(baked("wave#0").scale) and baked("wave#0").location.x == pytest.approx(-20, abs=1)


@pytest.mark.parametrize("count", [0, 5])
def test_a_unit_or_an_army_added_during_play_joins_then_and_so_it_does_in_the_replay(raider, count):
    preview = play(30)
    late = bpy.data.objects["Guard"].copy()
    bpy.context.scene.collection.objects.link(late)
    late.name, late.rts.army.count = "Late", count
    bpy.ops.rts.step(ticks=0)
    late.location.y = 9  # it is put in place during the pause
    bpy.ops.rts.step(ticks=1)
    name, count = "Late#0" if count else "Late", count or 1
    assert preview.world.unit(name).position[1] == pytest.approx(9, abs=3) and not late.visible_get()
    assert shown_meshes() == 1 + count
    preview.give(Move((name,), (9, 9)))
    bpy.ops.rts.step(ticks=29)
    watched = preview.world.state_hash()
    bpy.ops.rts.seek(seconds=0.5)
    assert shown_meshes() == 1
    bpy.ops.rts.seek(seconds=2)
    assert preview.world.state_hash() == watched
    bpy.ops.rts.stop()
    assert late.visible_get() and not late.hide_render
    assert play(60).world.state_hash() == watched
    bpy.ops.rts.stop()
    bpy.ops.rts.bake(seconds=2)
    bpy.context.window.scene = bpy.context.scene.rts.takes[-1].baked_scene
    go_to(12)
    before = shown_meshes()
    go_to(36)
    assert shown_meshes() - before == count
