"""The cost of a tick with half of the units working and half fighting, beside RVO2 in the same run.

    RTS_PREVIEW_DATA=FOLDER python -m benchmarks.game [LEVEL ...] [--units N ...] [--seconds S]

Needs pyrvo. FOLDER holds tools/, with the scenario maker and the RVO2 peer.
"""

import argparse
import math
import time
from collections import Counter
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.crowds import TIMED_TICKS, Data
from benchmarks.data import tool
from rts_addon.core import World, parse_scenario
from rts_addon.core.clock import to_ticks

CAMP, CAMP_SIDE = 25, 30.0  # workers in a camp, and the ground that it takes
RANKS = 10
SPACING = 1.5
LEVELS = {
    "melee": "camps with trees that last; two lines of swordsmen attack-move into each other",
    "mixed": "small trees that drop chunks and fall; swordsmen, archers and giants with skills",
    "clicked": "as melee, but every unit has an order of its own, and each fighter a named enemy",
    "orchard": "all workers cross one grid of trees to a row of stores, in heavy two-way traffic",
    "thicket": "the same in a random wood, so dense that most ways need a search, whose trees fall",
}


def make(level: str, count: int, seed: int = 0) -> Data:
    """The fighters have health enough for most to be still fighting at the end."""
    chance, camps = np.random.default_rng(seed), count // 2 // CAMP
    across, files = math.ceil(math.sqrt(camps)), count // 4 // RANKS
    edge = max(across * CAMP_SIDE, files * SPACING) + 40
    data: Data = {"format": 1, "terrain": {"bounds": [[-60, -20], [2 * edge + 60, edge]]}}
    data |= {"units": [], "factories": [], "stores": [], "orders": []}
    if level in ("orchard", "thicket"):
        _add_wood(data, level, count // 2, chance)
    for camp in range(0 if data["units"] else camps):
        _add_camp(
            data, level, camp, complex(60 + camp % across * CAMP_SIDE, camp // across * CAMP_SIDE), chance
        )
    for team, other, side in (("blue", "red", -1), ("red", "blue", 1)):
        names = [f"{team}{number}" for number in range(files * RANKS)]
        for number, name in enumerate(names):
            file, rank = divmod(number, RANKS)
            kind = "giant" if number % 50 == 0 else "archer" if rank >= 7 else "soldier"
            place = [side * (6 + rank * SPACING), file * SPACING]
            typed = {"type": kind} if level == "mixed" else {}
            data["units"].append({"id": name, "position": place, "team": team, "health": 1000, **typed})
            if level == "clicked":
                data["orders"].append({"units": [name], "target": f"{other}{number}"})
        for first in range(0, len(names) if level != "clicked" else 0, 250):
            goal = [-side * 10, (first + 125) / RANKS * SPACING]
            data["orders"].append({"units": names[first : first + 250], "move": goal, "attack": True})
    return data


def _add_camp(data: Data, level: str, camp: int, centre: complex, chance: np.random.Generator) -> None:
    def near(distance: float, turn: float) -> list[float]:
        point = centre + distance * np.exp(1j * math.tau * turn)
        return [point.real, point.imag]

    data["stores"].append({"id": f"store{camp}", "position": near(0, 0), "radius": 2})
    trees = 20 if level == "mixed" else 5
    for tree in range(trees):
        kind: Any = {"type": "tree"} if level == "mixed" else {"job": "chop_wood", "amount": 10_000}
        place = near(chance.uniform(9, 13), tree / trees)
        data["factories"].append({"id": f"tree{camp}.{tree}", "position": place, "radius": 0.6, **kind})
    for number in range(CAMP):
        name, tree = f"worker{camp}.{number}", number * trees // CAMP
        data["units"].append({"id": name, "position": near(5 + number % 2 * 1.2, number / CAMP)})
        data["orders"].append({"units": [name], "target": f"tree{camp}.{tree}"})


def _add_wood(data: Data, level: str, workers: int, chance: np.random.Generator) -> None:
    side = math.sqrt(workers)
    trees = workers // 2 if level == "thicket" else workers // 5
    places = chance.uniform(0, 2.3 * side, (trees, 2))
    if level == "orchard":
        places = 4.0 * np.stack(np.divmod(np.arange(trees), math.ceil(math.sqrt(trees))), axis=1)
    for tree, place in enumerate((places + np.array([45 + 1.6 * side, 0])).tolist()):
        amount = 30 if level == "thicket" else 10_000
        data["factories"].append(
            {"id": f"tree{tree}", "job": "chop_wood", "position": place, "amount": amount}
        )
    for store, y in enumerate(np.arange(0, 2 * side, 10)):
        data["stores"].append({"id": f"store{store}", "position": [39 + 1.6 * side, y], "radius": 2})
    for number in range(workers):
        x, y = divmod(number, math.ceil(side))
        data["units"].append({"id": f"worker{number}", "position": [35 + 1.6 * x, 1.6 * y]})
        data["orders"].append({"units": [f"worker{number}"], "target": f"tree{number % trees}"})


def play(scenario: Data, ticks: int) -> tuple[np.ndarray, str]:
    """Milliseconds of processor time for each whole tick, and what got done."""
    world, times, done = World(parse_scenario(scenario)), [], Counter[str]()
    for _ in range(ticks):
        started = time.process_time()
        world.step()
        times.append(time.process_time() - started)
        done.update(event.kind for event in world.events)
    counts = ", ".join(
        f"{done[kind]} {kind}" for kind in ("delivered", "emptied", "health", "death", "problem")
    )
    return np.array(times) * 1e3, counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("levels", nargs="*", help=f"any of {', '.join(LEVELS)}; all if left out")
    parser.add_argument("--units", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    peer = tool("rvo2_peer")
    peer.time = SimpleNamespace(perf_counter=time.process_time)  # both sides on one clock
    for level in options.levels or LEVELS:
        theirs = peer.run(tool("make_scenario").make("cross", 1000), TIMED_TICKS)[1]
        print(f"\n{level}: {LEVELS[level]}\nRVO2's step for 1,000 on cross: {theirs:.2f} ms")
        first = None
        for count in options.units:
            times, done = play(make(level, count), to_ticks(options.seconds))
            ratio = (
                f"{times.mean() / first:.1f} times the first"
                if first
                else f"{times.mean() / theirs:.2f} of RVO2"
            )
            first = first or times.mean()
            print(
                f"{count:7} units: {times.mean():6.2f} ms a tick, {ratio}; longest {times.max():.0f}. {done}"
            )


if __name__ == "__main__":
    main()
