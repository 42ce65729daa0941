"""Benchmark of the play's overlay in a real window, during a battle of 5,000 against 5,000.

    python run.py bench overlay [--quick]

It starts the installed Blender, under `xvfb-run` if there is no display. The figure is the processor time
of the add-on's two draw callbacks in a frame, on the thread that runs them. The meshes are hidden, since
their drawing is no part of it. The rig is the Quaternius knight if RTS_PREVIEW_DATA has it.
"""

import math
import os
import subprocess
import tempfile
import time
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

import rts_addon
from benchmarks.support.add_on import exit_at_once, play
from benchmarks.support.battlefield import PEER_RIGS, Battlefield
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.data import find_data
from benchmarks.support.models import KNIGHT_FILE, knight
from rts_addon.core.base.clock import TICK_RATE
from rts_addon.ui import overlay
from rts_addon.ui.common.viewport import viewports
from rts_addon.ui.overlay import hud, world_pass
from rts_addon.ui.overlay.draw_handlers import DrawHandlers
from rts_addon.ui.play import session
from scripts.find_blender import SETTING, find_blender, has_display

ROOT = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT = 1280, 800
# By name: the eye's distance from the middle, and how far the view pans in each frame.
VIEWS = {"The front": (90, 0), "The whole field": (600, 0), "The front, panning": (90, 0.5)}
FULL = {"units": 10_000, "seconds": 20, "frames": 40}
QUICK = {"units": 400, "seconds": 10, "frames": 3}

_CONTEXT: Any = bpy.context


def measure(options: Namespace) -> Iterator[None]:
    """Yields whenever Blender has to draw."""
    rts_addon.register()
    overlay.unregister()
    (viewport,) = viewports(window := _CONTEXT.window_manager.windows[0])
    with _CONTEXT.temp_override(window=window, area=viewport.area, region=viewport.region):
        field = Battlefield(knight(find_data("rigs", [KNIGHT_FILE])), time.process_time)
        field.add_battle(options.units)
        preview = play()
    running, times = session.required_game(), list[float]()
    preview.advance(options.seconds * TICK_RATE)

    def timed(draw: Callable[..., None], context: bpy.types.Context) -> None:
        times.append(1e3 * seconds_taken(partial(draw, context, viewport, running), time.thread_time))

    DrawHandlers(POST_VIEW=partial(timed, world_pass.draw), POST_PIXEL=partial(timed, hud.draw)).add()
    space: Any = viewport.space
    space.show_object_viewport_mesh, space.clip_end = False, 5000
    space.region_3d.view_rotation = Euler((math.radians(50), 0, 0)).to_quaternion()
    print_header(f"The overlay of {options.units:,} units", ("View", "Selected", "World", "HUD", "Both"))
    for name, (space.region_3d.view_distance, pan) in VIEWS.items():
        for team in (-1, 0):
            preview.selected = preview.world.units.alive & (preview.world.units.team == team)
            times.clear()
            while len(times) < 2 * options.frames:
                space.region_3d.view_location.x = pan * (len(times) - options.frames) / 2
                yield
            passes = times[::2], times[1::2], np.add(times[::2], times[1::2])
            print_row(name, f"{preview.selected.sum():,}", *(f"{median(each):.2f} ms" for each in passes))
    print(f"\nBlender {bpy.app.version_string} plays {PEER_RIGS} rigs in {field.time_playback():.1f} ms.")


def run_in_window(options: Namespace) -> None:
    """Step through `measure` on a timer, and then end Blender."""
    steps, preferences = measure(options), _CONTEXT.preferences
    preferences.view.show_splash = preferences.filepaths.use_auto_save_temporary_files = False

    def advance() -> float:
        try:
            next(steps)
        except StopIteration:
            exit_at_once(0)
        except BaseException:
            traceback.print_exc()
            exit_at_once(1)
        return 0.01

    bpy.app.timers.register(advance, first_interval=0.5)


def main() -> None:
    options = BenchmarkParser(__doc__).parse(FULL, QUICK)
    if not (blender := find_blender()):
        print(f"This needs Blender 4.2 or later: put it on PATH or set {SETTING}.")
        exit_at_once(2)
    script = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from argparse import Namespace; "
    script += f"from benchmarks.overlay import run_in_window; run_in_window({options!r})"
    screen = [] if has_display() else ["xvfb-run", "-a", "-s", f"-screen 0 {WIDTH}x{HEIGHT}x24"]
    window = ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
    with tempfile.TemporaryDirectory() as profile:
        command = [*screen, blender, *window, "--python-exit-code", "1", "--python-expr", script]
        status = subprocess.call(command, env={**os.environ, "BLENDER_USER_RESOURCES": profile})
    exit_at_once(status)


if __name__ == "__main__":
    main()
