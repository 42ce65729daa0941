"""`rts sweep`: play every combination of some settings and seeds, several at a time."""

import csv
import io
import itertools
import json
import math
import re
import signal
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from ..core import Problem, World
from ..core.clock import DT, to_ticks
from ..core.disk import whole_file
from ..core.scenario import Scenario
from .progress import progress
from .settings import Setting, vary

MOST_RUNS = 100_000
JITTER = 0.25  # of a radius, where seeds are swept and the scenario has none; or all seeds would play alike

_NOT_PLAIN_TEXT = re.compile(r"\s*[-=+@'\d.\t\r]|(true|false)$", re.IGNORECASE)


@dataclass(frozen=True)
class Outcome:
    seconds: float
    winner: str | None  # the one team that is left, of several
    decided: float | None  # when it was
    alive: dict[str, int]
    gathered: dict[tuple[str, str], float]  # by team and resource
    problems: int


def sweep(
    scenario: Scenario,
    presets: Path,
    variations: list[tuple[str, list[Any]]],
    seeds: int,
    processes: int | None,
    path: str | None,
) -> str:
    """Writes a row for each run, and returns a table with a line for each combination."""
    keys = [key for key, _ in variations]
    if (count := math.prod(len(values) for _, values in variations) * seeds) > MOST_RUNS:
        raise Problem("--vary", f"{count} runs are more than {MOST_RUNS}", "Vary less at a time")
    combinations = [
        list(zip(keys, values, strict=True)) for values in itertools.product(*(v for _, v in variations))
    ]
    for combination in combinations:  # so that a bad value is named before any run
        vary(scenario, combination, presets)
    jitter = [("jitter", scenario.jitter or JITTER)] if seeds > 1 and "jitter" not in keys else []
    seeded = [[("seed", scenario.seed + n), *jitter] for n in range(seeds)] if "seed" not in keys else [[]]
    runs = [combination + seed for combination in combinations for seed in seeded]
    with whole_file(path) if path else nullcontext(io.BytesIO()) as file:
        outcomes = _play_all(partial(_play, scenario, presets), runs, processes)
        file.write(_as_csv(runs, outcomes))
    groups = [outcomes[start : start + len(seeded)] for start in range(0, len(runs), len(seeded))]
    return _summary(keys, combinations, groups)


def _play_all(
    play: Callable[[list[Setting]], Outcome], runs: list[list[Setting]], processes: int | None
) -> list[Outcome]:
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


def _play(scenario: Scenario, presets: Path, settings: list[Setting]) -> Outcome:
    world = World(vary(scenario, settings, presets))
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
    return Outcome(world.time, winner, last_death if winner else None, world.alive, dict(gathered), problems)


def _figures(outcomes: list[Outcome]) -> list[dict[str, float]]:
    """For each run, under headings that all share."""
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


def _as_csv(runs: list[list[Setting]], outcomes: list[Outcome]) -> bytes:
    """With a BOM, without which a spreadsheet misreads names that are not ASCII."""
    rows = [
        dict(run) | {"winner": outcome.winner, "decided at": outcome.decided} | figures
        for run, outcome, figures in zip(runs, outcomes, _figures(outcomes), strict=True)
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


def _summary(keys: list[str], combinations: list[list[Setting]], groups: list[list[Outcome]]) -> str:
    figures = iter(_figures([outcome for group in groups for outcome in group]))
    teams = list(dict.fromkeys(team for group in groups for team in group[0].alive))
    lines = []
    for combination, group in zip(combinations, groups, strict=True):
        own, winners = list(itertools.islice(figures, len(group))), [outcome.winner for outcome in group]
        line = {key: json.dumps(value, ensure_ascii=False).strip('"') for key, value in combination}
        line["runs"] = str(len(group))
        line |= {f"wins {team}": str(winners.count(team)) for team in teams if len(teams) > 1}
        lines.append(line | {name: f"{mean(run[name] for run in own):.1f}" for name in own[0]})
    table = [[" ".join(name.split()) for name in lines[0]], *(list(line.values()) for line in lines)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)
