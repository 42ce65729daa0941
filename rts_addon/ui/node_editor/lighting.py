"""Lights a state graph by what its machines are doing. It draws over the nodes, and so changes no data."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ...bridge.graph.nodes import STATE_NODE, corner_of, originals
from ..animation.graph import TEXT_SIZE, caption
from ..animation.view import edited_type
from ..drawing import primitives
from ..overlay.draw_handlers import DrawHandlers
from . import graph_view
from .node_types import colour_of

# In pixels at an interface scale of 1.
MARGIN, OUTLINE, INSET = 2, 2, 16
BAR = 0.05  # share of a node's width


def _light(context: Context) -> None:
    """Outline each machine's state. Under a node, a bar is its weight and a white line its progress."""
    unit_type = edited_type(context)
    if not unit_type or not (status := graph_view.view_of(unit_type).status):
        return
    scale, boxes = context.preferences.system.ui_scale, []
    for name, node in originals(unit_type, STATE_NODE).items():
        if name not in status.active and name not in status.weights:
            continue
        (left, bottom), (right, top) = _box_of(context, node) + np.array([[-1], [1]]) * MARGIN * scale
        colour, line = colour_of(node), OUTLINE * scale
        if name in status.active:
            boxes += [((left - line, y - line), (right + line, y), colour) for y in (bottom, top + line)]
            boxes += [((x - line, bottom), (x, top), colour) for x in (left, right + line)]
        if weight := status.weights.get(name):
            under = bottom - line - BAR * (right - left)
            boxes.append(((left, under), (left + (right - left) * weight, bottom), colour))
            played = left + (right - left) * status.progress[name]
            boxes.append(((left, under), (played, under + line), primitives.WHITE))
    if boxes:
        primitives.rectangles([(*low, *high) for low, high, _ in boxes], [colour for *_, colour in boxes])
    primitives.text(caption(status), INSET * scale, INSET * scale, 1.2 * TEXT_SIZE * scale, align=0)


def _box_of(context: Context, node: Any) -> np.ndarray:
    """Return a node's low and high corner [2, 2], in the region's pixels."""
    left, top = np.multiply(corner_of(node), context.preferences.system.ui_scale)
    width, height = node.dimensions
    corners = (left, top - height), (left + width, top)
    return np.array([context.region.view2d.view_to_region(x, y, clip=False) for x, y in corners])


handlers = DrawHandlers(bpy.types.SpaceNodeEditor, PRE_VIEW=graph_view.prepare, POST_PIXEL=_light)
