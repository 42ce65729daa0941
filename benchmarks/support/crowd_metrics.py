"""Measures how well a crowd moved: arrival, settling time, overlaps, jitter and sideways motion.

The measures read only the scenario and the recorded trajectories. They use none of the simulation's own
geometry, so they judge RVO2 in the same way. They are for flat ground and move orders.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from benchmarks.support.crowd_scenarios import ScenarioData
from rts_addon.core import World, parse_scenario
from rts_addon.core.base.arrays import Bools, Floats
from rts_addon.core.base.clock import DT, to_ticks

STANDING_SPEED = 0.05  # up to which a unit counts as standing
REST_SECONDS = 1  # for which all have to stand at the end, to count as settled
TURNING_RATE = math.radians(30)  # a second, above which a unit counts as turning
TWITCH_SECONDS = 0.25  # within which a reversed turn is a twitch
WALKING_SHARE = 0.3  # of its own speed, above which a unit should face where it goes
FACING_COSINE = 0.7  # of the angle between heading and velocity, below which a unit slides
ARRIVAL_DISTANCE = 0.25  # for a unit with a target of its own
IDLE_TICKS = to_ticks(3)  # a recording ends once nothing has moved for this long

LIMITS = {  # for up to 100 units, and for more
    "worst_overlap": (0.12, 0.2),
    "overlap_at_rest": (0.01, 0.01),
    "obstacle_depth": (0.05, 0.05),
    "twitch_rate": (2, 2),
    "sliding": (0.05, 0.05),
    "peak_speed": (1.25, 1.5),
}


@dataclass(frozen=True)
class Trajectories:
    """The state of every unit before the first tick and after each one, in the scenario's order of units."""

    positions: Floats  # [ticks + 1, units, 2]
    headings: Floats  # [ticks + 1, units], in radians


@dataclass(frozen=True)
class CrowdMetrics:
    """The quality figures of one run."""

    arrived: float  # the share of the ordered units
    settling_time: float | None  # when the last unit stopped; None if the crowd did not come to rest
    worst_overlap: float  # of any two units at any time, as a share of the sum of their radii
    overlap_at_rest: float  # the same, at the end
    obstacle_depth: float  # the furthest that a unit entered an obstacle, as a share of its radius
    twitch_rate: float  # reversed turns for each minute that a unit moves
    sliding: float  # the share of walking time that units do not face where they go
    peak_speed: float  # as a multiple of the unit's own speed

    def misses(self, count: int) -> list[str]:
        """The names of the figures that miss their limits, for a crowd of `count` units."""
        met = {name: getattr(self, name) <= limits[count > 100] for name, limits in LIMITS.items()}
        met |= {"arrived": self.arrived == 1, "settling_time": self.settling_time is not None}
        return [name for name, is_met in met.items() if not is_met]


def record_world(scenario: ScenarioData) -> Trajectories:
    """Play the scenario in the project's own simulation, until all is still or its time is up."""
    world = World(parse_scenario(scenario))
    units = world.units
    rows = [units.row[unit["id"]] for unit in scenario["units"]]
    positions, headings, idle = [units.position[rows, :2]], [units.heading[rows]], 0
    while world.tick < to_ticks(scenario["duration"]) and idle < IDLE_TICKS:
        world.step()
        positions.append(units.position[rows, :2])
        headings.append(units.heading[rows])
        idle = 0 if units.velocity.any() or world.movement.travelling.any() else idle + 1
    return Trajectories(np.array(positions), np.array(headings))


def measure_crowd(scenario: ScenarioData, run: Trajectories) -> CrowdMetrics:
    """Measure a run of a scenario in which every unit has its `radius` and `speed` written out."""
    if not (np.isfinite(run.positions).all() and np.isfinite(run.headings).all()):
        raise ValueError("The run has a position or a heading that is not finite.")
    radii, own_speeds = np.array([(unit["radius"], unit["speed"]) for unit in scenario["units"]]).T
    points = run.positions @ (1, 1j)
    # In each unit's own frame: the real part is forwards, and the imaginary part is to its left.
    velocities = np.diff(points, axis=0) / DT * np.exp(-1j * run.headings[1:])
    speeds = np.abs(velocities)
    moving, walking = speeds > STANDING_SPEED, speeds > WALKING_SHARE * own_speeds
    sideways = velocities.real[walking] < FACING_COSINE * speeds[walking]
    overlaps = [_deepest_overlap(frame, radii) for frame in run.positions]
    depths = [(1 - _signed_distance(points, each) / radii).max() for each in scenario["obstacles"]]
    return CrowdMetrics(
        arrived=_arrived_share(scenario, points[-1], radii),
        settling_time=_settling_time(moving),
        worst_overlap=max(overlaps),
        overlap_at_rest=overlaps[-1],
        obstacle_depth=float(max([0, *depths])),
        twitch_rate=_count_twitches(run.headings) / (max(1, int(moving.sum())) * DT / 60),
        sliding=float(sideways.mean()) if sideways.size else 0.0,
        peak_speed=float((speeds / own_speeds).max()),
    )


def _settling_time(moving: Bools) -> float | None:
    ticks_until_still = int(np.nonzero(moving)[0].max(initial=-1)) + 1
    if ticks_until_still and len(moving) - ticks_until_still < to_ticks(REST_SECONDS):
        return None
    return ticks_until_still * DT


def _deepest_overlap(positions: Floats, radii: Floats) -> float:
    pairs = KDTree(positions).query_pairs(2 * radii.max(), output_type="ndarray")
    distances = np.hypot(*(positions[pairs[:, 0]] - positions[pairs[:, 1]]).T)
    return float(1 - (distances / radii[pairs].sum(axis=1)).min(initial=1))


def _signed_distance(points: np.ndarray, obstacle: dict[str, Any]) -> Floats:
    """From complex points to the outline of a disc or a box. It is negative inside."""
    local = (points - complex(*obstacle["position"])) * np.exp(-1j * obstacle.get("angle", 0))
    if "radius" in obstacle:
        return np.abs(local) - obstacle["radius"]
    width, depth = obstacle["size"]
    x, y = np.abs(local.real) - width / 2, np.abs(local.imag) - depth / 2
    return np.where((x > 0) & (y > 0), np.hypot(x, y), np.maximum(x, y))


def _count_twitches(headings: Floats) -> int:
    """List each unit's turning ticks in order, and count the close neighbours of opposite sense."""
    turns = np.angle(np.exp(1j * np.diff(headings, axis=0))).T
    unit, tick = np.nonzero(np.abs(turns) > TURNING_RATE * DT)
    reverses = np.diff(np.sign(turns[unit, tick])) != 0
    return int((reverses & (np.diff(unit) == 0) & (np.diff(tick) * DT < TWITCH_SECONDS)).sum())


def _arrived_share(scenario: ScenarioData, ends: np.ndarray, radii: Floats) -> float:
    """Each unit is judged by its last order.

    A group cannot stand on one point. Its members have to be within a disc that holds any compact formation
    of them, and their centroid within a fifth of that disc's radius.
    """
    row_of = {unit["id"]: row for row, unit in enumerate(scenario["units"])}
    outcomes = np.full(len(ends), np.nan)  # which stays for a unit without an order
    for order in sorted(scenario["orders"], key=lambda order: order["time"]):
        rows = [row_of[name] for name in order["units"]]
        offsets = ends[rows] - complex(*order["move"])
        allowed = 2.5 * radii[rows].max() * math.sqrt(len(rows)) if len(rows) > 1 else ARRIVAL_DISTANCE
        is_centred = abs(offsets.mean()) <= max(allowed / 5, ARRIVAL_DISTANCE)
        outcomes[rows] = is_centred & (np.abs(offsets) <= allowed)
    return float(np.nanmean(outcomes))
