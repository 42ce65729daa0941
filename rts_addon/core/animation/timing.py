"""Compiles the unit types' clips to lookup tables: which clip a state shows, its length, and when it hits."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.clock import DT, to_ticks
from ..scenario.animation.clips import AnimationSpec, Clip, PoseMarker
from ..scenario.animation.states import Playback, State, fallback_state

WALK_SHARE = 0.45  # of natural speed, for a walk clip of unknown speed beside a run clip
ONCE, STROKE, GAIT, LOOP = range(4)
IDLE_FALLBACK = 4  # the mode of a state for which idle stands in
_PLAYBACKS = get_args(Playback)


class ClipTiming:
    """The timing of all clips, as arrays indexed by unit type, state and variant."""

    def __init__(self, unit_types: Sequence[AnimationSpec], names: Sequence[str]) -> None:
        self._column = {name: column for column, name in enumerate(names)}
        # [unit type, state]
        shape: tuple[int, ...] = (len(unit_types), len(names))
        self.wired = np.zeros(shape, bool)
        self.clip = np.zeros(shape, int)  # the state whose clip shows; itself if there is none
        self.playback = np.zeros(shape, int)
        self.upper_body = np.zeros(shape, bool)
        self.additive = np.zeros(shape, bool)
        self.borrows_gait = np.zeros(shape, bool)  # it shows the walk or the run, whichever suits the speed
        self.choices = np.ones(shape, int)
        self.speed_share = np.ones(shape)  # of natural speed, in place of an unknown stride speed

        # [unit type, state, variant]
        shape += (max((len(clip.choices) for kind in unit_types for clip in kind.clips.values()), default=1),)
        self.period = np.ones(shape, int)  # ticks
        self.hit = np.ones(shape, int)  # ticks from the start, from 1 to the period
        self.length = np.ones(shape)  # seconds
        self.stride_speed = np.zeros(shape)  # a second, at scale 1; 0 if unknown
        self.phase = np.zeros(shape)
        self._cumulative_chance = np.ones(shape)  # the chance of this variant or an earlier one

        self.markers: dict[tuple[int, ...], tuple[PoseMarker, ...]] = {}  # by cell, where there are any
        self.has_gait_blend = np.array([kind.has_gait_blend() for kind in unit_types])  # [unit type]

        for row, unit_type in enumerate(unit_types):
            states = unit_type.all_states(names)
            for name in names:
                self._fill(row, states[name], states, unit_type.clips)

        idle_fallback = (self.clip == self._column["idle"]) & (self.clip != np.arange(len(names)))
        self.mode = np.where(idle_fallback, IDLE_FALLBACK, self.playback)[..., None].repeat(shape[2], axis=2)
        shown = np.take_along_axis(self.length, self.clip[..., None], axis=1)
        # Ticks of one pass through the clip.
        self.span = np.where(self.mode <= STROKE, self.period, shown / DT)

    def cell(self, kind: Ints, state: Ints, variant: Ints) -> Ints:
        """Return the indices into a flattened [unit type, state, variant] table, which is quicker to read."""
        _, states, variants = self.length.shape
        return (kind * states + state) * variants + variant

    def draw(self, kind: Ints, state: Ints | int, random: np.random.Generator) -> Ints:
        """Draw a random variant for each unit, by the variants' weights."""
        if self._cumulative_chance.shape[2] == 1:
            return np.zeros(len(kind), int)
        return self.variant_at(kind, state, random.random(len(kind)))

    def variant_at(self, kind: Ints, state: Ints | int, chance: Floats) -> Ints:
        """Return the variant that each of these numbers from 0 to 1 draws."""
        return (chance[:, None] >= self._cumulative_chance[kind, state]).sum(axis=1)

    def _fill(self, row: int, state: State, states: Mapping[str, State], clips: Mapping[str, Clip]) -> None:
        at = row, self._column[state.name]
        shown = fallback_state(state.name, clips, states) or state.name
        # Idle only stands in for the look. Its length says nothing about how long a swing takes.
        idle_fallback = shown == "idle" and state.name != "idle"
        choices = (Clip(state.length) if idle_fallback else clips.get(shown, Clip(state.length))).choices
        self.wired[at] = state.name in clips
        self.clip[at] = self._column[shown]
        self.playback[at] = _PLAYBACKS.index(state.playback)
        self.upper_body[at] = state.upper_body
        self.additive[at] = state.additive and state.machine != "main"
        self.borrows_gait[at] = (
            state.playback == "gait"
            and state.name not in ("walk", "run", *clips)
            and shown in ("walk", "run", "idle", state.name)
        )
        self.choices[at] = len(choices)
        if state.name == "walk" and ("walk" in clips) == ("run" in clips):
            self.speed_share[at] = WALK_SHARE
        total, so_far = sum(clip.weight for clip in choices), 0.0
        # The spare cells repeat the first variant, for a unit that still shows one that an edit has removed.
        for index in range(self.period.shape[2]):
            clip, cell = choices[index if index < len(choices) else 0], (*at, index)
            period = max(1, to_ticks(clip.length))
            share = state.hit if clip.hit is None or not clip.length else clip.hit / clip.length
            self.period[cell] = period
            self.hit[cell] = min(max(1, round(share * period)), period)
            self.length[cell] = max(clip.length, DT)
            self.stride_speed[cell] = clip.speed or 0
            self.phase[cell] = clip.phase
            if clip.markers:
                self.markers[cell] = clip.markers
            if index < len(choices) - 1:
                so_far += clip.weight
                self._cumulative_chance[cell] = so_far / total
