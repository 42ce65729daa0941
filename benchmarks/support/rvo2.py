"""Plays the crowd scenarios on RVO2, the reference library of ORCA collision avoidance, through `pyrvo`.

RVO2 only turns preferred velocities into safe ones. So that the comparison is fair, this driver adds what a
game would: formation slots, a waypoint behind the gate of a wall, and headings.
"""

import math
from typing import Any

import numpy as np
import pyrvo
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from benchmarks.support.command import seconds_taken
from benchmarks.support.crowd_metrics import STANDING_SPEED, Trajectories
from benchmarks.support.crowd_scenarios import WALL_THICKNESS, ScenarioData
from rts_addon.core.base.arrays import Floats
from rts_addon.core.base.clock import DT, to_ticks

NEIGHBOUR_RANGE, MAX_NEIGHBOURS = 4, 10  # the agent's diameter is added to the range
AGENT_HORIZON, OBSTACLE_HORIZON = 1.0, 0.5  # seconds
SLOT_SPACING = 3  # in radii of the group's largest unit
BRAKING_RATE = 3  # the preferred speed is at most this many times the distance left
NOISE = 1e-3  # on the preferred velocity, against the deadlocks of perfect symmetry
DISC_SIDES = 12  # RVO2's obstacles are polygons
GATE_WAYPOINT = (2.5, 0)


class Rvo2Crowd:
    """An RVO2 simulator that is loaded with an unrotated scenario of `crowd_scenarios`."""

    def __init__(self, scenario: ScenarioData) -> None:
        if any(obstacle.get("angle") for obstacle in scenario["obstacles"]):
            raise ValueError("The RVO2 driver cannot find the gate of a rotated wall.")
        self.positions = np.array([unit["position"] for unit in scenario["units"]], float)
        self._speeds = np.array([unit["speed"] for unit in scenario["units"]])
        self._goals = _assign_goals(scenario, self.positions)
        self._has_gate = any("size" in obstacle for obstacle in scenario["obstacles"])
        self._random = np.random.default_rng(0)
        self._simulator = _load_simulator(scenario)

    def step(self) -> float:
        """Advance one tick. Return the processor seconds of RVO2's own step, without this driver's work."""
        for agent, velocity in enumerate(self._preferred_velocities().tolist()):
            self._simulator.set_agent_pref_velocity(agent, tuple(velocity))
        seconds = seconds_taken(self._simulator.do_step)
        agents = range(len(self.positions))
        self.positions = np.array([self._simulator.get_agent_position(agent).to_tuple() for agent in agents])
        return seconds

    def _preferred_velocities(self) -> Floats:
        targets = self._goals.copy()
        if self._has_gate:
            targets[self.positions[:, 0] < WALL_THICKNESS / 2] = GATE_WAYPOINT
        offsets = targets - self.positions
        rates = self._speeds / np.maximum(np.hypot(*offsets.T), self._speeds / BRAKING_RATE)
        return offsets * rates[:, None] + self._random.normal(scale=NOISE, size=offsets.shape)


def record_rvo2(scenario: ScenarioData) -> Trajectories:
    """Play the whole scenario. An agent faces where it last moved."""
    crowd = Rvo2Crowd(scenario)
    positions, headings = [crowd.positions], [np.zeros(len(crowd.positions))]
    for _ in range(to_ticks(scenario["duration"])):
        crowd.step()
        velocities = (crowd.positions - positions[-1]) @ (1, 1j) / DT
        headings.append(np.where(np.abs(velocities) > STANDING_SPEED, np.angle(velocities), headings[-1]))
        positions.append(crowd.positions)
    return Trajectories(np.array(positions), np.array(headings))


def rvo2_step_milliseconds(scenario: ScenarioData, ticks: int) -> float:
    """The mean processor time of RVO2's step, over the first ticks of the scenario."""
    crowd = Rvo2Crowd(scenario)
    return 1e3 * sum(crowd.step() for _ in range(ticks)) / ticks


def _assign_goals(scenario: ScenarioData, starts: Floats) -> Floats:
    """Give each order a square of slots, matched to its units for the least sum of squared distances."""
    row_of = {unit["id"]: row for row, unit in enumerate(scenario["units"])}
    goals = starts.copy()
    for order in scenario["orders"]:
        rows = [row_of[name] for name in order["units"]]
        files = math.ceil(math.sqrt(len(rows)))
        spacing = SLOT_SPACING * max(scenario["units"][row]["radius"] for row in rows)
        axis = spacing * (np.arange(files) - (files - 1) / 2)
        slots = order["move"] + np.array([(x, y) for y in axis for x in axis][: len(rows)])
        _, chosen = linear_sum_assignment(cdist(starts[rows], slots, "sqeuclidean"))
        goals[rows] = slots[chosen]
    return goals


def _load_simulator(scenario: ScenarioData) -> pyrvo.RVOSimulator:
    simulator = pyrvo.RVOSimulator()
    simulator.set_time_step(DT)
    for unit in scenario["units"]:
        sensing = NEIGHBOUR_RANGE + 2 * unit["radius"], MAX_NEIGHBOURS, AGENT_HORIZON, OBSTACLE_HORIZON
        simulator.add_agent(tuple(unit["position"]), *sensing, unit["radius"], unit["speed"])
    for obstacle in scenario["obstacles"]:
        simulator.add_obstacle(_outline(obstacle))
    simulator.process_obstacles()
    return simulator


def _outline(obstacle: dict[str, Any]) -> list[tuple[float, float]]:
    """The corners of a box, or of the polygon that encloses a disc. RVO2 wants them anticlockwise."""
    x, y = obstacle["position"]
    if "size" in obstacle:
        dx, dy = (side / 2 for side in obstacle["size"])
        return [(x - dx, y - dy), (x + dx, y - dy), (x + dx, y + dy), (x - dx, y + dy)]
    reach = obstacle["radius"] / math.cos(math.pi / DISC_SIDES)
    angles = (math.tau * corner / DISC_SIDES for corner in range(DISC_SIDES))
    return [(x + reach * math.cos(angle), y + reach * math.sin(angle)) for angle in angles]
