"""Benchmark of how long Play, a click and an edit take on a large level.

    python run.py bench level [--quick]

The level has 36 rigs, and a landscape of 500,000 triangles with 2,000 trees, 300 rocks and 100,000 blades
of grass scattered on it. The rigs and props are third-party ones if RTS_PREVIEW_DATA has them, and
generated otherwise. Times are processor times.
"""

from argparse import Namespace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from benchmarks.support.add_on import play, run_and_exit
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from benchmarks.support.data import find_data
from benchmarks.support.models import KNIGHT_FILE, PROP_FILES
from rts_addon.bridge.picking.raycaster import Ray, Raycaster
from rts_addon.bridge.playback.game_preview import GamePreview
from rts_addon.ui.common import scene_summary
from rts_addon.ui.play import session
from tests import artist_level

KNIGHTS, CLICKS, EDITS = 36, 30, 5
HOUSE = "building_home_A_blue"
ROLES = {
    "building_lumbermill_blue": "STORE",
    "tree_single_A": "FACTORY",
    "rock_single_C": "OBSTACLE",
    HOUSE: "OBSTACLE",
}
FULL = {"quads": 500, "scattered": {"trees": 2000, "rocks": 300, "grass": 100_000}, "army": 10_000}
QUICK = {"quads": 100, "scattered": {"trees": 100, "rocks": 15, "grass": 5000}, "army": 400}

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


def open_level(data: Path | None, options: Namespace, roughness: float, army: int) -> None:
    _OPS.wm.read_homefile(use_empty=True)
    rigs = artist_level.knights(data, KNIGHTS)
    for obj in _CONTEXT.view_layer.objects:
        obj.select_set(obj in rigs)
    _OPS.rts.tag(role="UNIT")
    rigs[-1].rts.army.count = army
    terrain = artist_level.landscape(options.quads, roughness)
    artist_level.dress(data, terrain, **options.scattered)
    terrain.rts.role = "LANDSCAPE"
    objects: Any = bpy.data.objects
    for name, role in ROLES.items():
        objects[name].rts.role = role
    _CONTEXT.view_layer.update()


def right_click(preview: GamePreview, x: float, y: float) -> None:
    Raycaster(preview, Ray(Vector((x, y, 10)), Vector((0, 1, -1)).normalized())).order()


def change_separation(preview: GamePreview) -> None:
    _CONTEXT.scene.rts.movement.separation_strength += 0.1
    assert preview.take_in_edits()


def move_house_and_rescan() -> None:
    """The rescan is what the panels do when they draw an edited scene."""
    bpy.data.objects[HOUSE].location.x += 0.1
    _CONTEXT.view_layer.update()
    scene_summary.view(_CONTEXT)


def measure() -> list[str]:
    """The first Play comes before any panel has looked at the scene, so it has everything to do."""
    first = seconds_taken(play)
    _OPS.rts.stop()
    again = seconds_taken(play)
    preview = session.required_game().preview
    preview.selected[:KNIGHTS] = True
    points = np.random.default_rng(0).uniform(-20, 10, (CLICKS, 2))
    clicks = [seconds_taken(partial(right_click, preview, x, y)) for x, y in points]
    tuning = median(seconds_taken(partial(change_separation, preview)) for _ in range(EDITS))
    _OPS.rts.stop()
    rescan = median(seconds_taken(move_house_and_rescan) for _ in range(EDITS))
    short = clicks[0], median(clicks), tuning, rescan
    return [f"{first:.2f} s", f"{again:.2f} s", *(f"{1e3 * seconds:.0f} ms" for seconds in short)]


def report(data: Path | None, options: Namespace) -> None:
    rows = []
    for name, roughness, army in (
        ("Rolling", 0.0, 0),
        ("Speckled with steep cells", 0.15, 0),
        (f"With an army of {options.army:,}", 0.0, options.army),
    ):
        open_level(data, options, roughness, army)
        rows.append((name, *measure()))
    print_header(  # only now, since the importers print too
        f"A landscape of {2 * options.quads**2:,} triangles",
        ("Level", "First Play", "Again", "First click", "Click", "Tuning in play", "Panels after an edit"),
    )
    for row in rows:
        print_row(*row)


def main() -> None:
    options = BenchmarkParser(__doc__).parse(FULL, QUICK)
    run_and_exit([partial(report, find_data("rigs and props", [KNIGHT_FILE, *PROP_FILES]), options)])


if __name__ == "__main__":
    main()
