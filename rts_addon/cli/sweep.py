"""`rts sweep`: plays every combination of some settings and seeds in a process pool, and tabulates them."""

import csv
import io
import itertools
import json
import math
import os
import re
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from statistics import mean
from typing import Any

from ..core import Problem, World
from ..core.base.clock import DT, to_ticks
from ..core.base.spelling import NameIndex
from .progress import progress
from .settings import Setting
from .source import ScenarioSource

MAX_RUNS = 100_000
MAX_WINDOWS_PROCESSES = 61  # a process pool refuses more there
JITTER = 0.25  # of a radius, where seeds are swept and the scenario has none; or all seeds would play alike

_NOT_PLAIN_TEXT = re.compile(r"\s*[-=+@'\d.\t\r]|(true|false)$", re.IGNORECASE)


@dataclass(frozen=True)
class RunResult:
    """How one run of a sweep ended."""

    seconds: float
    winner: str | None  # the only team that is left, if there were several
    decided: float | None  # the time of the last death, if there is a winner
    alive: dict[str, int]
    gathered: dict[tuple[str, str], float]  # by team and resource
    problems: int
    state_hash: str


class Sweep:
    """The runs of one sweep: every combination of the varied values, each with every seed."""

    def __init__(
        self,
        source: ScenarioSource,
        fixed: list[Setting],
        varied: Iterable[tuple[str, list[Any]]],
        seeds: int,
    ) -> None:
        """A bad value raises a Problem here, before any run."""
        values: dict[str, list[Any]] = {}
        for key, more in varied:
            values.setdefault(_top_key(key), []).extend(more)
        if (count := math.prod(map(len, values.values())) * seeds) > MAX_RUNS:
            raise Problem("--vary", f"{count} runs are more than {MAX_RUNS}", "Vary less at a time")
        self._source, self._fixed, self._keys, self._seeds = source, fixed, list(values), seeds
        self._combinations = [
            list(zip(values, each, strict=True)) for each in itertools.product(*values.values())
        ]
        sets_jitter = "jitter" in (*values, *(_top_key(key) for key, _ in fixed))
        self._runs: list[list[Setting]] = []
        for index, scenario in enumerate(source.checked(fixed + each for each in self._combinations)):
            jitter = scenario.jitter if sets_jitter else scenario.jitter or JITTER
            chance = {"jitter": jitter} if seeds > 1 or "seed" in values else {}
            for offset in range(seeds):
                run = dict(self._combinations[index]) | {"seed": scenario.seed + offset} | chance
                self._runs.append(list(run.items()))

    def play(self, processes: int | None) -> list[RunResult]:
        """The outcome of each run. By default there is a process for each core."""
        most = min(len(self._runs), MAX_WINDOWS_PROCESSES if sys.platform == "win32" else MAX_RUNS)
        processes = min(processes or os.cpu_count() or 1, most)
        return _play_all(partial(_play, self._source), [self._fixed + run for run in self._runs], processes)

    def as_csv(self, outcomes: list[RunResult]) -> bytes:
        return _as_csv(self._runs, outcomes)

    def summary(self, outcomes: list[RunResult]) -> str:
        """A table with a line for each combination."""
        groups = [outcomes[start : start + self._seeds] for start in range(0, len(outcomes), self._seeds)]
        return _summary(self._combinations, groups)

    def ineffective_keys(self, outcomes: list[RunResult]) -> Iterator[str]:
        """The varied keys whose values made no difference to any run."""
        for key in self._keys:
            hashes: dict[str, list[str]] = {}  # by the run's other settings
            for run, outcome in zip(self._runs, outcomes, strict=True):
                hashes.setdefault(repr([each for each in run if each[0] != key]), []).append(
                    outcome.state_hash
                )
            if all(len(found) > 1 and len(set(found)) == 1 for found in hashes.values()):
                yield key


def _top_key(key: str) -> str:
    return NameIndex(("seed", "jitter")).resolve(key)


def _play_all(
    play: Callable[[list[Setting]], RunResult], runs: list[list[Setting]], processes: int
) -> list[RunResult]:
    pool = ProcessPoolExecutor(processes, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
    try:
        with progress("runs", len(runs)) as show:
            futures = [pool.submit(play, run) for run in runs]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                show(done)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _play(source: ScenarioSource, settings: list[Setting]) -> RunResult:
    world = World(source.variant(settings))
    gathered, problems, last_death = Counter[tuple[str, str]](), 0, None
    for _ in range(to_ticks(world.scenario.duration)):
        world.step()
        for event in world.events:
            problems += event.kind == "problem"
            if event.kind == "delivered":
                team = world.units.team_of(world.units.row[event.subject])
                gathered[team, event.detail] += int(event.amount)
            elif event.kind == "death":
                last_death = event.tick * DT
    left = [team for team, count in world.alive.items() if count]
    winner = left[0] if len(left) == 1 < len(world.alive) else None
    decided = last_death if winner else None
    return RunResult(world.time, winner, decided, world.alive, dict(gathered), problems, world.state_hash())


def _statistics(outcomes: list[RunResult]) -> list[dict[str, float]]:
    """The numeric columns of each run. All runs get the same headings."""
    teams = list(dict.fromkeys(team for outcome in outcomes for team in outcome.alive))
    yields = sorted({key for outcome in outcomes for key in outcome.gathered})
    return [
        {f"alive {team}": outcome.alive.get(team, 0) for team in teams}
        | {
            f"per minute {' '.join(key)}": outcome.gathered.get(key, 0) * 60 / (outcome.seconds or 1)
            for key in yields
        }
        | {"problems": outcome.problems}
        for outcome in outcomes
    ]


def _as_csv(runs: list[list[Setting]], outcomes: list[RunResult]) -> bytes:
    """A row for each run. It starts with a BOM, without which a spreadsheet misreads non-ASCII names."""
    rows = [
        dict(run) | {"winner": outcome.winner, "decided at": outcome.decided} | statistics
        for run, outcome, statistics in zip(runs, outcomes, _statistics(outcomes), strict=True)
    ]
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in [rows[0], *(row.values() for row in rows)])
    return text.getvalue().encode("utf-8-sig")


def _cell(value: Any) -> Any:
    """A name that a spreadsheet would take for a formula or a number gets an apostrophe in front."""
    if isinstance(value, str):
        return f"'{value}" if _NOT_PLAIN_TEXT.match(value) else value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return round(value, 6) if isinstance(value, float) else value


def _summary(combinations: list[list[Setting]], groups: list[list[RunResult]]) -> str:
    statistics = iter(_statistics([outcome for group in groups for outcome in group]))
    teams = list(dict.fromkeys(team for group in groups for team in group[0].alive))
    lines = []
    for combination, group in zip(combinations, groups, strict=True):
        own, winners = list(itertools.islice(statistics, len(group))), [outcome.winner for outcome in group]
        line = {key: json.dumps(value, ensure_ascii=False).strip('"') for key, value in combination}
        line["runs"] = str(len(group))
        line |= {f"wins {team}": str(winners.count(team)) for team in teams if len(teams) > 1}
        lines.append(line | {name: f"{mean(run[name] for run in own):.1f}" for name in own[0]})
    table = [[" ".join(name.split()) for name in lines[0]], *(list(line.values()) for line in lines)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)
