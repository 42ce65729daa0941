"""Evaluates cross-fades: which clips a unit shows, with what weights, and how far each has played."""

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..state.units import Units
from .gaits import RUN, WALK, GaitTracker
from .layers import FADE_DEPTH, NOTHING, ClipBlend, CrossFader
from .timing import GAIT, IDLE_FALLBACK, ONCE, STROKE, ClipTiming

EVERYONE = slice(None)


class ClipPlayer:
    """Turns a `CrossFader` into a `ClipBlend`, at the current tick or any moment since the one before."""

    def __init__(self, units: Units, timing: ClipTiming, gaits: GaitTracker, phase: Floats) -> None:
        self._units, self._timing, self._gaits, self._phase = units, timing, gaits, phase

    def mix(self, fader: CrossFader, rows: Ints | slice, tick: float) -> ClipBlend:
        """Evaluate a fader's layers. Older ones are worked out only for the few units that show them.

        `rows` may be `EVERYONE`, which is quicker than a list of all rows.
        """
        faded, state = fader.faded(rows, tick), fader.state[rows, 0].copy()
        mix, variant = ClipBlend.empty(len(faded)), fader.variant[rows, 0]
        clip, progress = self._progress(rows, np.maximum(state, 0), variant, fader.began[rows, 0], tick)
        _put(mix, EVERYONE, 0, clip, variant, progress, faded * (state != NOTHING))
        if len(fading := (faded < 1).nonzero()[0]):
            self._mix_older(mix, fader, rows, fading, tick)
        if self._gaits.blends.any():
            self._mix_gaits(mix, fader, rows, state, fading, tick)
        return mix

    def _mix_older(
        self, mix: ClipBlend, fader: CrossFader, rows: Ints | slice, at: Ints, tick: float
    ) -> None:
        """Fill in the layers that are fading out, for the units at these places in `rows`."""
        weights = fader.weights(_among(rows, at), tick)[:, 1:]
        index, layer = np.nonzero(weights)
        own = _among(rows, at[index])
        state, variant, began = fader.layer(own, layer + 1)
        clip, progress = self._progress(own, np.maximum(state, 0), variant, began, tick)
        _put(mix, at[index], layer + 1, clip, variant, progress, weights[index, layer] * (state != NOTHING))

    def _mix_gaits(
        self, mix: ClipBlend, fader: CrossFader, rows: Ints | slice, newest: Ints, fading: Ints, tick: float
    ) -> None:
        """Share out the weight of all walk and run layers by speed: to the newest, and to the spare layer."""
        gaits = self._gaits
        walks, runs = newest == WALK, newest == RUN
        share, blends = gaits.run_share_at(rows, tick), gaits.blends[rows]
        is_between = ((walks & (share > 0)) | (runs & (share < 1))) & blends
        is_between[fading] = False
        groups: list[tuple[Ints, Ints | int, Bools, Floats]] = []
        if len(at := is_between.nonzero()[0]):
            groups.append((at, 0, runs[at], np.ones(len(at))))
        if len(fading := fading[blends[fading]]):
            groups.append(_take_out_gaits(mix, fading, fader.state[_among(rows, fading)]))
        for at, first, first_runs, total in groups:
            own, run_share = _among(rows, at), share[at]
            for depth, is_run in ((first, first_runs), (FADE_DEPTH, ~first_runs)):
                weight = total * np.where(is_run, run_share, 1 - run_share)
                variant = gaits.mixed_variants.take(2 * own + is_run)
                clip, progress = self._progress(own, np.where(is_run, RUN, WALK), variant, np.zeros(1), tick)
                kept = (weight > 0) | (depth == 0)
                _put(mix, at, depth, clip * kept, variant * kept, progress * kept, weight)

    def _progress(
        self, rows: Ints | slice, state: Ints, variant: Ints, began: Floats, tick: float
    ) -> tuple[Ints, Floats]:
        """Return the clip that shows, and how far it has played, from 0 to 1."""
        timing = self._timing
        cell = timing.cell(self._units.type[rows], state, variant)
        mode, span = timing.mode.astype(np.int8).take(cell), timing.span.take(cell)
        played = (tick - began) / span
        if len(idling := (mode == IDLE_FALLBACK).nonzero()[0]):
            played[idling] = tick / span[idling] + self._phase[_among(rows, idling)]
        if (is_gait := mode == GAIT).any():
            np.add(self._gaits.strides(rows, tick), timing.phase.take(cell), out=played, where=is_gait)
        np.maximum(played, 0, out=played, where=mode <= STROKE)
        progress = played - np.floor(played)
        np.minimum(played, 1, out=progress, where=mode == ONCE)
        return timing.clip.astype(np.int16).repeat(timing.length.shape[2]).take(cell), progress


def _take_out_gaits(mix: ClipBlend, at: Ints, state: Ints) -> tuple[Ints, Ints | int, Bools, Floats]:
    """Clear the walk and run layers of these places of a blend, whose layers have these states.

    Returns the places that had any, the newest such layer of each, whether that is a run, and their weight.
    """
    weights = mix.weight[at, :FADE_DEPTH] * ((state == WALK) | (state == RUN))
    index, layer = np.nonzero(weights)
    _put(mix, at[index], layer, 0, 0, 0, 0)
    total = weights.sum(axis=1)
    shows = total.nonzero()[0]
    first = (weights[shows] > 0).argmax(axis=1)
    return at[shows], first, state[shows, first] == RUN, total[shows]


def _among(rows: Ints | slice, at: Ints) -> Ints:
    """Return the rows at these places in `rows`."""
    return at if isinstance(rows, slice) else rows[at]


def _put(mix: ClipBlend, at: Ints | slice, depth: Ints | int, *columns: Ints | Floats | int) -> None:
    for table, values in zip(mix.arrays, columns, strict=True):
        table[at, depth] = values
