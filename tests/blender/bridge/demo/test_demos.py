"""The demos play as their takes say, and come and go without a trace on the user's own work."""

import math

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.demo.catalogue import DEMOS
from bl_ext.user_default.rts_preview.core import World, load_scenario
from bl_ext.user_default.rts_preview.core.base.events import Events
from bl_ext.user_default.rts_preview.core.scenario.presets import shipped
from bl_ext.user_default.rts_preview.ui.demo import hints_overlay
from bl_ext.user_default.rts_preview.ui.play import key_bindings, session

from tests.blender.support.making import play, problems, rig, tag
from tests.snapshot import differences, snapshot


def take():
    return bpy.context.scene.rts.takes[0]


def exported(folder):
    bpy.ops.rts.export_scenario(filepath=str(folder / "demo.json"))
    return World(load_scenario(folder / "demo.json"))


def names_in_the_file():
    kinds = [prop.identifier for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION"]
    return {(kind, block.name) for kind in kinds if kind != "all_ids" for block in getattr(bpy.data, kind)}


def viewport():
    areas = bpy.context.window_manager.windows[0].screen.areas
    space = next(area.spaces.active for area in areas if area.type == "VIEW_3D")
    view = space.region_3d
    numbers = np.round([*view.view_location, *view.view_rotation, view.view_distance], 4).tolist()
    return numbers, view.view_perspective, space.shading.show_shadows, space.overlay.show_bones


def test_the_journey_has_every_job_ability_and_urgent_state(tmp_path):
    bpy.ops.rts.add_demo()
    assert problems() == []
    world, events, jobs, states = exported(tmp_path), Events(), set(), set()
    while world.time < take().duration:
        events += world.run(0.1)
        for unit in map(world.unit, world.units.ids):
            jobs.update(unit.job_vector[:1])
            states.add(unit.state)
    assert not events.of("problem")
    assert jobs >= {
        "harvest",
        "chop_wood",
        "mine",
        "gather",
        "follow",
        "caravan",
        "attack",
        "build",
        "repair",
    }
    assert states >= {"harvest", "chop", "mine", "gather", "carry", "build", "attack", "shoot", "cast"}
    assert states >= {"stunned", "hit", "death", "skill"}
    assert {event.detail for event in events.of("delivered")} == {"wood", "food", "minerals"}
    assert events.of("built") and events.of("repaired") and len(events.of("researched")) == 4
    assert {event.detail for event in events.of("ability")} == set(shipped("abilities"))
    for event in events.of("ability", "Healer"):
        felt = events.of("status" if event.detail == "poison_cloud" else "health")
        assert any(each.tick == event.tick and each.amount > 0 for each in felt), event
    assert events.of("health")[0].tick < 3 * 30
    assert world.alive["red"] == 0 and world.camera is None
    assert (
        math.dist(
            world.unit("Caravan").position[:2], world.units.authored[world.units.row["Caravan"]].route[-1]
        )
        < 1
    )
    assert math.dist(world.unit("Worker.003").position, world.unit("Elder").position) < 4
    assert play(world.tick).world.state_hash() == world.state_hash()
    assert not session.current.preview.notifications.notices


def test_the_drill_forms_each_formation_before_the_next_order(tmp_path):
    bpy.ops.rts.add_demo(demo="DRILL")
    assert problems() == []
    world = exported(tmp_path)
    (climb,) = (order for order in world.scenario.orders if len(order.move) == 3)
    orders = [order for order in world.scenario.orders if order is not climb]
    assert {order.formation for order in orders} >= {"square", "line", "column", "wedge", "circle"}
    for order, end in zip(orders, [*(order.time for order in orders[1:]), take().duration], strict=True):
        assert not world.run(end - world.time).of("problem")
        rows = [world.units.row[name] for name in order.units]
        assert math.dist(world.render_state().position[rows, :2].mean(axis=0), order.move) < 1.5, (
            order.formation
        )
        assert np.mean(world.units.velocity[rows].any(axis=1)) < 0.2, order.formation
        if order is orders[-2]:  # the archers are up before the soldiers pass under them
            heights = world.units.z[[world.units.row[name] for name in climb.units]]
            assert heights == pytest.approx(climb.move[2], abs=0.05)


def test_the_battle_is_of_spawned_armies_that_soon_shoot_and_fall(tmp_path):
    bpy.ops.rts.add_demo(demo="BATTLE")
    assert problems() == []
    world = exported(tmp_path)
    assert sum(world.alive.values()) >= 1000 and all("#" in name for name in world.units.ids)
    events = world.run(9)
    assert events.of("shot") and not events.of("problem")
    assert max(world.alive.values()) < len(world.units) / 2


def test_the_skirmish_is_won_by_gathering_building_training_and_fighting(tmp_path):
    bpy.ops.rts.add_demo(demo="SKIRMISH")
    assert problems() == []
    world, events = exported(tmp_path), Events()
    while not world.winner and world.time < take().duration:
        events += world.run(1)
    assert world.winner == "blue" and not events.of("problem")
    assert {event.detail for event in events.of("delivered")} == {"wood", "food"}
    assert {event.subject for event in events.of("built")} == {"Barracks:1", "Tower:1"}
    assert {event.detail for event in events.of("spawn")} == {"Worker", "Soldier", "Archer", "Raider", "Ogre"}
    assert set(world.firings) >= set(world.scenario.triggers) - {"Defeat"} and world.firings["Warning"] == 3
    assert events.of("shot", "Tower:1") and events.of("shot", "Gatehouse") and world.opened_gates == {"Gate"}
    assert world.building("Gatehouse").state == "fallen" and world.alive["yellow"] == 1


@pytest.mark.parametrize("demo", DEMOS)
def test_a_demo_comes_and_goes_without_a_trace(demo):
    tag("UNIT", worker := rig("Worker"))
    bpy.ops.object.mode_set(mode="POSE")
    home, before, names, view = bpy.context.scene, snapshot(), names_in_the_file(), viewport()
    bpy.ops.rts.add_demo(demo=demo)
    assert bpy.context.scene != home and viewport() != view
    assert not {"scene Scene", "object Worker", "object Worker Skin"} & set(differences(before))
    bpy.ops.rts.game_look()
    bpy.ops.rts.remove_demo()
    assert (bpy.context.scene, bpy.context.object, worker.mode) == (home, worker, "POSE")
    assert not differences(before) and (names_in_the_file(), viewport()) == (names, view)


def test_a_second_demo_plays_alike_and_still_leads_home(tmp_path):
    home, view, ends = bpy.context.scene, viewport(), []
    for _ in range(2):
        bpy.ops.rts.add_demo()
        assert problems() == []
        ends.append(play(90).world.stock)
    assert ends[0] == ends[1]
    bpy.ops.rts.leave_demo()
    assert (bpy.context.scene, viewport(), len(bpy.data.scenes)) == (home, view, 3)
    assert not session.current and not bpy.ops.rts.remove_demo.poll()


def test_removing_takes_the_bake_along_and_spares_what_the_user_has_taken_over():
    home = bpy.context.scene
    bpy.ops.rts.add_demo()
    bpy.ops.rts.bake(seconds=0.2)
    home.collection.objects.link(bpy.data.objects["Tower"])
    bpy.data.actions["Walk"].use_fake_user = True
    bpy.ops.rts.remove_demo()
    assert list(bpy.data.scenes) == [home]
    assert (bpy.data.objects.keys(), bpy.data.actions.keys()) == (["Tower"], ["Walk"])
    assert all(bpy.data.objects["Tower"].data.materials)


def test_the_last_scene_of_a_file_can_be_removed():
    home = bpy.context.scene
    bpy.ops.rts.add_demo(demo="DRILL")
    bpy.data.scenes.remove(home)
    bpy.ops.rts.remove_demo()
    assert bpy.data.scenes.keys() == ["Scene"] and not bpy.data.objects


def test_hints_follow_the_game_and_name_the_users_keys():
    bpy.ops.rts.add_demo(demo="DRILL")
    scene = bpy.context.scene
    assert hints_overlay.lines(scene)[0].startswith("Replay")
    play()
    assert hints_overlay.lines(scene) == ["Double click a soldier to select them all"]
    bpy.ops.rts.seek(seconds=17)
    key_bindings.SECTION.values().formation = "W"
    shown = hints_overlay.lines(scene)
    bpy.ops.rts.reset_keys()
    assert shown == ["[W] picks the next formation"]
    scene.rts.demo.show_hints = False
    assert hints_overlay.lines(scene) == []


def test_every_hint_is_short_and_its_keys_exist():
    actions = {action: "Space" for group in key_bindings.ACTIONS.values() for action in group}
    assert all(len(text.format(**actions)) <= 64 for demo in DEMOS.values() for _, text in demo.hints)
