"""Writes what the game makes and takes away: shots, chunks, emptied Job Factories, stumps and buildings.

Shots and chunks are a few objects that are used again and again, or instances if armies make them.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ..armies.muster import Roll
from ..models import Models
from ..rig.actions import shape_keys_of
from ..scatter.stand_in import ALWAYS, StandIn
from ..scatter.things import Thing, as_scattered
from ..shots import ARROW_LENGTH
from ..survey import Survey
from ..versions import HAS_SLOTS
from .film import Stay
from .keys import PLACE_TOLERANCE, size_keys
from .passing import Arcs, add_passing, flying, lying
from .studio import Appearance, Studio

ARC_TOLERANCE = 0.01  # of a unit's height


def add_shots(studio: Studio, survey: Survey, roll: Roll, collection: Any) -> None:
    film, shots, models = studio.film, studio.film.shots(), Models(collection, studio.mark, "baked")
    looks = [actor.unit_type and actor.unit_type.projectile for actor in survey.actors]
    for look in dict.fromkeys(looks):

        def make(models: Models, look: Any = look) -> Any:
            return models.copy(survey, look, standing=False) if look else models.arrow()

        fires_it = np.array([other == look for other in looks])[roll.actor]
        size = np.ones(len(fires_it)) if look else ARROW_LENGTH * film.height
        if len(seen := shots[(fires_it & film.instanced)[shots["source"]]]):
            frame = film.frames[seen["sample"]].astype(int)
            arcs = flying(seen, frame, size[seen["source"]], ARC_TOLERANCE * survey.unit_height)
            _instance(studio, f"{look.name} Shots" if look else "Shots", make, arcs, collection)
        seen = shots[(fires_it & ~film.instanced)[shots["source"]]]
        appearances = [
            _appearance(
                look, shot["sample"], shot["position"], _turn(shot["direction"]), size[shot["source"][0]]
            )
            for shot in np.split(seen, np.flatnonzero(np.diff(seen["id"])) + 1)
            if len(shot)
        ]
        studio.stage(appearances, lambda _: make(models), PLACE_TOLERANCE * survey.unit_height)


def add_chunks(studio: Studio, survey: Survey, objects: dict[str, Any], collection: Any) -> None:
    """`objects` are the authored ones, by id."""
    film, models = studio.film, Models(collection, studio.mark, "baked")
    own = {
        site.resource: obj.rts.chunk_object
        for site in reversed(film.world.sites.factories.values())
        if (obj := objects.get(site.id)) and obj.rts.chunk_object
    }
    by_resource: dict[str, list[Stay]] = defaultdict(list)
    for stay in film.stays:
        by_resource[stay.chunk.resource].append(stay)
    for resource, stays in by_resource.items():

        def make(models: Models, resource: str = resource) -> Any:
            return (
                models.copy(survey, own[resource], standing=True)
                if resource in own
                else models.heap(resource)
            )

        samples = np.array([(stay.first, stay.last) for stay in stays])
        poses = np.array([(*s.chunk.position, s.chunk.heading, s.chunk.size) for s in stays])
        size = np.ones(len(stays)) if resource in own else poses[:, 4]
        if film.armies:
            first, last = film.frames[samples].T
            arcs = lying(np.ceil(first).astype(int), last.astype(int), poses[:, :3], poses[:, 3], size)
            _instance(studio, f"Chunks of {resource}", make, arcs, collection)
        else:
            appearances = (
                _appearance(resource, np.arange(a, b + 1), pose[:3], np.array([0, 0, pose[3]]), its_size)
                for (a, b), pose, its_size in zip(samples, poses, size, strict=True)
            )
            studio.stage(appearances, lambda _: make(models), PLACE_TOLERANCE * survey.unit_height)


def change_scenery(studio: Studio, survey: Survey, objects: dict[str, Any], collection: Any) -> None:
    film, models = studio.film, Models(collection, studio.mark, "baked")
    names = [name for name in film.risen | film.emptied if name in objects]
    shapes = {objects[name]: survey.triangles(objects[name]) for name in names if name in film.risen}
    gone: dict[Any, dict[Thing, float]] = defaultdict(dict)  # by scatterer: from which frame on
    for name in names:
        obj, place = objects[name], film.world.sites.factories[name].spec.position
        foot = film.world.on_ground(np.array([place]))[0]
        there = np.arange(len(film.frames)) < film.emptied.get(name, len(film.frames))
        if obj.rts.leaves and not there.all():
            stump = models.copy(survey, obj.rts.leaves, standing=True)
            turn, size = as_scattered(obj)
            stump.location, stump.rotation_euler.z = foot, turn
            studio.motion.key(stump, size_keys(studio.frames, np.outer(~there, np.full(3, size))))
        if isinstance(obj, Thing):
            is_copied = name in film.risen
            gone[obj.stand.scatterer][obj] = ALWAYS if is_copied else studio.frames[film.emptied[name]]
            if not is_copied:
                continue
        if len(shapes.get(obj, ())):
            foot[2] = shapes[obj][..., 2].min()
        risen = film.risen.get(name, 1.0) * there
        actor = survey.actor(obj)
        puppet = studio.copy(actor, name, Matrix.Translation(foot.tolist()), collection)
        for part, copy in zip(actor.parts, puppet.objects, strict=True):
            _play_along(shape_keys_of(copy), shape_keys_of(part.obj))
            if not part.is_root:
                _play_along(copy, part.obj)
        studio.resize(puppet, np.column_stack([risen > 0, risen > 0, risen]))
    for scatterer, things in gone.items():
        if survey.visibility.renders(scatterer):
            stand_in = StandIn(survey.scatter, scatterer, collection, studio.mark, "baked")
            stand_in.take_away(things)
            studio.stand_ins[scatterer] = stand_in.objects[-1]


def _play_along(copy: Any, original: Any) -> None:
    """A mill's sails turn, and a tree sways, by the scene's timeline."""
    if original and (own := original.animation_data) and own.action:
        animation = copy.animation_data_create()
        animation.action = own.action
        if HAS_SLOTS:
            animation.action_slot = own.action_slot


def _instance(studio: Studio, name: str, make: Callable[[Models], Any], arcs: Arcs, collection: Any) -> None:
    model = studio.mark(bpy.data.collections.new(f"{name} Model (baked)"))
    make(Models(model, studio.mark, "baked"))
    add_passing(studio, name, model, arcs, collection)


def _turn(direction: Floats) -> Floats:
    """[n, 3] Euler angles that point +X these ways."""
    x, y, z = direction.T
    return np.unwrap(np.column_stack([0 * x, -np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]), axis=0)


def _appearance(look: Any, samples: Ints, position: Floats, turn: Floats, size: float) -> Appearance:
    values: dict[str, Any] = {"location": position, "rotation_euler": turn, "scale": size}
    return Appearance(
        look, samples, {path: np.broadcast_to(v, (len(samples), 3)) for path, v in values.items()}
    )
