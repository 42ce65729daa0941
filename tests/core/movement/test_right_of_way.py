"""Who goes first: gaps for one, lanes to a store, roadblocks, passing formations, priorities and masks."""

import numpy as np
import pytest

from rts_addon.core import Move, Target
from rts_addon.core.cloning import Cloner
from rts_addon.core.movement.common.bodies import ENEMIES, FRIENDS
from rts_addon.core.movement.common.broad_phase import overlapping_pairs
from rts_addon.core.navigation.geometry.level import Obstacle
from tests.core.movement.small_crowd import Stage, block, distances
from tests.core.scenes import CAMP, factory, run, squad, unit, world_of


def lane(width, length):
    return [Obstacle((0, side * (50 + width / 2)), size=(length, 100)) for side in (-1, 1)]


@pytest.mark.parametrize("other_team", [0, 1])
def test_two_groups_take_turns_in_a_long_gap_for_one(other_team):
    team = [0] * 4 + [other_team] * 4
    stage = Stage([*block(4, (-7, 0)), *block(4, (7, 0))], lane(1.4, 6), team=team)
    stage.crowd.march(stage.all[:4], (10, 0))
    stage.crowd.march(stage.all[4:], (-10, 0))
    stage.settle(22)
    assert (stage.position[:4, 0] > 8).all() and (stage.position[4:, 0] < -8).all()
    assert stage.worst_overlap() < 0.12


def test_two_that_reach_an_exit_abreast_do_not_wedge():
    stage = Stage([(-1.3, 0.51), (-1.3, -0.51)], lane(1.1, 2))
    stage.send(0, (5, 1))
    stage.send(1, (5, -1))
    stage.settle(6)
    assert stage.position == pytest.approx(np.array([(5, 1), (5, -1)]), abs=0.01)


def test_idlers_clear_a_lane_along_it_for_a_giant_and_come_back():
    posts = block(4, gap=1.3)
    stage = Stage([(-8, 0), *posts], lane(3.2, 10), radius=[1.3] + [0.5] * 4)
    stage.send(0, (12, 0))
    stage.settle(16)
    assert stage.position[0] == pytest.approx([12, 0], abs=0.01)
    assert stage.position[1:] == pytest.approx(posts, abs=0.3)


@pytest.mark.parametrize("guards", ["enemies", "towers"])
@pytest.mark.parametrize("together", [True, False])
def test_a_door_shut_by_units_sends_walkers_to_the_next_until_it_opens(guards, together):
    walls = [Obstacle((0, y), size=(1, size)) for y, size in ((-31, 60), (5, 8), (42, 60))]
    kind = {"team": [0] * 4 + [1] * 2} if guards == "enemies" else {"speed": [3] * 4 + [0] * 2}
    stage = Stage([*block(4, (-5, 0)), (0, -0.5), (0, 0.5)], walls, **kind)
    for rows in [stage.all[:4]] if together else stage.all[:4, None]:
        stage.crowd.march(rows, (7, 0))
    stage.settle(18)
    assert np.linalg.norm(stage.position[:4] - (7, 0), axis=1).max() < 4  # at most a file of four
    assert stage.position[4:].tolist() == [[0, -0.5], [0, 0.5]]
    stage.bodies.solid[4:] = False
    stage.crowd.retire(stage.all[4:])
    stage.send(0, (-7, 0))
    stage.settle(6.5)  # the far door would take over 8 s
    assert stage.position[0] == pytest.approx([-7, 0], abs=0.01)


@pytest.mark.parametrize("speed", [40, 150])
def test_a_very_fast_unit_keeps_to_its_corners(speed):
    fences = [Obstacle((x, y), size=(0.04, 64)) for x, y in ((-6, 29), (0, -29), (6, 29))]
    stage = Stage([(-12, 0)], fences, speed=speed)
    stage.send(0, (12, 0))
    stage.settle(4)
    assert stage.position[0] == pytest.approx([12, 0], abs=0.01)
    assert np.abs(stage.track[:, 0, 1]).max() < 4.6


def test_blocks_that_meet_head_on_pass_in_their_ranks():
    stage = Stage([*block(36, (-14, 0)), *block(36, (14, 0))])
    stage.crowd.march(stage.all[:36], (20, 0))
    stage.crowd.march(stage.all[36:], (-20, 0))
    stage.settle(14)
    for members in np.split(stage.track, 2, axis=1):
        places = members - members.mean(axis=1, keepdims=True)
        assert np.abs(places - places[0]).max() < 1  # of 1.5 between two slots


def test_a_unit_that_yields_only_to_friends_is_not_moved_by_an_enemy_inside_it():
    stage = Stage([(0, 0), (0.5, 0), (9, 0), (9.5, 0)], team=[0, 1, 0, 0])
    stage.bodies.yields_to[[0, 2]] = FRIENDS
    stage.settle(3)
    assert not stage.position[0].any() and stage.position[2, 0] < 8.9
    assert stage.worst_overlap(slice(-1, None)) < 0.01


def test_a_collision_mask_lets_a_unit_through_friends_but_not_enemies():
    stage = Stage([(-4, 0), (0, 0), (5, 0)], team=[0, 0, 1])
    stage.bodies.collides_with[0] = ENEMIES
    stage.send(0, (9, 0))
    stage.settle(6)
    nearest = np.linalg.norm(stage.track[:, :1] - stage.track[:, 1:], axis=2).min(axis=0)
    assert nearest[0] < 0.2 and nearest[1] > 0.95 and not stage.track[:, 1].any()


@pytest.mark.parametrize("works", [True, False])
def test_a_type_walks_through_its_friends_only_while_it_works(works):
    world = world_of(
        unit("a", -4, type="peon"),
        unit("post", speed=0),
        unit_types={"peon": {"walks_through_friends": True}},
        factories=[factory()],
        stores=[CAMP],
    )
    world.give(Target(("a",), "oak") if works else Move(("a",), (4, 0)))
    gaps = []
    for _ in range(75):
        world.step()
        gaps.append(distances(world.units.position).min())
    assert min(gaps) < 0.2 if works else min(gaps) > 0.95


def test_a_rush_on_a_store_does_not_shut_in_those_who_have_delivered():
    names, workers = squad(45, 12)
    trees = [factory(f"t{n}", x=4 + n // 5 * 4, y=n % 5 * 4 - 8, amount=999) for n in range(15)]
    world = world_of(*workers, factories=trees, stores=[CAMP])
    for n in range(15):
        world.give(Target(names[n::15], f"t{n}"))
    nearest = []
    for _ in range(80):
        run(world, 0.5)
        nearest.append(distances(world.units.position).min())
    assert world.stock["blue"]["wood"] >= 45 * 15
    assert min(nearest) > 0.85


def test_a_crowd_does_not_walk_into_a_unit_that_it_has_pushed_between_two_rocks():
    rocks = [Obstacle((0, side * 3.3), 3) for side in (-1, 1)]
    stage = Stage([(-1.2, 0), *block(16, (-6, 0), gap=1.1)], rocks)
    for _ in range(16):
        stage.crowd.approach(stage.all[1:], np.tile((-1.2, 0), (16, 1)))
        stage.run(0.3)
    assert stage.worst_overlap() < 0.15


def test_the_pairs_of_a_heap_are_bounded():
    first, second, _ = overlapping_pairs(np.zeros(1000, complex), np.ones(1000), most=10)
    assert len(first) <= 10_000 and len(np.union1d(first, second)) == 1000


@pytest.mark.parametrize("start", [-3, -3.2, -3.4, -3.6, -3.8])
def test_a_unit_that_paces_along_a_roadblock_soon_turns_to_the_next_door(start):
    walls = [{"position": [0, y], "size": [1, size]} for y, size in ((-21, 40), (5, 8), (32, 40))]
    towers = [unit(f"tower{y}", 0, y - 0.5, speed=0) for y in (0, 1)]
    world = world_of(unit("a", start), *towers, obstacles=walls)
    world.give(Move(("a",), (5, 0)))
    run(world, 5)
    assert world.units.position[0, 1] > 4


@pytest.mark.parametrize("aside", [1.8, 2.4])
def test_a_slow_escort_with_a_ticket_does_not_herd_an_idler_ahead_of_its_caravan(aside):
    stage = Stage([(0, 0), (0, -aside), (1.2, -0.5)], radius=[0.5, 1, 0.5], speed=[1, 1, 3])
    stage.bodies.priority[1] = 3
    stage.crowd.approach(stage.all[:1], np.array([(30.0, 0)]))
    for _ in range(80):  # held on the spot, until it takes a ticket
        stage.step()
        stage.position[0] = 0
    stage.crowd.approach(stage.all[1:2], np.array([(30, -aside)]))
    stage.run(20)
    assert stage.position[0, 0] > 18 and stage.track[:, 2, 0].max() < 6


def test_a_copy_of_a_world_with_a_roadblock_plays_on_alike():
    walls = [{"position": [0, y], "size": [1, size]} for y, size in ((-21, 40), (5, 8), (32, 40))]
    towers = [unit(f"tower{y}", 0, y - 0.5, speed=0) for y in (0, 1)]
    world = world_of(unit("a", -3), *towers, obstacles=walls)
    world.give(Move(("a",), (5, 0)))
    run(world, 4)
    twin = Cloner().clone(world)
    for each in world, twin:
        run(each, 7)
    assert twin.units.position.tolist() == world.units.position.tolist()
    assert twin.units.position[0] == pytest.approx([5, 0], abs=0.01)
