"""Winding a play back and forth gives the very worlds that playing it straight gives."""

import gc
import random
import weakref
from dataclasses import replace
from operator import is_
from types import FunctionType

import pytest

from rts_addon.core import Move, Stop, Target, World
from rts_addon.core.base.clock import DT
from rts_addon.core.navigation.geometry.level import Obstacle
from rts_addon.core.scenario.entities import Factory, Store
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.snapshot import Snapshot
from rts_addon.core.systems.approach.slots import ApproachSlots
from rts_addon.core.systems.approach.targets import StaticTarget
from rts_addon.core.systems.jobs.job import Job
from rts_addon.core.timeline import _RECORDS, _SHARED, SPACING, Timeline, _records_of, gc_paused
from tests.core.chaos import NAMES, busy_world, random_order
from tests.core.scenes import CAMP, dummy, factory, spot, squad, unit, world_of
from tests.counting import lines_run


def straight(timeline, ticks):
    world = World(replace(timeline.world.scenario, orders=tuple(timeline.orders)))
    hashes = [world.state_hash()]
    for _ in range(ticks):
        world.step()
        hashes.append(world.state_hash())
    return hashes


@pytest.mark.parametrize("seed", range(2))
def test_any_mix_of_orders_seeks_and_questions_equals_a_straight_play(seed):
    chance, timeline = random.Random(seed), Timeline(busy_world().scenario)
    for _ in range(45):
        timeline.give(random_order(chance, timeline.world))
        timeline.world.plan_slots(Move(NAMES, (chance.uniform(-30, 30), 19)))
        timeline.seek(timeline.world.tick + chance.choice([0, 1, 12, 12, -9]))
    hashes = straight(timeline, end := timeline.world.tick + 20)
    for tick in (timeline.world.tick, end, 0, *chance.sample(range(end), 8)):
        timeline.seek(tick)
        assert (timeline.world.tick, timeline.world.state_hash()) == (tick, hashes[tick])


def every_record(world):
    """All that can be reached from the world, by the garbage collector's own walk."""
    seen, waiting = {}, [world]
    while waiting:
        if id(each := waiting.pop()) not in seen and not isinstance(each, (type, FunctionType)):
            seen[id(each)] = each
            waiting += gc.get_referents(each)
    return [each for each in seen.values() if isinstance(each, (Job, StaticTarget, ApproachSlots))]


def test_a_restored_world_shares_no_job_or_site_and_has_them_as_they_were():
    workers = [unit(name, 0, y) for y, name in enumerate("abc")]
    orders = [{"units": list("abc"), "target": "oak"}]
    timeline = Timeline(
        world_of(*workers, factories=[factory(drops_chunks=True)], stores=[CAMP], orders=orders).scenario
    )
    timeline.seek(15 * SPACING)
    played, straight = timeline.world, World(timeline.world.scenario)
    assert straight.state_hash() != played.state_hash()
    for tick in range(SPACING, 15 * SPACING, SPACING):
        straight.run(SPACING * DT)
        timeline.seek(0)
        timeline.seek(tick)
        restored = every_record(timeline.world)
        shared = set(restored).intersection(every_record(played))
        assert all(isinstance(each, ApproachSlots) for each in shared)
        assert sorted(map(repr, restored)) == sorted(map(repr, every_record(straight)))


def logging_camp(chance):
    """Trees are felled, and moved or removed under the axe. Workers are called off with half a load."""
    names = tuple(f"w{n}" for n in range(8))
    trees = [
        factory(f"oak{n}", "chop_wood", 4 + 3 * (n % 3), 3 * (n // 3), amount=12, drops_chunks=n % 2 == 0)
        for n in range(9)
    ]
    world = world_of(*(unit(name, 0, y) for y, name in enumerate(names)), factories=trees, stores=[CAMP])
    orders = [Target(names, "oak0")]
    for second in range(1, 24):
        tree, some = f"oak{chance.randrange(9)}", tuple(chance.sample(names, 2))
        moved = Factory(tree, "chop_wood", (chance.uniform(3, 9), chance.uniform(-9, -3)), amount=15)
        edits = {
            1: LevelEdit(remove=(tree,)),
            2: LevelEdit(factories=(moved,)),
            3: LevelEdit(stores=(Store("camp", (-4, chance.uniform(-3, 3))),)),
        }
        orders += [Stop(some, time=second - 0.5), Target(some, tree, time=second)]
        orders += [Edit(edits[second % 6], time=second)] if second % 6 in edits else []
    return replace(world.scenario, orders=tuple(orders))


def sites_and_totals(world):
    return world.state_hash(), world.resources(), sorted(map(repr, every_record(world)))


@pytest.mark.parametrize("seed", range(2))
def test_seeks_among_felled_trees_gathered_chunks_and_removed_sites_equal_a_straight_play(seed):
    chance = random.Random(seed)
    scenario, ticks = logging_camp(chance), range(SPACING, 25 * SPACING, SPACING)
    world, expected, retired, kinds = World(scenario), {}, {}, set()
    while world.tick < ticks[-1]:
        live = {record for table in _records_of(world) for record in table}
        world.step()
        kinds.update(event.kind for event in world.events)
        retired |= {record: dict(vars(record)) for record in live.difference(*_records_of(world))}
        if world.tick in ticks:
            expected[world.tick] = sites_and_totals(world)
    assert {"dropped", "emptied", "delivered"} <= kinds
    assert {type(record).__name__ for record in retired} == {"Job", "FactorySite", "StoreSite"}
    assert all(vars(record) == fields for record, fields in retired.items())

    timeline = Timeline(scenario)
    for tick in (ticks[-1], *chance.sample(ticks, len(ticks))):
        timeline.seek(tick)
        assert sites_and_totals(timeline.world) == expected[tick]
        timeline.seek(tick + chance.randrange(12))  # which writes to what was restored


def test_approach_slots_are_shared_with_a_checkpoint_until_they_change():
    orders = [{"units": ["a"], "target": "oak"}]
    timeline = Timeline(world_of(unit("a", -30), factories=[factory()], orders=orders).scenario)
    timeline.seek(SPACING)
    (slots,) = timeline.world.game.approach.chooser.slots.values()
    timeline.give(Stop(("a",)))
    timeline.seek(SPACING + 2)
    assert not timeline.world.game.approach.chooser.slots
    timeline.seek(SPACING)
    assert list(timeline.world.game.approach.chooser.slots.values()) == [slots] and list(
        slots.approaching
    ) == [0]


def test_a_checkpoint_copies_no_object_for_each_worker():
    def objects(count):
        names, workers = squad(count, 0)
        trees = [factory(f"oak {name}", x=-20 - 4 * n) for n, name in enumerate(names)]
        world = world_of(
            *workers, factories=trees, stores=[CAMP], terrain={"bounds": [[-900, -90], [90, 90]]}
        )
        for name in names:
            world.give(Target((name,), f"oak {name}"))
        world.run(0.5)
        assert len(world.game.job_system.jobs) == count
        return Snapshot(world, _SHARED, _RECORDS, _records_of(world)).objects

    assert objects(120) < objects(20) + 50


def there_and_back(**more):
    orders = [{"units": ["a"], "move": [9, 0]}, {"time": 4, "units": ["a"], "move": [0, 0]}]
    timeline = Timeline(world_of(unit("a"), orders=orders).scenario, **more)
    timeline.seek(240)
    return timeline


def test_taking_over_drops_the_orders_to_come():
    timeline = there_and_back()
    timeline.seek(100)
    timeline.take_over()
    assert (timeline.end, len(timeline.orders)) == (120, 1)
    timeline.seek(240)
    assert spot(timeline.world, "a") == pytest.approx(9)


def test_revised_orders_change_the_past():
    timeline = there_and_back()
    timeline.revise([timeline.orders[0], Stop(("a",), time=1)])
    assert timeline.world.tick == 240 and 2 < spot(timeline.world, "a").real < 4
    assert timeline.world.state_hash() == straight(timeline, 240)[-1]


def test_a_seek_plays_only_from_the_last_copy_and_has_the_recent_events():
    timeline = Timeline(world_of(unit("a"), dummy(2)).scenario)
    timeline.seek(100)
    events = list(timeline.recent)
    timeline.seek(300)
    timeline.seek_checkpoint(100)
    assert timeline.world.tick == 100 - 100 % SPACING
    timeline.seek(100)
    assert list(timeline.recent) == events and any(events)


def test_the_copies_stay_within_their_memory():
    limit = there_and_back().memory_used // 2
    timeline = there_and_back(memory=limit)
    timeline.seek(900)
    assert 0 < timeline.memory_used <= limit
    timeline.seek(130)
    assert timeline.world.state_hash() == straight(timeline, 130)[-1]


def test_a_world_that_is_too_large_for_a_second_checkpoint_spends_nothing_on_one():
    timeline = there_and_back(memory=1)
    with lines_run() as lines:
        timeline.seek(600)
    assert lines and not any("snapshot" in str(place) for place in lines)
    timeline.seek(130)
    assert timeline.world.state_hash() == straight(timeline, 130)[-1]


def test_a_copy_that_is_dropped_is_freed_at_once_and_not_left_to_the_garbage_collector():
    timeline = Timeline(busy_world().scenario)
    timeline.seek(3 * SPACING)
    with gc_paused():
        units = weakref.ref(timeline.world.units)
        timeline.seek(1)
        assert units() is None


def test_a_checkpoint_is_lost_if_the_world_is_stepped_before_it_is_finished():
    timeline = Timeline(busy_world().scenario)
    timeline.seek(SPACING)
    timeline.world.run(3)
    timeline.seek_checkpoint(SPACING + 1)
    assert timeline.world.tick == 0


def test_saved_meshes_share_the_fans_that_have_not_changed():
    trees = [{"position": [x + y % 2, y], "radius": 0.3} for x in range(0, 30, 3) for y in range(0, 30, 3)]
    navigator = world_of(unit("a", -3, -3), obstacles=trees).navigator
    (mesh,), saved, fans = navigator.meshes, [None], []
    for step in range(6):
        if step % 3 == 2:
            navigator.remove("post")
        else:
            navigator.place("post", Obstacle((4.4 + step, 4.3), size=(1, 2)))
        navigator.step()
        saved.append(mesh.saved(saved[-1]))
        fans.append([list(fan.items()) for fan in mesh.fan])
    assert [[list(fan.items()) for fan in each.fan] for each in saved[1:]] == fans
    assert 0.5 < sum(map(is_, saved[-1].fan, saved[-2].fan)) / len(mesh.fan) < 1


def test_copies_of_an_army_share_what_has_not_changed():
    names, soldiers = squad(1200, 900)
    terrain = {"bounds": [[0, -40], [1000, 40]]}
    timeline = Timeline(world_of(*soldiers, terrain=terrain).scenario)
    first = timeline.memory_used
    timeline.give(Move(names[:9], (950, 0)))
    timeline.seek(5 * SPACING)
    assert timeline.memory_used - first < 5 * first / 2
    timeline.seek(SPACING + 3)
    assert timeline.world.state_hash() == straight(timeline, SPACING + 3)[-1]
