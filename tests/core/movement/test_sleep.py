"""Sleep never shows: a play in which units sleep equals, bit for bit, the same play with all kept awake."""

import numpy as np
import pytest

from rts_addon.core import Move, Obstacle, Spawn, SteeringModel, Unit, build_world
from rts_addon.core.movement import sleep
from rts_addon.core.movement.common.settings import MovementSettings
from rts_addon.core.scenario.orders import Edit, LevelEdit


def block(name, centre, side, gap, *args, **stats):
    offsets = (np.arange(side) - (side - 1) / 2) * gap
    points = [(centre[0] + x, centre[1] + y) for x in offsets.tolist() for y in offsets.tolist()]
    return [Unit(f"{name}{number}", point, *args, **stats) for number, point in enumerate(points)]


def ids(name, count):
    return tuple(f"{name}{number}" for number in range(count))


FAR_OFF = block("far", (150, 150), 16, 1.6)
GUARDS = block("guard", (0, 0), 10, 1.6)
WALL = Obstacle((0, 0), size=(1, 6), id="wall")
PLAYS = {
    "walkers push through a loose block and a packed one": (
        *GUARDS,
        *block("packed", (0, 40), 14, 1.05, radius=0.45),
        *block("squad", (-14, 0), 3, 1.6),
        Unit("giant", (-12, 40), radius=1.4),
        Move(ids("squad", 9), (14, 1), time=0.2),
        Move(("giant",), (12, 41), time=1.5),
    ),
    "a walker is jammed among sleepers in a lane": (
        *(Obstacle((0, y), size=(30, 1)) for y in (-1.2, 1.2)),
        *(Unit(f"idler{n}", (1.3 * n - 8, 0)) for n in range(14)),
        Unit("walker", (-10, 0)),
        Move(("walker",), (12, 0), time=0.2),
    ),
    "an enemy comes, shoots and kills": (
        *block("pike", (0, 0), 5, 1.6, "soldier"),
        *block("bow", (22, 0), 2, 1.6, "archer", "red"),
        Move(ids("bow", 4), (8, 0), time=0.2),
    ),
    "the level and the rules are edited": (
        *GUARDS,
        Edit(LevelEdit(obstacles=(WALL,)), time=0.5),
        Edit(LevelEdit(remove=("wall", "guard0")), time=2),
        Spawn("soldier", (4, 4), count=3, time=2.5),
        Edit(LevelEdit(units=(Unit("guard88", GUARDS[88].position, radius=1.2),)), time=3),
        Move(("guard1",), (9, 9), time=3),
        Edit(LevelEdit(movement=MovementSettings(steering="classic")), time=4.5),
    ),
    "vehicles and long bodies pass those that stand": (
        *block("guard", (0, 0), 5, 1.6),
        Unit("tank", (-14, 0), "tank"),
        Unit("parked", (6, 5), "cart"),
        Unit("horse", (8, -9), "horse"),
        Unit("asleep", (120, 150), "tank"),
        Move(("tank",), (14, 4), time=0.2),
        Move(("horse",), (-6, 8), time=1),
    ),
}


def play(pieces, seconds=6, **options):
    """Return the state hash after each tick, and in how many ticks some units slept."""
    things = [piece for piece in pieces if isinstance(piece, Unit | Obstacle)]
    orders = [piece for piece in pieces if not isinstance(piece, Unit | Obstacle)]
    world = build_world(*FAR_OFF, *things, size=400, orders=orders, **options)
    hashes, slept = [], 0
    for _ in range(seconds * 30):
        world.step()
        hashes.append(world.state_hash())
        slept += world.game.crowd.awake_count < len(world.units) - len(FAR_OFF) / 2
    return hashes, slept


@pytest.fixture(autouse=True)
def small_crowds_sleep(monkeypatch):
    monkeypatch.setattr(sleep, "FEWEST_SLEEPERS", 0)
    monkeypatch.setattr(sleep, "MOST_AWAKE", 1)


@pytest.mark.parametrize("name", PLAYS)
def test_a_play_with_sleep_equals_one_with_everybody_awake(name, monkeypatch):
    asleep, slept = play(PLAYS[name])
    monkeypatch.setattr(sleep, "MOST_AWAKE", 0)
    awake, never = play(PLAYS[name])
    assert slept > 100
    assert never == 0
    assert [tick for tick, hashes in enumerate(zip(asleep, awake, strict=True)) if len(set(hashes)) > 1] == []


def test_a_steering_model_of_the_callers_sees_every_row():
    class Counting(SteeringModel):
        def velocity(self):
            assert len(self.agents.position) == len(FAR_OFF) + 1
            return self.agents.desired

    pieces = Unit("walker", (0, 0)), Move(("walker",), (9, 0))
    _, slept = play(pieces, 1, steering_models={"counting": Counting}, movement={"steering": "counting"})
    assert slept == 0
