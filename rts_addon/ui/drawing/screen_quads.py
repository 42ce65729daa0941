"""Rectangles, rounded plates and sprites in screen space. They share one shader, and so one batch."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import gpu
import numpy as np
from numpy.typing import ArrayLike

from . import sprite_atlas
from .quad_shader import QuadShader
from .sprite_atlas import Page, Sprite

_COLUMNS = "box", "color", "style"
_ROW = struct.Struct("12f")
_SPRITE = -1  # in place of a rounding

# `style` is a plate's rounding, or `_SPRITE`, the opacity of the outline and the offset from pixel to texel.
_VERTEX = """
    vec2 pixel = mix(box.xy, box.zw, corner);
    gl_Position = ModelViewProjectionMatrix * vec4(pixel, 0.0, 1.0);
    /* Blender sets `srgbTarget` if the framebuffer takes linear colours, as the 3D Viewport's does. */
    tint = srgbTarget ? vec4(to_linear(color.rgb), color.a) : color;
    if (style.x < 0.0) {
        place = pixel + style.zw;
        shape = vec3(style.xy, 0.0);
    } else {
        vec2 reach = 0.5 * abs(box.zw - box.xy);
        float radius = min(style.x, min(reach.x, reach.y));
        place = pixel - 0.5 * (box.xy + box.zw);
        shape = vec3(radius, reach - radius);
    }
"""
_FRAGMENT = """
    if (shape.x < 0.0) {
        vec2 covered = texelFetch(atlas, ivec2(place), 0).rg;
        float outline = covered.r > 0.99 ? 1.0 : min(covered.g / (1.0 - covered.r), 1.0);
        float fill = covered.r * tint.a;
        float alpha = fill + (1.0 - fill) * outline * shape.y * tint.a;
        result = vec4(tint.rgb * fill / max(alpha, 1e-6), alpha);
    } else {
        bool is_cut = shape.x > 0.0 && length(max(abs(place) - shape.yz, 0.0)) > shape.x;
        result = vec4(tint.rgb, is_cut ? 0.0 : tint.a);
    }
"""


@dataclass(slots=True)
class ScreenQuads:
    """A run of quads as packed rows of the shader's table, which are cheap to join. Calling it draws them."""

    rows: bytes
    page: Page | None = None  # that its sprites are on

    @classmethod
    def plate(cls, box: Sequence[float], rounding: float, colour: Sequence[float]) -> "ScreenQuads":
        return cls(_ROW.pack(*box, *colour, rounding, 0, 0, 0))

    @classmethod
    def plates(cls, boxes: ArrayLike, rounding: float, colours: ArrayLike) -> "ScreenQuads":
        """`boxes` is [..., 4], and `colours` is broadcast to it."""
        edges = np.asarray(boxes)
        table = np.zeros((*edges.shape[:-1], 12), np.float32)
        table[..., :4], table[..., 4:8], table[..., 8] = edges, colours, rounding
        return cls(table.tobytes())

    @classmethod
    def sprite(
        cls, sprite: Sprite, x: int, y: int, colour: Sequence[float], outline: float = 0
    ) -> "ScreenQuads":
        """`outline` is the opacity of its black outline."""
        page, (left, bottom, right, top), u, v = sprite
        box = x + left, y + bottom, x + right, y + top
        return cls(_ROW.pack(*box, *colour, _SPRITE, outline, u - x, v - y), page)

    def __call__(self) -> None:
        if self.rows:
            page = self.page or sprite_atlas.sprite("blank", lambda: ((0, 0, 1, 1), lambda _x, _y: None)).page
            texture, shader = page.texture(), _shader()
            shader.program.uniform_sampler("atlas", texture)
            shader.draw(self.rows)


@cache
def _shader() -> QuadShader:
    between: Any = gpu.types.GPUStageInterfaceInfo("rts_screen_quads")
    between.smooth("VEC2", "place")  # a sprite's texel, or the pixels from a plate's centre
    between.flat("VEC3", "shape")
    between.flat("VEC4", "tint")
    info: Any = gpu.types.GPUShaderCreateInfo()
    info.push_constant("BOOL", "srgbTarget")
    info.sampler(0, "FLOAT_2D", "atlas")
    info.vertex_out(between)
    return QuadShader(info, _COLUMNS, _VERTEX, _FRAGMENT)
