"""A unit type's wiring of states to actions, and matching them up by name."""

import re
from itertools import pairwise
from typing import Any

import bpy

from ..core.animation.states import STATES
from .actions import fit, players
from .hierarchy import Part

GOOD_FIT = 0.8

# For each state, the words that name its clip, the most telling first.
WORDS = {
    "idle": ("idle", "survey", "stand", "standing", "breathing"),
    "walk": ("walk", "walking"),
    "run": ("run", "running", "jog", "jogging", "sprint"),
    "carry": ("carry", "carrying"),
    "chop": ("chopping", "chop", "woodcutting"),
    "mine": ("mining", "pickaxing", "mine", "pickaxe"),
    "harvest": ("harvesting", "harvest", "farming", "interact"),
    "gather": ("gathering", "gather", "pickup"),
    "attack": ("attack", "attacking", "slash", "punch", "bite", "strike"),
    "skill": ("skill", "special", "spin", "roar"),
    "hit": ("hit", "hurt", "hitreact", "flinch", "damage"),
    "stunned": ("stunned", "stun", "dizzy"),
    "death": ("death", "die", "dying", "dead"),
}
# Words that make a clip something other than the plain state.
_VARIANTS = frozenset({"back", "backward", "backwards", "strafe", "crouch", "pose", "block", "rm", "swim"})
_COMBAT = frozenset({"attack", "melee"})


def wired_actions(unit_type: Any) -> dict[str, Any]:
    return (
        {wire.name: wire.action for wire in unit_type.wiring if wire.action and wire.name in WORDS}
        if unit_type
        else {}
    )


def state_names(unit_type: Any) -> list[str]:
    """The states that a skill or a job type can name: the usual ones, then the user's own."""
    own = [wire.name for wire in unit_type.wiring] if unit_type else []
    return list(dict.fromkeys([*(state.name for state in STATES), *own]))


def add_missing_wires(unit_type: Any) -> None:
    for state in STATES:
        if state.name not in unit_type.wiring:
            unit_type.wiring.add().name = state.name


def auto_wire(unit_type: Any, parts: list[Part]) -> list[str]:
    """Wire the states that have no action yet. Returns those that got one."""
    add_missing_wires(unit_type)
    own = {user.action for part in parts for _, user in players(part.obj)}
    wired = []
    for wire in unit_type.wiring:
        named = [(rank, action) for action in bpy.data.actions if (rank := _rank(wire.name, action.name))]
        named.sort(key=lambda entry: (entry[1] not in own, entry[0]))
        if not wire.action and (action := next((a for _, a in named if fit(a, parts) >= GOOD_FIT), None)):
            wire.action = action
            wired.append(wire.name)
    return wired


def _rank(state: str, name: str) -> tuple[Any, ...] | None:
    """Lower is better, and None is no match."""
    clip = max(name.split("|")[::-1], key=lambda piece: bool(set(_words(piece)) & set(WORDS.get(state, ()))))
    words = _words(clip)
    spellings = {*words, *map("".join, pairwise(words))}
    match = next((index for index, word in enumerate(WORDS.get(state, ())) if word in spellings), None)
    if match is None or (state not in ("attack", "skill") and _COMBAT.intersection(words)):
        return None
    is_variant = bool(_VARIANTS.intersection(words))
    names_a_gait_too = state not in ("walk", "run", "carry") and bool(
        {*WORDS["walk"], *WORDS["run"]} & spellings
    )
    return is_variant, names_a_gait_too, match, len(words), name


def _words(name: str) -> list[str]:
    """Single letters, as in `Walking_A` or `1H`, only tell variants apart."""
    return [word.lower() for word in re.findall(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+", name)]
