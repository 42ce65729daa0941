"""Holds a rig's sampled clips in one table of poses, and blends them into the pose that a unit shows.

Blending rows in numpy and writing them with `foreach_set` costs less than Blender's own playback, needs no
action or NLA track on a puppet, and is what a bake's strips are held to.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...core.animation.layers import ClipBlend, Layers
from ...core.base.arrays import Bools, Floats, Ints
from ...core.scenario.animation.states import TURNS
from ..blender.caches import Cache
from ..blender.hierarchy import Part
from .channels import Channels
from .root_motion import relative_to_home, take_out_travel, take_out_turn
from .sampling import ActionSamples
from .upper_body import upper_columns

REST = 0  # the number of a clip that holds the rest pose
_SPACING = 2  # of clips along the table's one axis of progress


class ClipTable:
    """The poses [S, C] of all clips of one rig, with linear interpolation and layered blending."""

    def __init__(
        self,
        parts: list[Part],
        height: float,
        clips: Mapping[str, Sequence[ActionSamples]],
        in_place: Collection[str] = (),
        props: Mapping[str, Collection[int]] | None = None,
        upper_body: str = "",
    ) -> None:
        """`clips` and `props` are by state, and `in_place` has the states whose travel is taken out."""
        self._props = props or {}
        keys = [(state, variant) for state in clips for variant in range(len(clips[state]))]
        keys.sort(key=lambda key: (key[0] != "idle", key[0] != "walk"))
        sampled = relative_to_home([clips[state][variant] for state, variant in keys], parts, height)
        shown = sorted({part for of_state in self._props.values() for part in of_state})
        self.channels = Channels(parts, (channel for clip in sampled for channel in clip.values), shown)
        self.travelling: set[tuple[str, int]] = set()  # the clips whose root motion has been taken out
        self.unturned: dict[tuple[str, int], Bools] = {}  # by clip, the columns [C] that have lost a turn
        self.upper = upper_columns(self.channels, parts, upper_body)
        self.numbers = {key: number for number, key in enumerate(keys, 1)}
        tables, places = [np.tile(self.channels.rest, (2, 1))], [np.array([0.0, 1.0])]
        for key, clip in zip(keys, sampled, strict=True):
            table = self._tabulate(clip)
            if key[0] in in_place and take_out_travel(table, clip.progress, self.channels.locations):
                self.travelling.add(key)
            if key[0] in in_place and key[0] in TURNS:
                self.unturned[key] = take_out_turn(table, clip.progress, self.channels)
            tables.append(table)
            places.append(_SPACING * self.numbers[key] + clip.progress)
        self._table, self._places = np.concatenate(tables), np.concatenate(places)  # [S, C] and [S]
        self.channels.note_poses(self._table)
        self.spread = np.abs(self._table - self.channels.rest).max(axis=0)  # [C]: how far from rest at most
        self._legend: Cache[None, tuple[Ints, Bools]] = Cache()

    def clip_poses(self, state: str, variant: int, progress: Floats) -> Floats:
        """Return the poses [n, C] of one clip alone, with every prop showing."""
        return self.at(np.full(len(progress), self.numbers.get((state, variant), REST)), progress)

    def table(self, state: str, variant: int) -> tuple[Floats, Floats]:
        """Return one clip's sample positions [S], from 0 to 1, and its poses [S, C] there."""
        start = _SPACING * self._number_of(state, variant)
        rows = slice(*np.searchsorted(self._places, (start - 0.5, start + 1.5)))
        return self._places[rows] - start, self._table[rows]

    def as_keyed(self, state: str, variant: int, progress: Floats) -> Floats:
        """Return the poses [n, C] of one clip as its curves have them, with quaternions not normalized."""
        return self._interpolate(np.full(len(progress), self._number_of(state, variant)), progress)

    def poses(self, layers: Layers) -> Floats:
        """Blend the animation layers of n units or frames into poses [n, C]."""
        numbers, shows = self.legend(layers.names)
        poses = self._blend(layers, numbers)
        cover = layers.upper.weight.sum(axis=1)
        if len(rows := np.flatnonzero(cover)):
            poses[rows] = self.covered(poses[rows], self._blend(layers[rows].upper, numbers), cover[rows])
        if layers.additive:
            self._add(poses, layers.additive, numbers)
        if self.channels.props:
            poses[:, self._prop_columns] *= shows[layers.props, :, None].any(axis=1)
        return poses

    def covered(self, under: Floats, over: Floats, cover: Floats) -> Floats:
        """Blend `over` on to the upper body of `under` [n, C] by the weights [n]. Both are modified."""
        self.channels.align(over, under)
        under += (over - under) * (cover[:, None] * self.upper)
        self.channels.normalise(under)
        return under

    @cached_property
    def _prop_columns(self) -> Ints:
        return np.array(list(self.channels.props.values()))

    def _number_of(self, state: str, variant: int) -> int:
        return self.numbers.get((state, variant), self.numbers.get((state, 0), REST))

    def legend(self, names: tuple[str, ...]) -> tuple[Ints, Bools]:
        """Return the clip numbers [state, variant], and whether each prop shows [state, prop]."""
        return self._legend.get(None, names, lambda: self._build_legend(names))

    def _build_legend(self, names: tuple[str, ...]) -> tuple[Ints, Bools]:
        variants = range(max((variant for _, variant in self.numbers), default=0) + 1)
        numbers = [[self._number_of(name, variant) for variant in variants] for name in names]
        shows = [[part in self._props.get(name, ()) for part in self.channels.props] for name in names]
        return np.array(numbers), np.array(shows, bool)

    def _add(self, poses: Floats, mix: ClipBlend, numbers: Ints) -> None:
        """Add to `poses` how far each additive clip has moved from its first frame."""
        for layer in np.flatnonzero(mix.weight.any(axis=0)).tolist():
            at = np.flatnonzero(mix.weight[:, layer]), layer
            number = numbers[mix.clip[at], np.minimum(mix.variant[at], numbers.shape[1] - 1)]
            first, now = self.at(number, np.zeros(len(number))), self.at(number, mix.progress[at])
            poses[at[0]] = self.channels.with_change(poses[at[0]], first, now, mix.weight[at])

    def _blend(self, mix: ClipBlend, numbers: Ints) -> Floats:
        number = numbers[mix.clip, np.minimum(mix.variant, numbers.shape[1] - 1)]
        weight = (mix.weight / mix.weight.sum(axis=1, keepdims=True)).astype(np.float32)
        everyone, heaviest = np.arange(len(weight)), weight.argmax(axis=1)
        poses = self.at(number[everyone, heaviest], mix.progress[everyone, heaviest])
        weight[everyone, heaviest] = 0
        if len(fading := np.flatnonzero(weight.any(axis=1))):
            lead = poses[fading]
            blend = lead.copy()
            for layer in range(weight.shape[1]):
                if len(places := np.flatnonzero(weight[fading, layer])):
                    rows = fading[places]
                    other = self.at(number[rows, layer], mix.progress[rows, layer])
                    self.channels.align(other, lead[places])
                    blend[places] += (other - lead[places]) * weight[rows, layer, None]
            self.channels.normalise(blend)
            poses[fading] = blend
        return poses

    def at(self, number: Ints, progress: Floats) -> Floats:
        """Return the poses [n, C] of single clips, by their numbers."""
        poses = self._interpolate(number, progress)
        self.channels.normalise(poses)
        return poses

    def _interpolate(self, number: Ints, progress: Floats) -> Floats:
        place, places = _SPACING * number + progress, self._places
        row = np.minimum(np.searchsorted(places, place, side="right"), len(places) - 1) - 1
        share = (place - places[row]) / np.maximum(places[row + 1] - places[row], 1e-12)
        poses = self._table[row]
        poses += (self._table[row + 1] - poses) * share[:, None].astype(np.float32)
        return poses

    def _tabulate(self, clip: ActionSamples) -> Floats:
        table = np.tile(self.channels.rest, (len(clip.progress), 1))
        for channel, values in clip.values.items():
            if channel in self.channels.column:
                table[:, self.channels.column[channel]] = values
        return table
