"""Draws many rings, each as one quad on which a shader traces the outline by its signed distance.

That takes two triangles a ring, where a polyline takes two for each side, and it is round at any size.
"""

from functools import cache
from typing import Any

import gpu
import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats
from .quad_shader import QuadShader

MARGIN = 1.6  # radii from the spine to the quad's edge, which leaves room for the width of the line
_COLUMNS = "centre", "ahead", "left", "color"  # the centre's w is the spine's half length

_VERTEX = f"""
    vec2 local = (2.0 * corner - 1.0) * vec2(centre.w + {MARGIN}, {MARGIN});
    vec3 point = centre.xyz + local.x * ahead.xyz + local.y * left.xyz;
    gl_Position = ModelViewProjectionMatrix * vec4(point, 1.0);
    place = vec3(local, centre.w);
    tint = vec4(to_linear(color.rgb), color.a * opacity);  /* as the viewport's overlay takes it */
"""
_FRAGMENT = """
    float off_rim = length(vec2(max(abs(place.x) - place.z, 0.0), place.y)) - 1.0;
    float pixels = abs(off_rim) / max(length(vec2(dFdx(off_rim), dFdy(off_rim))), 1e-6);
    result = vec4(tint.rgb, tint.a * clamp(0.5 * width + 0.5 - pixels, 0.0, 1.0));
"""


class FlatRings:
    """A batch of circles and capsule outlines in the 3D Viewport, each in a plane of its own."""

    def __init__(self, table: Floats) -> None:
        self._rows = table.tobytes()

    @classmethod
    def circles(cls, centres: Floats, radii: Floats, colours: ArrayLike) -> "FlatRings":
        """Level circles."""
        table = _table(centres, colours)
        table[:, 1, 0] = table[:, 2, 1] = radii
        return cls(table)

    @classmethod
    def on_planes(
        cls, centres: Floats, ahead: Floats, left: Floats, spines: Floats, colours: ArrayLike
    ) -> "FlatRings":
        """`ahead` and `left` [N, 3] are each one radius long. `spines` [N] are half lengths, in radii."""
        table = _table(centres, colours)
        table[:, 1, :3], table[:, 2, :3], table[:, 0, 3] = ahead, left, spines
        return cls(table)

    def draw(self, width: float, opacity: float = 1) -> None:
        """`width` is in pixels."""
        shader = _shader()
        shader.program.uniform_float("width", width)
        shader.program.uniform_float("opacity", opacity)
        shader.draw(self._rows)


def _table(centres: Floats, colours: ArrayLike) -> Floats:
    table = np.zeros((len(centres), len(_COLUMNS), 4), np.float32)
    table[:, 0, :3], table[:, 3] = centres, colours
    return table


@cache
def _shader() -> QuadShader:
    between: Any = gpu.types.GPUStageInterfaceInfo("rts_flat_rings")
    between.smooth("VEC3", "place")  # x and y in radii from the centre, and the spine's half length
    between.flat("VEC4", "tint")
    info: Any = gpu.types.GPUShaderCreateInfo()
    info.push_constant("FLOAT", "width")
    info.push_constant("FLOAT", "opacity")
    info.vertex_out(between)
    return QuadShader(info, _COLUMNS, _VERTEX, _FRAGMENT)
