"""Benchmark of how well and how fast crowds move, beside RVO2 in the same run.

    python run.py bench crowds [--quick] [PART ...] [--seeds N] [--units N ...] [--army-units N]

The parts are scale, speed, bodies, few, march, heap, orders and quality.

The scenarios are generated. Times are processor times.
"""

import tracemalloc
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.support.command import (
    BenchmarkParser,
    at_least,
    peak_megabytes,
    print_header,
    print_row,
    seconds_taken,
)
from benchmarks.support.crowd_metrics import LIMITS, measure_crowd, record_world
from benchmarks.support.crowd_scenarios import (
    KINDS,
    RADIUS,
    SPEED,
    WALKERS,
    ScenarioData,
    crowd_scenario,
    rotated,
)
from benchmarks.support.rvo2 import record_rvo2, rvo2_step_milliseconds
from benchmarks.support.tick_timing import tick_milliseconds
from rts_addon.core import World, parse_scenario
from rts_addon.core.base.clock import TICK_RATE

ROTATION_PER_SEED = 0.83  # radians
SPEED_TARGETS = {1000: 2, 10_000: 5}  # by the number of units: how many times as fast as RVO2
# By row of the table: the keys of a unit type, and how many units have it, or None for all.
BODIES: dict[str, tuple[ScenarioData, int | None]] = {
    "Discs": ({}, 0),
    "Discs, with an unused type that is long and flies": ({"length": 1.4, "locomotion": "air"}, 0),
    "Discs and one capsule": ({"length": 1.4}, 1),
    "Discs and one flyer": ({"locomotion": "air"}, 1),
    "Capsules": ({"length": 1.4}, None),
    "Flyers": ({"locomotion": "air"}, None),
}
FULL = {
    "units": [100, 400], "seeds": 3,
    "speed_units": (1000, 10_000), "scale_units": 10_000, "ticks": 300, "repeats": 3, "speed_runs": 15,
    "order_units": 1000, "order_ticks": 900,
    "army_units": 100_000, "peer_units": 10_000, "heap_units": (2000, 10_000), "heap_ticks": 30,
}  # fmt: skip
QUICK = {
    "units": [36], "seeds": 1,
    "speed_units": (1000,), "scale_units": 300, "ticks": 60, "repeats": 1, "speed_runs": 1,
    "order_units": 100, "order_ticks": 30,
    "army_units": 3000, "peer_units": 300, "heap_units": (200, 1000), "heap_ticks": 3,
}  # fmt: skip


def report_quality(options: Namespace) -> None:
    """A run that never settles counts with the scenario's whole duration."""
    for count in options.units:
        print_header(
            f"Quality at {count} units: the worst of {options.seeds} seed(s), each rotated another way",
            ("Scenario", "Settled, s", "RVO2, s", "Arrived", *LIMITS, "Missed"),
        )
        ours = theirs = 0.0
        for kind in KINDS:
            scenarios = [
                rotated(crowd_scenario(kind, count, seed), seed * ROTATION_PER_SEED)
                for seed in range(options.seeds)
            ]
            runs = [measure_crowd(scenario, record_world(scenario)) for scenario in scenarios]
            unrotated = crowd_scenario(kind, count)
            peer = measure_crowd(unrotated, record_rvo2(unrotated)).settling_time
            settled = max(run.settling_time or unrotated["duration"] for run in runs)
            ours, theirs = ours + settled, theirs + (peer or unrotated["duration"])
            print_row(
                kind,
                f"{settled:.1f}",
                f"{peer:.1f}" if peer else "never",
                f"{min(run.arrived for run in runs):.1%}",
                *(f"{max(getattr(run, name) for run in runs):.3f}" for name in LIMITS),
                ", ".join(sorted({name for run in runs for name in run.misses(count)})),
            )
        print(f"\nSettling: {ours:.0f} s, {ours / theirs:.2f} of RVO2's {theirs:.0f} s (at most 0.7)")


def report_speed(options: Namespace) -> None:
    print_header(
        f"Speed on cross: the first {options.ticks} ticks, the median of {options.speed_runs} run(s) in turn",
        ("Units", "Tick", "RVO2", "Times as fast", "Single runs", "Target"),
    )
    for count in options.speed_units:
        cross = crowd_scenario("cross", count)
        runs = [
            (tick_milliseconds(cross, options.ticks).mean(), rvo2_step_milliseconds(cross, options.ticks))
            for _ in range(options.speed_runs)
        ]
        ours, theirs = np.median(runs, axis=0)
        times, ratios = (f"{ours:.2f} ms", f"{theirs:.2f} ms"), [peer / own for own, peer in runs]
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print_row(f"{count:,}", *times, f"{theirs / ours:.2f}", spread, SPEED_TARGETS[count])


def report_orders(options: Namespace) -> None:
    print_header(
        f"An order to {options.order_units:,} units (at most 15 ms a tick)",
        ("Scenario", "Tick of the order", f"Longest of {options.order_ticks} ticks"),
    )
    for kind in KINDS:
        scenario = crowd_scenario(kind, options.order_units * (2 if kind == "through" else 1))  # half idle
        ticks = np.median(
            [tick_milliseconds(scenario, options.order_ticks) for _ in range(options.repeats)], 0
        )
        print_row(kind, f"{ticks[0]:.1f} ms", f"{ticks.max():.1f} ms")


def report_bodies(options: Namespace) -> None:
    """The bodies take turns tick by tick, so that a busy machine slows all of them alike."""
    count = options.speed_units[0]
    cross, worlds = crowd_scenario("cross", count), {}
    for name, (keys, users) in BODIES.items():
        units = [unit | {"type": "odd"} for unit in cross["units"][:users]]
        types = {**cross.get("unit_types", {}), "odd": {"radius": RADIUS, "speed": SPEED, **keys}}
        scenario = cross | {"unit_types": types, "units": units + cross["units"][len(units) :]}
        worlds[name] = World(parse_scenario(scenario))
    ticks = [[seconds_taken(world.step) for world in worlds.values()] for _ in range(options.ticks)]
    times = np.mean(ticks, axis=0) * 1e3
    print_header(f"Bodies on cross, with {count:,} units", ("Units", "Tick", "Times that of discs"))
    for name, time in zip(worlds, times, strict=True):
        print_row(name, f"{time:.2f} ms", f"{time / times[0]:.2f}")


def report_scale(options: Namespace) -> None:
    counts = options.scale_units, 10 * options.scale_units
    small, large = (tick_milliseconds(crowd_scenario("cross", n), options.ticks).mean() for n in counts)
    print_header(
        "Scale on cross (at most 12 times the time, in under 1,000 MB)",
        ("Units", "Tick", f"Times that of {counts[0]:,}", "Peak memory of the process"),
    )
    print_row(f"{counts[1]:,}", f"{large:.1f} ms", f"{large / small:.1f}", f"{peak_megabytes():.0f} MB")


def report_army(kind: str, title: str, options: Namespace) -> None:
    """Time a large army beside RVO2's `cross`. The first second has the orders and the first full steps."""
    print_header(
        f"{title}: {options.ticks} ticks after the first second",
        ("Units", "Tick", "Longest", "First second", f"RVO2, {options.peer_units:,} on cross", "Ratio"),
    )
    times = tick_milliseconds(crowd_scenario(kind, options.army_units), TICK_RATE + options.ticks)
    first, later = times[:TICK_RATE], times[TICK_RATE:]
    theirs = rvo2_step_milliseconds(crowd_scenario("cross", options.peer_units), options.ticks)
    cells = (f"{value:.1f} ms" for value in (later.mean(), later.max(), first.sum(), theirs))
    print_row(f"{options.army_units:,}", *cells, f"{later.mean() / theirs:.2f}")


def report_heap(options: Namespace) -> None:
    print_header(
        f"Units on one spot: the first {options.heap_ticks} ticks (time and memory grow as the units do)",
        ("Units", "Tick", "Longest", "Most memory that a tick takes"),
    )
    for count in options.heap_units:
        heap = crowd_scenario("heap", count)
        times, world = tick_milliseconds(heap, options.heap_ticks), World(parse_scenario(heap))
        tracemalloc.start()
        world.run(options.heap_ticks / TICK_RATE)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print_row(f"{count:,}", f"{times.mean():.0f} ms", f"{times.max():.0f} ms", f"{megabytes:.0f} MB")


# Scale comes first, so that the peak memory is its own.
PARTS: dict[str, Callable[[Namespace], None]] = {
    "scale": report_scale,
    "speed": report_speed,
    "bodies": report_bodies,
    "few": partial(report_army, "few_walk", f"{WALKERS} walk among those who stand (a ratio of at most 0.2)"),
    "march": partial(report_army, "open_march", "One formation marches on open ground"),
    "heap": report_heap,
    "orders": report_orders,
    "quality": report_quality,
}


def main() -> None:
    parser = BenchmarkParser(__doc__, PARTS)
    parser.add_argument("--seeds", type=at_least(1), help="for quality")
    parser.add_argument("--units", type=at_least(2), nargs="+", help="for quality")
    parser.add_argument("--army-units", type=at_least(100), help="for few and march")
    options = parser.parse(FULL, QUICK)
    print("Input: generated scenarios.")
    for name, report in PARTS.items():
        if name in (options.parts or PARTS):
            report(options)


if __name__ == "__main__":
    main()
