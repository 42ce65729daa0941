"""`rts run`: play a scenario to its end."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ..core import Problem, World
from ..core.clock import DT
from ..core.disk import whole_file
from ..core.scenario import Scenario
from .picture import picturing
from .progress import progress

LARGEST_TRACE = 4 * 2**30  # bytes
PROBLEMS_LISTED = 20

Recorder = Callable[[], None]  # called after each tick


def run(
    scenario: Scenario,
    ticks: int,
    trace: str | None = None,
    events: str | None = None,
    picture: str | None = None,
) -> dict[str, Any]:
    world = World(scenario)
    spent = 0.0
    problems: dict[str, None] = {}
    with ExitStack() as stack:  # the files are opened first, so that a bad path does not cost a whole run
        outputs = ((_tracing, trace), (_logging, events), (picturing, picture))
        recorders = [
            stack.enter_context(open_(world, ticks, path)) for open_, path in outputs if path is not None
        ]
        show = stack.enter_context(progress("ticks", ticks))
        for _ in range(ticks):
            started = time.perf_counter()
            world.step()
            spent += time.perf_counter() - started
            for event in world.events:
                if event.kind == "problem" and len(problems) < PROBLEMS_LISTED:
                    problems[f"{event.subject}: {event.detail}"] = None
            for record in recorders:
                record()
            show(world.tick)
    return {
        "ticks": ticks,
        "ms_per_tick": round(1000 * spent / max(ticks, 1), 4),
        "state_hash": world.state_hash(),
        "stock": world.stock,
        "alive": world.alive,
        "problems": list(problems),
        "numpy": np.__version__,
    }


@contextmanager
def _logging(world: World, _ticks: int, path: str) -> Iterator[Recorder]:
    def record() -> None:
        for event in world.events:
            line = {"time": round(event.tick * DT, 4)} | dataclasses.asdict(event)
            file.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")

    with whole_file(path) as file:
        yield record


@contextmanager
def _tracing(world: World, ticks: int, path: str) -> Iterator[Recorder]:
    def record() -> None:
        position[world.tick], heading[world.tick] = world.on_ground(world.units.position), world.units.heading

    count = len(world.units)
    if (size := (ticks + 1) * count * 4 * 8) > LARGEST_TRACE:
        raise Problem("--trace", f"would take {size / 2**30:.0f} GB", "Run fewer ticks with --ticks")
    position, heading = np.empty((ticks + 1, count, 3)), np.empty((ticks + 1, count))
    record()
    with whole_file(path) as file:
        yield record
        np.savez(file, dt=DT, id=np.array(world.units.ids, str), position=position, heading=heading)
