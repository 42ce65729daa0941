"""The draw handlers of the animator's tools: the state graph, and the moving ground under an audition."""

import gpu
import numpy as np
from bpy.types import Context

from ...bridge.playback.audition import Audition
from ..drawing import primitives
from ..overlay.draw_handlers import DrawHandlers
from . import graph
from .view import animator_status, audition, graph_switch, subject_type

STRIPES = 9
STRIPE_GAP = 0.25  # of the unit's height
TREADS = 7  # ahead of the rig, and behind it


def _graph(context: Context) -> None:
    if getattr(context.window_manager.rts_animation, graph_switch()) and (unit_type := subject_type(context)):
        graph.draw(context, unit_type, animator_status())


def _treadmill(_context: Context) -> None:
    """Stripes that go by at the unit's speed. A planted foot keeps to its stripe."""
    if not (running := audition()):
        return
    gpu.state.depth_test_set("LESS_EQUAL")
    if running.treadmill.gradient:
        _slope_or_stairs(running)
        return
    height, heading = float(running.proxies.height[0]), float(running.render_state.heading[0])
    heading += np.angle(complex(*running.driver.direction))
    ahead, left = (np.array([np.cos(turn), np.sin(turn), 0]) for turn in (heading, heading + np.pi / 2))
    places = (np.arange(STRIPES) - running.travelled / (STRIPE_GAP * height)) % STRIPES - STRIPES / 2
    middles = (
        running.render_state.position[0]
        + np.outer(places * STRIPE_GAP * height, ahead)
        + (0, 0, 0.003 * height)
    )
    stripes = np.stack([middles - left * height / 2, middles + left * height / 2], axis=1)
    colours = [(1, 0.8, 0.3, 1 - abs(place) / (STRIPES / 2)) for place in places]
    primitives.lines(stripes, colours, 2)


def _slope_or_stairs(running: Audition) -> None:
    """The ground's surface, with a line across it at each corner."""
    treadmill, height = running.treadmill, float(running.proxies.height[0])
    along, rise = treadmill.profile(running.place, TREADS)
    ahead, up = np.array([treadmill.ahead.real, treadmill.ahead.imag, 0]), np.array([0, 0, 1])
    middles = running.render_state.position[0] + np.outer(along, ahead) + np.outer(rise, up)
    edges = middles[:, None] + np.outer((-0.5, 0.5), np.cross(up, ahead) * height)
    colours = np.array([(1, 0.8, 0.3, max(1 - abs(x) / (TREADS * treadmill.tread), 0)) for x in along])
    primitives.fans(np.concatenate([edges[:-1], edges[1:, ::-1]], axis=1), colours[1:] * (1, 1, 1, 0.35))
    primitives.lines(edges, colours, 2)


_handlers = DrawHandlers(POST_VIEW=_treadmill, POST_PIXEL=_graph)
register, unregister = _handlers.add, _handlers.remove
