"""Writes the Job Factories that change: those that are emptied go, and buildings rise."""

from collections import defaultdict
from typing import Any

import numpy as np
from mathutils import Matrix

from ..moved_scenery import parts_in_take
from ..puppet import Puppet
from ..rig.actions import shape_keys_of
from ..scatter.stand_in import ALWAYS, StandIn
from ..scatter.things import Thing
from ..size import measure_at_rest
from ..survey import Actor, Survey
from ..versions import HAS_SLOTS
from .keyed_visibility import PATHS, keyed_hidden
from .studio import Studio, inherit_ray_visibility


def change_sites(studio: Studio, survey: Survey, objects: dict[str, Any], collection: Any) -> None:
    """`objects` are the authored Job Factories, by id."""
    film = studio.film
    gone: dict[Any, dict[Thing, float]] = defaultdict(dict)  # by scatterer: from which frame on
    for name in (name for name in film.risen | film.emptied if name in objects):
        obj, rises = objects[name], name in film.risen
        if isinstance(obj, Thing):
            gone[obj.stand.scatterer][obj] = ALWAYS if rises else studio.frames[film.emptied[name]]
        if rises or not isinstance(obj, Thing):
            _copy(studio, survey, name, obj, collection)
    for scatterer, things in gone.items():
        stand_in = StandIn(survey.scatter, scatterer, collection, studio.mark, "baked")
        stand_in.take_away(things)
        studio.replacements.substitutes[scatterer] += stand_in.objects
        inherit_ray_visibility(stand_in.objects[0], scatterer)
        for path, hidden in keyed_hidden(scatterer, studio.frames).items():
            studio.hide(stand_in.objects[0], path, hidden)


def _copy(studio: Studio, survey: Survey, name: str, obj: Any, collection: Any) -> None:
    film = studio.film
    foot = film.foot_of(name)
    if name in film.risen and len(shape := survey.solids.triangles(obj)):
        foot[2] = shape[..., 2].min()
    puppet = copy_scenery(studio, survey, name, obj, foot.tolist(), collection)
    there = np.arange(len(film.frames)) < film.emptied.get(name, len(film.frames))
    risen = film.risen.get(name, 1.0) * there
    studio.resize(puppet, np.column_stack([risen > 0, risen > 0, risen]))


def copy_scenery(studio: Studio, survey: Survey, name: str, obj: Any, pivot: Any, collection: Any) -> Puppet:
    """A copy of a tagged object or a scattered thing, in its place. Its root stands at the pivot."""
    is_thing = isinstance(obj, Thing)
    parts = obj.parts() if is_thing else parts_in_take(survey, obj)
    actor = Actor(obj, parts, measure_at_rest(parts))
    puppet = studio.copy(actor, name, Matrix.Translation(pivot), collection)
    if is_thing:
        studio.replacements.companions[obj.stand.scatterer] += [puppet.root, *puppet.objects]
    else:
        studio.replace(actor, puppet)
        studio.scenery[obj] = actor, puppet
    playing = set()  # the channels that an action of the part's own controls
    for index, (part, copy) in enumerate(zip(parts, puppet.objects, strict=True)):
        _play_along(shape_keys_of(copy), shape_keys_of(part.obj))
        if not part.is_root and _has_action(part.obj):
            _play_along(copy, part.obj)
            playing |= {(index, path, 0) for path in PATHS}
    studio.copy_keyed_visibility(actor, puppet, playing)
    return puppet


def _has_action(block: Any) -> bool:
    return bool(block and block.animation_data and block.animation_data.action)


def _play_along(copy: Any, original: Any) -> None:
    """A mill's sails turn, and a tree sways, by the scene's timeline."""
    if _has_action(original):
        animation, own = copy.animation_data_create(), original.animation_data
        animation.action = own.action
        if HAS_SLOTS:
            animation.action_slot = own.action_slot
