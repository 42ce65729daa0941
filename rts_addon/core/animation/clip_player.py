"""Evaluates cross-fades: which clips a unit shows, with what weights, and how far each has played."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..state.units import Units
from .gaits import RUN, WALK, GaitTracker
from .layers import DEPTH, FADE_DEPTH, NOTHING, ClipBlend, CrossFader
from .timing import GAIT, IDLE_FALLBACK, ONCE, STROKE, ClipTiming


class ClipPlayer:
    """Turns a `CrossFader` into a `ClipBlend`, at the current tick or any moment since the one before."""

    def __init__(self, units: Units, timing: ClipTiming, gaits: GaitTracker, phase: Floats) -> None:
        self._units, self._timing, self._gaits, self._phase = units, timing, gaits, phase

    def mix(self, fader: CrossFader, rows: Ints, tick: float) -> ClipBlend:
        """Evaluate a fader's layers. Older ones are worked out only for the few units that show them."""
        mix, faded = ClipBlend.empty(len(rows)), fader.faded(rows, tick)
        fading = np.flatnonzero(faded < 1)
        weights = fader.weights(rows[fading], tick)
        index, layer = np.nonzero(weights[:, 1:])
        for at, depth, weight in (
            (np.arange(len(rows)), 0, faded),
            (fading[index], layer + 1, weights[index, layer + 1]),
        ):
            state, variant, began = fader.layer(rows[at], depth)
            clip, progress = self._progress(rows[at], np.maximum(state, 0), variant, began, tick)
            _put(mix, at * DEPTH + depth, clip, variant, progress, weight * (state != NOTHING))
        if self._gaits.blends.any():
            self._mix_gaits(mix, fader, rows, faded, tick)
        return mix

    def _mix_gaits(self, mix: ClipBlend, fader: CrossFader, rows: Ints, faded: Floats, tick: float) -> None:
        """Share out the weight of all walk and run layers by speed: to the newest, and to the spare layer."""
        gaits, newest = self._gaits, fader.state[rows, 0]
        share = gaits.run_share_at(rows, tick)
        unsettled = (faded < 1) | ((newest == WALK) & (share > 0)) | ((newest == RUN) & (share < 1))
        at = np.flatnonzero(unsettled & gaits.blends[rows])
        state = fader.state[rows[at]]
        weights = mix.weight[at, :FADE_DEPTH] * ((state == WALK) | (state == RUN))
        index, layer = np.nonzero(weights)
        _put(mix, at[index] * DEPTH + layer, 0, 0, 0, 0)

        total = weights.sum(axis=1)
        shows = np.flatnonzero(total)
        at, total, first = at[shows], total[shows], (weights[shows] > 0).argmax(axis=1)
        first_runs = state[shows, first] == RUN
        for depth, runs in ((first, first_runs), (FADE_DEPTH, ~first_runs)):
            weight = total * np.where(runs, share[at], 1 - share[at])
            variant = gaits.mixed_variants[rows[at], runs.astype(int)]
            clip, progress = self._progress(rows[at], np.where(runs, RUN, WALK), variant, np.zeros(1), tick)
            kept = (weight > 0) | (depth == 0)
            _put(mix, at * DEPTH + depth, clip * kept, variant * kept, progress * kept, weight)

    def _progress(
        self, rows: Ints, state: Ints, variant: Ints, began: Floats, tick: float
    ) -> tuple[Ints, Floats]:
        """Return the clip that shows, and how far it has played, from 0 to 1."""
        timing = self._timing
        cell = timing.cell(self._units.type[rows], state, variant)
        mode, span = timing.mode.take(cell), timing.span.take(cell)
        played = (tick - began) / span
        if len(idling := np.flatnonzero(mode == IDLE_FALLBACK)):
            played[idling] = tick / span[idling] + self._phase[rows[idling]]
        np.copyto(played, self._gaits.strides(tick)[rows] + timing.phase.take(cell), where=mode == GAIT)
        np.maximum(played, 0, out=played, where=mode <= STROKE)
        progress = np.where(mode == ONCE, np.minimum(played, 1), played - np.floor(played))
        return timing.clip.take(cell // timing.length.shape[2]), progress


def _put(mix: ClipBlend, cells: Ints, *columns: Ints | Floats | int) -> None:
    for table, values in zip(mix.arrays, columns, strict=True):
        table.ravel()[cells] = values
