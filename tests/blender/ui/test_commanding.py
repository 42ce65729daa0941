"""The bar's buttons, their keys, and the takes that their orders make."""

import addon_utils
import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.blender.change_tracker import changes
from bl_ext.user_default.rts_preview.bridge.playback.unit_camera import UnitCamera
from bl_ext.user_default.rts_preview.core import Move, Patrol, Resume, Stance, Stop, Target, Use
from bl_ext.user_default.rts_preview.ui.common.preferences import ADDON
from bl_ext.user_default.rts_preview.ui.play import (
    buttons,
    control_groups,
    game_session,
    key_bindings,
    orders,
    session,
)
from mathutils import Vector

from tests.blender.support.making import box, ground, play, tag
from tests.snapshot import differences, snapshot


@pytest.fixture
def village():
    ground()
    tag("STORE", box("Camp", -8))
    tag("FACTORY", box("Tree", 0, 4), job="CHOP_WOOD").rts.drops_chunks = True
    mage = tag("UNIT", box("Mage"))
    for name in ("teleport", "heal_unit", "heal_area", "switch_camera"):
        mage.rts.unit_type.abilities.add().name = name
    bpy.ops.object.select_all(action="DESELECT")
    tag("UNIT", box("Peon", 3, size=(1.2, 1, 2))).rts.health_share = 0.5
    bpy.data.objects["Peon"].rts.unit_type = bpy.data.node_groups.new("Peon", mage.rts.unit_type.bl_idname)
    settings = bpy.context.scene.rts
    settings.stock.add().amount = 20
    for name in ("Herbs", "Tools"):
        topic = settings.research.add()
        topic.name, topic.time = name, 1
        topic.cost.add().amount = 15
    settings.research["Herbs"].unlocks.add().name = "heal_area"
    yield
    bpy.ops.rts.reset_keys()


def choose(*names):
    preview = session.current.preview
    preview.selected = np.isin(preview.world.units.ids, names)
    return session.current


def bar():
    return {button.identifier: button for button in buttons.current(session.current)}


def test_a_running_large_game_holds_a_choice_until_a_selection_a_seek_or_a_pause(village, monkeypatch):
    monkeypatch.setattr(game_session, "HOLD_FROM", 2)
    play()
    running, made = choose("Peon"), []

    def chooses_again():
        before = len(made)
        running.held("test", None, lambda: made.append(None))
        return len(made) > before

    running.paused = False
    assert chooses_again() and "ability:teleport" not in bar()
    running.step(2)
    assert not chooses_again()
    choose("Mage")
    assert chooses_again() and "ability:teleport" in bar()
    assert buttons.press(running, "stance:hold") and bar()["stance:hold"].lit
    assert buttons.press(running, "patrol") and bar()["patrol"].lit
    running.seek(4)
    assert chooses_again() and not chooses_again()
    running.paused = True
    assert chooses_again() and chooses_again()


def test_the_bar_follows_the_selection_and_select_is_the_fallback(village):
    play()
    assert not bar()
    running = choose("Mage")
    assert bar()["select"].lit and "resume" not in bar()
    assert buttons.press(running, "ability:teleport") and bar()["ability:teleport"].lit
    buttons.follow_selection(choose("Peon"))
    assert running.armed == "select" and not buttons.press(running, "ability:teleport")


def test_a_grey_button_says_why_and_does_nothing(village):
    preview = play()
    running = choose("Mage")
    assert not buttons.press(running, "ability:heal_area")
    assert preview.notifications.notices[-1][1] == "Heal Area needs the research Herbs"
    assert orders.use(running, "heal_unit", on="Peon")
    bpy.ops.rts.step(ticks=16)
    assert [number.text for number in preview.notifications.numbers] == ["+20"]
    assert bar()["ability:heal_unit"].wait == pytest.approx(1.5) and not orders.use(
        running, "heal_unit", on="Peon"
    )
    bpy.ops.rts.research(topic="Herbs")
    bpy.ops.rts.step(ticks=31)
    assert buttons.press(running, "ability:heal_area")
    with pytest.raises(RuntimeError, match="needs 15 wood, and team blue has 5"):
        bpy.ops.rts.research(topic="tools")
    with pytest.raises(RuntimeError, match="magic"):
        bpy.ops.rts.research(topic="magic")


def test_keys_are_rebound_and_no_two_buttons_share_one(village):
    for name, hotkey in (("Hex", "H"), ("Zap", "NONE")):
        ability = bpy.context.scene.rts.abilities.add()
        ability.name, ability.hotkey = name, hotkey
        ability.effects.add()
        bpy.data.objects["Mage"].rts.unit_type.abilities.add().name = name
    play()
    choose("Mage")
    assert [bar()[name].key for name in ("halt", "ability:teleport", "ability:heal_unit")] == ["H", "T", "E"]
    assert key_bindings.NONE not in (bar()["ability:hex"].key, bar()["ability:zap"].key)
    key_bindings.SECTION.values().halt, key_bindings.SECTION.values().ability_teleport = "E", "F6"
    assert [bar()[name].key for name in ("halt", "ability:teleport", "ability:hex")] == ["E", "F6", "H"]
    bound = [button.key for button in bar().values() if button.key != key_bindings.NONE]
    assert (
        len(bound) == len(set(bound))
        and key_bindings.action_of("E") == "halt"
        and key_bindings.action_of("G") is None
    )


def test_the_keys_work_where_the_add_on_is_enabled_without_preferences(village):
    bpy.ops.preferences.addon_disable(module=ADDON)
    addon_utils.enable(ADDON, default_set=False)
    assert ADDON not in bpy.context.preferences.addons and key_bindings.action_of("H") == "halt"
    addon_utils.disable(ADDON)
    bpy.ops.preferences.addon_enable(module=ADDON)


def test_orders_and_what_they_bring_about_are_no_edits_that_need_a_survey(village):
    bpy.data.objects["Tree"].rts.amount = 5
    preview = play(1)
    preview.give(Stop(("Peon",)))  # which adds the take to the scene
    revision = changes.revision
    preview.give(Target(("Peon",), "Tree"))
    for _ in range(12):
        bpy.ops.rts.step(ticks=10)
    assert preview.props.prop_state.emptied == ["Tree"] and changes.revision == revision


def test_the_formation_goes_through_the_presets_and_the_scenes_own(village):
    bpy.context.scene.rts.formations.add().name = "Tortoise"
    preview = play()
    running = choose("Mage", "Peon")
    for _ in preview.world.rules.formations:
        buttons.press(running, "formation")
        orders.move(running, (0, -9))
    used = [order.formation for order in preview.given]
    assert {"wedge", "phalanx", "tortoise"} < set(used) and used[-1] == "square"


def test_a_unit_with_a_route_is_halted_and_sent_back_on_to_it(village):
    bpy.ops.curve.primitive_bezier_circle_add(radius=12)
    bpy.data.objects["Peon"].rts.route = bpy.context.object
    world = play(5).world
    for button, doing in (("halt", "Idle"), ("resume", "On its route")):
        assert buttons.press(choose("Mage", "Peon"), button)
        bpy.ops.rts.step(ticks=20)
        assert world.inspect("Peon").doing == doing


def test_control_groups_are_set_added_to_and_lose_their_dead(village):
    preview = play()
    control_groups.assign(choose("Mage"), 1)
    control_groups.assign(choose("Peon"), 1, add=True)
    control_groups.assign(choose("Peon"), 2)
    control_groups.recall(session.current, 1)
    assert preview.selected_ids == ("Mage", "Peon")
    bpy.data.objects.remove(bpy.data.objects["Peon"])
    bpy.ops.rts.step()
    control_groups.recall(session.current, 2)
    assert preview.selected_ids == ("Mage",) and "group:2" not in bar() and bar()["group:1"].lit


def test_every_kind_of_order_replays_bit_for_bit_whatever_the_take_is_called(village):
    preview, takes, both = play(), bpy.context.scene.rts.takes, ("Mage", "Peon")
    preview.give(Target(("Peon",), "Tree"))
    while not preview.props.chunks:
        assert preview.world.time < 20
        bpy.ops.rts.step(ticks=10)
    takes[0].name = "Best"
    bpy.ops.rts.research(topic="tools")
    bpy.ops.rts.research(topic="tools", cancel=True)
    bpy.ops.rts.research(topic="herbs")
    for order in (
        Stop(("Peon",)),
        Target(("Mage",), preview.props.chunks[0].id),
        Use(both, "heal_unit", on="Peon"),
        Use(both, "teleport", at=(5.1, -3.3)),
        Stance(both, "hold"),
        Move(both, (0.1, -9.3), attack=True, formation="phalanx"),
        Patrol(both, ((3.3, 1.1), (-4.7, 0.3)), formation="line"),
        Patrol(both, ((7.7, 7.7),), queue=True),
        Resume(both, queue=True),
    ):
        preview.give(order)
        bpy.ops.rts.step(ticks=35)
    bpy.ops.rts.stop()
    assert [take.name for take in takes] == ["Best"]
    replay = play(preview.world.tick)
    assert replay.world.state_hash() == preview.world.state_hash()
    as_timed = [{**vars(order), "time": round(order.time * 30)} for order in preview.given]
    assert [
        {**vars(order), "time": round(order.time * 30)} for order in replay.world.scenario.orders
    ] == as_timed


def test_a_take_plays_on_without_the_topic_or_formation_that_it_names(village):
    settings = bpy.context.scene.rts
    settings.formations.add().name = "Tortoise"
    play().give(Move(("Mage",), (0, -5), formation="tortoise"))
    bpy.ops.rts.research(topic="tools")
    bpy.ops.rts.step()
    bpy.ops.rts.stop()
    settings.formations.clear()
    settings.research.remove(1)
    preview = play(90)
    said = " ".join(text for _, text in preview.notifications.notices)
    assert "tortoise" in said and "tools" in said
    assert preview.world.unit("Mage").position[1] == pytest.approx(-5, abs=0.1)


@pytest.mark.parametrize("hidden", [False, True])
def test_switch_camera_rides_on_the_units_camera_and_the_way_back_is_always_there(village, hidden):
    bpy.ops.object.camera_add(location=(0, 0, 5), rotation=(1, 0, 0))
    lens, mage = bpy.context.object, bpy.data.objects["Mage"]
    lens.parent, lens.matrix_parent_inverse = mage, mage.matrix_world.inverted()
    lens.hide_set(hidden)
    authored = snapshot()
    preview = play()
    buttons.press(choose("Mage"), "ability:switch_camera")
    eyes = UnitCamera(preview)
    assert eyes.view_of("Mage").rotation.to_euler()[:] == pytest.approx((1, 0, 0), abs=1e-4)
    preview.give(Use(("Mage",), "teleport", at=(9, -9)))
    bpy.ops.rts.step(ticks=2)
    assert preview.looking_through == "Mage"
    assert (eyes.view_of("Mage").position - Vector((9, -9, 5))).length < 1e-3
    assert eyes.view_of("Peon").position[:] == pytest.approx((3, -0.5, 1.9), abs=0.11)  # from its face
    assert buttons.press(choose(), "ability:switch_back") and not preview.looking_through and not bar()
    bpy.ops.rts.stop()
    assert not differences(authored)
