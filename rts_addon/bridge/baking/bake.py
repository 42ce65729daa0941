"""A bake, from the scene to its end, in steps between which it can be given up."""

import math
from collections.abc import Generator
from typing import Any

import numpy as np

from ...core.problem import Problem
from ...core.world import World
from ..baked_scene import Draft
from ..problems import NO_UNITS
from ..reader import Reader
from ..survey import Survey
from ..takes import current_take, new_take
from . import cameras, things
from .film import Film
from .keys import MOTION
from .numbers import add_numbers
from .studio import Studio
from .units import Units

MOST_UNIT_FRAMES = 2_000_000
SLOWEST_RATE = 24  # frames a second, for that limit: fewer frames still need every tick
LAST_FRAME = 1_048_574  # of any scene
SHOOTING = 0.6  # its share of the work


def bake(scene: Any, view_layer: Any, seconds: float) -> Generator[float, None, int]:
    """Yields the share that is done, and returns the frame count. 0 seconds mean the whole take.

    If it is closed or fails, the file is as it was. Otherwise it replaces the current take's last bake.
    """
    survey = Survey.now(scene, view_layer)
    if not survey.actors:
        raise NO_UNITS
    take, current = current_take(scene), _which_take(scene)
    name, as_strips = (take.name, take.bake_poses == "STRIPS") if take else ("Take", True)
    with_numbers, with_cameras = (take.bake_numbers, take.bake_cameras) if take else (False, False)
    reader, fps = Reader(survey, take), scene.render.fps / scene.render.fps_base
    objects = {reader.id_of(obj): obj for obj in survey.with_role("FACTORY")}
    frames = _frame_count(survey, seconds or reader.scenario.duration, fps)
    film = Film(World(reader.scenario), np.array([a.size.height for a in survey.actors]), frames, fps)
    for share in film.shoot():
        yield SHOOTING * share

    with Draft(scene, current_take(scene), name) as draft:
        studio = Studio(film, scene.frame_start, f"{name} Motion", draft.mark)
        units = Units(studio, draft.bake, as_strips)
        for row, actor in enumerate(survey.actors):
            units.add(row, actor, reader.repertoires[reader.id_of(actor.obj)])
            yield SHOOTING + (1 - SHOOTING) * row / len(survey.actors)
        things.add_shots_and_chunks(studio, survey, objects, draft.bake)
        things.change_scenery(studio, survey, objects, draft.scenery)
        facing = add_numbers(studio, draft.bake) if with_numbers and film.numbers else None
        cuts = cameras.add_cameras(studio, units.puppets, draft.bake) if with_cameras else {}
        studio.motion.include_the_unseen([*draft.bake.objects, *draft.scenery.objects], studio.frames)
        draft.bake[MOTION] = studio.motion.name
        if _which_take(scene) != current:
            raise Problem("Bake", "the takes were changed meanwhile", "Bake again")
        shown = draft.adopt(current_take(scene) or new_take(scene), survey, studio.stand_ins, frames)
    cameras.add_markers(shown, cuts)
    if facing:
        facing.target = shown.camera
    return frames


def _which_take(scene: Any) -> tuple[int, int]:
    return scene.rts.take_index, len(scene.rts.takes)


def _frame_count(survey: Survey, seconds: float, fps: float) -> int:
    units = len(survey.actors)
    most = min(
        MOST_UNIT_FRAMES / units / max(fps, SLOWEST_RATE), (LAST_FRAME - survey.scene.frame_start) / fps
    )
    if seconds > most:
        fault = f"{seconds:.0f} seconds of {units} unit{'s' * (units > 1)} are too long"
        raise Problem("Bake", fault, f"Bake at most {math.floor(most)} seconds")
    return max(math.ceil(seconds * fps - 1e-4), 1) + 1
