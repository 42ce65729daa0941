"""Writes a unit's poses as NLA strips, on a track for each state.

A strip of weight w, over strips that weigh W together, needs the influence w / (w + W). That gives the game's
blend, but for three things: the NLA lets through what a strip does not key, takes a quaternion's sign as it
comes, and blends switches. So its result is worked out here, and where it would differ from the game's, a
strip on top keys those channels for the length of that fade. An additive state is keyed in the same way.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from bpy.types import ID, Action, NlaStrip, NlaTrack, Object

from ....core.animation.layers import Layers
from ....core.base.arrays import Bools, Floats, Ints
from ....core.base.known_names import label_of
from ...rig.puppet import Puppet
from ...stage.stage import Mark
from ..sampling.clip_runs import ClipRun, runs_of, time_keys
from ..sampling.key_reduction import ReducedKeys, reduce_keys
from .keys import action_of, fill
from .strip_actions import StripAction, StripActions, Target, only_slot

INFLUENCE_TOLERANCE = 5e-4
CORRECTED_FROM = 2  # tolerances of a channel


@dataclass(frozen=True, eq=False)
class _Strip:
    """A planned NLA strip: a clip run, and where it goes."""

    run: ClipRun
    upper: bool
    lane: int  # above 0 where a clip overlaps itself
    samples: slice  # from a whole frame before its run to one after

    def padded(self, values: Floats, mode: Literal["constant", "edge"]) -> Floats:
        run = self.run.samples
        return np.pad(values, (run.start - self.samples.start, self.samples.stop - run.stop), mode)


def block_of(puppet: Puppet, target: Target) -> ID:
    """Returns the data-block that a target's strips go on: a part's object, or its shape keys."""
    obj = puppet.objects[target[0]]
    return obj.data.shape_keys if target[1] else obj


class NlaWriter:
    """Writes one unit's NLA tracks. `frames` [S] are the scene's, and `layers` are [S, ...]."""

    def __init__(self, sources: StripActions, frames: Floats, layers: Layers, mark: Mark) -> None:
        self._sources, self._frames, self._mark = sources, frames, mark
        self._whole = np.flatnonzero(frames % 1 == 0).tolist()
        self._cover = layers.upper.weight.sum(axis=1)
        self._strips = [
            *self._lay_out(runs_of(layers, layers.names), upper=False),
            *self._lay_out(runs_of(layers.upper, layers.names), upper=True),
        ]
        self._times: dict[ClipRun, ReducedKeys] = {}
        depth = ((self._cover > 0) & (self._cover < 1 - 1e-6)).astype(int)  # how many strips blend
        for strip in self._strips:
            if not strip.upper:
                depth[strip.samples] += 1
        self._added = layers.additive.weight.any(axis=1) if layers.additive else np.zeros(len(frames), bool)
        self._layers, self._fading = layers, np.flatnonzero((depth > 1) | self._added)
        self._wanted = self._poses(self._fading)

    def write(self, puppet: Puppet) -> list[ID]:
        """Create the tracks and strips. Returns the data-blocks that got any."""
        playing = [self._sources.of(strip.run.clip, strip.upper) for strip in self._strips]
        moved = [target for target, own in self._sources.columns.items() if (own & self._sources.moved).any()]
        targets = sorted(
            {target for by_target in playing for target in by_target}.union(
                moved if self._added.any() else ()
            )
        )
        for target in targets:
            sources = [by_target.get(target) for by_target in playing]
            self._write(block_of(puppet, target), target, dict(zip(self._strips, sources, strict=True)))
        return [block_of(puppet, target) for target in targets]

    def _lay_out(self, runs: list[ClipRun], upper: bool) -> list[_Strip]:
        strips, ends = [], defaultdict[Any, list[int]](list)  # by clip: where each of its lanes is free
        for run in runs:
            samples = self._around(run.samples.start, run.samples.stop - 1)
            lanes = ends[run.clip]
            lane = next((lane for lane, end in enumerate(lanes) if end <= samples.start), len(lanes))
            lanes[lane : lane + 1] = [samples.stop]
            strips.append(_Strip(run, upper, lane, samples))
        return strips

    def _around(self, first: int, last: int) -> slice:
        """Returns the samples from the whole frame before `first` to the one after `last`."""
        whole = self._whole
        before, after = bisect_left(whole, first) - 1, bisect_right(whole, last)
        return slice(whole[max(before, 0)], whole[min(after, len(whole) - 1)] + 1)

    def _poses(self, samples: Ints) -> Floats:
        poses = self._sources.clip_table.poses(self._layers[samples])
        return np.where(self._sources.switches, np.round(poses), poses)

    def _write(self, block: ID, target: Target, playing: dict[_Strip, StripAction | None]) -> None:
        sources, animation = self._sources, block.animation_data_create()
        animation.use_nla = True
        self._add_rest_track(
            block, [source for strip, source in playing.items() if source or not strip.upper]
        )

        def place(strip: _Strip) -> tuple[Any, ...]:
            """Returns the track's sort key. A clip that keys less goes lower, and lets nothing through."""
            source, (state, variant) = playing[strip], strip.run.clip
            keyed = int((source.keyed & sources.moved).sum()) if source else -1
            return strip.upper, keyed, state != "idle", state, variant, strip.lane

        below = {False: np.zeros(len(self._frames)), True: np.maximum(1 - self._cover.astype(float), 0)}
        result = np.tile(sources.channels.rest, (len(self._fading), 1))
        tracks: dict[Any, Any] = {}
        for strip in sorted(playing, key=place):
            weight = strip.padded(strip.run.weight, "constant")
            total = below[strip.upper][strip.samples]
            total += weight
            if source := playing[strip]:
                influence = np.where(total > 1e-6, weight / np.maximum(total, 1e-6), 1)
                if place(strip) not in tracks:
                    tracks[place(strip)] = _new_track(animation, _track_name(strip))
                self._add(tracks[place(strip)], strip, source, influence)
                self._predict(result, strip, source, influence)
        self._correct(block, target, result)

    def _add_rest_track(self, block: ID, playing: list[StripAction | None]) -> None:
        """Add a bottom track that holds the rest values of channels that only some clips key."""
        sources = self._sources
        keyed: Any = np.array([source.keyed if source else sources.moved & False for source in playing])
        placing = {path: value for source in playing if source for path, value in source.placing.items()}
        if placing and isinstance(block, Object):
            _adopt_transform(block, placing)
        if all(source and len(source.placing) == len(placing) for source in playing):
            placing = {}
        if rest := sources.rest(
            block, sources.whole_quaternions(keyed.any(axis=0)) & ~keyed.all(axis=0), placing
        ):
            track = _new_track(block.animation_data, "At Rest")
            self._new_strip(track, rest, only_slot(rest), slice(0, len(self._frames)))

    def _add(self, track: NlaTrack, strip: _Strip, source: StripAction, influence: Floats) -> None:
        run, span = strip.run, self._sources.frame_range(strip.run.clip)
        made = self._new_strip(track, source.action, source.slot, strip.samples, span, run.cycles)
        if run not in self._times:
            self._times[run] = time_keys(run, self._frames, *span)
        _control(made, "time", self._times[run])
        if influence.min() < 1 - INFLUENCE_TOLERANCE:
            frames = self._frames[strip.samples]
            _control(made, "influence", reduce_keys(frames, influence[:, None], INFLUENCE_TOLERANCE)[0])

    def _new_strip(
        self,
        track: NlaTrack,
        action: Action,
        slot: Any,
        samples: slice,
        span: tuple[float, float] | None = None,
        cycles: float = 1,
    ) -> NlaStrip:
        """Add a strip. Those at the ends extrapolate, for motion blur and for a longer scene."""
        at_start, at_end = samples.start == 0, samples.stop == len(self._frames)
        first_frame = int(self._frames[samples.start]) - (1 if at_start else 0)
        strip = track.strips.new(action.name, first_frame, action)
        strip.name, strip.use_sync_length, strip.select = action.name, False, False
        if slot:
            strip.action_slot = slot
        if span and span[1] > span[0] and span != (strip.action_frame_start, strip.action_frame_end):
            strip.action_frame_end = max(span[1], strip.action_frame_end)
            strip.action_frame_start, strip.action_frame_end = span
        strip.repeat = cycles
        strip.frame_end = self._frames[samples.stop - 1]
        strip.extrapolation = ("HOLD" if at_start else "HOLD_FORWARD") if at_end else "NOTHING"
        return strip

    def _predict(self, result: Floats, strip: _Strip, source: StripAction, influence: Floats) -> None:
        """Blend a strip into `result` as the NLA will, at the samples that are in a fade."""
        rows = slice(*np.searchsorted(self._fading, (strip.samples.start, strip.samples.stop)))
        inside = self._fading[rows] - strip.samples.start
        progress = strip.padded(strip.run.progress, "edge")[inside]
        values = self._sources.clip_table.as_keyed(*strip.run.clip, progress)
        result[rows] += (values - result[rows]) * (influence[inside, None] * source.keyed)

    def _correct(self, block: ID, target: Target, result: Floats) -> None:
        """Add a Fades track for the channels on which the NLA's result differs from the game's."""
        sources, channels = self._sources, self._sources.channels
        channels.normalise(result)
        channels.align(result, self._wanted)
        wrong = np.abs(result - self._wanted) > CORRECTED_FROM * sources.tolerance
        wrong &= sources.columns[target]
        wrong[:, [column for columns in channels.props.values() for column in columns]] = False
        if not wrong.any():
            return
        spans = self._spans(self._fading[wrong.any(axis=1)])
        samples = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        poses, jumps = self._poses(samples), np.diff(samples, prepend=0)[:, None] > 1
        channels.make_continuous(poses)
        columns: Bools = sources.whole_quaternions(wrong.any(axis=0))
        curves = sources.reduce_columns(self._frames[samples], poses, columns, jumps)
        action = action_of(f"{block.name} Fades", block, curves, self._mark)
        track = _new_track(block.animation_data, "Fades")
        for span in spans:
            ends = self._frames[[span.start, span.stop - 1]]
            strip = self._new_strip(track, action, only_slot(action), span, tuple(ends.tolist()))
            _control(strip, "time", ReducedKeys(ends, ends, np.zeros(2, bool)))

    def _spans(self, samples: Ints) -> list[slice]:
        spans: list[slice] = []
        for group in np.split(samples, np.flatnonzero(np.diff(samples) > 1) + 1):
            span = self._around(group[0], group[-1])
            if spans and span.start < spans[-1].stop:
                span = slice(spans.pop().start, span.stop)
            spans.append(span)
        return spans


def _adopt_transform(obj: Object, placing: dict[tuple[str, int], float]) -> None:
    """Give a top object the transform that its actions key, and offset that in its parent inverse."""
    before = obj.matrix_parent_inverse @ obj.matrix_basis
    for (path, index), value in placing.items():
        if hasattr(obj, path):
            getattr(obj, path)[index] = value
    obj.matrix_parent_inverse = before @ obj.matrix_basis.inverted_safe()


def _track_name(strip: _Strip) -> str:
    return label_of(strip.run.clip[0]) + (" (upper body)" if strip.upper else "")


def _new_track(animation: Any, name: str) -> NlaTrack:
    tracks = animation.nla_tracks
    track = tracks.new(prev=tracks[-1]) if tracks else tracks.new()
    track.name, track.select = name, False
    return track


def _control(strip: NlaStrip, what: str, keys: ReducedKeys) -> None:
    setattr(strip, f"use_animated_{what}", True)
    path = "strip_time" if what == "time" else what
    fill(next(curve for curve in strip.fcurves if curve.data_path == path), keys)
