"""The points of orders keep the floor that they are on."""

import json

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.scene import stored_orders
from bl_ext.user_default.rts_preview.core import Patrol
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.gatehouse import WALKWAY, gatehouse
from tests.blender.support.making import add_move, play, select

rts = bpy.ops.rts


def stored_points():
    return [stored_orders.points_of(order) for order in bpy.context.scene.rts.takes[0].orders]


@pytest.mark.parametrize(("given", "z"), [({}, 0), ({"height": 3}, WALKWAY)])
def test_a_move_ends_on_the_floor_nearest_to_its_height(given, z):
    add_move(gatehouse(), (0, 0), **given)
    play()
    world = session.current.preview.world
    world.run(20)
    assert world.unit("Guard").position == pytest.approx((0, 0, z), abs=0.2)


def test_the_cursor_gives_a_height_only_where_floors_overlap():
    select(gatehouse())
    for location in ((0, 0, WALKWAY), (0, 0, 2.5), (0, -8, 5)):
        bpy.context.scene.cursor.location = location
        rts.add_order(kind="MOVE")
    assert stored_points() == [((0, 0, WALKWAY),), ((0, 0, 0),), ((0, -8),)]


def test_heights_are_recorded_exported_and_imported(tmp_path):
    gatehouse()
    play()
    points = (0, 0, WALKWAY), (0, -8)
    session.current.preview.give(Patrol(("Guard",), points))
    rts.step(ticks=2)
    rts.stop()
    assert stored_points() == [points]
    rts.export_scenario(filepath=str(path := tmp_path / "gate.json"))
    assert json.loads(path.read_text())["orders"][0]["patrol"] == list(map(list, points))
    rts.import_scenario(filepath=str(path), into="TAKE")
    assert stored_orders.points_of(bpy.context.scene.rts.takes[-1].orders[0]) == points
