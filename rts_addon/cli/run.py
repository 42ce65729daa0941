"""`rts run`: plays a scenario to its end, and records its trace, event log and picture."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import numpy as np

from ..core import Problem, World
from ..core.base.arrays import Floats, Ints
from ..core.base.clock import DT, to_ticks
from ..core.scenario.scenario import Scenario
from .picture import record_picture
from .progress import progress

MAX_TRACE_BYTES = 4 * 2**30  # bytes
PROBLEMS_LISTED = 20

Recorder = Callable[[], None]  # called after each tick


def run(scenario: Scenario, ticks: int | None, outputs: Mapping[str, tuple[str, BinaryIO]]) -> dict[str, Any]:
    """Play this many ticks, or else until the duration is over or a team has won, and return the summary.

    `outputs` has a path and its open file by option name.
    """
    ends_when_won, ticks = ticks is None, to_ticks(scenario.duration) if ticks is None else ticks
    world = World(scenario)
    spent = 0.0
    problems: dict[str, None] = {}
    with ExitStack() as stack:
        recorders = [
            stack.enter_context(_RECORDERS[option](world, ticks, *output))
            for option, output in outputs.items()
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
            if ends_when_won and world.winner is not None:
                break
    return {
        "ticks": world.tick,
        "ms_per_tick": round(1000 * spent / max(world.tick, 1), 4),
        "state_hash": world.state_hash(),
        "stock": world.stock,
        "alive": world.alive,
        **({"buildings": _buildings_of(world)} if world.buildings else {}),
        "winner": world.winner,
        "problems": list(problems),
        "numpy": np.__version__,
    }


def _buildings_of(world: World) -> dict[str, dict[str, Any]]:
    keys = ("team", "state", "health", "progress", "queue", "waiting")
    return {name: {key: getattr(report, key) for key in keys} for name, report in world.buildings.items()}


@contextmanager
def _record_events(world: World, _ticks: int, _path: str, file: BinaryIO) -> Iterator[Recorder]:
    def record() -> None:
        for event in world.events:
            line = {"time": round(event.tick * DT, 4)} | dataclasses.asdict(event)
            file.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")

    yield record


@contextmanager
def _record_trace(world: World, ticks: int, _path: str, file: BinaryIO) -> Iterator[Recorder]:
    def record() -> None:
        if world.ids is not listed[0]:
            listed[:] = (
                world.ids,
                np.array([columns.setdefault(name, len(columns)) for name in world.ids], int),
            )
        if (size := (ticks + 1) * len(columns) * 4 * 8) > MAX_TRACE_BYTES:
            raise Problem("--trace", f"would take {size / 2**30:.0f} GB", "Run fewer ticks with --ticks")
        samples.append((listed[1], world.positions, world.headings))

    columns: dict[str, int] = {}  # of every unit that has come into play, by id
    listed: list[Any] = [None, None]  # the latest `world.ids`, and their columns
    samples: list[tuple[Ints, Floats, Floats]] = []
    record()
    yield record
    position, heading = np.empty((len(samples), len(columns), 3)), np.empty((len(samples), len(columns)))
    while samples:  # each is freed as it is copied
        present, *values = samples.pop()
        for table, value in zip((position, heading), values, strict=True):
            table[len(samples)] = np.nan
            table[len(samples), present] = value
    np.savez(file, dt=DT, id=np.array(list(columns), str), position=position, heading=heading)


_RECORDERS = {"trace": _record_trace, "events": _record_events, "picture": record_picture}
