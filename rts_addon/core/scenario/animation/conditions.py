"""The conditions that an animation transition can test, such as "moving" or "stunned".

The animator derives those that some transition tests, and packs them as bits into one integer for each unit,
its facts. The conditions of Status Effects come from their rows in `EFFECT_KINDS`.
"""

from collections.abc import Iterable

from ..rules.effects import STATUS_KINDS

WOUNDED_BELOW = 0.5  # share of full health
CONDITION_BITS = 28  # how many bits the facts have for conditions

# Name, bit and description. Files store the bits, so a new condition takes a free one.
_ROWS = [
    ("asked", 0, "A job, an attack, a skill or an ability asks for the state that the transition leads to"),
    ("moving", 1, "It is on the move"),
    ("running", 2, "Its speed is nearer to the run's than to the walk's"),
    ("loaded", 3, "It has a load in its hands"),
    ("working", 4, "It is in a stroke of any kind"),
    ("fighting", 5, "It has an enemy to attack"),
    ("wounded", 6, "It has less than half of its health"),
    ("flinching", 7, "It has just been hit"),
    ("dead", 11, "It is dead"),
    ("turning_left", 20, "It turns to its left, more or less on the spot"),
    ("turning_right", 21, "It turns to its right, more or less on the spot"),
    ("backing", 22, "It moves backwards"),
    ("strafing_left", 23, "It moves sideways, to its left"),
    ("strafing_right", 24, "It moves sideways, to its right"),
    *(kind.condition for kind in STATUS_KINDS.values() if kind.condition),
]
CONDITIONS = {name: description for name, _, description in sorted(_ROWS, key=lambda row: row[1])}
BIT = {name: 1 << bit for name, bit, _ in _ROWS}


def bits(names: Iterable[str]) -> int:
    """Return the bit mask of these conditions."""
    return sum(BIT[name] for name in set(names))
