"""`rts sweep`: plays a `Sweep` in a process pool, and tabulates its results."""

import csv
import io
import itertools
import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import mean
from typing import Any

from ..core.sweeps import MAX_RUNS, RunResult, Sweep
from .progress import progress

MAX_WINDOWS_PROCESSES = 61  # a process pool refuses more there

_NOT_PLAIN_TEXT = re.compile(r"\s*[-=+@'\d.\t\r]|(true|false)$", re.IGNORECASE)


def play(sweep: Sweep, processes: int | None) -> list[RunResult]:
    """Return the outcome of each run. By default there is a process for each core."""
    most = min(len(sweep.runs), MAX_WINDOWS_PROCESSES if sys.platform == "win32" else MAX_RUNS)
    processes = min(processes or os.cpu_count() or 1, most)
    pool = ProcessPoolExecutor(processes, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
    try:
        with progress("runs", len(sweep.runs)) as show:
            return sweep.play(pool, show=show)
    finally:
        pool.shutdown(cancel_futures=True)


def ineffective_keys(sweep: Sweep, outcomes: list[RunResult]) -> Iterator[str]:
    """Yield the varied keys whose values made no difference to any run."""
    for key in sweep.keys:
        hashes: dict[str, list[str]] = {}  # by the run's other settings
        for outcome in outcomes:
            others = repr([each for each in outcome.settings.items() if each[0] != key])
            hashes.setdefault(others, []).append(outcome.state_hash)
        if all(len(found) > 1 and len(set(found)) == 1 for found in hashes.values()):
            yield key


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


def as_csv(outcomes: list[RunResult]) -> bytes:
    """A row for each run. It starts with a BOM, without which a spreadsheet misreads non-ASCII names."""
    rows = [
        outcome.settings | {"winner": outcome.winner, "decided at": outcome.decided} | statistics
        for outcome, statistics in zip(outcomes, _statistics(outcomes), strict=True)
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


def summary(sweep: Sweep, outcomes: list[RunResult]) -> str:
    """Return a table with a line for each combination."""
    statistics = iter(_statistics(outcomes))
    teams = list(dict.fromkeys(team for outcome in outcomes for team in outcome.alive))
    winners = {outcome.winner for outcome in outcomes if outcome.winner}
    rivals = [*teams, *sorted(winners - set(teams))] if len(teams) > 1 or winners else []
    lines = []
    for start in range(0, len(outcomes), sweep.seeds):
        group = outcomes[start : start + sweep.seeds]
        own, won = list(itertools.islice(statistics, len(group))), [outcome.winner for outcome in group]
        line = {key: json.dumps(group[0].settings[key], ensure_ascii=False).strip('"') for key in sweep.keys}
        line["runs"] = str(len(group))
        line |= {f"wins {team}": str(won.count(team)) for team in rivals}
        lines.append(line | {name: f"{mean(run[name] for run in own):.1f}" for name in own[0]})
    table = [[" ".join(name.split()) for name in lines[0]], *(list(line.values()) for line in lines)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)
