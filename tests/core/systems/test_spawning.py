"""Units come into play by orders, edits and spawn points, and the rows of the long dead are used again."""

import math

import numpy as np
import pytest

from rts_addon.core import (
    Move,
    Obstacle,
    Problem,
    Research,
    Spawn,
    SpawnPoint,
    Target,
    Unit,
    UnitType,
    Use,
    build_world,
)
from rts_addon.core.base.clock import DT, to_ticks
from rts_addon.core.cloning import Cloner
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.systems.spawning import row_pool
from rts_addon.core.timeline import Timeline

TYPES = {"gnat": UnitType(health=1, damage=0), "turret": UnitType(speed=0, range=12, damage=5)}


@pytest.fixture
def short_memory(monkeypatch):
    """Rows are free as soon as their units are dead, unless something points at them."""
    monkeypatch.setattr(row_pool, "KEPT_TICKS", 0)


def least_gap(world):
    distances = np.linalg.norm(world.positions[:, None] - world.positions, axis=2)
    return distances[np.triu_indices(len(distances), 1)].min()


def remove(*names):
    return Edit(LevelEdit(remove=names))


def test_a_spawn_numbers_its_units_and_an_order_of_the_same_tick_names_them():
    orders = [Spawn("soldier", (-9, 0), "wave", "red", 3, time=1), Move(("Wave#2",), (9, 9), time=1)]
    world = build_world(orders=orders)
    assert (world.ids, world.positions.shape, world.alive["red"]) == ((), (0, 3), 0)
    with pytest.raises(Problem, match="not come into play yet"):
        world.unit("wave#0")
    events = world.run(10)
    assert [(event.subject, event.detail) for event in events.of("spawn")] == [
        (f"wave#{n}", "soldier") for n in range(3)
    ]
    assert (world.teams, world.types, world.alive) == (("red",) * 3, ("soldier",) * 3, {"red": 3})
    assert math.dist(world.unit("wave#2").position[:2], (9, 9)) < 0.5
    world.give(Spawn("worker", (0, 0), "wave"))
    world.step()
    assert (world.ids[3], world.unit("wave#3").type, world.unit("wave#3").team) == (
        "wave#3",
        "worker",
        "blue",
    )
    for array in (world.positions, world.headings, world.healths):
        assert len(array) == 4 and not array.flags.writeable


@pytest.mark.parametrize(
    ("orders", "fault"),
    [
        ([Spawn("soldier", (0, 0), "wave", count=2), Move(("wave#2",), (0, 0))], "no unit 'wave#2'"),
        ([Move(("wave#0",), (0, 0)), Spawn("soldier", (0, 0), "wave", time=1)], "no unit 'wave#0'"),
        ([Spawn("soldeir", (0, 0))], "no unit type"),
        ([Spawn("soldier")], "name a spawn_point"),
        ([Spawn("soldier", spawn_point="gate")], "no spawn point"),
        ([Spawn("soldier", (0, 0), "army")], "'army#0' is the id of another unit"),
        ([Edit(LevelEdit(units=(Unit("new", (0, 0)),) * 2))], "in use"),
    ],
)
def test_a_spawn_that_cannot_work_is_refused_by_name(orders, fault):
    with pytest.raises(Problem, match=fault):
        build_world(Unit("army#0", (5, 5)), orders=orders)


def test_units_appear_on_free_ground_and_on_their_side_of_a_wall():
    level = Obstacle((2, 0), size=(0.4, 200)), Obstacle((-2, 0), radius=1.5), Unit("ada", (0, 0))
    world = build_world(*level, orders=[Spawn("worker", (0, 0), name, count=20) for name in "ab"])
    world.step()
    assert len(world.ids) == 41 and least_gap(world) >= 0.99
    assert world.ground.fits(world.positions[:, :2], 0.49, math.nan).all()
    assert world.positions[:, 0].max() < 2


def test_units_appear_on_the_floor_that_is_named():
    floors = [[x * side, y * side, z] for side, z in ((20, 0), (6, 5)) for x in (-1, 1) for y in (-1, 1)]
    mesh = {"vertices": floors, "triangles": [[0, 2, 3], [0, 3, 1], [4, 6, 7], [4, 7, 5]]}
    places = {"up": (5, 5, 5), "down": (5, 5, 0), "top": (0, 0)}
    orders = [Spawn("worker", at, name, count=9) for name, at in places.items()]
    world = build_world(terrain={"mesh": mesh}, orders=orders)
    world.run(0.2)
    np.testing.assert_allclose(world.positions[:, 2], np.repeat([5, 0, 5], 9), atol=0.01)


def test_boats_appear_on_the_water_and_walkers_beside_it():
    terrain = {"bounds": [[-20, -20], [20, 20]], "water": [[[0, -20], [20, -20], [20, 20], [0, 20]]]}
    orders = [Spawn(kind, (0, 0), count=9) for kind in ("boat", "worker")]
    world = build_world(terrain=terrain, unit_types={"boat": UnitType(locomotion="water")}, orders=orders)
    world.step()
    assert (world.positions[:, 0] > 0).tolist() == [True] * 9 + [False] * 9


def test_long_bodies_appear_clear_of_each_other():
    types = {"tank": UnitType(locomotion="tracks", length=5)}
    world = build_world(unit_types=types, orders=[Spawn("tank", (0, 0), count=4)] * 2)
    world.step()
    assert len(world.ids) == 8 and least_gap(world) >= 5


def test_research_that_is_done_applies_to_a_type_that_is_new_to_the_play():
    research = {"boots": {"time": 0.1, "upgrades": [{"figure": "health", "factor": 2}]}}
    orders = [Research("boots"), *(Spawn("turret", (0, 0), team, team, time=1) for team in ("blue", "red"))]
    world = build_world(Unit("ada", (40, 40)), unit_types=TYPES, research=research, orders=orders)
    world.run(1.1)
    assert world.healths.tolist() == [200, 200, 100]


def test_a_spawn_point_sends_its_waves_to_its_rally_point_and_orders_spawn_at_it():
    gate = SpawnPoint("gate", (-9, 0), "soldier", "red", count=2, time=1, interval=2, waves=3, rally=(6, 0))
    world = build_world(gate, orders=[Spawn("archer", spawn_point="Gate", time=6)])
    times = [round(event.tick * DT) for event in world.run(15).of("spawn")]
    assert times == [1, 1, 3, 3, 5, 5, 6]
    assert world.ids == tuple(f"gate#{n}" for n in range(7)) and world.alive == {"red": 7}
    assert np.linalg.norm(world.positions - (6, 0, 0), axis=1).max() < 4


def test_a_spawn_point_that_is_edited_sends_only_the_waves_to_come():
    world = build_world()
    world.run(2.5)
    world.give(Edit(LevelEdit(spawn_points=(SpawnPoint("gate", (0, 0), interval=1, waves=99),))))
    assert len(world.run(2).of("spawn")) == 2
    world.give(remove("gate"))
    world.give(Spawn("worker", spawn_point="gate"))
    assert [event.kind for event in world.run(2)] == ["problem"]


def test_spawning_past_the_limit_or_the_room_is_named_and_the_rest_plays_on():
    horde = SpawnPoint("horde", (0, 0), count=600_000, interval=0.1, waves=1000)
    orders = [Spawn("worker", (0, 0), "all", count=10**6), Spawn("worker", (0, 0), "some", count=500)]
    world = build_world(horde, size=8, orders=[*orders, Move(("all#7",), (1, 1))])
    problems = [(event.subject, event.detail) for event in world.run(0.5).of("problem")]
    assert [subject for subject, _ in problems] == ["horde", "all", "some"]
    assert "limit of 500,000" in problems[1][1] and f"only {len(world.ids)} of 500" in problems[2][1]
    assert 20 < len(world.ids) < 64 and least_gap(world) > 0.9


def test_memory_stays_level_while_waves_come_and_die(short_memory):
    waves = SpawnPoint("nest", (4, 0), "gnat", "red", count=8, interval=1, waves=10**6)
    world, sizes = build_world(waves, Unit("ada", (0, 0), "soldier"), unit_types=TYPES), []
    for wave in range(30):
        world.run(0.1)
        names = tuple(f"nest#{8 * wave + n}" for n in range(8))
        world.give(Move(names, (900, 0)))
        world.run(0.4)
        world.give(remove(*names))
        world.run(0.5)
        cloner = Cloner()
        cloner.clone(world)
        sizes.append((len(world.units), cloner.size))
    assert len(world.units) <= 25 and sizes[-1][1] < 1.02 * sizes[9][1]
    assert len(set(world.ids)) == len(world.ids) and world.ids[-1] == "nest#239"


def test_a_unit_whose_row_has_gone_is_as_dead_and_nothing_passes_to_the_next(short_memory):
    cast = Unit("ada", (0, 0), "healer"), Unit("bow", (0, 3), "turret")
    world = build_world(*cast, unit_types=TYPES, orders=[Spawn("gnat", (11, 3), "old", "red", 8)])
    world.give(Edit(LevelEdit(units=(Unit("guest", (-30, 0)),))))
    victim = world.run_until(lambda: len(world.render_state().shots.id)).of("shot")[0].detail
    world.give(Target(("guest",), "ada", queue=True))
    world.give(remove("guest", *(f"old#{n}" for n in range(8))))
    world.step()
    world.give(Spawn("gnat", (11, 3), "new", "blue", 16))
    assert not world.run(2).of("health") and victim in world.ids
    assert "guest" not in world.ids and world.idle_units()[world.units.alive].all()
    gone = next(name for name in ("old#0", "old#1") if name != victim)
    assert (world.unit(gone).health, world.inspect("guest").doing) == (0, "Dead")
    world.give(Move((gone,), (0, 0)))
    world.give(Target(("bow",), gone))
    world.give(Use(("ada",), "heal_unit", on=gone))
    world.give(Edit(LevelEdit(units=(Unit("guest", (0, 9)), Unit(gone, (0, 9))))))
    assert {event.kind for event in world.run(1)} == {"problem"}
    assert world.alive == {"blue": 18, "red": 0}


def test_a_seek_plays_spawns_again_exactly(short_memory):
    nest = SpawnPoint("nest", (6, 0), "gnat", "red", count=3, interval=1.5, waves=9)
    timeline = Timeline(build_world(nest, Unit("bow", (0, 0), "turret"), unit_types=TYPES).scenario)
    timeline.seek(to_ticks(2))
    timeline.give(Spawn("soldier", (0, 3), "help", count=12))
    timeline.seek(to_ticks(8))
    ending = timeline.world.state_hash(), timeline.world.ids
    assert "nest#0" not in ending[1]
    for tick in (0, to_ticks(5)):
        timeline.seek(tick)
        timeline.seek(to_ticks(8))
        assert (timeline.world.state_hash(), timeline.world.ids) == ending
    timeline.give(Move(("help#11",), (0, 0)))
