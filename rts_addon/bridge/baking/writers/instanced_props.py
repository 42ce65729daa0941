"""Writes the shots, chunks and stumps of armies as Geometry Nodes instances.

Each is kept as a few arcs, and not frame by frame, so that a hail of arrows adds little to the file.
"""

from dataclasses import dataclass

import numpy as np
from bpy.types import Collection, NodeSocket

from ....core.base.arrays import Floats, Ints
from ...armies.instancing import HEADING, PITCH, SIZE, model_group
from ...stage.node_builder import NodeBuilder
from ..sampling.lookup_table import (
    POSITION,
    LookupTable,
    add_instancer,
    add_scaled,
    clock,
    look_up,
    store,
    table,
)
from .context import BakeContext

CREEP = 1e-12  # a prop faces the way that it moves, so one that lies still moves this much in a frame


@dataclass(frozen=True, eq=False)
class BallisticArcs:
    """Parabolic pieces of the paths of many props, in arrays of shape [A, ...].

    At t frames after its first, a prop is at position + t * (velocity + t * bend).
    """

    id: Ints
    first: Ints  # frames since the bake's first
    last: Ints
    position: Floats
    velocity: Floats
    bend: Floats
    size: Floats


def resting_arcs(first: Ints, last: Ints, position: Floats, heading: Floats, size: Floats) -> BallisticArcs:
    """Returns arcs for props that lie still."""
    ahead = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(len(heading))])
    return BallisticArcs(np.arange(len(first)), first, last, position, CREEP * ahead, 0 * ahead, size)


def fit_flight_arcs(shot_samples: np.ndarray, frame: Ints, size: Floats, tolerance: float) -> BallisticArcs:
    """Fit parabolas to sampled shots, by halving each flight until every piece is within the tolerance."""
    position = shot_samples["position"]
    begins = np.diff(shot_samples["id"], prepend=-1) != 0
    while True:
        first, arc = np.flatnonzero(begins), np.cumsum(begins) - 1
        last = np.append(first[1:], len(begins)) - 1
        middle = (first + last + 1) // 2
        to_middle, to_last = (
            (position[to] - position[first]) / np.maximum(to - first, 1)[:, None] for to in (middle, last)
        )
        bend = (to_last - to_middle) / np.maximum(last - middle, 1)[:, None]
        velocity = to_middle - bend * (middle - first)[:, None]
        age = (np.arange(len(arc)) - first[arc])[:, None]
        error = np.abs(position[first[arc]] + age * (velocity[arc] + age * bend[arc]) - position).max(axis=1)
        off = (np.maximum.reduceat(error, first) > tolerance) & (last - first > 2)
        if not off.any():
            velocity += CREEP * shot_samples["direction"][first]
            ids = shot_samples["id"][first]
            return BallisticArcs(ids, frame[first], frame[last], position[first], velocity, bend, size[first])
        begins[middle[off]] = True


def add_arc_instancer(
    bake: BakeContext, name: str, model: Collection, arcs: BallisticArcs, collection: Collection
) -> None:
    """Create an object that instances `model` along the arcs.

    Each frame reads only the arcs from the oldest that shows to the newest.
    """
    order, frames = np.argsort(arcs.first, kind="stable"), np.arange(bake.frame_count)
    columns = {key: values[order] for key, values in vars(arcs).items()}
    oldest = np.searchsorted(np.maximum.accumulate(columns["last"]), frames)
    count = np.maximum(np.searchsorted(columns["first"], frames, side="right") - oldest, 0)
    tree = NodeBuilder(f"{name} Record (baked)", bake.mark)
    _build_playback(
        tree,
        LookupTable(tree, tree.group.name, columns, bake.mark),
        clock(tree, bake.frames[0], len(frames)),
    )
    groups = {"Record": tree.group, "Model": model_group(f"{name} Model (baked)", model, bake.mark)}
    windows = table(f"{name} (baked)", {"oldest": oldest, "count": count}, bake.mark)
    add_instancer(windows.name, windows, groups, collection, bake.mark)


def _build_playback(tree: NodeBuilder, record: LookupTable, time: NodeSocket) -> None:
    frame = tree.math("ROUND", time)
    oldest, count = (look_up(tree, tree.geometry, column, "INT", frame) for column in ("oldest", "count"))
    row = tree.math("ADD", oldest, tree.out("GeometryNodeInputIndex"))
    age, bend = tree.math("SUBTRACT", time, record.at("first", row)), record.at("bend", row)
    mean_velocity = add_scaled(tree, record.at("velocity", row), bend, age)
    x, y, z = tree.add("ShaderNodeSeparateXYZ", {0: add_scaled(tree, mean_velocity, bend, age)}).outputs
    level = tree.math("SQRT", tree.math("MULTIPLY_ADD", x, x, tree.math("MULTIPLY", y, y)))
    values = {
        POSITION: ("FLOAT_VECTOR", add_scaled(tree, record.at(POSITION, row), mean_velocity, age)),
        HEADING: ("FLOAT", tree.math("ARCTAN2", y, x)),
        PITCH: ("FLOAT", tree.math("ARCTAN2", tree.math("MULTIPLY", z, -1), level)),
        SIZE: ("FLOAT", record.at(SIZE, row)),
        "id": ("INT", record.at("id", row)),
    }
    points = store(tree, tree.out("GeometryNodePoints", {"Count": count}), values)
    gone = tree.math("LESS_THAN", record.at("last", row), frame)
    tree.finish(tree.out("GeometryNodeDeleteGeometry", {"Geometry": points, "Selection": gone}))
