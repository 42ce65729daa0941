"""Builds low-poly meshes from coloured primitives."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import bmesh
import bpy
from bpy.types import Mesh
from mathutils import Euler, Matrix, Vector

from .palette import Palette

Point = Any  # three numbers or a Vector, in metres


def placement(at: Point = (0, 0, 0), degrees: Point = (0, 0, 0)) -> Matrix:
    return Matrix.LocRotScale(at, Euler([math.radians(angle) for angle in degrees]), None)


class MeshBuilder:
    """Collects coloured primitives and their bone weights into one flat-shaded mesh."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.vertices: list[Vector] = []
        self.faces: list[list[int]] = []
        self.face_colours: list[str] = []
        self.vertices_by_bone: dict[str, list[int]] = {}
        self._matrix = Matrix.Identity(4)

    @contextmanager
    def placed(self, matrix: Matrix) -> Iterator[None]:
        """Solids added inside are given in the space of this matrix."""
        outer = self._matrix
        self._matrix = outer @ matrix
        yield
        self._matrix = outer

    @contextmanager
    def bound_to(self, bone: str) -> Iterator[None]:
        """Solids added inside follow this bone rigidly."""
        first = len(self.vertices)
        yield
        self.vertices_by_bone.setdefault(bone, []).extend(range(first, len(self.vertices)))

    def add(self, colour: str | list[str], points: Iterable[Point], faces: Sequence[Sequence[int]]) -> None:
        """Raw faces, in one colour or one each."""
        first = len(self.vertices)
        self.vertices += [self._matrix @ Vector(point) for point in points]
        self.faces += [[first + corner for corner in face] for face in faces]
        self.face_colours += [colour] * len(faces) if isinstance(colour, str) else colour

    def loft(self, colour: str, rings: Sequence[Sequence[Point]]) -> None:
        """A closed solid through rings of equal length, anticlockwise as seen from the last."""
        sides = len(rings[0])
        last = sides * (len(rings) - 1)
        faces = [list(range(sides))[::-1], list(range(last, last + sides))]
        for start in range(0, last, sides):
            for side in range(sides):
                left, right = start + side, start + (side + 1) % sides
                faces.append([left, right, right + sides, left + sides])
        self.add(colour, [point for ring in rings for point in ring], faces)

    def lathe(
        self, colour: str, profile: Sequence[tuple[float, float]], sides: int = 8, depth: float = 1.0
    ) -> None:
        """A solid round the Z axis from rising (height, radius) pairs; depth squashes it along Y."""
        angles = [math.tau * (side + 0.5) / sides for side in range(sides)]
        outline = [(math.sin(angle), -math.cos(angle) * depth) for angle in angles]
        self.loft(colour, [[(x * radius, y * radius, z) for x, y in outline] for z, radius in profile])

    def rod(self, colour: str, start: Point, end: Point, radii: tuple[float, float], sides: int = 6) -> None:
        along = Vector(end) - Vector(start)
        with self.placed(Matrix.LocRotScale(start, along.to_track_quat("Z", "Y"), None)):
            self.lathe(colour, [(0, radii[0]), (along.length, radii[1])], sides)

    def box(self, colour: str, centre: Point, size: Point, taper: float = 1.0) -> None:
        """The top is taper times as wide and deep as the bottom."""
        middle, half = Vector(centre), Vector(size) / 2
        corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        bottom = [middle + half * Vector((x, y, -1)) for x, y in corners]
        top = [middle + half * Vector((x * taper, y * taper, 1)) for x, y in corners]
        self.loft(colour, [bottom, top])

    def lump(self, colour: str, centre: Point, radii: Point, random: Random, detail: int = 1) -> None:
        """A dented ball: 20 triangles at detail 1, 80 at detail 2."""
        ball: Any = bmesh.new()
        spin = placement(degrees=[random.uniform(0, 360) for _ in range(3)])
        bmesh.ops.create_icosphere(ball, subdivisions=detail, radius=1, matrix=spin)
        ball.verts.index_update()
        points = [Vector(centre) + v.co * Vector(radii) * random.uniform(0.9, 1.1) for v in ball.verts]
        self.add(colour, points, [[vertex.index for vertex in face.verts] for face in ball.faces])
        ball.free()

    def to_mesh(self, palette: Palette) -> Mesh:
        mesh: Any = bpy.data.meshes.new(self.name)
        mesh.from_pydata(self.vertices, [], self.faces)
        colours = list(dict.fromkeys(self.face_colours))
        for colour in colours:
            mesh.materials.append(palette[colour])
        mesh.polygons.foreach_set("material_index", [colours.index(name) for name in self.face_colours])
        mesh.update()
        return mesh
