"""Sweeps: plays of every combination of some settings and seeds, on any `concurrent.futures` executor.

A task holds all that its runs need and reads no file, so it can be sent to another machine.
"""

import copy
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

from .base.clock import DT, to_ticks
from .base.own_code import call_own, name_of
from .base.problem import Problem
from .base.schema import encode
from .base.spelling import NameIndex
from .editing.dotted_keys import Setting
from .editing.variants import ScenarioSource
from .scenario.scenario import Scenario
from .world import System, World

MAX_RUNS = 100_000
MAX_TASKS = 1024  # further runs share tasks, since each task carries a copy of the scenario
JITTER = 0.25  # of a radius, where seeds are swept and the scenario has none; or all seeds would play alike

Measure = Callable[[World], Any]


@dataclass(frozen=True)
class RunResult:
    """How one run of a sweep ended."""

    settings: dict[str, Any]  # the varied keys, the seed and any jitter, with which it can be played again
    seconds: float
    winner: str | None
    decided: float | None  # the time at which the winner won
    alive: dict[str, int]
    stock: dict[str, dict[str, int]]
    gathered: dict[tuple[str, str], float]  # by team and resource
    problems: int
    state_hash: str
    measured: Any = None  # what the caller's `measure` returned


def sweep(
    scenario: Scenario,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: int = 1,
    executor: Executor | None = None,
    systems: Sequence[System] = (),
    measure: Measure | None = None,
) -> list[RunResult]:
    """Play each combination of the values in `vary`, which is by dotted key, with each of so many seeds.

    Without an executor the runs are played here, one after another. Each gets its own copy of `systems`, and
    `measure` is called with its world at the end. The results are in the same order on any executor.
    """
    if not isinstance(scenario, Scenario):
        raise Problem("sweep", f"a {type(scenario).__name__} is no scenario", "Use load_scenario(path)")
    varied = []
    for key, values in (vary or {}).items():
        is_list = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        if not is_list or not (listed := encode(list(values))):
            raise Problem(key, "expected a list of the values to try")
        varied.append((key, listed))
    # A system may bring in a type or a team that the scenario itself never uses.
    return Sweep(ScenarioSource(scenario), [], varied, seeds, refuses_unused=not systems).play(
        executor, systems, measure
    )


class Sweep:
    """The runs of one sweep: every combination of the varied values, each with every seed."""

    def __init__(
        self,
        source: ScenarioSource,
        fixed: list[Setting],
        varied: Iterable[tuple[str, list[Any]]],
        seeds: int,
        refuses_unused: bool = True,
    ) -> None:
        """A bad value, or a key that can have no effect, raises a Problem here, before any run."""
        values: dict[str, list[Any]] = {}
        for key, more in varied:
            values.setdefault(_top_key(key), []).extend(more)
        if not isinstance(seeds, int) or seeds < 1:
            raise Problem("seeds", f"expected how many seeds to play, found {seeds!r}")
        if (count := math.prod(map(len, values.values())) * seeds) > MAX_RUNS:
            raise Problem("sweep", f"{count} runs are more than {MAX_RUNS}", "Vary less at a time")
        self._source, self._fixed = source, fixed
        self.keys, self.seeds = list(values), seeds
        combinations = [list(zip(values, each, strict=True)) for each in itertools.product(*values.values())]
        sets_jitter = "jitter" in (*values, *(_top_key(key) for key, _ in fixed))
        self.runs: list[dict[str, Any]] = []
        variants = (fixed + each for each in combinations)
        scenarios = source.checked(variants) if refuses_unused else map(source.variant, variants)
        for index, scenario in enumerate(scenarios):
            jitter = scenario.jitter if sets_jitter else scenario.jitter or JITTER
            chance = {"jitter": jitter} if seeds > 1 or "seed" in values else {}
            for offset in range(seeds):
                self.runs.append(dict(combinations[index]) | {"seed": scenario.seed + offset} | chance)

    def play(
        self,
        executor: Executor | None,
        systems: Sequence[System] = (),
        measure: Measure | None = None,
        show: Callable[[int], None] = lambda _done: None,
    ) -> list[RunResult]:
        """Return the result of each run. The first error cancels the runs that have not started."""
        play = partial(_play_batch, self._source, self._fixed, systems, measure)
        if executor is None:
            return play(self.runs)
        size, futures, results = math.ceil(len(self.runs) / MAX_TASKS), [], []
        try:
            for start in range(0, len(self.runs), size):
                futures.append(executor.submit(play, self.runs[start : start + size]))
            for future in futures:
                results += future.result()
                show(len(results))
        finally:
            for future in futures:
                future.cancel()
        return results


def _top_key(key: str) -> str:
    return NameIndex(("seed", "jitter")).resolve(key)


def _play_batch(
    source: ScenarioSource,
    fixed: list[Setting],
    systems: Sequence[System],
    measure: Measure | None,
    runs: list[dict[str, Any]],
) -> list[RunResult]:
    results = []
    for run in runs:
        try:
            world = World(source.variant([*fixed, *run.items()]), copy.deepcopy(systems))
            results.append(_play(world, run, measure))
        except Problem as problem:
            problem.add_note(f"It happened in the run with {run}.")
            raise
    return results


def _play(world: World, settings: dict[str, Any], measure: Measure | None) -> RunResult:
    gathered, problems, last_death = Counter[tuple[str, str]](), 0, None
    while world.tick < to_ticks(world.scenario.duration) and world.winner is None:
        world.step()
        for event in world.events:
            problems += event.kind == "problem"
            if event.kind == "delivered":
                team = world.units.team_of(world.units.row[event.subject])
                gathered[team, event.detail] += int(event.amount)
            elif event.kind == "death":
                last_death = event.tick * DT
    winner = world.winner or (None if world.triggers.can_end_play else _last_team_left(world))
    return RunResult(
        settings,
        world.time,
        winner,
        None if winner is None else world.time if world.winner else last_death,
        dict(world.alive),
        {team: dict(amounts) for team, amounts in world.stock.items()},
        dict(gathered),
        problems,
        world.state_hash(),
        call_own(f"measure {name_of(measure)}", measure, world) if measure else None,
    )


def _last_team_left(world: World) -> str | None:
    """Return the team that has outlived all of its enemies. Of several, it is the one with the most units."""
    alive = world.alive
    enemies = {team: [other for other in alive if world.relation(team, other) == "enemy"] for team in alive}
    housed = {building.team for building in world.buildings.values() if building.state != "fallen"}
    left = [team for team in alive if (alive[team] or team in housed) and enemies[team]]
    if any(enemy in left for team in left for enemy in enemies[team]):
        return None
    return max(left, key=alive.__getitem__, default=None)
