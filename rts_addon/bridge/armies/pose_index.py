"""Chooses the poses of a rig that are cached, and finds the nearest to what each unit shows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...core.animation.layers import ClipBlend, Layers
from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.clock import DT, TICK_RATE
from ...core.scenario.animation.clips import BLENDED_GAITS
from ...core.scenario.animation.states import State, fallback_state
from ...core.scenario.entities import UnitType
from ..rig.clip_table import REST, ClipTable

MOST_STEPS = 64  # of a clip. A shorter one has one for each tick, and a gait two, as it keeps to no tick
FEWEST_STEPS = 8
GRID_STEPS, FEWEST_GRID_STEPS = (16, 8), (6, 3)  # of the legs, and of the upper body
THINNING = 0.85
STILL = 1e-4
MIX_LEVELS = 4  # the mix of walk and run is cached at whole quarters
MOST_MIX_STEPS = 32
SETTLED = 0.999  # the weight from which a fade counts as over


@dataclass(frozen=True)
class PoseSequence:
    """The cached poses of one clip at even intervals, or of each pairing of a gait and an upper-body clip."""

    body: int  # a clip's number in the clip table. The mixes of walk and run follow the last
    upper: int  # REST if nothing is laid over it
    steps: tuple[int, int]  # of each

    def __len__(self) -> int:
        return math.prod(self.steps)

    def thinned(self, share: float) -> "PoseSequence":
        fewest = FEWEST_GRID_STEPS if self.upper != REST else (FEWEST_STEPS, 1)
        body, upper = (max(round(share * n), min(n, low)) for n, low in zip(self.steps, fewest, strict=True))
        return replace(self, steps=(body, upper))


@dataclass(frozen=True, eq=False)
class PosePicks:
    """The cached pose and the visible props of each of n units."""

    pose: Ints
    props: Ints  # a bit for each of the clip table's props that shows


class PoseIndex:
    """Numbers the cached poses of one rig, and maps animation layers to those numbers."""

    def __init__(self, clip_table: ClipTable, kind: UnitType, most_poses: int) -> None:
        """The steps are reduced towards `most_poses`, but no further than a clip stays recognizable."""
        self._clip_table = clip_table
        self._seconds = np.zeros(len(clip_table.numbers) + 1)  # by clip
        for (state, variant), number in clip_table.numbers.items():
            choices = kind.clips[state].choices if state in kind.clips else ()
            self._seconds[number] = choices[variant].length if variant < len(choices) else 1
        self._gaits = self._clips_of(kind, lambda state: state.playback == "gait" and not state.upper_body)
        self._idles = self._clips_of(kind, lambda state: state.name == "idle")
        self._walk, self._run = (clip_table.numbers.get((gait, 0), REST) for gait in BLENDED_GAITS)
        self._mixes = range(len(self._seconds), len(self._seconds) + (MIX_LEVELS - 1) * kind.has_gait_blend())
        if self._mixes:
            self._run_lead = kind.clips["run"].phase - kind.clips["walk"].phase
            # They have fewer steps than a clip, so `agree` would hardly ever hold if it knew their length.
            self._seconds = np.pad(self._seconds, (0, len(self._mixes)))
        self.sequences = full = [*self._single_clips(), *self._grids(kind)]
        share = 1.0
        while len(self) > most_poses and share > 1 / MOST_STEPS:
            share *= THINNING
            self.sequences = [sequence.thinned(share) for sequence in full]
        self._steps = np.array([sequence.steps for sequence in self.sequences])
        self._first = np.cumsum([0, *map(len, self.sequences)])
        clips = np.arange(len(self._seconds))
        self._sequence_of = np.repeat(clips[:, None], len(clips), axis=1)  # [body, upper]
        for index, sequence in enumerate(self.sequences):
            self._sequence_of[sequence.body, sequence.upper] = index

    def __len__(self) -> int:
        return sum(map(len, self.sequences))

    def values(self, sequence: PoseSequence) -> Floats:
        """Return the sequence's poses [n, C] as channel values, with every prop showing."""
        body, upper = (
            self._poses(number, steps)
            for number, steps in zip((sequence.body, sequence.upper), sequence.steps, strict=True)
        )
        if sequence.upper == REST:
            return body
        under, over = np.repeat(body, len(upper), axis=0), np.tile(upper, (len(body), 1))
        return self._clip_table.covered(under, over, np.ones(len(under)))

    def pick(self, layers: Layers) -> PosePicks:
        numbers, shows = self._clip_table.legend(layers.names)
        sequence, progress, _ = self._body(layers, numbers)  # a single clip's sequence has its number
        if (
            layers.additive
        ):  # a cached pose cannot be added to, but the clip itself will do for one who stands
            reacts = (layers.additive.weight[:, 0] > 0.5) & np.isin(sequence, self._idles)
            reaction, played = _heaviest(layers.additive, numbers)
            sequence, progress = np.where(reacts, reaction, sequence), np.where(reacts, played, progress)
        pose = self._first.take(sequence) + _step(progress, self._steps[:, 0].take(sequence))
        if len(rows := _covered(layers)):
            upper, its_progress = _heaviest(layers[rows].upper, numbers)
            grid = self._sequence_of[sequence[rows], upper]
            down, across = self._steps[grid].T
            pose[rows] = (
                self._first[grid] + _step(progress[rows], down) * across + _step(its_progress, across)
            )
        bits = shows.astype(int) @ (1 << np.arange(shows.shape[1]))
        if not bits.any():
            return PosePicks(pose, np.zeros(len(pose), np.int32))
        return PosePicks(pose, bits.take(layers.props[:, 0]) | bits.take(layers.props[:, 1]))

    def agree(self, layers: Layers) -> Bools:
        """For each unit, whether it is in no fade and its cached pose is within half a tick of its own."""
        numbers, _ = self._clip_table.legend(layers.names)
        body, progress, of_mix = self._body(layers, numbers)
        upper, its_progress = _heaviest(layers.upper, numbers)
        cover = layers.upper.weight.max(axis=1)
        bare = layers.upper.weight.sum(axis=1) < 1 - SETTLED
        steps = self._steps[self._sequence_of[body, np.where(bare, REST, upper)]]
        near = np.maximum(layers.weight.max(axis=1), of_mix) > SETTLED
        if layers.additive:
            near &= ~layers.additive.weight.any(axis=1)
        for number, share, count in ((body, progress, steps[:, 0]), (upper, its_progress, steps[:, 1])):
            off = np.abs(share * (count - 1) - _step(share, count)) / np.maximum(count - 1, 1)
            near &= off * self._seconds[number] <= 0.51 * DT
        return near & (bare | (cover > SETTLED))

    def _body(self, layers: Layers, numbers: Ints) -> tuple[Ints, Floats, Floats]:
        """Return the nearest clip or mix of gaits, its progress, and the weight of two gaits that mix."""
        (body, progress), of_mix = _heaviest(layers, numbers), np.zeros(len(layers.weight))
        rows = np.flatnonzero(layers.weight[:, -1] > 0)
        if not (self._mixes and len(rows)):
            return body, progress, of_mix
        clip, weight = layers.clip[rows], layers.weight[rows]
        walk, run = (weight * (clip == layers.names.index(gait)) for gait in BLENDED_GAITS)
        of_mix[rows] = total = walk.sum(axis=1) + run.sum(axis=1)
        level = np.rint(MIX_LEVELS * run.sum(axis=1) / total).astype(int)
        is_cached = (total > 0.5) & (level % MIX_LEVELS > 0)
        is_cached &= ~(layers.variant[rows] * (walk + run)).any(axis=1)  # only the first variants are
        rows = rows[is_cached]
        body[rows] = self._mixes.start + level[is_cached] - 1
        progress[rows] = layers.progress[rows, walk[is_cached].argmax(axis=1)]
        return body, progress, of_mix

    def _poses(self, number: int, steps: int) -> Floats:
        """Return a clip or a mix of gaits at even steps."""
        table, progress = self._clip_table, np.linspace(0, 1, steps)
        if number not in self._mixes:
            return table.at(np.full(steps, number), progress)
        walk = table.at(np.full(steps, self._walk), progress)
        run = table.at(np.full(steps, self._run), (progress + self._run_lead) % 1)
        table.channels.align(run, walk)
        walk += (run - walk) * (self._mixes.index(number) + 1) / MIX_LEVELS
        table.channels.normalise(walk)
        return walk

    def _single_clips(self) -> list[PoseSequence]:
        return [
            PoseSequence(number, REST, (self._steps_of(number), 1)) for number in range(len(self._seconds))
        ]

    def _grids(self, kind: UnitType) -> list[PoseSequence]:
        shoots = kind.range > 0
        masked = self._clips_of(kind, lambda state: state.upper_body and (shoots or state.name != "shoot"))
        stands_for = (
            [] if kind.fires_on_the_move else self._clips_of(kind, lambda state: state.name == "shoot")
        )
        found = []
        for upper in sorted(set(masked) - set(self._idles)):  # Idle is never laid over a gait
            across = min(self._steps_of(upper, self._clip_table.upper > 0), GRID_STEPS[1])
            for body in self._gaits if upper in stands_for else (*self._gaits, *self._mixes):
                down = min(self._steps_of(body), GRID_STEPS[0] if across > 1 else MOST_STEPS)
                found += [PoseSequence(body, upper, (down, across))] if body != upper else []
        return found

    def _clips_of(self, kind: UnitType, wanted: Callable[[State], bool]) -> list[int]:
        """Return the numbers of the clips that show for the wanted states."""
        states = kind.all_states()
        shown = {fallback_state(name, kind.clips, states) for name, state in states.items() if wanted(state)}
        return [number for (name, _), number in self._clip_table.numbers.items() if name in shown]

    def _steps_of(self, number: int, columns: Bools | slice = slice(None)) -> int:
        if number in self._mixes:
            return min(max(self._steps_of(self._walk), self._steps_of(self._run)), MOST_MIX_STEPS)
        poses = self._poses(number, MOST_STEPS)
        if np.ptp(poses[:, columns], axis=0).max(initial=0) < STILL:
            return 1
        return steps_for(self._seconds[number], number in self._gaits)


def steps_for(seconds: float, is_gait: bool) -> int:
    per_tick = 2 if is_gait else 1
    return int(np.clip(round(seconds * TICK_RATE) * per_tick + 1, FEWEST_STEPS, MOST_STEPS))


def _heaviest(mix: ClipBlend, numbers: Ints) -> tuple[Ints, Floats]:
    """The clip that weighs most, and its progress. Few units are in a fade, so only those are searched."""
    clip, variant, progress = (array[:, 0].copy() for array in mix.arrays[:3])
    rows = np.flatnonzero(mix.weight[:, 0] < 0.5)
    at = rows, mix.weight[rows].argmax(axis=1)
    clip[rows], variant[rows], progress[rows] = mix.clip[at], mix.variant[at], mix.progress[at]
    if (variants := numbers.shape[1]) > 1:
        clip = clip.astype(int) * variants + np.minimum(variant, variants - 1)
    return numbers.take(clip), progress


def _covered(layers: Layers) -> Ints:
    if layers.upper.is_nothing:
        return np.zeros(0, int)
    weight = layers.upper.weight
    return np.flatnonzero(weight @ np.ones(weight.shape[1]) > 0.5)


def _step(progress: Floats, steps: Ints) -> Ints:
    return (progress * (steps - 1) + 0.5).astype(int)
