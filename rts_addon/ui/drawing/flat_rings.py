"""Draws many rings, each as one quad on which a shader traces the outline by its signed distance.

That takes two triangles a ring, where a polyline takes two for each side, and it is round at any size.
"""

from functools import cache
from typing import Any

import gpu
import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats

MARGIN = 1.6  # radii from the spine to the quad's edge, which leaves room for the width of the line
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], np.float32)  # two triangles

_VERTEX = """
void main() {
    gl_Position = to_clip * vec4(pos, 1.0);
    place = local;
    /* The viewport's overlay takes linear colours. */
    vec3 curved = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    tint = vec4(mix(color.rgb / 12.92, curved, step(0.04045, color.rgb)), color.a * opacity);
}
"""
_FRAGMENT = """
void main() {
    float off_rim = length(vec2(max(abs(place.x) - place.z, 0.0), place.y)) - 1.0;
    float pixels = abs(off_rim) / max(length(vec2(dFdx(off_rim), dFdy(off_rim))), 1e-6);
    result = vec4(tint.rgb, tint.a * clamp(0.5 * width + 0.5 - pixels, 0.0, 1.0));
}
"""


class FlatRings:
    """A batch of circles and capsule outlines in the 3D Viewport, each in a plane of its own."""

    def __init__(
        self, centres: Floats, ahead: Floats, left: Floats, spines: Floats, colours: ArrayLike
    ) -> None:
        """`ahead` and `left` [N, 3] are each one radius long. `spines` [N] are half lengths, in radii."""
        self._batch = None
        if not len(centres):
            return
        local = np.empty((len(centres), len(_CORNERS), 3), np.float32)
        local[..., 0] = (spines[:, None] + MARGIN) * _CORNERS[:, 0]
        local[..., 1], local[..., 2] = MARGIN * _CORNERS[:, 1], spines[:, None]
        corners = np.empty((len(centres), len(_CORNERS), 3), np.float32)
        along, across = (spines + MARGIN) * ahead.T, MARGIN * left.T  # numpy is quicker along long rows
        corners.T[...] = (
            centres.T[:, None] + _CORNERS[:, :1] * along[:, None] + _CORNERS[:, 1:] * across[:, None]
        )
        vertices: Any = gpu.types.GPUVertBuf(_vertex_format(), len(_CORNERS) * len(centres))
        vertices.attr_fill("pos", corners.reshape(-1, 3))
        vertices.attr_fill("local", local.reshape(-1, 3))
        vertices.attr_fill("color", np.asarray(colours, np.float32).repeat(len(_CORNERS), axis=0))
        self._batch = gpu.types.GPUBatch(type="TRIS", buf=vertices)

    def draw(self, width: float, opacity: float = 1) -> None:
        """`width` is in pixels."""
        if self._batch:
            shader = _shader()
            gpu.state.blend_set("ALPHA")
            shader.uniform_float(
                "to_clip", gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
            )
            shader.uniform_float("width", width)
            shader.uniform_float("opacity", opacity)
            self._batch.draw(shader)


@cache
def _vertex_format() -> gpu.types.GPUVertFormat:
    layout = gpu.types.GPUVertFormat()
    for name, length in ("pos", 3), ("local", 3), ("color", 4):
        layout.attr_add(id=name, comp_type="F32", len=length, fetch_mode="FLOAT")
    return layout


@cache
def _shader() -> Any:
    between: Any = gpu.types.GPUStageInterfaceInfo("rts_flat_rings")
    between.smooth("VEC3", "place")
    between.smooth("VEC4", "tint")
    info: Any = gpu.types.GPUShaderCreateInfo()
    info.push_constant("MAT4", "to_clip")
    info.push_constant("FLOAT", "width")
    info.push_constant("FLOAT", "opacity")
    info.vertex_in(0, "VEC3", "pos")
    info.vertex_in(1, "VEC3", "local")  # x and y in radii from the centre, and the spine's half length
    info.vertex_in(2, "VEC4", "color")
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)
