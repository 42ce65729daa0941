"""Runs a bake from start to end, as a generator, so that it can be cancelled between any two steps."""

from collections.abc import Generator
from contextlib import closing
from typing import TypeVar

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.base.problem import Problem
from ...core.world import World
from ..armies import pose_cache
from ..checks.scene_check import NO_UNITS
from ..keyed.start import at_start
from ..scene.army_spawner import require_few_enough
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan, team_of
from ..stage.render_gate import is_rendering
from ..stage.stage import Mark
from ..takes.takes import current_take, new_take, note_format
from .baked_scene import DraftBake
from .estimate import BakeEstimate, BakeEstimator, as_instances, as_strips
from .followers import Followers
from .previous import exists
from .sampling.army_samples import ArmySamples
from .sampling.bake_samples import BakeSamples
from .sampling.number_samples import NumberSamples
from .scene_settings import SceneSettings
from .writers import cameras
from .writers.context import BakeContext
from .writers.keys import MOTION
from .writers.moved_scenery import move_scenery
from .writers.numbers import add_numbers
from .writers.props import PropWriter
from .writers.sites import add_changed_sites
from .writers.units import UnitWriter

T = TypeVar("T")

# Fractions of the progress bar.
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
        if not self._scan.scene_units:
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
        world, height = World(builder.scenario), builder.member_table.height
        number_samples = (
            NumberSamples(height, builder.member_table.spawned, viewer or scene.camera)
            if take and take.bake_numbers
            else None
        )
        with DraftBake(scene, take) as draft:
            armies = (yield from self._sample_armies(builder, world, draft.mark)) if instances else []
            fps = scene.render.fps / scene.render.fps_base
            samples = BakeSamples(world, height, armies, frames, fps, builder.scenario.orders)
            simulated = 1 - WRITING * len(samples.rigs) / len(height)
            yield from _rescaled(SAMPLING if armies else 0, simulated, samples.simulate(number_samples))

            bake = BakeContext(samples, scene, f"{name} Motion", draft.mark)
            units = UnitWriter(bake, scan, builder, draft.bake)
            yield from _rescaled(simulated, 1, units.write(strips))
            moving = _write_props_and_scenery(bake, scan, builder, draft)
            facing = (
                add_numbers(bake, number_samples.numbers, draft.bake)
                if number_samples and number_samples.numbers
                else None
            )
            cuts = cameras.add_cameras(bake, units, draft.bake) if with_cameras else {}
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
        self, builder: ScenarioBuilder, world: World, mark: Mark
    ) -> Generator[float, None, list[ArmySamples]]:
        """Cache the poses of each army, and return an empty record for each."""
        spawned = [
            (index, scene_unit) for index, scene_unit in enumerate(self._scan.scene_units) if scene_unit.army
        ]
        armies, each = [], SAMPLING / max(len(spawned), 1)
        for done, (index, scene_unit) in enumerate(spawned):
            name = builder.id_of(scene_unit.obj)
            rows = slice(*np.searchsorted(builder.member_table.scene_unit, (index, index + 1)).tolist())
            kind = world.units.type_of(rows.start)
            sampling = pose_cache.sampling(
                scene_unit, builder.clip_tables[name], kind, mark, len(spawned), to_render=True
            )
            poses = yield from _rescaled(done * each, (done + 1) * each, sampling)
            armies.append(ArmySamples(name, team_of(scene_unit.obj), rows, poses, self.plan.frames))
        return armies


def _write_props_and_scenery(
    bake: BakeContext, scan: SceneScan, builder: ScenarioBuilder, draft: DraftBake
) -> set[Object]:
    """Write shots, chunks, stumps, changed sites and moved scenery. Returns the scenery that moves."""
    placements = builder.placements()
    objects = {builder.id_of(obj): obj for obj in (*placements, *scan.entities_with_role("FACTORY"))}
    props = PropWriter(bake, scan, draft.bake)
    props.add_shots(builder.member_table)
    props.add_chunks(objects)
    PropWriter(bake, scan, draft.scenery).add_stumps(objects)
    add_changed_sites(bake, scan, objects, builder.keyed.objects, draft.scenery)
    return move_scenery(bake, scan, placements, draft.scenery)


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
