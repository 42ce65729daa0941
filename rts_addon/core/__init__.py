"""The game. It needs numpy and the standard library, and nothing else.

The names here are the public API; the modules behind them may change.
"""

from .building import build_world
from .combat.effects import Effect
from .combat.spec import Skill
from .events import Event, Events
from .files import load_scenario
from .jobs.types import JobType
from .navigation.ground import Obstacle
from .orders import Move, Patrol, Research, Resume, Stance, Stop, Target, Use
from .pieces import Factory, Store, Unit, UnitType
from .problem import Problem
from .scenario import parse_scenario
from .world import World

__all__ = [
    "Effect",
    "Event",
    "Events",
    "Factory",
    "JobType",
    "Move",
    "Obstacle",
    "Patrol",
    "Problem",
    "Research",
    "Resume",
    "Skill",
    "Stance",
    "Stop",
    "Store",
    "Target",
    "Unit",
    "UnitType",
    "Use",
    "World",
    "build_world",
    "load_scenario",
    "parse_scenario",
]
