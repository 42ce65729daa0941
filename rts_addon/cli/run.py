"""`rts run`: play a scenario to its end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..core import Problem, World
from ..core.clock import DT
from ..core.disk import whole_file
from ..core.scenario import Scenario

LARGEST_TRACE = 4 * 2**30  # bytes
PROBLEMS_LISTED = 20


def run(scenario: Scenario, ticks: int, trace_path: str | None) -> dict[str, Any]:
    world = World(scenario)
    spent = 0.0
    problems: dict[str, None] = {}
    with _tracing(world, ticks, trace_path) as trace:
        for _ in range(ticks):
            started = time.perf_counter()
            world.step()
            spent += time.perf_counter() - started
            for event in world.events:
                if event.kind == "problem" and len(problems) < PROBLEMS_LISTED:
                    problems[f"{event.subject}: {event.detail}"] = None
            if trace:
                trace.record()
    return {
        "ticks": ticks,
        "ms_per_tick": round(1000 * spent / max(ticks, 1), 4),
        "state_hash": world.state_hash(),
        "stock": world.stock,
        "alive": world.alive,
        "problems": list(problems),
        "numpy": np.__version__,
    }


class _Trace:
    def __init__(self, world: World, ticks: int) -> None:
        count = len(world.units)
        size = (ticks + 1) * count * 4 * 8
        if size > LARGEST_TRACE:
            raise Problem("--trace", f"would take {size / 2**30:.0f} GB", "Run fewer ticks with --ticks")
        self._world = world
        self.position = np.empty((ticks + 1, count, 3))
        self.heading = np.empty((ticks + 1, count))
        self.record()

    def record(self) -> None:
        world = self._world
        self.position[world.tick] = world.on_ground(world.units.position)
        self.heading[world.tick] = world.units.heading


@contextmanager
def _tracing(world: World, ticks: int, path: str | None) -> Iterator[_Trace | None]:
    if path is None:
        yield None
        return
    trace = _Trace(world, ticks)
    with whole_file(path) as file:  # opened first, so that a bad path does not cost a whole run
        yield trace
        np.savez(
            file, dt=DT, id=np.array(world.units.ids, str), position=trace.position, heading=trace.heading
        )
