"""The shortcuts that keep a tick short and a heap of obstacles cheap give the answers of the long way."""

from contextlib import suppress

import numpy as np
import pytest

from rts_addon.core import Move, World
from rts_addon.core.base.geometry2d import to_pairs
from rts_addon.core.navigation.geometry.level import Obstacle
from rts_addon.core.navigation.navmesh.mesh import NavMesh
from rts_addon.core.navigation.navmesh.triangulation import FRAME_SITES
from rts_addon.core.navigation.pathfinding.sliced_query import OutOfWorkError, SlicedQuery
from rts_addon.core.navigation.work_budget import WORK_PER_TICK, WorkBudget
from rts_addon.core.timeline import SPACING, Timeline
from tests.core.movement.small_crowd import Stage
from tests.core.navigation.fields import along, clutter, field, length, pair, true_distance
from tests.core.scenes import factory, problems, run, spot, unit, world_of
from tests.counting import lines_run


@pytest.mark.parametrize("count", [5, 40])
def test_a_few_queries_and_many_agree_with_the_shapes(count):
    rng = np.random.default_rng(count)
    obstacles = clutter(rng, count)
    navigator, starts = field(*obstacles), rng.uniform(-21, 21, (400, 2)) @ [1, 1j]
    ends = starts + rng.uniform(-6, 6, (400, 2)) @ [1, 1j]
    room = true_distance(obstacles, np.linspace(starts, ends, 400))
    for size in 4, 400:
        parts = np.arange(400).reshape(-1, size)
        fits = np.concatenate([navigator.fits(to_pairs(starts[part]), 0.5) for part in parts])
        clear = np.concatenate(
            [navigator.in_sight(*to_pairs([starts[part], ends[part]]), 0.5) for part in parts]
        )
        assert (fits == (room[0] > 0.5)).all()
        assert (clear == (room.min(axis=0) > 0.5))[np.abs(room.min(axis=0) - 0.5) > 0.01].all()
        assert 40 < clear.sum() < 390


def heap(count):
    places = np.random.default_rng(0).uniform(-5, 5, (count, 2)) @ [1, 1j]
    return [Obstacle(pair(place), size=(4, 3), angle=n) for n, place in enumerate(places)]


def test_the_mesh_of_a_heap_grows_no_faster_than_the_heap_and_paths_keep_clear():
    small, large = field(*heap(30)), field(*heap(300))
    assert len(large.meshes[0].fan) < 10 * len(small.meshes[0].fan)
    path = large.find_path(np.array([-15.0, 0]), np.array([15.0, 0]), 0.5)
    assert path.complete and length(path) < 36 and true_distance(heap(300), along(path)).min() > 0.499


def test_walls_that_cross_share_one_vertex_which_goes_with_the_last_of_them():
    level = [(complex(0.5, y), complex(60, y), 0.0) for y in range(3, 60, 3)]
    upright = [(complex(x, 0.5), complex(x, 60), 0.0) for x in range(3, 60, 3)]
    mesh = NavMesh(0.5)
    mesh.update_walls(level + upright, [])
    assert mesh.changes < 1.25 * (19 * 19 + 4 * 19)
    assert len(mesh.constrained) >= 2 * 38 * 20 and all(b in mesh.fan[a] for a, b in mesh.constrained)
    mesh.update_walls([], upright)
    assert all(mesh.position[a].imag == pytest.approx(mesh.position[b].imag) for a, b in mesh.constrained)
    mesh.update_walls([], level)
    assert sum(map(bool, mesh.fan)) == FRAME_SITES


def test_a_buried_obstacle_blocks_the_way_once_those_over_it_are_gone():
    post = Obstacle((0, 0), size=(2, 2))
    navigator = field(post, *(Obstacle((0.1 * n, 0), size=(6, 6), angle=n) for n in range(4)))
    for name in "1234":
        navigator.remove(name)
    for _ in range(20):
        navigator.step()
    path = navigator.find_path(np.array([-9.0, 0]), np.array([9.0, 0]), 0.5)
    assert length(path) < 18.4 and true_distance([post], along(path)).min() > 0.499


@pytest.fixture(scope="module")
def far_side():
    """A wood whose every tree a search visits, since the way to the goal leads round the end of a wall."""
    trees = [{"position": [x + y % 2, y], "radius": 0.3} for x in range(-57, 0, 3) for y in range(-27, 28, 3)]
    world = world_of(
        unit("a", -3, -20),
        terrain={"bounds": [[-60, -30], [30, 60]]},
        obstacles=[*trees, {"position": [3, 10], "size": [1, 80]}],
        orders=[{"time": (SPACING - 1) / 30, "units": ["a"], "move": [8, -20]}],
    )
    return world.scenario


def test_a_long_search_takes_several_ticks_and_survives_a_seek(far_side):
    timeline, work = Timeline(far_side), []
    timeline.seek(SPACING - 1)
    for _ in range(12):
        before = timeline.world.navigator.work_done
        timeline.step()
        work.append(timeline.world.navigator.work_done - before)
    assert work[0] and work[1] and max(work) <= 1.2 * WORK_PER_TICK < sum(work)
    played = timeline.world.state_hash()
    timeline.seek(SPACING)
    timeline.seek(SPACING + 11)
    assert timeline.world.state_hash() == played and timeline.world.units.velocity[0, 1] > 1


def test_a_worker_gets_its_path_while_long_searches_for_moves_use_up_the_allowance(far_side):
    starts = [(-55.5, n * 1.2 - 24) for n in range(40)]
    stage = Stage([*starts, (-55.5, 26)], far_side.obstacles)
    for row, (_, y) in enumerate(starts):
        stage.send(row, (8, y))
    stage.crowd.approach(stage.all[40:], np.array([(8.0, 26)]))
    stage.run(0.6)
    straight = np.abs(stage.position[:, 0] - 8)
    goes_round = stage.crowd.way_left(stage.all) > straight + 2
    assert goes_round[40] and 0 < goes_round[:40].sum() < 40


def test_a_worker_far_from_its_tree_gets_a_goal_while_hundreds_of_nearer_ones_wait_for_theirs():
    spots = [(n % 25 * 8 - 100, n // 25 * 8 - 100) for n in range(600)]
    world = world_of(
        *(unit(f"u{n}", x, y) for n, (x, y) in enumerate([*spots, (-100, 110)])),
        terrain={"bounds": [[-120, -120], [120, 120]]},
        obstacles=[{"position": [x + 2, y], "size": [0.6, 2]} for x, y in spots],  # each bars a nearest place
        factories=[factory(f"t{n}", x=x + 3, y=y) for n, (x, y) in enumerate([*spots, (0, 110)])],
        stores=[{"id": "camp", "position": [110, 110], "radius": 2}],
        orders=[{"units": [f"u{n}"], "target": f"t{n}"} for n in range(601)],
    )
    run(world, 0.7)
    assert world.game.crowd.travelling[600] and world.game.approach.needs_goal.sum() > 200


def test_a_new_order_replaces_a_search_that_is_under_way(far_side):
    timeline = Timeline(far_side)
    timeline.seek(SPACING)
    timeline.give(Move(("a",), (-10.5, -22.5)))
    assert not problems(run(timeline.world, 5))
    assert spot(timeline.world, "a") == pytest.approx(-10.5 - 22.5j, abs=0.3)


def test_a_search_that_the_mesh_keeps_setting_back_is_still_sliced_and_ends(far_side):
    navigator, query, slices = World(far_side).navigator, SlicedQuery(), []
    for number in range(8):
        navigator.place("post", Obstacle((20, number), radius=0.5))
        navigator.step()
        query.allow(100)
        before = query.work
        with suppress(OutOfWorkError), navigator.sliced(query):
            assert navigator.find_path(np.array([-3.0, -20]), np.array([8.0, -20]), 0.5).complete
            break
        slices.append(query.work - before)
    assert slices[:4] == [100, 100, 200, 400] and len(slices) < 8


def test_rebuilding_the_mesh_takes_from_the_ticks_searches(far_side):
    navigator = World(far_side).navigator
    budget = WorkBudget(navigator, 1)
    navigator.place("post", Obstacle((-30, 1.5), radius=0.5))
    navigator.step()
    assert budget.left < WORK_PER_TICK / 2 and budget.affords(1) > 0
    for _ in range(5):
        budget.renew(1)
        navigator.step()
    assert budget.left == WORK_PER_TICK


def test_sight_needs_no_wall_index_of_its_own_on_plain_ground(far_side):
    navigator = World(far_side).navigator
    ends = np.array([[0.0, 0], [0, 0]]), np.array([[8.0, 0], [0, 9]])
    with lines_run() as lines:
        assert navigator.has_line_of_sight(*ends).tolist() == [False, True]
    navigator.remove(next(iter(navigator.obstacle_names)))
    assert navigator.has_line_of_sight(*ends).tolist() == [False, True]
    assert not any(name.endswith("wall_index.__init__") for name in lines) and len(navigator.caches()) == 1
