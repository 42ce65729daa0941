"""The game. It needs numpy and the standard library, and nothing else.

The names here are the public API; the modules behind them may change.
"""

from .files import load_scenario
from .orders import Move, Stop, Target
from .problem import Problem
from .scenario import parse_scenario
from .world import World

__all__ = ["Move", "Problem", "Stop", "Target", "World", "load_scenario", "parse_scenario"]
