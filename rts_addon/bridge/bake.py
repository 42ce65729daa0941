"""Bakes a take to ordinary animation, on copies of the units.

The copies go into a collection of the authored scene. The originals still stand there, since a bake changes
nothing of the user's, so a second scene shows the scenery and the copies alone, ready to render.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..core.animation.animator import Layers
from ..core.arrays import Bools, Floats
from ..core.clock import TICK_RATE
from ..core.problem import Problem
from ..core.world import World
from .hierarchy import BAKED
from .keys import animate
from .problems import NO_UNITS
from .puppet import Puppet
from .reader import Reader
from .repertoire import Repertoire, keep_signs
from .survey import Survey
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
    remove_bake(scene, take, keep_scene=True)
    take.bake = _new_collection(f"{take.name} Bake", scene)
    for row, actor in enumerate(survey.actors):
        name = reader.id_of(actor.obj)
        puppet = Puppet(
            f"{name} (baked)",
            actor.parts,
            actor.size.frame(actor.unit_type),
            take.bake,
            _mark,
            survey.visible,
        )
        puppet.root["rts_unit"] = name
        puppet.root.empty_display_size = actor.size.fitting_radius
        _key_motion(puppet, film, row, scene.frame_start)
        _key_poses(puppet, reader.repertoires[name], film.layers, row, scene.frame_start)
        progress((1 + (row + 1) / len(survey.actors)) / 2)
    emptied = {
        obj: film.emptied[reader.id_of(obj)]
        for obj in survey.with_role("FACTORY")
        if reader.id_of(obj) in film.emptied
    }
    _dress_scene(survey, take, emptied, frames)
    return frames


def remove_bake(scene: Any, take: Any, keep_scene: bool = False) -> None:
    """What the user added to a baked collection moves to its scene."""
    doomed = set()
    for home in filter(None, (scene, take.baked_scene)):
        for collection in home.collection.children_recursive:
            if collection == take.bake or (home != scene and collection.get(BAKED) == "scenery"):
                doomed |= {collection, *_made_by_bake(collection)}
                for obj in collection.objects:
                    if BAKED not in obj and len(obj.users_collection) == 1 and collection == take.bake:
                        home.collection.objects.link(obj)
    if take.baked_scene and not keep_scene:
        doomed.add(take.baked_scene)
    bpy.data.batch_remove(doomed)


def _made_by_bake(collection: Any) -> set[Any]:
    objects = {obj for obj in collection.objects if BAKED in obj}
    actions = {obj.animation_data.action for obj in objects if obj.animation_data}
    return objects | {action for action in actions if action and BAKED in action and action.users == 1}


def _mark(block: Any) -> Any:
    block[BAKED] = True
    return block


def _new_collection(name: str, scene: Any) -> Any:
    collection = _mark(bpy.data.collections.new(name))
    scene.collection.children.link(collection)
    return collection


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
    layers = (
        np.array([getattr(moment.layers, name) for moment in moments])
        for name in ("clip", "progress", "weight")
    )
    return _Film(
        position=np.array([moment.position for moment in moments]),
        heading=np.unwrap([moment.heading for moment in moments], axis=0),  # or it would spin at 180 degrees
        shown=np.array([moment.shown for moment in moments]),
        layers=Layers(*layers),
        emptied=emptied,
    )


def _key_motion(puppet: Puppet, film: _Film, row: int, first_frame: int) -> None:
    puppet.place(film.position[0, row].tolist(), float(film.heading[0, row]))
    curves = {("location", axis): film.position[:, row, axis] for axis in range(3)}
    curves["rotation_euler", 2] = film.heading[:, row]
    animate(puppet.root, first_frame, curves | _vanishing(film.shown[:, row]), stepped="scale")


def _vanishing(shown: Bools) -> dict[tuple[str, int], Floats]:
    """Scale, unlike visibility, reaches all children and every file format."""
    return {} if shown.all() else {("scale", axis): shown.astype(float) for axis in range(3)}


def _key_poses(puppet: Puppet, repertoire: Repertoire, layers: Layers, row: int, first_frame: int) -> None:
    channels = repertoire.channels
    poses = repertoire.poses(layers.clip[:, row], layers.progress[:, row], layers.weight[:, row])
    keep_signs(poses, channels.quaternions)
    poses[:, channels.eulers] = np.unwrap(poses[:, channels.eulers], axis=0)
    puppet.pose(channels.blocks, poses[0])
    varies = np.ptp(poses, axis=0) > 1e-5
    varies[channels.quaternions] = varies[channels.quaternions].any(axis=1, keepdims=True)
    by_part: dict[int, dict[tuple[str, int], Floats]] = {}
    for (part, path, index), column in channels.column.items():
        if varies[column]:
            by_part.setdefault(part, {})[path, index] = poses[:, column]
    for part, curves in by_part.items():
        animate(puppet.objects[part], first_frame, curves)


def _dress_scene(survey: Survey, take: Any, emptied: dict[Any, int], frames: int) -> None:
    """An existing baked scene is reused, since the user may have set it up for rendering."""
    source = survey.scene
    if not take.baked_scene:
        take.baked_scene = _empty_copy(source, f"{take.name} Baked")
    scene = take.baked_scene
    scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
    scene.frame_start, scene.frame_end = source.frame_start, source.frame_start + frames - 1
    scene.collection.children.link(take.bake)
    scenery = _new_collection(f"{take.name} Scenery", scene)
    scenery[BAKED] = "scenery"
    replaced = {
        member for obj in (*survey.with_role("UNIT"), *emptied) for member in survey.hierarchy.members(obj)
    }
    for obj in survey.hierarchy.objects:
        renders = any(not collection.hide_render for collection in obj.users_collection)
        shows = survey.visible(obj) or (obj.type == "LIGHT" and obj.name in survey.view_layer.objects)
        if obj == source.camera or (obj not in replaced and renders and shows):
            scenery.objects.link(obj)
    for obj, frame in emptied.items():
        place = Matrix.Translation(obj.matrix_world.translation)
        puppet = Puppet(
            f"{obj.name} (baked)", survey.hierarchy.parts(obj), place, scenery, _mark, survey.visible
        )
        puppet.root.matrix_basis = place
        animate(puppet.root, source.frame_start, _vanishing(np.arange(frames) < frame), stepped="scale")


def _empty_copy(source: Any, name: str) -> Any:
    """With the source's world, camera and render settings."""
    scene = source.copy()
    scene.name = name
    scene.rts.takes.clear()
    scene.rts.baked_from = source
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for obj in list(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    return scene
