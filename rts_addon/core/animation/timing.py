"""How long each state lasts and when its hit lands, for each unit type."""

from collections.abc import Sequence

import numpy as np

from ..clock import DT, to_ticks
from .spec import Animated, Clip
from .states import STATE_INDEX, STATES, stand_in

HIT_SHARE = 0.5  # where in a clip the hit lands, when nothing says
WALK_SHARE = 0.45  # of natural speed, for a walk clip of unknown speed beside a run clip


class Timing:
    """Tables of shape [unit type, state]."""

    def __init__(self, unit_types: Sequence[Animated]) -> None:
        shape = (len(unit_types), len(STATES))
        self.wired = np.zeros(shape, bool)
        self.clip = np.zeros(shape, int)  # the state whose clip shows; itself if there is none
        self.period = np.ones(shape, int)  # ticks
        self.hit = np.ones(shape, int)  # ticks from the start, from 1 to the period
        self.length = np.ones(shape)  # seconds
        self.stride_speed = np.zeros(shape)  # a second, at scale 1; 0 if unknown
        self.speed_share = np.ones(shape)  # of natural speed, in place of an unknown stride speed
        for row, unit_type in enumerate(unit_types):
            for column in range(len(STATES)):
                self._fill(row, column, unit_type.clips)

    def _fill(self, row: int, column: int, clips: dict[str, Clip]) -> None:
        state = STATES[column]
        shown = stand_in(state.name, clips) or state.name
        # Idle only stands in for the look. Its length says nothing about how long a swing takes.
        timed = shown in clips and (shown != "idle" or state.name == "idle")
        clip = clips[shown] if timed else Clip(state.length)
        period = max(1, to_ticks(clip.length))
        share = HIT_SHARE if clip.hit is None or not clip.length else clip.hit / clip.length
        self.wired[row, column] = state.name in clips
        self.clip[row, column] = STATE_INDEX[shown]
        self.period[row, column] = period
        self.hit[row, column] = min(max(1, round(share * period)), period)
        self.length[row, column] = max(clip.length, DT)
        self.stride_speed[row, column] = clip.speed or 0
        if state.name == "walk" and ("walk" in clips) == ("run" in clips):
            self.speed_share[row, column] = WALK_SHARE
