"""How long Play, a click and an edit take on a large level.

    python -m benchmarks.level

It needs the `bpy` wheel, and RTS_PREVIEW_DATA. Times are processor times. The level has 36 knights,
and a landscape of 500,000 triangles with 2,000 trees, 300 rocks and 100,000 blades of grass scattered on it.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from benchmarks.data import data_folder
from benchmarks.rigs import add_on
from rts_addon.bridge.rays import Probe, Ray
from rts_addon.ui import authored, session
from tests import artist_level

KNIGHTS, ARMY, CLICKS = 36, 10_000, 30
LEVELS = {"Rolling": (0.0, 0), "Speckled with steep cells": (0.15, 0), "With an army of 10,000": (0.0, ARMY)}

_OPS: Any = bpy.ops
_CONTEXT: Any = bpy.context


def seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def tag(objects: list[Any], role: str) -> None:
    for obj in _CONTEXT.view_layer.objects:
        obj.select_set(obj in objects)
    _OPS.rts.tag(role=role)


def build(data: Path, roughness: float, army: int) -> None:
    _OPS.wm.read_homefile(use_empty=True)
    objects: Any = bpy.data.objects
    tag(rigs := artist_level.knights(data, KNIGHTS), "UNIT")
    rigs[-1].rts.army.count = army
    artist_level.dress(data, terrain := artist_level.landscape(roughness=roughness))
    terrain.rts.role, objects["building_lumbermill_blue"].rts.role = "LANDSCAPE", "STORE"
    for name, role in (
        ("tree_single_A", "FACTORY"),
        ("rock_single_C", "OBSTACLE"),
        ("building_home_A_blue", "OBSTACLE"),
    ):
        objects[name].rts.role = role
    _CONTEXT.view_layer.update()


def click(place: Any) -> None:
    assert session.current
    Probe(session.current.preview, Ray(Vector((*place, 10)), Vector((0, 1, -1)).normalized())).order()


def tune() -> None:
    _CONTEXT.scene.rts.movement.separation_strength += 0.1
    assert session.current and session.current.preview.take_in_edits()


def look_again() -> None:
    bpy.data.objects["building_home_A_blue"].location.x += 0.1
    _CONTEXT.view_layer.update()
    authored.view(_CONTEXT)


def measure() -> list[str]:
    """The first Play comes before any panel has looked at the scene, so it has everything to do."""
    first = seconds(_OPS.rts.play)
    _OPS.rts.stop()
    again = seconds(_OPS.rts.play)
    assert session.current
    session.current.preview.selected[:KNIGHTS] = True
    places = np.random.default_rng(0).uniform(-20, 10, (CLICKS, 2))
    clicks = [seconds(lambda place=place: click(place)) for place in places]  # type: ignore[misc]
    edit = median(seconds(tune) for _ in range(5))
    _OPS.rts.stop()
    panel = median(seconds(look_again) for _ in range(5))
    return [
        f"{first:.2f} s",
        f"{again:.2f} s",
        *(f"{1e3 * t:.0f} ms" for t in (clicks[0], median(clicks), edit, panel)),
    ]


def main() -> None:
    rows = ["| Level | First Play | Again | First click | Click | Tuning in play | Panels after an edit |"]
    with add_on():
        for name, settings in LEVELS.items():
            build(data_folder(), *settings)
            rows.append(f"| {name} | {' | '.join(measure())} |")
        print(*rows, sep="\n")


if __name__ == "__main__":
    main()
