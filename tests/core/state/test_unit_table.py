"""Every per-unit array is declared, so it grows and is reset, and a spawned unit plays like any other."""

import copy
import pickle
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rts_addon.core import Factory, Move, Spawn, Store, Target, Unit, World, build_world, load_scenario
from rts_addon.core.base.unit_table import UnitState, UnitTable, by_row, per_unit, per_unit_arrays
from rts_addon.core.navigation.navigator import Navigator
from rts_addon.core.scenario.orders import Edit, LevelEdit

WHOLE_GAME = Path(__file__).parents[1] / "samples" / "whole_game.json"
ROWS = 211  # a count that nothing else in these worlds has


def arrays_in(world):
    """Yield every array and list that the game holds outside navigation, with the path that leads to it."""
    pending, seen = deque([("game", world.game)]), set()
    while pending:
        path, value = pending.popleft()
        if id(value) in seen or isinstance(value, Navigator | type):
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray | list):
            yield path, value
        if isinstance(value, dict):
            pending += ((f"{path}[{key!r}]", each) for key, each in value.items())
        elif isinstance(value, list | tuple | deque):
            pending += ((f"{path}[{index}]", each) for index, each in enumerate(value))
        elif type(value).__module__.startswith("rts_addon") and hasattr(value, "__dict__"):
            pending += ((f"{path}.{name}", each) for name, each in vars(value).items())


def is_a_set_of_rows(array):
    return isinstance(array, np.ndarray) and array.shape == (ROWS,) and np.array_equal(array, range(ROWS))


def test_no_system_keeps_a_per_unit_array_that_does_not_grow():
    scenario = load_scenario(WHOLE_GAME)
    extra = [
        Unit(f"extra{n}", (n % 15, n // 15), radius=0.3, speed=0, damage=0)
        for n in range(ROWS - len(World(scenario).units))
    ]
    world = World(replace(scenario, units=(*scenario.units, *extra)))
    world.run(4)
    assert len(world.units) == ROWS
    world.units.table.grow(ROWS + 6)
    left_out = [
        path
        for path, array in arrays_in(world)
        if ROWS in (array.shape if isinstance(array, np.ndarray) else [len(array)])
        if not is_a_set_of_rows(array)
    ]
    assert not left_out, "declare these with per_unit, in a class that is attached to the unit table"
    world.give(Spawn("soldier", (0, -6), count=30))
    assert len(world.run(1).of("spawn")) == 30


def test_columns_grow_and_are_reset_and_their_other_names_follow():
    class Notes(UnitState):
        mood = per_unit(np.nan, shape=(2,))
        timers = per_unit_arrays(-1, ["nap"])
        words = by_row()

    table, notes, reader = UnitTable(2), Notes(), UnitState()
    table.attach(notes)
    table.attach(reader)
    reader.mood = notes.mood = np.ones((2, 2))
    notes.timers["nap"][:], notes.words = 7, {0: "hi", 1: "ho"}
    table.grow(3)
    table.reset(np.array([1]))
    assert reader.mood is notes.mood
    np.testing.assert_array_equal(notes.mood[:, 0], [1, np.nan, np.nan])
    assert (notes.timers["nap"].tolist(), notes.words) == ([7, -1, -1], {0: "hi"})


def test_units_that_come_later_play_exactly_as_those_of_the_start():
    cast = (
        Unit("ada", (0, 0), "worker"),
        Unit("bow", (0, 9), "archer", heading=1),
        Unit("pike", (3, 9), "soldier"),
        Unit("raider", (14, 9), "soldier", "red"),
        Unit("scout", (-9, -9), route=((-9, -9), (9, -9))),
    )
    level = Factory("birch", "chop_wood", (5, -3)), Store("barn", (-5, 0))
    orders = [Target(("ada",), "birch"), Move(("bow", "pike"), (16, 9), attack=True)]
    early = build_world(*cast, *level, orders=orders)
    late = build_world(*level, orders=[Edit(LevelEdit(units=cast)), *orders])
    happened = [[event for event in world.run(16) if event.kind != "spawn"] for world in (early, late)]
    assert {"delivered", "shot", "death"} <= {event.kind for event in happened[0]}
    assert happened[0] == happened[1]
    np.testing.assert_array_equal(early.positions, late.positions)
    for one, other in zip(*(world.render_state().layers[:5].arrays for world in (early, late)), strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
def test_a_copy_of_the_table_grows_its_own_columns(duplicate):
    units = build_world(Unit("ada", (0, 0))).units
    twin = duplicate(units)
    twin.table.grow(4)
    assert (len(units.health), len(twin.health)) == (1, 4)
