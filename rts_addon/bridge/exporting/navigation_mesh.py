"""Builds a scene's navigation mesh for one size of unit, as polygons or as an ordinary mesh object."""

from statistics import mode

import bpy
from bpy.types import Object

from ...core.base.problem import Problem
from ...core.navigation.polygon_mesh import PolygonMesh, polygon_mesh
from ...core.navigation.walkable_surface import build_in_steps
from ..checks.scene_check import NO_UNITS
from ..scene.navigation_level import navigation_level
from ..scene.scene_scan import SceneScan


def body_size(scan: SceneScan, unit: Object | None = None) -> tuple[float, float]:
    """Return the radius and the height of this unit, or else those that most units have."""
    if not scan.units_and_models:
        raise NO_UNITS
    sizes = list(zip(*(values.tolist() for values in scan.unit_sizes()), strict=True))
    own = [size for size, each in zip(sizes, scan.units_and_models, strict=True) if each.obj == unit]
    return mode(own or sorted(sizes))


def navigation_polygons(scan: SceneScan, radius: float, height: float) -> PolygonMesh:
    work = build_in_steps(navigation_level(scan), radius, height)
    try:
        while True:
            next(work)
    except StopIteration as done:
        return polygon_mesh(done.value, radius)


def add_navigation_object(scan: SceneScan, unit: Object | None) -> Object:
    """Add the navigation mesh to the scene as an untagged object, which renders leave out."""
    radius, height = body_size(scan, unit)
    found = navigation_polygons(scan, radius, height)
    if not found.polygons:
        raise Problem("Navigation Mesh", f"a unit of radius {radius:g} fits nowhere", "Check the landscape")
    used = sorted({vertex for polygon in found.polygons for vertex in polygon})
    number = {vertex: index for index, vertex in enumerate(used)}
    mesh = bpy.data.meshes.new("Navigation Mesh")
    mesh.from_pydata(found.vertices[used].tolist(), [], [[number[v] for v in p] for p in found.polygons])
    obj = bpy.data.objects.new(mesh.name, mesh)
    obj["agent_radius"], obj["agent_height"] = radius, height
    obj.hide_render = obj.show_wire = True
    scan.scene.collection.objects.link(obj)
    return obj
