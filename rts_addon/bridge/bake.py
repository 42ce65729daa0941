"""Bakes a take to ordinary animation, on copies of the units."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.animation.layers import Layers, stacked
from ..core.arrays import Bools, Floats
from ..core.clock import TICK_RATE
from ..core.problem import Problem
from ..core.world import World
from .baked_scene import dress, mark_baked, replacing_bake
from .keys import animate
from .problems import NO_UNITS
from .puppet import Puppet
from .reader import Reader
from .repertoire import Repertoire
from .rig.actions import SHAPES
from .survey import Actor, Survey
from .takes import current_take, new_take

MOST_UNIT_FRAMES = 2_000_000


@dataclass(frozen=True, eq=False)
class _Film:
    """Every array is [frame, N, ...]."""

    position: Floats
    heading: Floats
    shown: Bools
    layers: Layers
    emptied: dict[str, int]  # a Job Factory's id -> the first frame without it


def bake(scene: Any, view_layer: Any, seconds: float, progress: Callable[[float], None]) -> int:
    """Replaces the current take's last bake. 0 seconds mean the whole take. Returns the frame count."""
    survey = Survey.now(scene, view_layer)
    if not survey.actors:
        raise NO_UNITS
    reader = Reader(survey, current_take(scene))
    fps = scene.render.fps / scene.render.fps_base
    frames = math.ceil((seconds or reader.scenario.duration) * fps - 1e-4) + 1
    if frames * len(survey.actors) > MOST_UNIT_FRAMES:
        most = MOST_UNIT_FRAMES / len(survey.actors) / fps
        raise Problem(
            "Bake",
            f"{frames} frames of {len(survey.actors)} units are too many",
            f"Bake at most {most:.0f} seconds",
        )
    film = _shoot(World(reader.scenario), frames, fps, lambda share: progress(share / 2))

    take = current_take(scene) or new_take(scene)
    stand_ins: dict[Any, Any] = {}

    def copy(actor: Actor, collection: Any) -> Puppet:
        frame = actor.size.frame(actor.unit_type)
        puppet = Puppet(f"{reader.id_of(actor.obj)} (baked)", actor.parts, frame, collection, mark_baked)
        puppet.root.matrix_basis, puppet.root.empty_display_size = frame, actor.size.fitting_radius
        stand_ins.update(
            {p.obj: obj for p, obj in zip(actor.parts, puppet.objects, strict=True) if not p.instanced}
        )
        return puppet

    with replacing_bake(scene, take):
        for row, actor in enumerate(survey.actors):
            puppet, name = copy(actor, take.bake), reader.id_of(actor.obj)
            puppet.root["rts_unit"] = name
            _key_motion(puppet, film, row, scene.frame_start)
            _key_poses(puppet, reader.repertoires[name], film.layers[:, row], scene.frame_start)
            progress((1 + (row + 1) / len(survey.actors)) / 2)
        for obj in survey.with_role("FACTORY"):
            if (gone := film.emptied.get(reader.id_of(obj))) is not None:
                root = copy(survey.actor(obj), take.scenery).root
                animate(root, scene.frame_start, _vanishing(np.arange(frames) < gone), stepped=["scale"])
        dress(survey, take, stand_ins, frames)
    return frames


def _shoot(world: World, frames: int, fps: float, progress: Callable[[float], None]) -> _Film:
    moments = []
    emptied: dict[str, int] = {}
    for frame in range(frames):
        tick = round(frame * TICK_RATE / fps, 6)
        while world.tick < tick:
            world.step()
            emptied |= {event.subject: frame for event in world.events if event.kind == "emptied"}
        moments.append(world.moment(lag=world.tick - tick))
        progress(frame / frames)
    return _Film(
        position=np.array([moment.position for moment in moments]),
        heading=np.unwrap([moment.heading for moment in moments], axis=0),  # or it would spin at 180 degrees
        shown=np.array([moment.shown for moment in moments]),
        layers=stacked([moment.layers for moment in moments]),
        emptied=emptied,
    )


def _key_motion(puppet: Puppet, film: _Film, row: int, first_frame: int) -> None:
    puppet.place(film.position[0, row].tolist(), float(film.heading[0, row]))
    curves = {("location", axis): film.position[:, row, axis] for axis in range(3)}
    curves["rotation_euler", 2] = film.heading[:, row]
    animate(puppet.root, first_frame, curves | _vanishing(film.shown[:, row]), stepped=["scale"])


def _vanishing(shown: Bools) -> dict[tuple[str, int], Floats]:
    """Scale, unlike visibility, reaches all children and every file format."""
    return {} if shown.all() else {("scale", axis): shown.astype(float) for axis in range(3)}


def _key_poses(puppet: Puppet, repertoire: Repertoire, layers: Layers, first_frame: int) -> None:
    channels, poses = repertoire.channels, repertoire.poses(layers)
    channels.make_continuous(poses)
    puppet.pose(channels, poses[0])
    varies = np.ptp(poses, axis=0) > 1e-5
    varies[channels.quaternions] = varies[channels.quaternions].any(axis=1, keepdims=True)
    curves: dict[Any, dict[tuple[str, int], Floats]] = defaultdict(dict)  # by data-block
    stepped = defaultdict(set)
    for (part, path, index), column in channels.column.items():
        if varies[column]:
            obj = puppet.objects[part]
            block = obj.data.shape_keys if path.startswith(SHAPES) else obj
            curves[block][path.removeprefix(SHAPES), index] = poses[:, column]
            if (part, path) in channels.switches:
                stepped[block].add(path.removeprefix(SHAPES))
    for block, its_curves in curves.items():
        animate(block, first_frame, its_curves, stepped[block])
