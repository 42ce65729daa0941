"""How well and how fast crowds move, beside RVO2 in the same run.

    RTS_PREVIEW_DATA=FOLDER python -m benchmarks.crowds [quality] [speed] [scale] [--seeds N] [--units N ...]

Needs scipy and pyrvo. FOLDER holds tools/, with the scenario maker, the judge and the RVO2 peer.
"""

import argparse
import cmath
import copy
import math
import statistics
import sys
import time
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.data import tool
from rts_addon.core import World, parse_scenario
from rts_addon.core.clock import DT, to_ticks

Data = dict[str, Any]

PARTS = ("quality", "speed", "scale")
KINDS = ("march", "cross", "circle", "choke", "mixed", "through")
LIMITS = {  # up to 100 units, and above
    "overlap_worst": (0.12, 0.2),
    "overlap_at_rest": (0.01, 0.01),
    "obstacle_depth": (0.05, 0.05),
    "twitches_per_unit_minute": (2, 2),
    "sliding": (0.05, 0.05),
    "speed_peak": (1.25, 1.5),
}
TURN_PER_SEED = 0.83  # radians
STILL_TICKS = to_ticks(3)  # a run ends once nothing has moved for this long
TIMED_TICKS = 300
REPEATS = 3


def turned(scenario: Data, angle: float) -> Data:
    """The scenario turned about the origin. The bounds stay, and the walls grow so as to reach them."""

    def turn(point: list[float]) -> list[float]:
        result = complex(*point) * cmath.rect(1, angle)
        return [result.real, result.imag]

    scenario = copy.deepcopy(scenario)
    for obstacle in scenario["obstacles"]:
        if "size" in obstacle:
            obstacle["position"][1] += math.copysign(obstacle["size"][1] / 2, obstacle["position"][1])
            obstacle["size"][1] *= 2
            obstacle["angle"] = angle
    for thing in scenario["units"] + scenario["obstacles"]:
        thing["position"] = turn(thing["position"])
    for order in scenario["orders"]:
        order["move"] = turn(order["move"])
    return scenario


def play(scenario: Data) -> Data:
    """The trace that the judge reads."""
    world = World(parse_scenario(scenario))
    units = world.units
    positions, headings, still = [units.position.copy()], [units.heading.copy()], 0
    while world.tick < to_ticks(scenario["duration"]) and still < STILL_TICKS:
        world.step()
        positions.append(units.position.copy())
        headings.append(units.heading.copy())
        still = 0 if units.velocity.any() or world.movement.travelling.any() else still + 1
    return {"dt": DT, "id": units.ids, "position": np.array(positions), "heading": np.array(headings)}


def faults(verdict: Data, count: int) -> list[str]:
    """The figures that miss their limits."""
    missed = [name for name, limits in LIMITS.items() if verdict[name] > limits[count > 100]]
    return missed + ["arrived"] * (verdict["arrived"] < 1) + ["settled_s"] * (verdict["settled_s"] is None)


def report_quality(count: int, seeds: int) -> None:
    print(f"\nQuality at {count} units: the worst of {seeds} seeds, each turned another way")
    print(f"{'':8} {'settled':>8} {'RVO2':>8} {'arrived':>8}", *(f"{name[:15]:>15}" for name in LIMITS))
    make, judge = tool("make_scenario").make, tool("judge_trace").judge
    ours = theirs = 0.0
    for kind in KINDS:
        scenarios = [turned(make(kind, count, seed), seed * TURN_PER_SEED) for seed in range(seeds)]
        verdicts = [judge(scenario, play(scenario)) for scenario in scenarios]
        plain = make(kind, count, 0)  # the peer knows only this orientation
        peer = judge(plain, tool("rvo2_peer").run(plain)[0])["settled_s"]
        settled = max(verdict["settled_s"] or plain["duration"] for verdict in verdicts)
        ours, theirs = ours + settled, theirs + (peer or plain["duration"])
        arrived = min(verdict["arrived"] for verdict in verdicts)
        worst = (f"{max(verdict[name] for verdict in verdicts):15}" for name in LIMITS)
        missed = sorted({name for verdict in verdicts for name in faults(verdict, count)})
        print(
            f"{kind:8} {settled:8} {peer or 'never':>8} {arrived:8}", *worst, *(f"MISSED {m}" for m in missed)
        )
    print(f"Settling: {ours:.0f} s, {ours / theirs:.2f} of RVO2's {theirs:.0f} s (at most 0.7)")


def tick_times(scenario: Data, ticks: int = TIMED_TICKS) -> list[float]:
    """Milliseconds of processor time for each whole tick, orders included."""
    world = World(parse_scenario(scenario))
    stamps = [time.process_time()]
    for _ in range(ticks):
        world.step()
        stamps.append(time.process_time())
    return list(np.diff(stamps) * 1e3)


def report_speed() -> None:
    print(f"\nSpeed on cross: ms a tick over the first {TIMED_TICKS}, the median of {REPEATS} runs in turn")
    make, peer = tool("make_scenario").make, tool("rvo2_peer")
    peer.time = SimpleNamespace(perf_counter=time.process_time)  # both sides on one clock
    for count, wanted in ((1000, 1.2), (10_000, 3)):
        scenario = make("cross", count)
        runs = [
            (statistics.mean(tick_times(scenario)), peer.run(scenario, TIMED_TICKS)[1])
            for _ in range(REPEATS)
        ]
        ours, theirs = np.median(runs, axis=0)
        ratio = f"{theirs / ours:.2f} times as fast (at least {wanted})"
        print(f"{count:7} units: {ours:6.2f}, RVO2 {theirs:6.2f}: {ratio}")
    print("\nAn order to 1,000 units: ms of the tick that takes it, and of the longest in 30 s (at most 30)")
    for kind in KINDS:
        scenario = make(kind, 2000 if kind == "through" else 1000)
        times = np.median([tick_times(scenario, to_ticks(30)) for _ in range(REPEATS)], axis=0)
        print(f"{kind:8} {times[0]:6.1f} {times.max():6.1f}")


def report_scale() -> None:
    import resource  # not on Windows, where the other parts still run

    small, large = (
        statistics.mean(tick_times(tool("make_scenario").make("cross", n))) for n in (10_000, 100_000)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"\n100,000 units on cross: {large:.1f} ms a tick, {large / small:.1f} times 10,000 (at most 12)")
    print(f"Peak memory of this process: {peak:.0f} MB (under 1,000)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all if left out")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--units", type=int, nargs="+", default=[100, 400], help="for the quality part")
    arguments = parser.parse_args()
    parts = arguments.parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    if "scale" in parts:  # first, so that the peak memory is its own
        report_scale()
    if "speed" in parts:
        report_speed()
    if "quality" in parts:
        for count in arguments.units:
            report_quality(count, arguments.seeds)


if __name__ == "__main__":
    main()
