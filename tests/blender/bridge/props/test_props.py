"""What the game makes is seen, can be clicked, and leaves nothing behind."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.core import Move, Stop, Target
from bl_ext.user_default.rts_preview.ui.play import orders, session
from mathutils import Vector

from tests.blender.support.drawn import meshes
from tests.blender.support.making import box, ground, play, tag
from tests.snapshot import differences, snapshot


@pytest.fixture
def peon():
    ground()
    tag("STORE", box("Camp", -8))
    return tag("UNIT", box("Peon"))


def model(name, size):
    """Kept out of the way, as users keep what is only there to be copied."""
    obj = box(name, 20, 20, size)
    bpy.context.view_layer.update()
    obj.hide_viewport = True
    return obj


def shown(name):
    """The vertices of each throwaway object that is in use, and has this in its name."""
    return [shape for drawn, shape in meshes() if name in drawn and "(playing)" in drawn]


def until(condition):
    while not condition():
        assert session.current.preview.world.time < 30
        bpy.ops.rts.step(ticks=2)


def right_click_on(x, y):
    preview = session.current.preview
    preview.selected = np.array([name == "Peon" for name in preview.world.units.ids])
    found = Raycaster(preview, Ray(Vector((x, y, 30)), Vector((0, 0, -1)))).order()
    if not isinstance(found, str):
        return None
    orders.target(session.current, found)
    return found, session.current.markers[-1].kind, session.current.markers[-1].label


@pytest.mark.parametrize("own", [False, True])
def test_shots_fly_on_an_arc_and_add_no_objects(peon, own):
    dummy = tag("UNIT", box("Dummy", 0, 12, (1, 1, 2.1)))
    dummy.rts.team, dummy.rts.stance = "red", "PASSIVE"
    kind = peon.rts.unit_type
    kind.attack, kind.range, kind.damage = "RANGED", 15, 1
    kind.projectile = model("Spear", (3, 0.1, 0.1)) if own else None
    authored, name, path = snapshot(), "Spear" if own else "Shot", []
    play().give(Target(("Peon",), "Dummy"))
    until(lambda: shown(name))
    while shots := shown(name):
        path.append(shots[0])
        bpy.ops.rts.step()
    _, y, z = np.mean(path, axis=1).T
    assert (np.diff(y) > 0).all() and z.max() > max(z[0], z[-1]) + 1
    assert np.ptp(path[len(path) // 2], axis=0)[1] == pytest.approx(3 if own else 1, abs=0.1)
    count = len(bpy.data.objects)
    until(lambda: shown(name))
    assert len(bpy.data.objects) == count
    bpy.ops.rts.stop()
    assert not differences(authored)


@pytest.mark.parametrize("own", [False, True])
def test_a_felled_tree_leaves_a_stump_and_a_chunk_that_a_click_gathers(peon, own):
    tree = tag("FACTORY", box("Tree", 0, 4), job="CHOP_WOOD")
    tree.rts.amount, tree.rts.drops_chunks, tree.rts.leaves = 5, True, model("Stump", (1, 1, 0.4))
    tree.rts.chunk_object = model("Plank", (0.5, 0.2, 0.1)) if own else None
    authored, name, preview = snapshot(), "Plank" if own else "Chunk", play()
    preview.give(Target(("Peon",), "Tree"))
    until(lambda: shown(name))
    preview.give(Move(("Peon",), (6, 0)))
    bpy.ops.rts.step(ticks=60)
    (stump,), (chunk,) = shown("Stump"), shown(name)
    assert not tree.visible_get() and stump.mean(axis=0) == pytest.approx((0, 4, 0.2), abs=1e-3)
    assert right_click_on(*chunk.mean(axis=0)[:2]) == ("chunk:1", "job", "Gather")
    until(lambda: preview.world.stock["blue"].get("wood"))
    assert not shown(name)
    bpy.ops.rts.stop()
    assert not differences(authored)


def test_a_building_is_a_ghost_then_rises_and_then_is_itself(peon):
    hut = tag("FACTORY", box("Hut", 0, 5, (3, 3, 4)), job="BUILD")
    bpy.context.scene.rts.stock.add().amount = 20
    authored, preview = snapshot(), play()
    assert not hut.visible_get() and not shown("Hut") and preview.props.ghosts["Hut"].top[2] == 4
    assert right_click_on(1, 6) == ("Hut", "build", "Build")
    until(lambda: preview.world.sites.factories["Hut"].progress == 0.5)
    assert shown("Hut")[0].max(axis=0) == pytest.approx((1.5, 6.5, 2))
    until(hut.visible_get)
    assert preview.world.sites.factories["Hut"].finished and not shown("Hut") and not preview.props.ghosts
    bpy.ops.rts.stop()
    assert not differences(authored)


def test_a_site_tagged_during_play_turns_into_a_ghost_and_back(peon):
    play(1)
    hut = tag("FACTORY", box("Hut", 0, 5), job="BUILD")
    bpy.ops.rts.step()
    assert not hut.visible_get()
    hut.rts.role = "OBSTACLE"
    bpy.ops.rts.step()
    assert hut.visible_get()


def test_right_clicks_on_friends_give_their_jobs(peon):
    tag("UNIT", box("Elder", 4, size=(1, 1, 2.1))).rts.is_elder = True
    tag("CARAVAN", box("Cart", 8, size=(2, 3, 1)))
    for x, share in ((12, 0.5), (16, 1)):
        tower = tag("UNIT", box(f"Tower {x}", x, size=(1, 1, 5)))
        tower.rts.health_share, tower.rts.unit_type = share, peon.rts.unit_type.copy()
        tower.rts.unit_type.offers.add().name = "repair"
    play()
    assert [right_click_on(x, 0) for x in (4, 8, 12, 16)] == [
        ("Elder", "escort", "Follow"),
        ("Cart", "escort", "Caravan"),
        ("Tower 12", "build", "Repair"),
        None,
    ]


def test_a_problem_stays_on_its_unit_until_the_next_order(peon):
    tag("FACTORY", box("Hut", 0, 3), job="BUILD")
    preview = play()
    preview.give(Target(("Peon",), "Hut"))
    until(lambda: preview.notifications.unit_problems()[0].size)
    (row,), _, (text,) = preview.notifications.unit_problems()
    assert preview.world.units.ids[row] == "Peon" and "wood" in text
    preview.give(Stop(("Peon",)))
    assert not preview.notifications.unit_problems()[0].size
