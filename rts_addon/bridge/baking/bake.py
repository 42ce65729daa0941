"""Runs a bake from start to end, as a generator, so that it can be cancelled between any two steps."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import TypeVar

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.base.clock import TICK_RATE
from ...core.base.problem import Problem
from ...core.world import World
from ..armies import pose_cache
from ..armies.roster import Roster
from ..checks.scene_check import NO_UNITS
from ..keyed.start import at_start
from ..props.building_models import BuildingModels
from ..props.instanced_props import projectile_of
from ..scene.army_spawner import require_few_enough
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan, team_of
from ..stage.render_gate import is_rendering
from ..stage.stage import Mark
from ..takes.takes import current_take, new_take, note_format
from .baked_scene import DraftBake
from .estimate import (
    BakeEstimate,
    BakeEstimator,
    as_instances,
    as_strips,
    counted_estimate,
    instanced_looks,
    require_small_records,
)
from .followers import Followers
from .previous import exists
from .sampling.army_samples import ArmySamples
from .sampling.bake_samples import BakeSamples
from .sampling.census import Census, Slots
from .sampling.number_samples import NumberSamples
from .scene_settings import SceneSettings
from .writers import cameras
from .writers.buildings import add_buildings
from .writers.context import BakeContext, body_of
from .writers.keys import MOTION
from .writers.moved_scenery import move_scenery
from .writers.numbers import add_numbers
from .writers.props import PropWriter
from .writers.sites import add_changed_sites
from .writers.units import UnitWriter

T = TypeVar("T")

# Fractions of the progress bar.
COUNTING = 0.2  # the units that come into play later
SAMPLING = 0.1  # the poses of armies
WRITING = 0.4  # the keys, if every unit is a real rig


class Bake:
    """One bake of a scene's current take.

    Creating it changes nothing, and raises a Problem at once if the bake would be past a limit.
    """

    def __init__(self, scene: Scene, view_layer: ViewLayer, seconds: float = 0) -> None:
        if not scene.is_editable:
            remedy = "Bake in the file that it comes from, or append the scene"
            raise Problem("Bake", f"the scene {scene.name} is linked from a library", remedy)
        if is_rendering():
            raise Problem("Bake", "a render is reading the scene", "Bake when it has ended")
        self.report: list[str] = []  # once it is done: what was kept of the last bake, and any warnings
        with at_start(scene, view_layer):
            self._scene, self._scan = scene, SceneScan.now(scene, view_layer)
        if not self._scan.units_and_models:
            raise NO_UNITS
        require_few_enough(self._scan)
        take = current_take(scene)
        self.plan: BakeEstimate = BakeEstimator(self._scan).plan(scene, take, seconds)

    def steps(self) -> Generator[float, None, None]:
        """Do the bake, and yield the fraction that is done.

        If it is closed or fails, the file is as it was. Otherwise it replaces the current take's last bake.
        """
        with at_start(self._scene, self._scan.view_layer):
            yield from self._steps()

    def _steps(self) -> Generator[float, None, None]:
        scene, scan, frames = self._scene, self._scan, self.plan.frames
        take, current = current_take(scene), _take_identity(scene)
        # An edit of the list of takes moves them in memory, so this one is not read after the first step.
        name, strips, instances = take.name if take else "Take", as_strips(take), as_instances(take)
        with_cameras = take and take.bake_cameras
        shown = take and take.baked_scene
        viewer = take and shown and SceneSettings(shown, take.scenery).has_own_camera() and shown.camera
        builder = ScenarioBuilder(scan, take)
        world, fps = World(builder.scenario), scene.render.fps / scene.render.fps_base
        roster = Roster(scan, builder, world.units)
        census = Census(builder.scenario, roster)
        counted = COUNTING if census.needs_a_play else 0
        yield from _rescaled(0, counted, census.count(world, math.ceil((frames - 1) * TICK_RATE / fps)))
        if census.won_at is not None:
            frames = min(frames, math.ceil(census.won_at * fps / TICK_RATE - 1e-4) + 1)
        looks = instanced_looks(census, instances, frames, fps)
        slots = Slots(census, world, looks)
        if counted:
            self.plan = counted_estimate(scan, census, slots, looks, frames, strips)
        number_samples = NumberSamples(slots, viewer or scene.camera) if take and take.bake_numbers else None
        with DraftBake(scene, take) as draft:
            posed = counted + SAMPLING * bool(looks)
            sampling = _sample_armies(census, slots, sorted(looks), (frames, fps), draft.mark)
            armies = yield from _rescaled(counted, posed, sampling)
            samples = BakeSamples(world, slots, armies, frames, fps, builder.scenario.orders)
            simulated = 1 - WRITING * len(samples.rigs) / max(len(slots.ids), 1)
            yield from _rescaled(posed, simulated, samples.simulate(number_samples))

            bake = BakeContext(samples, scan, f"{name} Motion", draft.mark)
            units = UnitWriter(bake, roster, draft.bake)
            yield from _rescaled(simulated, 1, units.write(strips))
            if strips:
                self.plan = self.plan.with_layer_keys(bake.layer_keys)
            moving = _write_props_and_scenery(bake, scan, builder, roster, draft)
            facing = (
                add_numbers(bake, number_samples.numbers, draft.bake)
                if number_samples and number_samples.numbers
                else None
            )
            cuts = cameras.add_cameras(bake, units, draft.bake) if with_cameras else {}
            _leave_out_unplayed(bake, scan)
            replaced = set(bake.replacements.substitutes)
            moving |= {
                part.obj for scene_unit in scan.scene_units for part in scene_unit.parts if not part.instanced
            }
            followers = Followers(scene, moving, replaced, set(filter(exists, draft.made)))
            units.add_targets(followers.followed)
            bake.key_visibility()
            bake.motion.include_children_of_hidden([*draft.bake.objects, *draft.scenery.objects], bake.frames)
            if _take_identity(scene) != current:
                raise Problem("Bake", "the takes were changed meanwhile", "Bake again")
            take = current_take(scene) or new_take(scene)
            events = samples.pose_markers.named(int(bake.frames[0]))
            self.report = draft.adopt(take, bake.replacements, followers, cuts, frames, events)
            self.report += [*units.warnings, *samples.pose_markers.warnings, *builder.keyed.notes]
            assert take.bake and take.baked_scene  # `adopt` has made them
            take.bake[MOTION] = bake.motion.name
            note_format(scene)
            if facing:
                facing.target = take.baked_scene.camera
            draft.stamp()


def _sample_armies(
    census: Census, slots: Slots, looks: list[int], length: tuple[int, float], mark: Mark
) -> Generator[float, None, list[ArmySamples]]:
    """Cache the poses of each instanced look, and return an empty record for each.

    `length` is the bake's frames and its frame rate.
    """
    roster, armies = census.roster, []
    members = [np.flatnonzero(slots.table.scene_unit == look).tolist() for look in looks]
    require_small_records(map(len, members), *length)
    for done, (look, own) in enumerate(zip(looks, members, strict=True)):
        scene_unit, (name, _, team) = roster.scene_units[look], roster.looks[look]
        sampling = pose_cache.sampling(
            scene_unit, roster.clip_tables[look], census.kinds[look], mark, len(looks), to_render=True
        )
        poses = yield from _rescaled(done / len(looks), (done + 1) / len(looks), sampling)
        name, rows = f"{name} ({team})" if team else name, slice(own[0], own[-1] + 1)
        armies.append(ArmySamples(name, team or team_of(scene_unit.obj), rows, poses, length[0]))
    return armies


def _leave_out_unplayed(bake: BakeContext, scan: SceneScan) -> None:
    """Keep out of the baked scene the models, the markers, and the units that come only after its end."""
    unplayed = [member for obj in scan.out_of_play for member in scan.hierarchy.members(obj)]
    unplayed += [part.obj for each in scan.scene_units for part in each.parts if not part.instanced]
    for obj in unplayed:
        bake.replacements.substitutes.setdefault(obj, [])


def _write_props_and_scenery(
    bake: BakeContext, scan: SceneScan, builder: ScenarioBuilder, roster: Roster, draft: DraftBake
) -> set[Object]:
    """Write shots, chunks, stumps, buildings, changed sites and moved scenery. Returns what moves."""
    placements = builder.placements()
    objects = {builder.id_of(obj): obj for obj in (*placements, *scan.entities_with_role("FACTORY"))}
    if bake.samples.sunk:
        sinkable = (*scan.entities_with_role("OBSTACLE"), *scan.with_role("BUILDING"))
        objects |= {builder.id_of(obj): obj for obj in sinkable}
    buildings = BuildingModels(scan, builder)
    add_buildings(bake, buildings, draft.scenery)
    props = PropWriter(bake, scan, draft.bake)
    props.add_shots(_shooters(bake, roster, buildings))
    props.add_chunks(objects)
    PropWriter(bake, scan, draft.scenery).add_stumps(objects)
    add_changed_sites(bake, scan, objects, builder.keyed.objects, draft.scenery)
    return move_scenery(bake, scan, placements, draft.scenery)


def _shooters(
    bake: BakeContext, roster: Roster, buildings: BuildingModels
) -> dict[int, tuple[Object | None, Object | None]]:
    """Return what `PropWriter.add_shots` needs to know of each slot that shoots."""
    found, looks = {}, bake.samples.slots.table.scene_unit
    for slot in np.unique(bake.samples.shots()["source"]).tolist():
        if scene_unit := roster.scene_units.get(looks[slot]):
            beside = None if roster.looks[looks[slot]].copies_for else body_of(scene_unit)
            found[slot] = projectile_of(scene_unit.obj), beside
        elif building := bake.samples.buildings.get(bake.samples.slots.ids[slot]):
            found[slot] = projectile_of(buildings.object_of(building.report)), None
    return found


def _rescaled(start: float, end: float, steps: Generator[float, None, T]) -> Generator[float, None, T]:
    """Map one stage's progress into the range from `start` to `end`, and return the stage's result."""
    with closing(steps):
        try:
            while True:
                yield start + (end - start) * next(steps)
        except StopIteration as done:
            return done.value


def _take_identity(scene: Scene) -> tuple[int, int]:
    return scene.rts.take_index, len(scene.rts.takes)
