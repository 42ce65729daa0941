"""Benchmark of a frame with large armies, beside Blender's own playback of 100 rigs and its Boids.

    python run.py bench armies [--quick] [walk] [battle] [start] [memory] [--units N ...] [--battle-units N]
                               [--seconds S] [--minutes M] [--processor-time]

A frame is a tick, the scene's update and the depsgraph, at the default settings and without drawing. The
100 rigs take turns with the play. `memory` runs only when it is named, since it needs a process of its own.
The rig is the Quaternius knight if RTS_PREVIEW_DATA has it, and a generated soldier otherwise.
"""

import time
from argparse import Namespace
from functools import partial
from statistics import mean
from typing import Any

import bpy
import numpy as np

from benchmarks.support.add_on import play, run_and_exit
from benchmarks.support.battlefield import GAP, PEER_RIGS, ROUND_FRAMES, Battlefield
from benchmarks.support.command import BenchmarkParser, at_least, peak_megabytes, print_header, print_row
from benchmarks.support.data import find_data
from benchmarks.support.models import KNIGHT_FILE, RigSource, knight
from rts_addon.bridge.armies.pose_cache import MEGABYTE, cache
from rts_addon.core import Move
from rts_addon.core.base.clock import TICK_RATE

BATTLE_ROUND = 10  # seconds for each row of the battle's table
PEER = f"{PEER_RIGS} rigs"
FULL = {"units": [1000, 10_000, 100_000], "rounds": 5, "battle_units": 10_000, "seconds": 90, "minutes": 10}
QUICK = {"units": [400], "rounds": 1, "battle_units": 400, "seconds": 10, "minutes": 1}

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators


def report_walk(source: RigSource, options: Namespace) -> None:
    print_header("Walking", ("Units", "Frame", "Slowest", "Of the order", PEER, "Ratio", "Boids"))
    for count in options.units:
        field, frames, peer = Battlefield(source, options.clock), [], []
        field.add_march(count)
        preview = play()
        ordering = max(field.time_frames(TICK_RATE))
        for _ in range(options.rounds):
            peer.append(field.time_playback())
            frames += field.time_frames(ROUND_FRAMES)
        assert preview.world.units.velocity.any(axis=1).mean() > 0.99 and preview.proxies.rigs
        _OPS.rts.stop()
        times = (f"{value:.1f} ms" for value in (mean(frames), max(frames), ordering, mean(peer)))
        print_row(
            f"{count:,}", *times, f"{mean(frames) / mean(peer):.2f}", f"{field.time_boids(count):.1f} ms"
        )


def report_battle(source: RigSource, options: Namespace) -> None:
    columns = "Until", "Alive", "Fighting", "Frame", "Slowest", PEER, "Ratio"
    print_header(f"A battle of {options.battle_units:,}", columns)
    field = Battlefield(source, options.clock)
    field.add_battle(options.battle_units)
    world = play().world
    while world.time < options.seconds:
        peer_before = field.time_playback()
        frames = field.time_frames(BATTLE_ROUND * TICK_RATE)
        peer = (peer_before + field.time_playback()) / 2
        counts = f"{world.units.alive.sum():,}", f"{(world.units.fighting & world.units.alive).sum():,}"
        times = (f"{value:.1f} ms" for value in (mean(frames), max(frames), peer))
        print_row(f"{world.time:.0f} s", *counts, *times, f"{mean(frames) / peer:.2f}")
    _OPS.rts.stop()


def report_start(source: RigSource, options: Namespace) -> None:
    print_header("Starting", ("Units", "First Play", "Second Play", "Pose cache"))
    for count in options.units:
        field, times = Battlefield(source, options.clock), []
        field.add_march(count)
        for _ in range(2):
            times.append(f"{field.milliseconds(play) / 1e3:.2f} s")
            _OPS.rts.stop()
        print_row(f"{count:,}", *times, f"{cache.nbytes / MEGABYTE:.1f} MB")


def report_memory(source: RigSource, options: Namespace) -> None:
    """Play the battle, and send each side across the field again every minute."""
    print_header(
        f"A long battle of {options.battle_units:,}", ("Until", "Alive", "Peak memory of the process")
    )
    field = Battlefield(source, options.clock)
    field.add_battle(options.battle_units)
    field.knight.rts.unit_type.health *= 10  # or the last minutes would be those of an empty field
    preview = play()
    for minute in range(1, options.minutes + 1):
        field.time_frames(60 * TICK_RATE)
        units = preview.world.units
        print_row(f"{minute} min", f"{units.alive.sum():,}", f"{peak_megabytes():.0f} MB")
        for team, side in enumerate((-1, 1)):
            ids = tuple(units.ids[row] for row in np.flatnonzero(units.alive & (units.team == team)).tolist())
            preview.give(Move(ids, (0, side * (-1) ** minute * GAP), attack=True))
    _OPS.rts.stop()


PARTS = {"walk": report_walk, "battle": report_battle, "start": report_start, "memory": report_memory}


def main() -> None:
    parser = BenchmarkParser(__doc__, PARTS)
    parser.add_argument("--units", type=at_least(2), nargs="+", help="for walk and start")
    parser.add_argument("--battle-units", type=at_least(2), help="for battle and memory")
    parser.add_argument("--seconds", type=at_least(1), help="for battle")
    parser.add_argument("--minutes", type=at_least(1), help="for memory")
    parser.add_argument(
        "--processor-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="in place of wall time, on a busy machine",
    )
    options = parser.parse(FULL, QUICK)
    source = knight(find_data("rigs", [KNIGHT_FILE]))
    run_and_exit(
        partial(PARTS[name], source, options) for name in options.parts or ("walk", "battle", "start")
    )


if __name__ == "__main__":
    main()
