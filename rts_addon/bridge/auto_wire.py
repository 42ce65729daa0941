"""Auto Wire: a rig's actions matched to states, and its forward axis."""

import numpy as np

from .repertoire import Repertoire
from .size import FORWARD_ANGLES
from .stride import fitting_room, stride
from .survey import Actor
from .wiring import auto_wire, wired_actions


def wire(actor: Actor) -> list[str]:
    """Wire the unit type's open states, and take the forward axis from a newly wired walk."""
    unit_type = actor.unit_type
    wired = auto_wire(unit_type, actor.parts)
    if gait := next((state for state in ("walk", "run") if state in wired), None):
        repertoire = Repertoire(actor.parts, {gait: wired_actions(unit_type)[gait]})
        with fitting_room(actor.parts, actor.size.frame(unit_type), repertoire) as track:
            cycle = track(gait)
        turns = {axis: angle - FORWARD_ANGLES[unit_type.forward] for axis, angle in FORWARD_ANGLES.items()}
        strides = {axis: stride(cycle, (np.cos(turn), np.sin(turn))) for axis, turn in turns.items()}
        slides = {axis: found[1] if found else 1.0 for axis, found in strides.items()}
        best = min(slides, key=lambda axis: slides[axis])
        # Only on clear evidence, since legs that merely swing look alike both ways.
        if slides[best] < slides[unit_type.forward] / 2:
            unit_type.forward = best
    return wired
