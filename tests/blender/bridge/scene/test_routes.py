import bpy
import numpy as np
import pytest

from tests.blender.support.making import box, curve, empty, exported, fill, play, problems, tag


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
def test_a_route_is_the_curves_own_line_even_if_it_is_bevelled(kind, cyclic, tmp_path):
    road = curve("Road", kind, [(0, 0), (8, 0), (8, 8), (0, 9), (-3, 4)], cyclic)
    road.parent = empty("Holder", location=(100, 0, 0), scale=(2, 2, 2))
    tag("UNIT", box("A")).rts.route = road
    plain = np.array(exported(tmp_path).units[0].route)
    road.data.bevel_depth = 1
    thick = np.array(exported(tmp_path).units[0].route)
    assert plain[:, 0].min() > 90 and (plain[0] == plain[-1]).all() == cyclic == (thick[0] == thick[-1]).all()
    apart = np.linalg.norm(plain[:, None] - thick, axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 0.8

    def turning(line):
        legs = np.diff(line @ (1, 1j))
        return np.angle(legs[1:] / legs[:-1]).sum()

    assert turning(plain) > 2 < turning(thick)


def test_a_route_follows_its_modifiers_and_does_not_swell_the_unit_that_holds_it(tmp_path):
    road, cart = curve("Road", "POLY", [(0, 0), (5, 0)]), tag("CARAVAN", empty("Cart"))
    box("Body").parent = road.parent = cart
    cart.rts.route, road.modifiers.new("Array", "ARRAY").count = road, 3
    (unit,) = (scenario := exported(tmp_path)).units
    assert unit.route == ((0, 0), (5, 0), (10, 0), (15, 0)) and scenario.unit_types[unit.type].radius == 0.5


@pytest.mark.parametrize("way", ["eye", "disabled", "excluded"])
def test_a_hidden_route_counts_and_a_deleted_one_does_not(way, tmp_path):
    road = fill(curve("Road", "POLY", [(0, 0), (5, 0)]), location=(0, 7, 0), hide_viewport=way == "disabled")
    tag("UNIT", box("A")).rts.route = road
    road.hide_set(way == "eye")
    if way == "excluded":
        bpy.context.scene.collection.children.link(guides := bpy.data.collections.new("Guides"))
        bpy.context.scene.collection.objects.unlink(road)
        guides.objects.link(road)
        bpy.context.view_layer.layer_collection.children["Guides"].exclude = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert exported(tmp_path).units[0].route == ((0, 7), (5, 7))
    bpy.data.objects["Road"].users_collection[0].objects.unlink(bpy.data.objects["Road"])
    assert exported(tmp_path).units[0].route is None and "A: has the route Road" in problems()[-1]


def test_a_route_that_is_reshaped_during_play_is_followed():
    road = curve("Road", "POLY", [(0, 0), (30, 0)])
    tag("CARAVAN", box("Cart")).rts.route = road
    world = play(3).world
    road.data.splines[0].points[1].co = 0, 6, 0, 1
    bpy.ops.rts.step(ticks=150)
    assert world.unit("Cart").position[:2] == pytest.approx((0, 6), abs=0.3)
