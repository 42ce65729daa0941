"""Buildings, gates, the fog of war and the end of a play, as they are shown, clicked and baked."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.core import Move, Target
from bl_ext.user_default.rts_preview.ui.play import building_buttons, buttons, orders, session
from mathutils import Vector

from tests.blender.support.baking import go_to, script
from tests.blender.support.making import box, entry, fill, play, select, tag
from tests.blender.support.outpost import outpost
from tests.snapshot import differences, snapshot

HALL, HUT, GATE = (0, 0), (8, -6), (0, 12)


@pytest.fixture
def peace():
    """The outpost without its triggers and its enemy."""
    settings = outpost()
    settings.triggers.clear()
    bpy.data.objects.remove(bpy.data.objects["Camp"])
    return settings


def height_at(x, y):
    """Of whatever is drawn there."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return bpy.context.scene.ray_cast(depsgraph, (x, y, 20), (0, 0, -1))[1].z


def from_above(x, y):
    return Raycaster(session.current.preview, Ray(Vector((x, y, 20)), Vector((0, 0, -1))))


def click(x, y):
    preview = session.current.preview
    preview.selected = np.arange(len(preview.selected)) == from_above(x, y).unit(
        np.zeros(len(preview.selected))
    )
    return preview.chosen_ids


def show_bake(**settings):
    bpy.ops.rts.stop()
    assert bpy.ops.rts.bake(**settings) == {"FINISHED"}
    bpy.context.window.scene = bpy.context.scene.rts.takes[-1].baked_scene
    return bpy.context.scene


def test_a_building_is_selected_and_trains_researches_and_rallies_from_the_bar(peace):
    preview, running = play(), session.current
    assert click(*HALL) == ("Hall",) and not preview.selected.any()
    train = next(button for button in buttons.current(running) if button.section == "train")
    assert train.cost == (("food", 10),)
    for identifier in (train.identifier,) * 3 + (
        train.identifier.replace("train", "queue"),
        "research:drill",
    ):
        assert buttons.press(running, identifier)
    orders.rally(running, preview.building, from_above(-8, -8).rally_target())
    bpy.ops.rts.step(ticks=10)
    (queued,) = (button for button in buttons.current(running) if button.section == "queue")
    assert queued.glyph == "x2" and queued.progress == pytest.approx(1 / 3, abs=0.05)
    assert preview.building.rally == pytest.approx((-8, -8))
    bpy.ops.rts.step(ticks=25)
    assert preview.world.research("blue")["drill"].done and not buttons.find(running, "research:drill")
    assert click(*preview.world.unit("Hall#0").position[:2]) == ("Hall#0",) and not preview.building
    preview.give(Move(("Hall#0",), (5, -9)))
    bpy.ops.rts.step(ticks=10)
    bpy.ops.rts.stop()
    assert play(45).world.state_hash() == preview.world.state_hash()


def test_a_placed_building_rises_is_picked_and_is_baked_as_it_was_seen(peace):
    bpy.data.objects["Hut"].rts.build_time = 3
    authored = snapshot()
    preview, running = play(), session.current
    click(4, -4)
    assert [each.identifier for each in buttons.current(running) if each.section == "build"] == ["build:Hut"]
    assert not building_buttons.place(running, "Hut", (1, 0), queue=False)
    assert preview.notifications.notices[-1][1] == "Hall is in the way"
    assert building_buttons.place(running, "Hut", HUT, queue=False)
    heights = []
    for _ in range(12):
        bpy.ops.rts.step(ticks=15)
        heights.append(height_at(*HUT))
    assert heights == sorted(heights) and len(set(heights)) > 2 and heights[-1] == pytest.approx(3, abs=0.01)
    assert click(*HUT) == ("Hut:1",)
    bpy.ops.rts.seek(seconds=0)
    assert height_at(*HUT) == pytest.approx(0, abs=1e-4) and not preview.building
    bpy.ops.rts.stop()
    assert not differences(authored)
    baked = show_bake(seconds=6)
    assert not {"Hut", "Guard", "Ford"} & set(baked.objects.keys())
    for index, height in enumerate(heights, 1):
        go_to(12 * index)
        assert height_at(*HUT) == pytest.approx(height, abs=0.01)


def test_a_building_falls_to_rubble_in_play_and_in_the_bake(peace):
    ram = fill(tag("UNIT", box("Ram", -5, 0, size=(1.2, 1.2, 1.7))).rts, team="red")
    fill(ram.unit_type, damage=500, health=1e4)
    for name in ("Ram", "Worker"):  # or they fight on the rubble
        bpy.data.objects[name].rts.unit_type.stance = "HOLD"
    script(Target(("Ram",), "Hall"), bake_numbers=True)
    authored = snapshot()
    preview = play()
    preview.selected = session.current.living(["Ram"])
    assert from_above(*HALL).order() == "Hall"
    bpy.ops.rts.step(ticks=120)
    across = [(x, 0.5 * x) for x in np.linspace(-1.5, 1.5, 9)]
    rubble = [height_at(*point) for point in across]
    assert 0.1 < max(rubble) < 1 and click(*HALL) == ()
    bpy.ops.rts.seek(seconds=0)
    assert height_at(*HALL) == pytest.approx(4)
    bpy.ops.rts.stop()
    assert not differences(authored)
    baked = show_bake(seconds=4)
    assert "400" in [obj.data.body for obj in baked.objects if obj.type == "FONT"]
    go_to(0)
    assert height_at(*HALL) == pytest.approx(4, abs=1e-3)
    go_to(96)
    assert [height_at(*point) for point in across] == pytest.approx(rubble, abs=1e-3)


def test_a_gate_sinks_and_a_won_play_stops_and_so_does_its_bake():
    outpost()
    preview, heights = play(), []
    while not preview.world.winner and len(heights) < 60:
        bpy.ops.rts.step(ticks=5)
        heights.append(height_at(*GATE))
    assert (
        heights[0] == pytest.approx(3) and heights[-1] == pytest.approx(0, abs=1e-4) and len(set(heights)) > 4
    )
    end = preview.world.tick
    bpy.ops.rts.step(ticks=30)
    bpy.ops.rts.seek(seconds=60)
    assert preview.world.tick == end and session.current.seek_target is None
    half = next(index for index, height in enumerate(heights) if height < 2.5)
    bpy.ops.rts.seek(seconds=(half + 1) / 6)
    assert height_at(*GATE) == pytest.approx(heights[half])
    baked = show_bake(seconds=20)
    assert baked.frame_end - baked.frame_start == pytest.approx(end * 0.8, abs=1)
    for index, height in enumerate(heights[:-1], 1):
        go_to(4 * index)
        assert height_at(*GATE) == pytest.approx(height, abs=0.01)


def test_the_fog_hides_what_no_ally_sees_and_changes_nothing(peace):
    for name, team, x, y in (
        ("Friend", "green", -24, 22),
        ("Seen", "red", -24, 26),
        ("Unseen", "red", 25, 25),
    ):
        fill(tag("UNIT", box(name, x, y)).rts, team=team, stance="PASSIVE")
    fill(tag("BUILDING", box("Fort", 25, 20, size=(3, 3, 3))).rts, team="red")
    plain = play(10).world.state_hash()
    bpy.ops.rts.stop()
    peace.overlays.fog = True
    preview = play(10)
    assert preview.world.state_hash() == plain and preview.team == "blue"
    assert [round(height_at(*point)) for point in ((-24, 26), (25, 25), (25, 20))] == [2, 0, 0]
    assert click(25, 25) == click(25, 20) == () and click(-24, 26) == ("Seen",)
    bpy.ops.rts.step(ticks=0)  # red is now the commanded team
    assert [round(height_at(*point)) for point in ((4, -4), (25, 25), (25, 20))] == [0, 2, 3]


def test_a_right_click_repairs_our_own_and_attacks_neither_an_ally_nor_a_neutral(peace):
    bpy.data.objects["Hall"].rts.health_share = 0.5
    for x, team in ((-20, "green"), (-15, "deer"), (-10, "red")):
        fill(tag("UNIT", box(team, x, -20)).rts, team=team)
    entry(peace.neutral, name="deer")
    preview = play()
    click(4, -4)
    assert [from_above(x, -20).order() for x in (-20, -15, -10)] == [(-20, -20), (-15, -20), "red"]
    assert from_above(*HALL).order() == "Hall"
    assert preview.world.jobs_at("Hall", preview.selected_ids) == ["repair"]


def test_an_audition_has_no_waves():
    outpost()
    select(bpy.data.objects["Worker"])
    bpy.ops.rts.audition()
    bpy.data.objects["Camp"].rts.time = 0.1
    for _ in range(6):
        bpy.ops.rts.step(ticks=1)
    assert session.current.preview.world.ids == ("Worker",)
