"""The interface of a steering model, which turns each unit's wish to follow its path into a velocity.

Anticipate and Classic implement it, and so does a model that the calling program passes in. Paths, walls,
turning and arrival are the crowd's work, whichever model steers.
"""

import numpy as np

from ...base.arrays import Bools, Floats, Ints
from ...base.geometry2d import to_pairs, to_points
from ...base.own_code import call_own
from ...base.problem import Problem
from ...base.unit_table import per_unit
from ...navigation.navigator import Navigator
from ..common.agent_state import AgentState
from ..common.narrowing import NarrowState
from ..common.settings import MovementSettings
from ..common.vectors import clamp_length
from .neighbour_list import NeighbourList

TOP_SPEED = 2.0  # times its pace; a model of the caller's cannot drive a unit faster


class SteeringAgents(NarrowState):
    """What a steering model knows of the units in this tick. The arrays have a row for each, dead or alive.

    The properties return copies. The attributes are the crowd's own structures, and are not public.
    """

    push = per_unit(0j)  # the separation, as a factor on the pace
    steered = per_unit(0j)  # the velocity that the model has asked for

    def __init__(self, state: AgentState, neighbour_list: NeighbourList, navigator: Navigator) -> None:
        self.state, self.neighbour_list, self.navigator = state, neighbour_list, navigator
        # The crowd sets these two before it asks the model.
        self.settings = MovementSettings()
        self.state.table.attach(self)

    @property
    def position(self) -> Floats:
        """[N, 2]."""
        return to_pairs(self.state.position.copy())

    @property
    def velocity(self) -> Floats:
        """[N, 2]: how each moved in the last tick."""
        return to_pairs(self.state.velocity.copy())

    @property
    def desired(self) -> Floats:
        """[N, 2]: the velocity along its path, slowing for the goal. It is zero for a unit that stands."""
        return to_pairs(self.state.desired_motion()[0])

    @property
    def separation(self) -> Floats:
        """[N, 2]: a velocity away from the units that are too near."""
        return to_pairs(self.push * self.state.pace)

    @property
    def radius(self) -> Floats:
        """[N]."""
        return self.state.bodies.radius.copy()

    @property
    def walking(self) -> Bools:
        """[N]: whether it has somewhere to go."""
        return self.state.walking.copy()

    @property
    def neighbours(self) -> Ints:
        """[P, 2]: the rows of each two living units that are near each other."""
        pairs = self.neighbour_list.in_steering_range()
        return np.column_stack([pairs.first, pairs.second])


class SteeringModel:
    """The base class of steering models. Each world makes one of its own, which may keep state."""

    solves_contacts = True  # the crowd then lets units walk only where they face, and never into each other
    lets_units_sleep = False  # it never moves a unit that stands undisturbed, and keeps only `NarrowState`
    lets_units_cruise = False  # it gives a unit that nothing disturbs its desired velocity

    def __init__(self, agents: SteeringAgents) -> None:
        self.agents = agents

    def needs_separation(self) -> bool:
        """Whether the separation is to be worked out in this tick. If not, the last one stands."""
        return True

    def is_about_to_plan(self) -> bool:
        """Whether this tick costs it far more than the next will, so that other work had better wait."""
        return False

    def velocity(self) -> Floats:
        """Return [N, 2]: the velocity that each unit tries for in this tick."""
        raise NotImplementedError("a steering model needs a method velocity")


class CheckedSteering(SteeringModel):
    """Wraps a model of the caller's: names it in its errors, and keeps bad velocities out of the crowd."""

    def __init__(self, agents: SteeringAgents, name: str, model: type[SteeringModel]) -> None:
        super().__init__(agents)
        self._subject = f"steering model {name}"
        self._model = call_own(self._subject, model, agents)
        self.solves_contacts = self._model.solves_contacts

    def velocity(self) -> Floats:
        state, given = self.agents.state, call_own(self._subject, self._model.velocity)
        shape = len(state.position), 2
        if not isinstance(given, np.ndarray) or given.shape != shape or given.dtype.kind not in "fi":
            raise Problem(self._subject, f"velocity() has to return an array of numbers of the shape {shape}")
        if not np.isfinite(given[state.movable]).all():
            raise Problem(self._subject, "velocity() returned NaN or infinity", "Look for a division by 0")
        limit = TOP_SPEED * state.pace
        return to_pairs(clamp_length(np.where(state.movable, to_points(given), 0), limit))
