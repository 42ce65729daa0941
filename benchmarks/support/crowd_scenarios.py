"""Generates the crowd scenarios on which movement is measured, as scenario JSON.

In each, the ground is flat, the traffic runs along X, and all orders are given at time 0. Points are
complex numbers until they are written out. The figures in docs/benchmarks.md are those of exact seeds, so
they depend on the order of the random draws and on the rounding.
"""

import cmath
import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

ScenarioData = dict[str, Any]

SPEED, RADIUS = 3.0, 0.5
SPACING, JITTER = 1.6, 0.15  # of the units in a block
RUN_UP = 12  # from the front of a block to the middle of the field
MIXED_RADII, MIXED_SPACING = (0.3, 0.5, 0.5, 1.0, 2.0), 4.5
RING_SPACING = FORMATION_SPACING = 1.5
ROCK_PITCH = 10  # between the two rows of rocks, and between the rocks of a row
GATE_WIDTH, WALL_THICKNESS = 4, 2
WALKERS, STROLL = 20, 40  # how many walk among those who stand, and how far
MARGIN = 10  # of ground round the action


@dataclass
class Layout:
    """Where the units of a crowd scenario start and are sent, and what is in their way."""

    starts: list[complex]
    moves: list[tuple[Sequence[int], complex]]  # the units of each order, and its target
    distance: float  # of a typical journey
    extent: float  # from the origin to each side of the square ground
    obstacles: list[dict[str, Any]] = field(default_factory=list)
    radii: list[float] | None = None  # None if all have RADIUS
    congested: bool = False

    @property
    def duration(self) -> int:
        """A generous time limit: three journeys and 15 s, and in a jam a second for every three units."""
        waiting = len(self.starts) / 3 if self.congested else 0
        return math.ceil(3 * self.distance / SPEED + 15 + waiting)


def _files(count: float) -> int:
    return math.ceil(math.sqrt(count))


def _to_millimetres(point: complex) -> complex:
    return complex(round(point.real, 3), round(point.imag, 3))


def _block(count: int, centre: float, random: Random, spacing: float = SPACING) -> list[complex]:
    """A square grid, with each unit a little out of place."""
    files, points = _files(count), []
    for number in range(count):
        row, column = divmod(number, files)
        cell = complex(column, row) - (1 + 1j) * (files - 1) / 2
        jitter = complex(random.uniform(-JITTER, JITTER), random.uniform(-JITTER, JITTER))
        points.append(_to_millimetres(centre + cell * spacing + jitter))
    return points


def _group_move(count: int, room_for: int, random: Random, spacing: float = SPACING) -> Layout:
    """One block is sent across an empty field, which is as large as a block of `room_for` needs."""
    distance = _files(room_for) * spacing + 2 * RUN_UP
    starts = _block(count, -distance / 2, random, spacing)
    return Layout(starts, [(range(count), distance / 2)], distance, extent=distance + MARGIN)


def _march(count: int, random: Random, spacing: float = SPACING) -> Layout:
    """A block is sent to one point, through two staggered rows of rocks that are wider than it."""
    layout = _group_move(count, count, random, spacing)
    each_side = int(_files(count) * spacing / 2 // ROCK_PITCH) + 1
    for x in (-ROCK_PITCH / 2, ROCK_PITCH / 2):
        for step in range(-each_side, each_side + 1):
            y = step * ROCK_PITCH + x / 2 + random.uniform(-0.7, 0.7)
            radius = random.uniform(0.8, 1.8)
            layout.obstacles.append({"position": [x, round(y, 2)], "radius": round(radius, 2)})
    return layout


def _open_march(count: int, random: Random) -> Layout:
    """A block that stands as an army is spawned is sent to one point, with nothing in its way."""
    return _group_move(count, count, random, FORMATION_SPACING)


def _heap(count: int, random: Random) -> Layout:
    """All units start on one spot, and have no orders."""
    return Layout([0j] * count, [], 0, _files(count) * SPACING + MARGIN)


def _mixed(count: int, random: Random) -> Layout:
    """The march, with units of very different sizes."""
    radii = [random.choice(MIXED_RADII) for _ in range(count)]
    layout = _march(count, random, MIXED_SPACING)
    layout.radii = radii
    return layout


def _choke(count: int, random: Random) -> Layout:
    """A block has to pass the one gate in a wall that spans the ground."""
    layout = _group_move(count, count, random)
    length, middle = layout.extent - GATE_WIDTH / 2, (layout.extent + GATE_WIDTH / 2) / 2
    layout.obstacles = [{"position": [0, y], "size": [WALL_THICKNESS, length]} for y in (-middle, middle)]
    layout.congested = True
    return layout


def _through(count: int, random: Random) -> Layout:
    """Half of the units are sent across the field, and the other half stand idle in the middle of it."""
    layout = _group_move(count // 2, count, random)
    layout.starts += _block(count - count // 2, 0, random)
    layout.congested = True
    return layout


def _cross(count: int, random: Random) -> Layout:
    """Two blocks, 4 apart, change places. Every unit has an order of its own."""
    distance = _files(count / 2) * SPACING + 4
    west = _block(count // 2, -distance / 2, random)
    east = _block(count - count // 2, distance / 2, random)
    targets = [point + distance for point in west] + [point - distance for point in east]
    extent = _files(count) * SPACING + 2 * RUN_UP + MARGIN
    return Layout(west + east, _single_moves(targets), distance, extent, congested=True)


def _circle(count: int, random: Random) -> Layout:
    """The antipodal swap: units on a ring are each sent to the opposite point."""
    radius = max(10.0, count * RING_SPACING / math.tau)
    turns = [(number + random.uniform(-0.05, 0.05)) / count for number in range(count)]
    starts = [_to_millimetres(cmath.rect(radius, math.tau * turn)) for turn in turns]
    return Layout(starts, _single_moves([-start for start in starts]), 2 * radius, radius + MARGIN)


def _few_walk(count: int, random: Random) -> Layout:
    """A block stands. A few of its units, from all over it, are each sent through the others."""
    starts, half = _block(count, 0, random), _files(count) * SPACING / 2
    moves: list[tuple[Sequence[int], complex]] = []
    for number in random.sample(range(count), min(WALKERS, count)):
        inwards = cmath.rect(STROLL, cmath.phase(-starts[number]) + random.uniform(-1, 1))
        moves.append(((number,), _to_millimetres(starts[number] + inwards)))
    return Layout(starts, moves, STROLL, half + STROLL + MARGIN)


def _single_moves(targets: list[complex]) -> list[tuple[Sequence[int], complex]]:
    return [((number,), _to_millimetres(target)) for number, target in enumerate(targets)]


KINDS: dict[str, Callable[[int, Random], Layout]] = {
    "march": _march,
    "cross": _cross,
    "circle": _circle,
    "choke": _choke,
    "mixed": _mixed,
    "through": _through,
}
# The others are timed, and not measured for quality.
LAYOUTS = KINDS | {"few_walk": _few_walk, "open_march": _open_march, "heap": _heap}


def _pair(point: complex) -> list[float]:
    return [point.real, point.imag]


def crowd_scenario(kind: str, count: int, seed: int = 0) -> ScenarioData:
    """The scenario of one of LAYOUTS, with `count` units in all."""
    layout = LAYOUTS[kind](count, Random(seed))
    ids = [f"u{number}" for number in range(count)]
    units = [
        {"id": name, "position": _pair(start), "radius": radius, "speed": SPEED}
        for name, start, radius in zip(ids, layout.starts, layout.radii or [RADIUS] * count, strict=True)
    ]
    orders = [
        {"time": 0, "units": [ids[number] for number in numbers], "move": _pair(target)}
        for numbers, target in layout.moves
    ]
    return {
        "format": 1,
        "seed": seed,
        "duration": layout.duration,
        "terrain": {"bounds": [[-layout.extent] * 2, [layout.extent] * 2]},
        "obstacles": layout.obstacles,
        "units": units,
        "orders": orders,
    }


def rotated(scenario: ScenarioData, angle: float) -> ScenarioData:
    """The scenario turned about the origin. The bounds stay, and the walls grow so as to reach them."""

    def rotate(point: list[float]) -> list[float]:
        return _pair(complex(*point) * cmath.rect(1, angle))

    scenario = copy.deepcopy(scenario)
    for obstacle in scenario["obstacles"]:
        if "size" in obstacle:
            obstacle["position"][1] += math.copysign(obstacle["size"][1] / 2, obstacle["position"][1])
            obstacle["size"][1] *= 2
            obstacle["angle"] = angle
    for entity in scenario["units"] + scenario["obstacles"]:
        entity["position"] = rotate(entity["position"])
    for order in scenario["orders"]:
        order["move"] = rotate(order["move"])
    return scenario
