"""Builds the scene of the army benchmarks: spawned armies on a plain, and the peers to time beside them."""

import math
from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import Any

import bpy

from benchmarks.support.add_on import play_frame
from benchmarks.support.command import Clock, seconds_taken
from benchmarks.support.models import RigSource, copy_on_grid
from rts_addon.bridge.armies.pose_cache import cache
from rts_addon.bridge.blender.versions import assign_action

PEER_RIGS = 100
ROUND_FRAMES, WARM_UP_FRAMES = 20, 3
FILES, GAP = 100, 60  # of each side in a battle, and the ground between the sides
BOIDS_SECONDS = 20  # after which no further frame of theirs is timed
GROUND = 6000

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


class Battlefield:
    """A new file with one tagged rig on a plain and a camera behind it, and a stopwatch for its frames.

    A second scene holds PEER_RIGS copies of the rig, which Blender itself animates.
    """

    def __init__(self, source: RigSource, clock: Clock) -> None:
        self._clock = clock
        self.knight = source.open_as_unit()
        self._peer_scene = bpy.data.scenes.new("Rigs")
        for rig in copy_on_grid(self.knight, self._peer_scene, range(PEER_RIGS)):
            assign_action(rig, self.knight.rts.unit_type.wiring["walk"].action)
        _OPS.mesh.primitive_plane_add(size=GROUND)
        _OPS.rts.tag(role="LANDSCAPE")
        _OPS.object.camera_add(location=(0, 60, 70), rotation=(0.8, 0, math.pi))
        _CONTEXT.scene.camera = _CONTEXT.object
        cache.clear()

    def add_march(self, count: int) -> None:
        """One army, which walks away from the camera."""
        _spawn(self.knight, count)
        _OPS.rts.add_move(target=(0, -GROUND / 4))

    def add_battle(self, count: int) -> None:
        """Two armies that attack-move through each other."""
        (enemy,) = copy_on_grid(self.knight, _CONTEXT.scene, range(1))
        enemy.rts.team, enemy.rotation_euler.z = "red", math.pi
        for knight, side in ((self.knight, 1), (enemy, -1)):
            _spawn(knight, count // 2)
            knight.rts.army.files = FILES
            knight.location.y = side * (GAP + 5 * count / 2 / FILES) / 2
            _OPS.rts.add_move(target=(0, -knight.location.y))
            _CONTEXT.scene.rts.takes[0].orders[-1].attack = True

    def milliseconds(self, work: Callable[[], object]) -> float:
        return 1e3 * seconds_taken(work, self._clock)

    def time_frames(self, count: int) -> list[float]:
        """The milliseconds of each of the next frames of the running play."""
        return [self.milliseconds(play_frame) for _ in range(count)]

    def time_playback(self) -> float:
        """The mean milliseconds of a frame of Blender's own playback of the peer rigs."""
        numbers = range(WARM_UP_FRAMES + ROUND_FRAMES)
        times = [self.milliseconds(partial(self._peer_scene.frame_set, number)) for number in numbers]
        return mean(times[WARM_UP_FRAMES:])

    def time_boids(self, count: int) -> float:
        """The same for Blender's Boids, with their default rules, over as much ground as an army takes."""
        _OPS.mesh.primitive_plane_add(size=4.2 * math.sqrt(count))
        settings = _CONTEXT.object.modifiers.new("Boids", "PARTICLE_SYSTEM").particle_system.settings
        settings.count, settings.frame_end, settings.lifetime, settings.physics_type = count, 1, 999, "BOIDS"
        settings.boids.use_flight, settings.boids.use_land = False, True
        times: list[float] = []
        while len(times) < 3 or (len(times) < ROUND_FRAMES and sum(times) < BOIDS_SECONDS * 1e3):
            times.append(self.milliseconds(partial(_CONTEXT.scene.frame_set, len(times) + 1)))
        return mean(times[2:])


def _spawn(knight: bpy.types.Object, count: int) -> None:
    _OPS.object.select_all(action="DESELECT")
    knight.select_set(True)
    _OPS.rts.spawn(count=count)
