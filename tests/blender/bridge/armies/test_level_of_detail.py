"""Real rigs for the selected and nearest units, and instances for the rest."""

import bpy
import numpy as np
import pytest
from bl_ext.user_default.rts_preview.bridge.armies.level_of_detail import Viewer, rig_priority
from bl_ext.user_default.rts_preview.bridge.armies.team_colours import TEAM_COLOUR
from bl_ext.user_default.rts_preview.bridge.picking.raycaster import Ray, Raycaster
from bl_ext.user_default.rts_preview.bridge.playback.unit_camera import UnitCamera
from bl_ext.user_default.rts_preview.core import Move, Use
from bl_ext.user_default.rts_preview.core.base.teams import team_colour
from bl_ext.user_default.rts_preview.ui.play import session
from mathutils import Vector

from tests.blender.bridge.rig.test_real_rigs import tagged
from tests.blender.support.armies import as_shown, gap, render, shapes, spawn, walker
from tests.blender.support.drawn import meshes
from tests.blender.support.making import add_move, box, empty, entry, fill, play, tag
from tests.counting import grown, lines_run
from tests.snapshot import differences, snapshot

rts = bpy.ops.rts
DOWN = (0, 0, -1)


def watch(row):
    preview = session.current.preview
    preview.viewer = preview.render_state.position[row] + (0, 0, 6), DOWN


def rigs(ticks=1):
    for _ in range(ticks):
        rts.step()
    return set(session.current.preview.proxies.puppets)


def test_the_nearest_to_the_camera_are_rigs_and_the_selected_come_first():
    spawn(walker(), 100, budget=4)
    bpy.ops.object.camera_add(location=(7.4, 7.1, 6))
    bpy.context.scene.camera = bpy.context.object
    preview = play()
    by_distance = np.linalg.norm(preview.render_state.position - (7.4, 7.1, 6), axis=1).argsort().tolist()
    assert rigs() == set(by_distance[:4]) and len(shapes()) == 100
    assert np.flatnonzero(~preview.proxies.instanced).tolist() == sorted(by_distance[:4])
    blocks = len(bpy.data.objects)
    preview.selected[by_distance[-4:]] = True
    assert rigs() == set(by_distance[-4:])
    preview.selected[by_distance[50:]] = True  # too many to starve the nearest
    assert rigs() > set(by_distance[:2]) and preview.selected[list(rigs())].sum() == 2
    assert len(bpy.data.objects) == blocks and all(len(shape) == 40 for shape in shapes().values())


def test_a_wavering_viewer_swaps_nobody():
    spawn(walker(), 100, budget=3)
    preview = play()
    for row in (0, 44):  # of whose four neighbours two get a rig
        watch(row)
        first = rigs(2)
    for shift in (0.1, -0.1, 0.1):
        preview.viewer = preview.render_state.position[44] + (shift, 0, 6), DOWN
        assert rigs() == first


def test_no_vertex_jumps_when_a_knight_changes_between_instance_and_rig():
    """Each swap is held against what the unit would have shown without it, and a frame's own motion.

    An instance has no foot IK. So at a swap a rig has to show its raw clips, and in between its full IK.
    """
    knight = spawn(tagged("quaternius_knight.fbx"), 9, budget=4)
    for time, target in ((0.2, (0, -30)), (2.0, (0, -3)), (2.6, (0, -60))):
        add_move(knight, target, time=time, speed=3.1)
    films = {}
    for name in ("RAW", "RIGS", "INSTANCES", "AUTO"):
        bpy.context.scene.rts.detail.mode, films[name] = name.replace("RAW", "RIGS"), []
        knight.rts.unit_type.foot_ik = name != "RAW"
        preview = play()
        for tick in range(100):
            preview.selected = np.isin(np.arange(9), (0, *(tick // 2 + np.array([0, 3, 5])) % 8 + 1))
            films[name].append((rigs(), shapes()))

    def apart(row, name, tick, other_tick):
        offsets = films["AUTO"][tick][1][row] - films[name][other_tick][1][row]
        return np.linalg.norm(offsets, axis=1).max() / preview.proxies.height[row]

    jumps, motions, last_of_the_ik = [], [], []
    for tick in range(1, 100):
        (before, _), (after, _) = films["AUTO"][tick - 1 : tick + 1]
        for row in before ^ after:
            jumps.append(apart(row, "INSTANCES" if row in after else "RAW", tick, tick))
            motions.append(apart(row, "RAW", tick, tick - 1))
        last_of_the_ik += [apart(row, "RAW", tick - 1, tick - 1) for row in before - after]
    assert len(jumps) > 100 and max(jumps) < 0.02 and max(jumps) < max(motions) / 3
    assert 0 < max(last_of_the_ik) < 0.03
    kept = [(apart(0, "RIGS", tick, tick), apart(0, "RAW", tick, tick)) for tick in range(20, 100)]
    assert np.max(kept, axis=0)[0] < 0.01 and np.max(kept, axis=0)[1] > 0.1


def test_a_rig_is_kept_until_its_fade_is_over():
    spawn(walker(), 30, budget=1)
    preview = play()
    preview.selected[0] = True
    assert rigs() == {0}
    preview.give(Move(("Biped#0",), (0, -30)))
    while preview.render_state.layers.weight[0].max() == 1:
        rts.step()
    preview.selected = np.arange(30) == 29
    fading = 0
    while rigs() == {0}:
        fading += 1
        assert preview.render_state.layers.weight[0].max() < 1
    assert fading >= 3 and rigs() == {29}


def test_the_detail_can_be_forced_in_mid_play_but_not_to_thousands_of_rigs():
    army = spawn(walker(), 20, budget=3)
    tag("UNIT", box("Hero", 20))
    authored, preview = snapshot(), play()
    assert preview.proxies.rigs == 4
    for mode, count in (("RIGS", 21), ("INSTANCES", 0), ("AUTO", 4)):
        assert len(as_shown(mode)) == len(meshes()) == 21 and preview.proxies.rigs == count
    bpy.context.scene.rts.detail.budget = 7
    assert len(rigs()) == 8
    rts.stop()
    assert not differences(authored)
    army.rts.army.count = 1001
    preview = play()
    assert (
        len(as_shown("RIGS")) == 1002 and "Set Show As to Automatic" in preview.notifications.notices[-1][1]
    )
    with pytest.raises(RuntimeError, match=r"1,001 units.*Set Show As to Automatic"):
        rts.play()
    assert not differences(authored)


@pytest.mark.parametrize("count", [150, 160])
def test_units_placed_by_hand_share_the_budget_only_when_they_are_many_and_alike(count):
    first = tag("UNIT", box("Crate"))
    for number in range(1, count):
        twin = fill(
            first.copy(), data=first.data.copy(), location=(700 + number % 13 * 4, number // 13 * 4, 1)
        )
        twin.rotation_euler.z, twin.scale = number, first.scale * (1 + number % 3 / 10)
        bpy.context.scene.collection.objects.link(twin)
    twin.data.materials.append(bpy.data.materials.new("Odd"))
    preview = play()
    assert preview.proxies.rigs == (count if count == 150 else 13) and count - 1 in rigs()
    shown, true = shapes(), as_shown("RIGS")
    assert len(shown) == count and max(gap(shown[row], true[row]) for row in shown) < 1e-3


def test_the_dead_vanish_and_a_seek_brings_them_back_and_a_deleted_army_goes():
    weak = spawn(tag("UNIT", box("Weak", 0, 5, (1, 1, 2.1))), 9, budget=3)
    rts.new_unit_type()
    weak.rts.team, weak.rts.stance, weak.rts.unit_type.health = "red", "PASSIVE", 1
    spawn(walker(), 16).rts.stance = "AGGRESSIVE"
    preview = play()
    start = shapes()
    while preview.render_state.shown.sum() > 20:
        assert preview.world.time < 60
        rts.step(ticks=10)
    assert shapes().keys() == set(np.flatnonzero(preview.render_state.shown).tolist())
    rts.seek(seconds=0)
    assert max(gap(shape, shapes()[row]) for row, shape in start.items()) < 0.02
    bpy.data.objects.remove(weak)
    rts.step(ticks=2), rts.step()
    assert len(shapes()) == 16


def test_an_army_is_restyled_after_another_was_deleted():
    gone, kept = (spawn(tag("UNIT", box(name, x)), 9, budget=3) for name, x in (("Gone", 0), ("Kept", 20)))
    play(1)
    bpy.data.objects.remove(gone)
    kept.data.vertices[0].co.z -= 0.1
    kept.data.update()
    rts.step(ticks=2), rts.step()
    assert session.current and len(shapes()) == 9


def test_a_lower_budget_leaves_no_more_puppets_than_a_play_that_began_with_it():
    spawn(walker(), 40, budget=3)
    play(1)
    objects, detail = len(bpy.data.objects), bpy.context.scene.rts.detail
    detail.budget = 30
    assert len(rigs()) == 30
    detail.budget = 3
    assert len(rigs()) == 3 and len(shapes()) == 40 and len(bpy.data.objects) == objects


def test_no_other_view_layer_is_left_listing_a_removed_puppet():
    spawn(walker(), 20, mode="RIGS")
    other = bpy.context.scene.view_layers.new("Other")
    play(1)
    other.update()
    listed = len(other.depsgraph.ids)
    as_shown("INSTANCES")
    assert len(other.depsgraph.ids) < listed - 20  # Blender would crash on them within a minute


def test_a_rewind_after_a_change_of_seed_shows_the_sizes_of_a_replay():
    spawn(tag("UNIT", box("Crate")), 20, budget=3).rts.army.size_variation = 0.4

    def heights():
        return [np.ptp(shape[:, 2]) for _, shape in sorted(shapes().items())]

    play(5)
    before, bpy.context.scene.rts.seed = heights(), 9
    rts.step(ticks=-1)
    rewound = heights()
    play(4)
    assert rewound == pytest.approx(heights(), abs=1e-4) and rewound != pytest.approx(before, abs=0.1)


def test_a_change_of_count_in_mid_play_makes_no_rigs_and_a_unit_without_a_mesh_plays():
    army = spawn(walker(), 200, budget=3)
    spawn(tag("UNIT", empty("Ghost", location=(90, 0, 0))), 20)
    play()
    army.rts.army.count = 0
    assert len(rigs(2)) == 3 and len(shapes()) == 200


def test_no_python_runs_for_each_unit_or_shot_in_a_frame():
    archers = fill(
        tag("UNIT", box("Archers", 0, 0)).rts.unit_type, attack="RANGED", range=40, projectile_speed=5
    )
    tag("UNIT", box("Foes", 0, 45)).rts.team = "red"
    counts, archers.damage = [], 0.01
    for count in (40, 400):
        for name in ("Archers", "Foes"):
            spawn(bpy.data.objects[name], count)
        add_move(bpy.data.objects["Foes"], (0, 30))
        preview = play(150)
        preview.selected[:] = True
        preview.show(), preview.show()
        with lines_run() as lines:
            preview.take_in_edits(), preview.show()
        assert len(preview.props.flights.id) > count / 2 and len(meshes()) > 2.5 * count
        counts.append(lines)
        rts.stop()
    assert not grown(*counts, by=150)


def test_a_click_finds_an_instance_and_a_lent_rig():
    spawn(walker(), 50, budget=1)
    preview = play()
    for watched in (7, 31):
        watch(watched)
        assert rigs() == {watched}
        for row in (7, 31):
            ray = Ray(Vector(preview.render_state.position[row] + (0, 0, 30)), Vector(DOWN))
            assert Raycaster(preview, ray).unit(np.zeros(50)) == row


@pytest.mark.parametrize("mode", ["AUTO", "INSTANCES"])
def test_switch_camera_rides_on_any_members_own_camera(mode):
    army = spawn(walker(), 50, mode=mode, budget=2)
    army.rts.army.size_variation = 0
    entry(army.rts.unit_type.abilities, name="switch_camera")
    bpy.ops.object.camera_add(location=(0, 0, 5))
    bpy.context.object.parent = army
    preview = play()
    eyes = UnitCamera(preview)
    for row in (40, 3):
        preview.give(Use((f"Biped#{row}",), "switch_camera"))
        rts.step(ticks=2)
        assert preview.looking_through == f"Biped#{row}" and preview.proxies.rigs <= 2
        assert eyes.view_of(f"Biped#{row}").position[:] == pytest.approx(
            preview.render_state.position[row] + (0, 0, 5)
        )


def test_a_material_reads_the_team_colour_on_instances_lent_rigs_and_single_units(tmp_path):
    material = bpy.data.materials.new("Team")
    if not material.node_tree:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    colour = fill(nodes.new("ShaderNodeAttribute"), attribute_type="INSTANCER", attribute_name=TEAM_COLOUR)
    material.node_tree.links.new(colour.outputs["Color"], nodes["Material Output"].inputs["Surface"])
    for name, y, team in (("Army", -1, "red"), ("Hero", 3, "green")):
        unit = tag("UNIT", box(name, 0, y))
        unit.data.materials.append(material)
        unit.rts.team, unit.rts.stance = team, "PASSIVE"
    spawn(bpy.data.objects["Army"], 2, budget=1)
    bpy.ops.object.camera_add(location=(0, 0, 20))
    bpy.context.scene.camera = bpy.context.object
    fill(bpy.context.object.data, type="ORTHO", ortho_scale=8)
    for name, y in (("Army", -1), ("Hero", 3)):  # the authored objects render too
        bpy.data.objects[name].location.x = -9
        add_move(bpy.data.objects[name], (0, y))
    preview = play(200)
    assert preview.proxies.rigs == 2
    for team in ("red", "blue"):
        bpy.data.objects["Army"].rts.team = team
        rts.step()
        picture = render(tmp_path / "a.png", "CYCLES", 32)
        for row, (x, y, _) in enumerate(preview.render_state.position):
            wanted = team_colour(team if row < 2 else "green")
            assert picture[round(16 + 4 * y), round(16 + 4 * x), :3] == pytest.approx(wanted, abs=0.02)


def test_saving_and_undoing_in_mid_play_leave_nothing_of_an_army(tmp_path):
    army = spawn(walker(), 40)
    authored = snapshot()
    bpy.ops.ed.undo_push(message="authored")
    play(2)
    army.rts.unit_type.health = 50
    for _ in range(2):
        bpy.ops.ed.undo_push(message="in play")
    bpy.ops.ed.undo()
    assert not session.current and not differences(authored)
    play(2)
    assert len(shapes()) == 40
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not session.current and not differences(authored)


def test_the_nearest_of_a_large_army_are_those_that_a_full_sort_finds():
    random = np.random.default_rng(0)
    position, eligible = random.uniform(-99, 99, (5000, 3)) * (1, 1, 0), random.random(5000) < 0.7
    viewer = Viewer(np.array([5, 5, 9.0]), np.array(DOWN))
    found = rig_priority(position, viewer, eligible, np.zeros(5000, bool), np.zeros(0, int), 12)
    by_distance = np.argsort(np.linalg.norm(position - viewer.position, axis=1))
    assert found.tolist() == by_distance[eligible[by_distance]][:12].tolist()


def test_blender_evaluates_the_instances_only_of_an_army_that_has_changed():
    spawn(tag("UNIT", box("Post")), 30, mode="INSTANCES")
    preview, updated = play(), set()
    rigs(2)

    def note(_scene, depsgraph):
        updated.update(each.id.original for each in depsgraph.updates)

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        rigs(2)
        assert preview.proxies.batches[0].points.obj not in updated
        preview.give(Move(("Post#0",), (-9, -9)))
        updated.clear()
        rigs(4)
        assert preview.proxies.batches[0].points.obj in updated
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)
