"""Scenarios that each load one part of the simulation: long paths, floors, vehicles, obstacles and queues."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.support.crowd_scenarios import ScenarioData, crowd_scenario
from benchmarks.support.grid_maps import read_map, read_queries

MAP_RADIUS = 0.4
VEHICLE_SCALE = 4.0
SQUAD = 10  # units that are given the queued orders

_BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def map_scenario(map_file: Path, count: int) -> ScenarioData:
    """A grid map on which each unit walks one of the map's own queries, the longest first.

    A unit whose start or goal another has taken gets the nearest cell that is left.
    """
    free = read_map(map_file)
    queries = read_queries(map_file.with_suffix(".map.scen"), free)
    queries = queries[np.linspace(len(queries) - 1, 0, count).astype(int)]
    for column in 0, 2:
        left = np.argwhere(free)[:, ::-1] @ [1, 1j] + (0.5 + 0.5j)
        for place in queries[:, column : column + 2]:
            index = np.abs(left - complex(*place)).argmin()
            place[:], left[index] = (left[index].real, left[index].imag), np.inf
    rows = queries.tolist()
    return {
        "format": 1,
        "terrain": {"grid": ["".join(row) for row in np.where(free, ".", "#")]},
        "units": [{"id": f"u{n}", "position": row[:2], "radius": MAP_RADIUS} for n, row in enumerate(rows)],
        "orders": [{"units": [f"u{n}"], "move": row[2:4]} for n, row in enumerate(rows)],
    }


def bridge_scenario(count: int, has_floors: bool) -> ScenarioData:
    """One block crosses a bridge while another passes under it. Without floors, the ground is bare."""
    faces = _box((-60, 60), (-60, 60), (-1, 0)) + _box((-4, 4), (-6, 6), (3.1, 3.5))
    faces += [[(-4, -16, 0), (4, -16, 0), (4, -6, 3.5), (-4, -6, 3.5)]]
    faces += [[(-4, 6, 3.5), (4, 6, 3.5), (4, 16, 0), (-4, 16, 0)]]
    mesh = {
        "vertices": [list(corner) for face in faces for corner in face],
        "triangles": [[n, n + k, n + k + 1] for n in range(0, 4 * len(faces), 4) for k in (1, 2)],
    }
    places = [(n // 4 * 1.4 + 20, n % 4 * 1.4 - 2) for n in range(count // 2)]
    blocks = {"over": [[y, -x, 0] for x, y in places], "under": [[-x, y, 0] for x, y in places]}
    moves = [("over", 0, (0, 0, 3.5)), ("over", 10, (0, 25, 0)), ("under", 0, (25, 0, 0))]
    return {
        "format": 1,
        "terrain": {"mesh": mesh} if has_floors else {"bounds": [[-60, -60], [60, 60]]},
        "units": [
            {"id": f"{name}{n}", "position": place} for name in blocks for n, place in enumerate(blocks[name])
        ],
        "orders": [
            {"time": time, "units": [f"{name}{n}" for n in range(len(places))], "move": list(target)}
            for name, time, target in moves
        ],
    }


def _box(*sides: tuple[float, float]) -> list[list[tuple[float, ...]]]:
    corners = list(product(*sides))
    return [[corners[index] for index in face] for face in _BOX_FACES]


def vehicle_scenario(count: int, unit_type: str) -> ScenarioData:
    """The crowd benchmark's march through rocks, enlarged so that it has room for units of this type."""
    scenario = crowd_scenario("march", count)

    def enlarged(values: list[float]) -> list[float]:
        return list((VEHICLE_SCALE * np.array(values)).tolist())

    return {
        "format": 1,
        "terrain": {"bounds": enlarged(scenario["terrain"]["bounds"])},
        "obstacles": [rock | {"position": enlarged(rock["position"])} for rock in scenario["obstacles"]],
        "units": [
            {"id": unit["id"], "position": enlarged(unit["position"]), "type": unit_type}
            for unit in scenario["units"]
        ],
        "orders": [order | {"move": enlarged(order["move"])} for order in scenario["orders"]],
    }


def _points(count: int, within: float) -> list[list[float]]:
    points: list[list[float]] = np.random.default_rng(1).uniform(-within, within, (count, 2)).tolist()
    return points


def _discs(count: int, within: float) -> ScenarioData:
    return {"obstacles": [{"position": point, "radius": 3} for point in _points(count, within)]}


def _boxes(count: int, within: float) -> ScenarioData:
    points = enumerate(_points(count, within))
    return {"obstacles": [{"position": point, "size": [4, 3], "angle": n} for n, point in points]}


def _queued(count: int, **keys: object) -> ScenarioData:
    units = [f"u{n}" for n in range(SQUAD)]
    return {
        "orders": [{"units": units, "move": point, "queue": True, **keys} for point in _points(count, 50)]
    }


# Each makes the obstacles or the orders of a scenario, so many of them.
GROWING: dict[str, Callable[[int], ScenarioData]] = {
    "Discs in one heap": lambda count: _discs(count, 10),
    "Boxes in one heap": lambda count: _boxes(count, 10),
    "Discs that overlap, over a growing area": lambda count: _discs(count, 2 * count**0.5),
    "Boxes that overlap, over a growing area": lambda count: _boxes(count, 2 * count**0.5),
    "Discs in a row, 0.01 apart": lambda count: {
        "obstacles": [{"position": [n / 100, 0], "radius": 3} for n in range(count)]
    },
    "Queued moves": _queued,
    "Queued attack-moves": lambda count: _queued(count, attack=True),
}


def growing_scenario(kind: str, count: int) -> ScenarioData:
    """A squad on open ground, with so many obstacles or orders of one of GROWING."""
    units = [{"id": f"u{n}", "position": [2 * n, -300]} for n in range(SQUAD)]
    return {"format": 1, "terrain": {"bounds": [[-400, -400], [400, 400]]}, "units": units} | GROWING[kind](
        count
    )
