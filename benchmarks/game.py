"""Benchmark of a whole game tick, with half of the units working and half fighting, beside RVO2's step.

    python run.py bench game [--quick] [LEVEL ...] [--units N ...] [--seconds S]

The levels are generated. Times are processor times.
"""

from collections import Counter

from benchmarks.support.command import BenchmarkParser, at_least, print_header, print_row
from benchmarks.support.crowd_scenarios import ScenarioData, crowd_scenario
from benchmarks.support.game_scenarios import LEVELS, game_scenario
from benchmarks.support.rvo2 import rvo2_step_milliseconds
from benchmarks.support.tick_timing import tick_milliseconds
from rts_addon.core.base.arrays import Floats
from rts_addon.core.base.clock import to_ticks

PEER_UNITS = 1000
COUNTED_EVENTS = ("delivered", "emptied", "health", "death", "problem")


def play(scenario: ScenarioData, ticks: int) -> tuple[Floats, Counter[str]]:
    """Return the milliseconds of each tick, and the number of events of each kind, to show what got done."""
    events = Counter[str]()
    times = tick_milliseconds(scenario, ticks, lambda world: events.update(e.kind for e in world.events))
    return times, events


def main() -> None:
    parser = BenchmarkParser(__doc__, LEVELS)
    parser.add_argument("--units", type=at_least(50), nargs="+")
    parser.add_argument("--seconds", type=at_least(1))
    options = parser.parse(
        full={"units": [1000, 10_000], "seconds": 30, "peer_ticks": 300},
        quick={"units": [200], "seconds": 8, "peer_ticks": 30},
    )
    print("Input: generated levels.")
    for level in options.parts or LEVELS:
        peer = rvo2_step_milliseconds(crowd_scenario("cross", PEER_UNITS), options.peer_ticks)
        print_header(
            f"{level}: {LEVELS[level]}\nRVO2's step for {PEER_UNITS:,} units on cross takes {peer:.2f} ms",
            ("Units", "Tick", "Times RVO2", "Times the first row", "Longest", "Events"),
        )
        means = []
        for count in options.units:
            times, events = play(game_scenario(level, count), to_ticks(options.seconds))
            means.append(mean := times.mean())
            ratios = f"{mean / peer:.2f}", f"{mean / means[0]:.1f}"
            done = ", ".join(f"{events[kind]} {kind}" for kind in COUNTED_EVENTS)
            print_row(f"{count:,}", f"{mean:.2f} ms", *ratios, f"{times.max():.0f} ms", done)


if __name__ == "__main__":
    main()
