"""Generates whole-game scenarios, as scenario JSON: half of the units gather wood, and half of them fight."""

import math
from typing import Any

import numpy as np

from benchmarks.support.crowd_scenarios import ScenarioData

CAMP_WORKERS, CAMP_SIDE = 25, 30.0  # a camp takes a square of ground
RANKS = 10
COMPANY = 250  # fighters who share one attack-move
SPACING = 1.5
LEVELS = {
    "melee": "camps with trees that last; two lines of swordsmen attack-move into each other",
    "mixed": "small trees that drop chunks and fall; swordsmen, archers and giants with skills",
    "clicked": "as melee, but every unit has an order of its own, and each fighter a named enemy",
    "orchard": "all workers cross one grid of trees to a row of stores, in heavy two-way traffic",
    "thicket": "the same in a random wood, so dense that most ways need a search, whose trees fall",
}


def game_scenario(level: str, count: int, seed: int = 0) -> ScenarioData:
    """One of LEVELS. The fighters have so much health that most are still fighting at the end."""
    random, camps = np.random.default_rng(seed), count // 2 // CAMP_WORKERS
    across, files = math.ceil(math.sqrt(camps)), count // 4 // RANKS
    edge = max(across * CAMP_SIDE, files * SPACING) + 40
    data: ScenarioData = {"format": 1, "terrain": {"bounds": [[-60, -20], [2 * edge + 60, edge]]}}
    data |= {"units": [], "factories": [], "stores": [], "orders": []}
    if level in ("orchard", "thicket"):
        _add_wood(data, level, count // 2, random)
    else:
        for camp in range(camps):
            centre = 60 + complex(camp % across, camp // across) * CAMP_SIDE
            _add_camp(data, level, camp, centre, random)
    _add_armies(data, level, files)
    return data


def _add_armies(data: ScenarioData, level: str, files: int) -> None:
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
        if level != "clicked":
            for first in range(0, len(names), COMPANY):
                goal = [-side * 10, (first + COMPANY / 2) / RANKS * SPACING]
                data["orders"].append({"units": names[first : first + COMPANY], "move": goal, "attack": True})


def _add_camp(
    data: ScenarioData, level: str, camp: int, centre: complex, random: np.random.Generator
) -> None:
    def near(distance: float, turn: float) -> list[float]:
        point = centre + distance * np.exp(1j * math.tau * turn)
        return [point.real, point.imag]

    data["stores"].append({"id": f"store{camp}", "position": near(0, 0), "radius": 2})
    trees = 20 if level == "mixed" else 5
    for tree in range(trees):
        kind: Any = {"type": "tree"} if level == "mixed" else {"job": "chop_wood", "amount": 10_000}
        place = near(random.uniform(9, 13), tree / trees)
        data["factories"].append({"id": f"tree{camp}.{tree}", "position": place, "radius": 0.6, **kind})
    for number in range(CAMP_WORKERS):
        name, tree = f"worker{camp}.{number}", number * trees // CAMP_WORKERS
        data["units"].append({"id": name, "position": near(5 + number % 2 * 1.2, number / CAMP_WORKERS)})
        data["orders"].append({"units": [name], "target": f"tree{camp}.{tree}"})


def _add_wood(data: ScenarioData, level: str, workers: int, random: np.random.Generator) -> None:
    side = math.sqrt(workers)
    trees = workers // 2 if level == "thicket" else workers // 5
    places = random.uniform(0, 2.3 * side, (trees, 2))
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
