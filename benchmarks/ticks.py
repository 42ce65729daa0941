"""Benchmark of what makes a play stall: the longest tick, a checkpoint, and work that grows with a level.

    python run.py bench ticks [--quick] [longest] [checkpoint] [growth] [bodies]

`longest` uses Nathan Sturtevant's maps if RTS_PREVIEW_DATA has them. All else is generated. Times are
processor times.
"""

import gc
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.paths import find_maps
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.crowd_scenarios import KINDS, ScenarioData, crowd_scenario
from benchmarks.support.game_scenarios import LEVELS, game_scenario
from benchmarks.support.rvo2 import rvo2_step_milliseconds
from benchmarks.support.special_scenarios import (
    GROWING,
    bridge_scenario,
    growing_scenario,
    map_scenario,
    vehicle_scenario,
)
from benchmarks.support.tick_timing import tick_milliseconds
from rts_addon.core import World, parse_scenario
from rts_addon.core.base.arrays import Floats
from rts_addon.core.base.clock import to_ticks
from rts_addon.core.navigation.geometry.level_cache import forget_levels
from rts_addon.core.timeline import Timeline

LONGEST_TICK = 15  # ms, the target
SMALL_GAME = 32  # units


def tick_times(scenario: ScenarioData, seconds: float) -> Floats:
    """Return the milliseconds of each tick of a first play."""
    forget_levels()
    return tick_milliseconds(scenario, to_ticks(seconds))


def _levels(units: int, maps: list[Path]) -> Iterator[tuple[str, ScenarioData]]:
    yield from ((f"game: {level}", game_scenario(level, units)) for level in LEVELS)
    yield from ((f"crowds: {kind}", crowd_scenario(kind, units)) for kind in KINDS)
    yield from ((f"paths: {path.stem}", map_scenario(path, units)) for path in maps)


def longest(options: Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _report_longest(options, find_maps(options.map_size, 20, Path(folder)))


def _report_longest(options: Namespace, maps: list[Path]) -> None:
    """Each level is played several times. A row is the play whose longest tick is the median."""
    peer = rvo2_step_milliseconds(crowd_scenario("cross", 1000), to_ticks(min(options.seconds, 10)))
    print_header(
        f"{options.seconds} s of {options.units:,} units. RVO2's step for 1,000 on cross takes {peer:.2f} ms",
        ("Level", "Mean", "Longest", "Times RVO2", "At tick", f"Over {LONGEST_TICK} ms", "In any play"),
    )
    for name, scenario in _levels(options.units, maps):
        plays = sorted((tick_times(scenario, options.seconds) for _ in range(options.plays)), key=np.max)
        times = plays[len(plays) // 2]
        worst = f"{times.max():.1f} ms", f"{times.max() / peer:.1f}", times.argmax() + 1
        over = np.count_nonzero(times > LONGEST_TICK)
        print_row(name, f"{times.mean():.1f} ms", *worst, over, f"{plays[-1].max():.1f} ms")


def checkpoint(options: Namespace) -> None:
    """A timeline's step is timed beside that of a bare world, which plays the same tick.

    Two ticks share the work of a checkpoint, and its stall is that of the worse.
    """
    count = 10 * options.units
    print_header(
        f"The stall of a checkpoint, with {count:,} units",
        ("Level", "Checkpoints", "Median", "Longest", "Mean tick", "Median in ticks"),
    )
    levels = {level: game_scenario(level, count) for level in ("melee", "mixed", "thicket")}
    for name, data in {"march": crowd_scenario("march", count), **levels}.items():
        scenario, stalls, ticks = parse_scenario(data), list[float](), []
        timeline, world = Timeline(scenario), World(scenario)
        gc.collect()
        saving = None  # the stall of the tick before, if that began a checkpoint
        while len(stalls) < options.checkpoints:
            ticks.append(1e3 * seconds_taken(world.step))
            stall = 1e3 * seconds_taken(timeline.step) - ticks[-1]
            if saving is not None:
                stalls.append(max(saving, stall))
            saving = None if timeline.notes is None else stall
        median, tick = np.median(stalls), np.mean(ticks)
        times = (f"{each:.1f} ms" for each in (median, max(stalls), tick))
        print_row(name, len(stalls), *times, f"{median / tick:.1f}")


def _load_and_play(scenario: ScenarioData) -> None:
    """Build the level, and play for long enough that every order has been executed."""
    forget_levels()
    world = World(parse_scenario(scenario))
    for _ in range(1 + len(scenario.get("orders", ())) // 40):
        world.step()


def growth(options: Namespace) -> None:
    sizes = options.units // 5, 2 * options.units
    print_header(
        "Loading a level and executing its orders", ("What grows", *(f"{n:,}" for n in sizes), "Ratio")
    )
    for kind in GROWING:
        plays = [partial(_load_and_play, growing_scenario(kind, size)) for size in sizes]
        small, large = np.min([[seconds_taken(play) for play in plays] for _ in range(2)], axis=0)
        print_row(kind, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}")


def bodies(options: Namespace) -> None:
    seconds = min(options.seconds, 20)
    print_header(
        f"The mean tick in {seconds} s of {SMALL_GAME} units", ("Level", "Tick", "Peer", "Its tick", "Ratio")
    )
    pairs = [
        ("A bridge", bridge_scenario(SMALL_GAME, True), "Bare ground", bridge_scenario(SMALL_GAME, False))
    ]
    for kind in ("cart", "tank"):
        pairs += [
            (
                f"{kind.title()}s",
                vehicle_scenario(SMALL_GAME, kind),
                "Soldiers",
                vehicle_scenario(SMALL_GAME, "soldier"),
            )
        ]
    for name, scenario, peer_name, peer in pairs:
        own, other = (tick_times(each, seconds).mean() for each in (scenario, peer))
        print_row(name, f"{own:.2f} ms", peer_name, f"{other:.2f} ms", f"{own / other:.1f}")


PARTS = {part.__name__: part for part in (longest, checkpoint, growth, bodies)}


def main() -> None:
    options = BenchmarkParser(__doc__, PARTS).parse(
        full={"units": 1000, "seconds": 30, "plays": 3, "map_size": 256, "checkpoints": 5},
        quick={"units": 100, "seconds": 2, "plays": 1, "map_size": 96, "checkpoints": 2},
    )
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
