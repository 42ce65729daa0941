"""Writes a unit type's clips as an AnimationLibrary, sampled from the very poses that a play shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....core.animation.timing import GAIT, IDLE_FALLBACK, ONCE, STROKE, ClipTiming
from ....core.base.arrays import Floats
from ....core.base.clock import DT
from ....core.scenario.entities import UnitType
from ...rig.clip_table import ClipTable
from .model import SKELETON, JointPoses, UnitModel
from .names import SafeNames
from .text_format import GodotFile, Verbatim, node_path, numbers, string_name

STILL = 1e-5  # a track that varies by less has one key
_TRACKS = {"position_3d": slice(0, 3), "rotation_3d": slice(3, 7), "scale_3d": slice(7, 10)}


@dataclass(frozen=True)
class PlayedClip:
    """One animation of the library: a clip with the length, looping and props that a state gives it."""

    state: str  # to which the clip is wired
    variant: int
    length: float
    loops: bool
    props: tuple[bool, ...]
    hit: float | None


class ClipLibrary:
    """The animations of all states of one unit type. States that play a clip alike share one."""

    def __init__(self, kind: UnitType, table: ClipTable, model: UnitModel) -> None:
        self._kind, self._table, self._model = kind, table, model
        self.states = list(kind.all_states())
        self.timing = ClipTiming([kind], self.states)
        self.names: dict[PlayedClip, str] = {}
        self.of_state: dict[str, PlayedClip] = {}  # its first variant
        names = SafeNames(["RESET"])
        for state in sorted(self.states, key=lambda state: state not in kind.clips):
            for variant in range(self.timing.choices[0, self.states.index(state)]):
                self.of_state.setdefault(state, clip := self._played(state, variant))
                if clip not in self.names:
                    self.names[clip] = names.new(state)
        self.empty = names.new("none")  # has no tracks, for an Urgent machine at rest

    def text(self) -> bytes:
        sampled = {key: self._sample(*key) for key in {(clip.state, clip.variant) for clip in self.names}}
        everything = np.concatenate([poses.joints for _, poses in sampled.values()])
        moves = np.abs(everything - self._model.rest).max(axis=0) > STILL
        file, animations = GodotFile(), {}
        for clip, name in self.names.items():
            progress, poses = sampled[clip.state, clip.variant]
            tracks = self._tracks(progress * clip.length, poses, moves) + self._prop_tracks(clip)
            properties = {"resource_name": name, "length": clip.length, "loop_mode": int(clip.loops)}
            for index, track in enumerate(tracks):
                properties |= {f"tracks/{index}/{key}": value for key, value in track.items()}
            animations[string_name(name)] = file.resource("Animation", properties | self._markers(clip))
        animations[string_name(self.empty)] = file.resource("Animation", {"loop_mode": 1})
        return file.as_resource("AnimationLibrary", {"_data": animations})

    def leg_tracks(self, masked: list[str]) -> list[str]:
        """Return the paths of the joints that these upper-body states leave to the walk."""
        table, progress = self._table, np.linspace(0, 1, 5)
        under = table.clip_poses(self.of_state["walk"].state, 0, progress)
        walk, is_leg = self._model.sample(under).joints, np.ones(len(self._model.joints), bool)
        for state in {self.of_state[state].state for state in masked}:
            covered = table.covered(
                under.copy(), table.clip_poses(state, 0, progress), np.ones(len(progress))
            )
            is_leg &= np.abs(self._model.sample(covered).joints - walk).max(axis=(0, 2)) < 100 * STILL
        return [f"{SKELETON}:{self._model.joints[index].name}" for index in np.flatnonzero(is_leg)]

    def _played(self, state: str, variant: int) -> PlayedClip:
        timing, column = self.timing, self.states.index(state)
        cell, shows = (0, column, variant), self._table.legend(tuple(self.states))[1]
        mode, shown = timing.mode[cell], self.states[timing.clip[0, column]]
        has_hit = mode <= STROKE and self._kind.all_states()[state].machine != "status"
        return PlayedClip(
            shown,
            variant * (mode != IDLE_FALLBACK),
            round(float(timing.span[cell]) * DT, 7),
            bool(mode != ONCE),
            tuple(shows[column].tolist()),
            float(timing.hit[cell]) * DT if has_hit and mode != GAIT else None,
        )

    def _sample(self, state: str, variant: int) -> tuple[Floats, JointPoses]:
        """Sample at each tick and at each of the table's own samples."""
        clip = self._kind.clips.get(state)
        ticks = max(round(clip.choices[variant].length / DT), 1) if clip else 1
        progress = np.concatenate([self._table.table(state, variant)[0], np.linspace(0, 1, ticks + 1)])
        progress = np.unique(np.round(progress, 4).clip(0, 1))
        return progress, self._model.sample(self._table.clip_poses(state, variant, progress))

    def _tracks(self, times: Floats, poses: JointPoses, moves: np.ndarray) -> list[dict[str, Any]]:
        """Key in every animation what moves in any, so that none leaves a joint as the last one had it."""
        tracks = [
            _track(kind, f"{SKELETON}:{joint.name}", times, poses.joints[:, index, columns])
            for index, joint in enumerate(self._model.joints)
            for kind, columns in _TRACKS.items()
            if moves[index, columns].any()
        ]
        shapes = enumerate(self._model.shapes)
        return tracks + [_track("blend_shape", path, times, poses.shapes[:, [n]]) for n, path in shapes]

    def _prop_tracks(self, clip: PlayedClip) -> list[dict[str, Any]]:
        shown: dict[str, bool] = {}
        for part, shows in zip(self._table.channels.props, clip.props, strict=True):
            shown |= {path: shows and shown.get(path, True) for path in self._model.meshes_under(part)}
        key = {"times": numbers("PackedFloat32Array", 0), "transitions": numbers("PackedFloat32Array", 1)}
        return [
            {
                "type": "value",
                "path": node_path(f"{path}:visible"),
                "keys": key | {"update": 1, "values": [shows]},
            }
            for path, shows in shown.items()
        ]

    def _markers(self, clip: PlayedClip) -> dict[str, Any]:
        """Godot keeps one marker for each name and for each time, so repeats are numbered and nudged."""
        found = [] if clip.hit is None else [("hit", clip.hit)]
        if wired := self._kind.clips.get(clip.state):
            source = wired.choices[clip.variant]
            found += [
                (each.name, each.time * clip.length / max(source.length, DT)) for each in source.markers
            ]
        markers, names, last = [], set(), -1.0
        for name, time in sorted(found, key=lambda marker: marker[1]):
            numbered = (name, *(f"{name} {number}" for number in range(2, len(found) + 1)))
            names.add(free := next(each for each in numbered if each not in names))
            last = max(time, last + 1e-3)
            markers.append({"name": string_name(free), "time": last, "color": Verbatim("Color(1, 1, 1, 1)")})
        return {"markers": markers} if markers else {}


def _track(kind: str, path: str, times: Floats, values: Floats) -> dict[str, Any]:
    keys = np.column_stack([times, np.ones(len(times)), values])
    is_still = np.ptp(values, axis=0).max() < STILL
    return {
        "type": kind,
        "path": node_path(path),
        "keys": numbers("PackedFloat32Array", keys[:1] if is_still else keys),
    }
