"""Reads a Caravan's route, as a polyline, from a curve object or a mesh of edges."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Spline
from mathutils.geometry import interpolate_bezier

from ...core.base.arrays import Floats
from ...core.base.schema import Place
from ..blender.meshes import placement, transformed, vertices

ROUTE_TYPES = ("CURVE", "CURVES", "MESH")


def route_of(obj: Object, depsgraph: Depsgraph) -> tuple[Place, ...] | None:
    """The object's longest polyline in world space, or None if that has no length. A cyclic one is closed."""
    evaluated = obj.evaluated_get(depsgraph)
    lines = [transformed(line, placement(obj)) for line in _polylines(evaluated, depsgraph)]
    if not lines:
        return None
    line = max(lines, key=lambda points: np.hypot(*np.diff(points[:, :2], axis=0).T).sum()).round(4)
    line = line[np.append(True, np.diff(line[:, :2], axis=0).any(axis=1))]
    return tuple(map(tuple, line.tolist())) if len(line) > 1 else None


def _polylines(evaluated: Object, depsgraph: Depsgraph) -> list[Floats]:
    if evaluated.type == "CURVES":
        curves = [[point.position for point in curve.points] for curve in evaluated.data.curves]
        return [np.array(points) for points in curves if points]
    if evaluated.type not in ROUTE_TYPES:
        return []
    mesh = evaluated.to_mesh()
    lines = _edge_chains(mesh) if mesh and not mesh.polygons else []
    evaluated.to_mesh_clear()
    if not lines and evaluated.type == "CURVE":  # bevelled or filled, so its mesh is not its line
        splines = evaluated.to_curve(depsgraph, apply_modifiers=True).splines
        lines = [_sample_spline(spline) for spline in splines if spline.point_count_u > 1]
        evaluated.to_curve_clear()
    return lines


def _edge_chains(mesh: Mesh) -> list[Floats]:
    """Chain a mesh's edges into polylines. Pieces whose ends touch, as an Array modifier's do, are joined."""
    points = vertices(mesh).astype(float)
    first: dict[tuple[float, ...], int] = {}
    welded = [first.setdefault(tuple(point), index) for index, point in enumerate(points.round(4).tolist())]
    neighbours = defaultdict(list)
    for start, end in ([welded[index] for index in edge.vertices] for edge in mesh.edges):
        if start != end:
            neighbours[start].append(end)
            neighbours[end].append(start)
    chains = []
    for start in sorted(neighbours, key=lambda index: (len(neighbours[index]) % 2 == 0, index)):
        chain = [start]
        while choices := neighbours[chain[-1]]:
            step = min(choices, key=lambda index: (index < chain[-1], index))  # the way that it was drawn
            choices.remove(step)
            neighbours[step].remove(chain[-1])
            chain.append(step)
        if len(chain) > 1:
            chains.append(points[chain])
    return chains


def _sample_spline(spline: Spline) -> Floats:
    """A Bezier, NURBS or poly spline as a polyline, at the spline's own resolution."""
    cyclic, steps = spline.use_cyclic_u, spline.resolution_u
    if spline.type == "BEZIER":
        knots = list(spline.bezier_points)
        if cyclic:
            knots.append(knots[0])
        pieces = (
            interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, steps + 1)[:-1]
            for a, b in pairwise(knots)
        )
        return np.array([*(point for piece in pieces for point in piece), knots[-1].co])
    points = np.array([point.co for point in spline.points])
    line = _sample_nurbs(points, spline) if spline.type == "NURBS" else points[:, :3]
    return np.vstack([line, line[:1]]) if cyclic else line


def _sample_nurbs(points: Floats, spline: Spline) -> Floats:
    """Sample a NURBS spline from its weighted control points [N, 4], by the Cox-de Boor recursion."""
    cyclic, degree = spline.use_cyclic_u, min(spline.order_u, len(points)) - 1
    points = np.vstack([points, points[:degree]]) if cyclic else points
    knots = np.arange(len(points) + degree + 1.0)
    if spline.use_bezier_u:
        knots = (knots + (degree - 1 if spline.use_endpoint_u else 0)) // degree
    if spline.use_endpoint_u and not cyclic:
        knots = knots.clip(knots[degree], knots[len(points)])
    at = np.linspace(knots[degree], knots[len(points)] - 1e-9, spline.resolution_u * len(points))[:, None]
    basis = ((knots[:-1] <= at) & (at < knots[1:])).astype(float)
    for order in range(1, degree + 1):
        rising = (at - knots[:-order]) / np.maximum(knots[order:] - knots[:-order], 1e-9)
        basis = (rising * basis)[:, :-1] + ((1 - rising) * basis)[:, 1:]
    weights = basis * points[:, 3]
    return weights @ points[:, :3] / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
