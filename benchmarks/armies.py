"""What a frame with armies of knights costs, beside Blender's own playback of 100 of them and its Boids.

    python -m benchmarks.armies [walk] [battle] [start] [memory] [--units N ...] [--processor-time]

It needs the `bpy` wheel, and RTS_PREVIEW_DATA. A frame is a tick, the scene's update and the depsgraph, at
the default settings and without drawing. The 100 rigs are in another scene, and take turns with the play.
"""

import argparse
import math
import time
from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import Any

import bpy
import numpy as np

from benchmarks.data import data_folder
from benchmarks.rigs import KNIGHT, KNIGHTS, add_on, copies, tagged
from rts_addon.bridge.armies.pose_cache import MEGABYTE, cache
from rts_addon.bridge.preview import Preview
from rts_addon.bridge.versions import assign_action
from rts_addon.core import Move
from rts_addon.core.clock import TICK_RATE
from rts_addon.ui import session

ROUNDS, FRAMES = 5, 20
ARMY = 10_000  # of the parts that have one size
FILES, GAP = 100, 60  # of each side in the battle, and the ground between them
BATTLE_ROUND = 10  # seconds
BOIDS_SECONDS = 20  # after which no further frame of theirs is timed
GROUND = 6000

_OPS: Any = bpy.ops
_CONTEXT: Any = bpy.context
Clock = Callable[[], float]


class Field:
    """A fresh file with one tagged knight on a plain, and a camera behind it."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.knight = tagged(data_folder(), KNIGHT)
        self._rigs = bpy.data.scenes.new("Rigs")
        for rig in copies(self.knight, self._rigs, range(KNIGHTS)):
            assign_action(rig, self.knight.rts.unit_type.wiring["walk"].action)
        _OPS.mesh.primitive_plane_add(size=GROUND)
        _OPS.rts.tag(role="LANDSCAPE")
        _OPS.object.camera_add(location=(0, 60, 70), rotation=(0.8, 0, math.pi))
        _CONTEXT.scene.camera = _CONTEXT.object
        cache.clear()

    def spawn(self, knight: Any, count: int) -> None:
        _OPS.object.select_all(action="DESELECT")
        knight.select_set(True)
        _OPS.rts.spawn(count=count)

    def march(self, count: int) -> None:
        self.spawn(self.knight, count)
        _OPS.rts.add_move(target=(0, -GROUND / 4))

    def line_up(self, count: int) -> None:
        """Two armies that attack-move through each other."""
        (foe,) = copies(self.knight, _CONTEXT.scene, range(1))
        foe.rts.team, foe.rotation_euler.z = "red", math.pi
        for knight, side in ((self.knight, 1), (foe, -1)):
            self.spawn(knight, count // 2)
            knight.rts.army.files = FILES
            knight.location.y = side * (GAP + 5 * count / 2 / FILES) / 2
            _OPS.rts.add_move(target=(0, -knight.location.y))
            _CONTEXT.scene.rts.takes[0].orders[-1].attack = True

    def milliseconds(self, deed: Callable[[], Any]) -> float:
        started = self._clock()
        deed()
        return (self._clock() - started) * 1e3

    def frames(self, count: int) -> list[float]:
        running = session.current
        assert running
        return [self.milliseconds(lambda: running.step(1)) for _ in range(count)]

    def playback(self) -> float:
        return mean([self.milliseconds(partial(self._rigs.frame_set, n)) for n in range(FRAMES + 3)][3:])

    def boids(self, count: int) -> float:
        """With Blender's own rules, which keep them apart and together, over as much ground as the army's."""
        _OPS.mesh.primitive_plane_add(size=4.2 * math.sqrt(count))
        system = _CONTEXT.object.modifiers.new("Boids", "PARTICLE_SYSTEM").particle_system
        settings = system.settings
        settings.count, settings.frame_end, settings.lifetime, settings.physics_type = count, 1, 999, "BOIDS"
        settings.boids.use_flight, settings.boids.use_land = False, True
        frames: list[float] = []
        while len(frames) < 3 or (len(frames) < FRAMES and sum(frames) < BOIDS_SECONDS * 1e3):
            frames.append(self.milliseconds(lambda: _CONTEXT.scene.frame_set(len(frames) + 1)))
        return mean(frames[2:])


def heading(*columns: str) -> None:
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def play() -> Preview:
    _OPS.rts.play()
    assert session.current
    return session.current.preview


def walk(options: Any) -> None:
    heading("Walking", "Frame", "Slowest", "Of the order", "100 rigs", "Ratio", "Boids")
    for count in options.units:
        field, frames, rigs = Field(options.clock), [], []
        field.march(count)
        preview = play()
        ordering = max(field.frames(TICK_RATE))
        for _ in range(ROUNDS):
            rigs.append(field.playback())
            frames += field.frames(FRAMES)
        assert preview.world.units.velocity.any(axis=1).mean() > 0.99 and preview.cast.rigs
        _OPS.rts.stop()
        times = (f"{value:.1f} ms" for value in (mean(frames), max(frames), ordering, mean(rigs)))
        ratio = f"{mean(frames) / mean(rigs):.2f}"
        print(f"| {count:,} | {' | '.join(times)} | {ratio} | {field.boids(count):.1f} ms |", flush=True)


def battle(options: Any) -> None:
    heading("Battle, until", "Alive", "Fighting", "Frame", "Slowest", "100 rigs", "Ratio")
    field = Field(options.clock)
    field.line_up(ARMY)
    world = play().world
    while world.time < options.seconds:
        rigs, frames = field.playback(), field.frames(BATTLE_ROUND * TICK_RATE)
        rigs = (rigs + field.playback()) / 2
        counts = f"{world.units.alive.sum():,} | {(world.units.fighting & world.units.alive).sum():,}"
        times = " | ".join(f"{value:.1f} ms" for value in (mean(frames), max(frames), rigs))
        print(f"| {world.time:.0f} s | {counts} | {times} | {mean(frames) / rigs:.2f} |", flush=True)
    _OPS.rts.stop()


def start(options: Any) -> None:
    heading("Units", "First Play", "Second Play", "Pose cache")
    for count in options.units:
        field, times = Field(options.clock), []
        field.march(count)
        for _ in range(2):
            times.append(f"{field.milliseconds(play) / 1e3:.2f} s")
            _OPS.rts.stop()
        print(f"| {count:,} | {' | '.join(times)} | {cache.nbytes / MEGABYTE:.1f} MB |", flush=True)


def memory(options: Any) -> None:
    """The battle, in which each side is sent across the field again every minute."""
    import resource  # which Windows lacks

    heading("Game time", "Alive", "Peak memory of the process")
    field = Field(options.clock)
    field.line_up(ARMY)
    field.knight.rts.unit_type.health *= 10  # or the last minutes would be those of an empty field
    preview = play()
    for minute in range(1, options.minutes + 1):
        field.frames(60 * TICK_RATE)
        units, peak = preview.world.units, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"| {minute} min | {units.alive.sum():,} | {peak:.0f} MB |", flush=True)
        for team, side in enumerate((-1, 1)):
            rows = np.flatnonzero(units.alive & (units.team == team)).tolist()
            preview.give(
                Move(tuple(units.ids[row] for row in rows), (0, side * (-1) ** minute * GAP), attack=True)
            )
    _OPS.rts.stop()


def main() -> None:
    parts = {"walk": walk, "battle": battle, "start": start, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "parts", nargs="*", help="all but memory, which wants a process of its own, if left out"
    )
    parser.add_argument(
        "--units", type=int, nargs="+", default=[1000, ARMY, 100_000], help="of walk and start"
    )
    parser.add_argument("--seconds", type=int, default=90, help="of the battle")
    parser.add_argument("--minutes", type=int, default=10, help="of memory")
    parser.add_argument(
        "--processor-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="in place of wall time, on a busy machine",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}. Use {', '.join(parts)}")
    with add_on():
        for name in options.parts or ("walk", "battle", "start"):
            parts[name](options)
            print()


if __name__ == "__main__":
    main()
