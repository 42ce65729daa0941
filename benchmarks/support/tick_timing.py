"""Times the ticks of a play outside Blender."""

import gc
from collections.abc import Callable

import numpy as np

from benchmarks.support.command import seconds_taken
from benchmarks.support.crowd_scenarios import ScenarioData
from rts_addon.core import World, parse_scenario
from rts_addon.core.base.arrays import Floats


def tick_milliseconds(
    scenario: ScenarioData, ticks: int, after_tick: Callable[[World], object] = lambda _world: None
) -> Floats:
    """Return the processor time of each whole tick, orders included. `after_tick` is not timed."""
    world, times = World(parse_scenario(scenario)), np.empty(ticks)
    gc.collect()  # the level before is not this one's cost
    for tick in range(ticks):
        times[tick] = 1e3 * seconds_taken(world.step)
        after_tick(world)
    return times
