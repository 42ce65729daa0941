"""Benchmark of how the cost of giving orders and of baking again grows with the size of the job.

    python run.py bench authoring [--quick]

Each job is done at two sizes, one ten times the other, on a level of boxes. Times are processor times, and
each is the least of three runs.
"""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from benchmarks.support.add_on import play, run_and_exit
from benchmarks.support.command import BenchmarkParser, print_header, print_row, seconds_taken
from rts_addon.core import Move

FEW = 5  # units where the orders are many, and orders where the units are
GROWTH, FILES, SPACING = 10, 60, 4
FULL = {"orders": 100, "units": 100, "trees": 300, "runs": 3}
QUICK = {"orders": 5, "units": 10, "trees": 20, "runs": 1}

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators
_CONTEXT: Any = bpy.context


def add_boxes(role: str, count: int, y: float) -> list[Any]:
    _OPS.mesh.primitive_cube_add(size=1, location=(0, y, 0.5))
    _OPS.rts.tag(role=role)
    boxes = [_CONTEXT.object]
    for index in range(1, count):
        boxes.append(box := boxes[0].copy())
        box.location.xy = index % FILES * SPACING, y + index // FILES * SPACING
        _CONTEXT.collection.objects.link(box)
    return boxes


def open_level(units: int, trees: int = 1) -> str:
    """Start a file with these units selected. Return the name of a tree."""
    _OPS.wm.read_homefile(use_empty=True)
    _OPS.mesh.primitive_plane_add(size=600)
    _OPS.rts.tag(role="LANDSCAPE")
    tree = add_boxes("FACTORY", trees, 10)[0]
    for box in add_boxes("UNIT", units, -100):
        box.select_set(True)
    _CONTEXT.view_layer.update()
    return str(tree.name)


def add_moves(orders: int, units: int) -> float:
    open_level(units)
    started = time.process_time()
    for index in range(orders):
        _OPS.rts.add_move(target=(index % 50, 0), time=index / 10)
    return time.process_time() - started


def give_moves(orders: int, units: int, with_undo: bool = True) -> float:
    """Time the orders of a paused play, with their recording."""
    open_level(units)
    preview, seconds = play(), 0.0
    preview.take_in_edits()
    if not with_undo:
        preview.recorder.push_undo = lambda _name: None
    for index in range(orders):
        seconds += seconds_taken(partial(preview.give, Move(tuple(preview.world.units.ids), (index % 50, 0))))
    _OPS.rts.stop()
    return seconds


def bake_again(trees: int) -> float:
    _OPS.rts.add_order(kind="TARGET", target=open_level(FEW, trees))
    _OPS.rts.bake(seconds=1)
    return seconds_taken(partial(_OPS.rts.bake, seconds=1))


def report(options: Namespace) -> None:
    jobs: list[tuple[str, int, Callable[[int], float]]] = [
        ("Add Move, by orders", options.orders, lambda size: add_moves(size, FEW)),
        ("Add Move, by units", options.units, lambda size: add_moves(FEW, size)),
        ("Orders in play, by orders", options.orders, lambda size: give_moves(size, FEW)),
        ("The same without undo steps", options.orders, lambda size: give_moves(size, FEW, False)),
        ("Orders in play, by units", options.units, lambda size: give_moves(FEW, size)),
        ("Baking again, by trees", options.trees, bake_again),
    ]
    rows = []
    for name, size, job in jobs:
        small, large = (min(job(count) for _ in range(options.runs)) for count in (size, GROWTH * size))
        rows.append((name, size, f"{small:.3f} s", f"{large:.3f} s", f"{large / small:.1f}"))
    print_header("Growth", ("Job", "Size", "Time", f"At {GROWTH} times the size", "Ratio"))
    for row in rows:  # only now, since the operators print too
        print_row(*row)


def main() -> None:
    run_and_exit([partial(report, BenchmarkParser(__doc__).parse(FULL, QUICK))])


if __name__ == "__main__":
    main()
