"""Works out, for each moment of each clip, which feet are down, and where the others are going to land."""

from dataclasses import dataclass

import numpy as np

from ...core.animation.layers import Layers
from ...core.base.arrays import Bools, Floats
from ...core.base.geometry2d import Points
from ...core.scenario.animation.states import FORWARD, GAIT_DIRECTIONS, TURNS
from ..rig.clip_table import REST, ClipTable
from .leg_ik import LegSolver
from .survey import RigSurvey

SAMPLES = 48  # pieces of a clip
SHORTEST_PHASE = 4  # samples. A briefer stance or swing is noise
SHORTEST_STANCE = 14  # samples in all, if the foot goes back for so long
OVERSTAY = 5  # samples, by which a stance is drawn out so that some foot bears the body
# In heights of the unit.
DOWN = 0.004  # a foot that is lifted less is locked
STANCE_BAND = 0.012, 0.03  # the least and the most that a planted foot rises in a gait
OFF_THE_GROUND = 0.005  # a rig that stands further from it is put on it
LEAST_ARC = 0.06  # of a swing, in lengths of a leg


@dataclass(frozen=True, eq=False)
class Contacts:
    """The contacts of n units' blended clips, in heights of the unit."""

    lift: Floats  # [n, L]: how high the sole is to be over the ground
    is_down: Bools  # [n, L]
    to_go: Points  # [n, L]
    travel: Floats  # [n, L]
    sole_error: Floats  # [n, L, Q, 3]: what skinning and constraints add to forward kinematics
    gait: Floats  # [n]
    floor: Floats  # [n]: the level of the ground that the clips stand on
    lying: Floats  # [n]


# The columns of a leg in the table. The sole's errors follow.
_LIFT, _RAISED, _AHEAD, _LEFT, _TRAVEL, _GAIT, _FLOOR, _LYING, _ERRORS = range(9)


class ContactTable:
    """The contacts of all clips of a rig, which are blended as their poses are."""

    def __init__(
        self, clip_table: ClipTable, solver: LegSolver, survey: RigSurvey, soles: Floats, reach: float
    ) -> None:
        """`soles` [P, L, Q, 3] are the true ones, in the survey's poses."""
        self._clip_table = clip_table
        progress, errors = np.linspace(0, 1, SAMPLES + 1), soles - solver.pose(survey.poses).sole
        standing = soles[0, ..., 2].min(axis=1)
        is_level = np.abs(standing).max() < OFF_THE_GROUND
        floors = standing * (not is_level and ("idle", 0) in clip_table.numbers)
        hips = np.maximum(solver.pose(survey.poses[:1]).hip[0, :, 2].mean() - floors.mean(), 1e-3)
        self._table = np.zeros(
            (len(clip_table.numbers) + 1, SAMPLES + 1, len(floors), _ERRORS + errors[0, 0].size)
        )
        for clip, number in {("", 0): REST, **clip_table.numbers}.items():
            table, pose = self._table[number], solver.pose(clip_table.clip_poses(*clip, progress))
            error = _resampled(errors[survey.clips.get(clip, slice(1))], progress)
            table[..., _ERRORS:], sole = error.reshape(*table.shape[:2], -1), pose.sole + error
            if clip in survey.clips and clip[0] != "idle":
                direction = 0 if clip[0] in TURNS else complex(*GAIT_DIRECTIONS.get(clip[0], FORWARD))
                _fill_gait(table, sole, direction, LEAST_ARC * reach)
                continue
            z = sole[..., 2].min(axis=2)
            table[..., _LIFT] = z - (floors if clip[0] == "idle" else floors.mean())
            table[..., _RAISED] = np.maximum(z - np.minimum(z[0], floors + STANCE_BAND[1]) - DOWN, 0)
            table[..., _FLOOR] = floors.mean()
            if solver.has_hip.all():
                table[..., _LYING] = np.clip(
                    (0.6 - (pose.hip[..., 2] - floors).mean(axis=1, keepdims=True) / hips) / 0.3, 0, 1
                )

    def blend(self, layers: Layers) -> Contacts:
        numbers = self._clip_table.legend(layers.names)[0]
        shown = np.flatnonzero(layers.weight.any(axis=0))
        clip, variant, progress, weight = (array[:, shown] for array in layers.arrays)
        number = numbers[clip, np.minimum(variant, numbers.shape[1] - 1)]
        sample = np.minimum((progress * SAMPLES).astype(int), SAMPLES - 1)
        weight = weight / weight.sum(axis=1, keepdims=True)
        later = weight * (progress * SAMPLES - sample)
        rows = np.einsum("nd,ndlc->nlc", weight - later, self._table[number, sample])
        rows += np.einsum("nd,ndlc->nlc", later, self._table[number, sample + 1])
        gait, floor, lying = rows[:, 0, _GAIT].round(5), rows[:, 0, _FLOOR], rows[:, 0, _LYING]
        is_down = rows[..., _RAISED] < DOWN
        to_go = (rows[..., _AHEAD] + 1j * rows[..., _LEFT]) * ~is_down
        errors = rows[..., _ERRORS:].reshape(*rows.shape[:2], -1, 3)
        return Contacts(
            rows[..., _LIFT], is_down, to_go, rows[..., _TRAVEL] * ~is_down, errors, gait, floor, lying
        )


def _fill_gait(table: Floats, sole: Floats, direction: complex, least_arc: float) -> None:
    """Fill in a cycle's columns from its soles [S + 1, L, Q, 3]. Without a direction it is on the spot."""
    z, centre = sole[:-1, ..., 2].min(axis=2), sole[:-1, ..., :2].mean(axis=2) @ (1, 1j)
    backwards = ((np.roll(centre, 1, axis=0) - np.roll(centre, -1, axis=0)) * np.conj(direction)).real / 2
    is_down = np.column_stack([_stance(*each) for each in zip(z.T, backwards.T, strict=True)])
    speed, samples = np.median(backwards[is_down]), np.arange(SAMPLES)
    # Where no foot goes back, as when a swing eases out, those that are on the ground bear the body.
    floors = np.nanmedian(np.where(is_down, z, np.nan), axis=0)
    is_near = np.any([np.roll(is_down, shift, axis=0) for shift in range(-OVERSTAY, OVERSTAY + 1)], axis=0)
    is_alone = ~is_down.any(axis=1)
    is_alone = (is_alone | np.roll(is_alone, 1) | np.roll(is_alone, -1))[:, None]
    is_down |= is_alone & is_near & (z < floors + STANCE_BAND[0]) & (backwards > -speed)
    table[..., _GAIT], table[..., _FLOOR] = 1, np.median(z[is_down])
    for leg, down in enumerate(map(np.flatnonzero, is_down.T)):
        around = np.concatenate([down - SAMPLES, down, down + SAMPLES])
        landing = around[np.searchsorted(around, samples)]
        take_off = around[np.searchsorted(around, samples, side="right") - 1]
        arc = least_arc * np.sin(np.pi * (samples - take_off) / np.maximum(landing - take_off, 1))
        lift = np.maximum(z[:, leg] - np.interp(samples, down, z[down, leg], period=SAMPLES), arc)
        travel = (landing - samples) * speed * direction
        to_go = centre[landing % SAMPLES, leg] - centre[:, leg] + travel
        table[:-1, leg, :_GAIT] = np.column_stack([lift, lift, to_go.real, to_go.imag, np.abs(travel)])
    table[-1, :, :_GAIT] = table[0, :, :_GAIT]


def _stance(z: Floats, backwards: Floats) -> Bools:
    """Return the samples of a cycle at which a foot is planted: it is low, and goes back under the body."""
    goes_back = backwards >= 0.2 * np.percentile(backwards, 75)
    band = np.clip(0.3 * np.ptp(z), *STANCE_BAND)
    heights = np.sort(z[goes_back])
    is_down = goes_back & (z <= max(np.percentile(heights, 15) + band, heights[:SHORTEST_STANCE][-1]))
    closed = ~_opened(~is_down)
    return cleaned if (cleaned := _opened(closed)).any() else closed


def _opened(mask: Bools) -> Bools:
    """Remove the runs that are too short from a cyclic mask: a morphological opening."""
    starts = np.all([np.roll(mask, -shift) for shift in range(SHORTEST_PHASE)], axis=0)
    return np.any([np.roll(starts, shift) for shift in range(SHORTEST_PHASE)], axis=0)


def _resampled(values: Floats, progress: Floats) -> Floats:
    """Interpolate evenly spaced samples [K, L, Q, 3] linearly."""
    place = progress * (len(values) - 1)
    before = place.astype(int)
    after = np.minimum(before + 1, len(values) - 1)
    return values[before] + (values[after] - values[before]) * (place - before)[:, None, None, None]
