"""A unit type's wiring, as the game and the puppets need it."""

from dataclasses import replace
from typing import Any

from ..core.animation.spec import Clip
from .hierarchy import rig_signature
from .repertoire import Repertoire, clip_of
from .stride import fitting_room, stride
from .survey import Actor, Survey
from .wiring import wired_actions

GAITS = ("walk", "run", "carry")


class ClipReader:
    """Samples and measures each rig once."""

    def __init__(self) -> None:
        self._sampled: dict[Any, Repertoire] = {}
        self._clips: dict[Any, dict[str, Clip]] = {}

    def animation(self, survey: Survey, actor: Actor) -> dict[str, Any]:
        """The fields of `Animated` for this unit's type."""
        return {"clips": self._measured_clips(survey, actor)}

    def repertoire(self, actor: Actor) -> Repertoire:
        key = _rig_key(actor)
        if key not in self._sampled:
            self._sampled[key] = Repertoire(actor.parts, wired_actions(actor.unit_type))
        return self._sampled[key]

    def _measured_clips(self, survey: Survey, actor: Actor) -> dict[str, Clip]:
        """A unit's scale is its height, so stride speeds are in heights a second."""
        render = survey.scene.render
        key = _rig_key(actor), actor.unit_type and actor.unit_type.forward, render.fps / render.fps_base
        if key not in self._clips:
            clips = {
                state: clip_of(action, key[2]) for state, action in wired_actions(actor.unit_type).items()
            }
            if gaits := [state for state in GAITS if state in clips and clips[state].length]:
                frame = actor.size.frame(actor.unit_type)
                with fitting_room(actor.parts, frame, self.repertoire(actor)) as track:
                    for state in gaits:
                        if found := stride(track(state)):
                            speed = found[0] / clips[state].length / actor.size.height
                            clips[state] = replace(clips[state], speed=float(f"{speed:.4g}"))
            self._clips[key] = clips
        return self._clips[key]


def _rig_key(actor: Actor) -> tuple[Any, ...]:
    wiring = tuple((state, action.session_uid) for state, action in wired_actions(actor.unit_type).items())
    return rig_signature(actor.parts), wiring
