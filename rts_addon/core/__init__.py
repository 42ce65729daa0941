"""The game. It needs numpy and the standard library, and nothing else.

The names here are the public API; the modules behind them may change.
"""

from .files import load_scenario
from .jobs.types import JobType
from .orders import Move, Patrol, Research, Resume, Stance, Stop, Target, Use
from .problem import Problem
from .scenario import parse_scenario
from .world import World

__all__ = [
    "JobType",
    "Move",
    "Patrol",
    "Problem",
    "Research",
    "Resume",
    "Stance",
    "Stop",
    "Target",
    "Use",
    "World",
    "load_scenario",
    "parse_scenario",
]
