"""Draws many quads that a vertex shader places, each from one row of a table in a uniform buffer.

The corners are never worked out in Python, and all draws share one vertex buffer. The `gpu` module has no
attributes for each instance, and Mesa's software driver makes a draw call for each instance.
"""

from functools import cache
from typing import Any

import gpu
import numpy as np

_CELLS = 1024  # vec4s in a uniform buffer, which is the most that every GPU takes
_CELL_BYTES = 16
_CORNERS = (0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)  # two triangles
_LIBRARY = """
vec3 to_linear(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}
"""


class QuadShader:
    """A shader for quads. Its `program` takes the uniforms."""

    def __init__(self, info: Any, columns: tuple[str, ...], vertex: str, fragment: str) -> None:
        """`vertex` and `fragment` are the bodies of the two stages.

        The first has a `vec4` for each column and `corner`, from (0, 0) to (1, 1). The second sets `result`.
        """
        self._row_bytes = _CELL_BYTES * len(columns)
        self._most_rows = _CELLS // len(columns)
        cells = "".join(
            f"vec4 {name} = quads.cells[{len(columns)} * int(quad_vertex.z) + {index}];\n"
            for index, name in enumerate(columns)
        )
        info.typedef_source(f"struct QuadTable {{ vec4 cells[{_CELLS}]; }};")
        info.uniform_buf(0, "QuadTable", "quads")
        info.push_constant("MAT4", "ModelViewProjectionMatrix")  # Blender sets it
        info.vertex_in(0, "VEC3", "quad_vertex")
        info.fragment_out(0, "VEC4", "result")
        info.vertex_source(f"{_LIBRARY}void main() {{\nvec2 corner = quad_vertex.xy;\n{cells}{vertex}}}")
        info.fragment_source(f"void main() {{{fragment}}}")
        self.program: Any = gpu.shader.create_from_info(info)

    def draw(self, rows: bytes) -> None:
        """`rows` has single floats, four for each column."""
        gpu.state.blend_set("ALPHA")
        step = self._most_rows * self._row_bytes
        for start in range(0, len(rows), step):
            part: Any = rows[start : start + step]
            table = gpu.types.GPUUniformBuf(part.ljust(_CELLS * _CELL_BYTES, b"\0"))
            self.program.uniform_block("quads", table)
            _grid().draw_range(self.program, elem_count=len(_CORNERS) * len(part) // self._row_bytes)


@cache
def _grid() -> Any:
    """The vertices of as many quads as a table can hold: each has its corner and its row."""
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="quad_vertex", comp_type="F32", len=3, fetch_mode="FLOAT")
    vertices: Any = gpu.types.GPUVertBuf(layout, len(_CORNERS) * _CELLS)
    vertices.attr_fill(0, np.array([(*at, row) for row in range(_CELLS) for at in _CORNERS], np.float32))
    return gpu.types.GPUBatch(type="TRIS", buf=vertices)
