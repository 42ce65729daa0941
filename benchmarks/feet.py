"""Benchmark of foot IK: how each rig's feet meet level ground, a slope and stairs, and how they drag.

    python run.py bench feet [--quick] [on] [off]

The parts have foot IK on and off. It uses third-party rigs if RTS_PREVIEW_DATA has them, and a generated
soldier otherwise. What foot IK costs is measured by `rigs`.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import bpy
import numpy as np

from benchmarks.support.add_on import play, run_and_exit
from benchmarks.support.command import BenchmarkParser, print_header, print_row
from benchmarks.support.data import find_data
from benchmarks.support.foot_contact import drag, gap, split_feet
from benchmarks.support.models import RigSource
from benchmarks.support.vertex_tracks import vertex_tracks

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


class Build(NamedTuple):
    """What a rig stands for. The ground is scaled to it."""

    legs: int
    metres: float  # its height
    speed: float  # of its walk, in metres a second


BUILDS = {
    "rigs/quaternius_man.fbx": Build(2, 1.8, 1.2),
    "rigs/quaternius_knight.fbx": Build(2, 1.8, 1.1),
    "rigs/quaternius_knight.blend": Build(2, 1.8, 1.1),
    "rigs/kaykit_barbarian.glb": Build(2, 1.8, 0.6),
    "rigs/kenney_character/character.glb": Build(2, 1.8, 1.2),
    "rigs/mesh2motion_kaiju.glb": Build(2, 2.1, 0.6),
    "rigs/quaternius_wolf.fbx": Build(4, 0.9, 0.8),
    "rigs/khronos_fox.glb": Build(4, 0.8, 0.9),
    "rigs/quaternius_horse.fbx": Build(4, 2.1, 1.3),
}
SOLDIER = Build(2, 1.9, 1.3)

# The corners of each ground, in metres ahead of the start and above it.
RUN_UP, TREAD, RISER, STAIR_COUNT = 2, 0.4, 0.17, 50
FLAT = np.array([(-20, 0), (30, 0)])
SLOPE = np.array([(-20, 0), (RUN_UP, 0), (RUN_UP + 20, 20 * math.tan(math.radians(25)))])
STAIRS = np.array(
    [(-20, 0), *((RUN_UP + TREAD * (n // 2), RISER * ((n + 1) // 2)) for n in range(2 * STAIR_COUNT))]
)
WALK_TO, TURN_TO = 18 + 0j, -1.5 + 0.05j
MOST_GAP, MOST_GAP_ON_STAIRS, MOST_DRAG = 0.015, 0.03, 0.05


class Course:
    """A new file with one unit, which walks over one ground after another."""

    def __init__(self, source: RigSource, build: Build, has_ik: bool) -> None:
        self._top, self._build = source.open_as_unit(), build
        self._top.rts.unit_type.foot_ik = has_ik
        preview = play()
        self._start = preview.render_state.position[0].copy()
        self._metre = float(preview.proxies.height[0]) / build.metres
        self._ahead = np.exp(1j * preview.render_state.heading[0])
        _OPS.rts.stop()
        self._ground = bpy.data.objects.new("Ground", bpy.data.meshes.new("Ground"))
        _CONTEXT.scene.collection.objects.link(self._ground)
        self._lay(FLAT)
        self._select(self._ground)
        _OPS.rts.tag(role="LANDSCAPE")

    def walk(self, corners: np.ndarray) -> tuple[float, float]:
        """Return the gap and the drag of three seconds, from when all feet are past the run-up."""
        start = 1.5 + (RUN_UP + 1.5) / self._build.speed
        return self._measure(corners, WALK_TO, start, start + 3)

    def turn_round(self) -> float:
        """Return the drag of starting, turning round, walking a few steps and stopping."""
        return self._measure(FLAT, TURN_TO, 0, 6)[1]

    def _measure(self, corners: np.ndarray, target: complex, start: float, end: float) -> tuple[float, float]:
        scene, build = _CONTEXT.scene, self._build
        self._lay(corners)
        for take in scene.rts.takes:
            take.orders.clear()
        self._select(self._top)
        goal = self._in_plan(target)
        _OPS.rts.add_move(time=0.5, target=(goal.real, goal.imag), speed=build.speed * self._metre)
        _OPS.rts.bake(seconds=end)
        root = next(obj for obj in scene.objects if obj.get("rts_unit") == self._top.name)
        first, fps = scene.frame_start, scene.render.fps
        standing, tracks = (
            self._in_metres(vertex_tracks(scene, root, frames))
            for frames in (range(first, first + 1), range(first + int(start * fps), first + int(end * fps)))
        )
        _OPS.rts.remove_bake()
        feet = split_feet(standing[0], build.legs)
        clearance = (tracks[..., 2] - np.interp(tracks[..., 0], *corners.T)) / build.metres
        low = np.concatenate(feet)
        return gap(clearance, feet), drag(tracks[:, low] / build.metres, clearance[:, low])

    def _lay(self, corners: np.ndarray) -> None:
        places = [(self._in_plan(complex(x, y)), z) for x, z in corners for y in (-8, 8)]
        points = [(each.real, each.imag, self._start[2] + z * self._metre) for each, z in places]
        mesh: Any = self._ground.data
        mesh.clear_geometry()
        mesh.from_pydata(points, [], [(n, n + 2, n + 3, n + 1) for n in range(0, len(points) - 2, 2)])

    def _in_plan(self, metres: complex) -> complex:
        return complex(complex(*self._start[:2]) + metres * self._ahead * self._metre)

    def _in_metres(self, points: np.ndarray) -> np.ndarray:
        """Return points of the world from the start, with +X ahead."""
        points = (points - self._start) / self._metre
        plan = points[..., :2] @ (1, 1j) / self._ahead
        return np.stack([plan.real, plan.imag, points[..., 2]], axis=-1)

    @staticmethod
    def _select(chosen: bpy.types.Object) -> None:
        _CONTEXT.view_layer.update()
        for obj in _CONTEXT.view_layer.objects:
            obj.select_set(obj == chosen)
        _CONTEXT.view_layer.objects.active = chosen


def report(rigs: list[tuple[RigSource, Build]], has_ik: bool) -> None:
    columns = "Rig", "Gap: flat", "Slope", "Stairs", "Drag: walk", "Turn"
    print_header(f"Foot IK {'on' if has_ik else 'off'}, in heights of the rig", columns)
    for source, build in rigs:
        course = Course(source, build, has_ik)
        (flat, walk), (slope, _), (stairs, _) = map(course.walk, (FLAT, SLOPE, STAIRS))
        print_row(source.name, *(f"{each:.3f}" for each in (flat, slope, stairs, walk, course.turn_round())))
    print_row("Target", MOST_GAP, MOST_GAP, MOST_GAP_ON_STAIRS, MOST_DRAG, MOST_DRAG)


def main() -> None:
    parts = {"on": True, "off": False}
    options = BenchmarkParser(__doc__, parts).parse(full={"rig_limit": None}, quick={"rig_limit": 1})
    data = find_data("rigs", BUILDS)
    rigs = [(RigSource(data / "data" / file), build) for file, build in BUILDS.items()] if data else []
    rigs = rigs[: options.rig_limit] or [(RigSource(), SOLDIER)]
    run_and_exit(partial(report, rigs, parts[name]) for name in options.parts or parts)


if __name__ == "__main__":
    main()
