"""Writes what the game makes and takes away: shots, chunks, emptied Job Factories, stumps and buildings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Matrix

from ..hierarchy import role_of
from ..models import Models
from ..rig.actions import shape_keys_of
from ..shots import ARROW_LENGTH
from ..survey import Survey
from ..versions import HAS_SLOTS
from .film import Sighting
from .keys import PLACE_TOLERANCE, size_keys
from .studio import Appearance, Studio


def add_shots_and_chunks(studio: Studio, survey: Survey, objects: dict[str, Any], collection: Any) -> None:
    """`objects` are the authored ones, by id."""
    film, models = studio.film, Models(collection, studio.mark, "baked")
    tolerance = PLACE_TOLERANCE * survey.unit_height

    def maker(plain: Callable[[Any], Any], standing: bool) -> Callable[[Any], Any]:
        return lambda look: plain(look) if isinstance(look, str) else models.copy(survey, look, standing)

    def shot(sighting: Sighting) -> Appearance:
        unit_type = survey.actors[sighting.of].unit_type
        if model := unit_type and unit_type.projectile:
            return _appearance(sighting, model, 1)
        return _appearance(sighting, "", ARROW_LENGTH * film.height[sighting.of])

    own = {
        site.resource: obj.rts.chunk_object
        for site in reversed(film.world.sites.factories.values())
        if (obj := objects.get(site.id)) and role_of(obj) == "FACTORY" and obj.rts.chunk_object
    }
    chunks = (_appearance(c, own.get(c.of, c.of), 1 if c.of in own else None) for c in film.chunks.values())
    studio.stage(map(shot, film.shots.values()), maker(lambda _: models.arrow(), False), tolerance)
    studio.stage(chunks, maker(models.heap, True), tolerance)


def change_scenery(studio: Studio, survey: Survey, objects: dict[str, Any], collection: Any) -> None:
    film, models = studio.film, Models(collection, studio.mark, "baked")
    names = [name for name in film.risen | film.emptied if name in objects]
    shapes = {objects[name]: survey.triangles(objects[name]) for name in names if name in film.risen}
    for name in names:
        obj, place = objects[name], film.world.sites.factories[name].spec.position
        foot = film.world.on_ground(np.array([place]))[0]
        there = np.arange(len(film.frames)) < film.emptied.get(name, len(film.frames))
        if obj.rts.leaves and not there.all():
            stump = models.copy(survey, obj.rts.leaves, standing=True)
            stump.location = foot
            studio.motion.key(stump, size_keys(studio.frames, np.outer(~there, np.ones(3))))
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


def _play_along(copy: Any, original: Any) -> None:
    """A mill's sails turn, and a tree sways, by the scene's timeline."""
    if original and (own := original.animation_data) and own.action:
        animation = copy.animation_data_create()
        animation.action = own.action
        if HAS_SLOTS:
            animation.action_slot = own.action_slot


def _appearance(sighting: Sighting, look: Any, size: float | None) -> Appearance:
    poses = np.array(sighting.poses)
    sizes = poses[:, 6] if size is None else np.full(len(poses), size)
    values = {"location": poses[:, :3], "rotation_euler": np.unwrap(poses[:, 3:6], axis=0)}
    return Appearance(look, np.array(sighting.samples), values | {"scale": np.outer(sizes, np.ones(3))})
