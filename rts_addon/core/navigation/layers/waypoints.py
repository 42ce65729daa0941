"""The points at which a route may change layer, or turn for a road or for mud."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats
from ...base.geometry2d import Points
from ..navmesh.triangulation import Triangle
from .layer_stack import LayerStack
from .nav_layer import NavLayer

Cell = tuple[int, Triangle]  # a layer, and a triangle of its mesh

SEAM_DISTANCE = 1.1  # radii from a seam to the link beside it
THINNING = 1.5  # radii within which one link is enough
PUSHES = 3  # of a link away from the nearest wall, until it fits


@dataclass(frozen=True, eq=False)
class Waypoints:
    """The waypoints for one radius, and where they lie in the meshes as those are now."""

    point: Points
    cells: list[list[Cell]]  # of each; one with several is a link between their layers
    in_cell: dict[Cell, list[int]]
    linked: list[
        dict[Triangle, dict[Cell, complex]]
    ]  # by layer: where each triangle's links lead, and their points


def find_waypoints(stack: LayerStack, radius: float) -> Waypoints:
    """Links stand beside each seam, in every layer that has room for the unit there."""
    points, z = (
        np.concatenate(each)
        for each in zip(*(_beside_seams(stack, layer, radius) for layer in stack.layers), strict=True)
    )
    # Many layers have a seam at one place.
    lattice = np.round(
        np.column_stack([points.real / radius / THINNING, points.imag / radius / THINNING, z / stack.height])
    )
    distinct = np.sort(np.unique(lattice, axis=0, return_index=True)[1])
    points, held = points[distinct], stack.holding(points[distinct], z[distinct])
    for layer in stack.layers:
        if speed_map := stack.ground.speed_map(layer.number):
            only_here = np.zeros((len(stack.layers), len(speed_map.waypoints)), bool)
            only_here[layer.number] = True
            points, held = np.append(points, speed_map.waypoints), np.hstack([held, only_here])
    cells: list[list[Cell]] = [[] for _ in points]
    in_cell: dict[Cell, list[int]] = {}
    for layer, asked in zip(stack.layers, held, strict=True):
        rows = np.flatnonzero(asked & layer.tiles.covers(points, radius))
        for row in rows[layer.fits(points[rows], radius)].tolist():
            cells[row].append((layer.number, layer.mesh.locate(points.item(row))))
            in_cell.setdefault(cells[row][-1], []).append(row)
    linked: list[dict[Triangle, dict[Cell, complex]]] = [{} for _ in stack.layers]
    for point, own in zip(points.tolist(), cells, strict=True):
        for number, triangle in own if len(own) > 1 else ():
            linked[number].setdefault(triangle, {}).update(dict.fromkeys(own, point))
    return Waypoints(points, cells, in_cell, linked)


def _beside_seams(stack: LayerStack, layer: NavLayer, radius: float) -> tuple[Points, Floats]:
    """Return free points just inside a layer's seams, and their heights."""
    seams = stack.ground.outlines(layer.number, stack.height).seams
    points, index = seams.point + seams.inwards * (SEAM_DISTANCE * radius), layer.wall_index()
    for _ in range(PUSHES):
        distance, away = index.nearest_wall(points, np.full(len(points), radius))
        points = points + away * (radius - distance) * SEAM_DISTANCE
    near = layer.tiles.covers(points, radius) & layer.fits(points, radius)
    points, z = points[near], stack.floor_heights(layer.number, points[near])
    same_floor = np.abs(z - seams.z[near]) < stack.height
    return points[same_floor], z[same_floor]
