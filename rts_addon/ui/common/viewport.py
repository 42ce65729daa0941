"""Wraps a 3D Viewport: hit tests against its sidebars and gizmos, and projection to and from the world."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from bpy.types import Area, Context, Preferences, Region, SpaceView3D, Window
from bpy_extras import view3d_utils

from ...bridge.picking.raycaster import Ray
from ...core.base.arrays import Floats
from ...core.view.projection import Projection

Pixel = tuple[int, int]

EDGE = 5  # pixels along an area's border, where a drag resizes it
_BUTTON, _BUTTONS = 30, 5  # the size and the most of the buttons below the navigation gizmo
_projection = lru_cache(maxsize=8)(Projection)  # so that a still view builds only one


@dataclass(frozen=True)
class Viewport:
    """The main region of a 3D Viewport.

    It is good for one event or one redraw, since Blender frees a region without telling anyone.
    """

    area: Area
    region: Region

    @property
    def space(self) -> SpaceView3D:
        return self.area.spaces.active

    def held_still(self) -> "Viewport":
        """Return one that reads the view and the layout from Blender only once, for use in one draw call."""
        return _StillViewport(self.area, self.region)

    def projection(self) -> Projection:
        """Return the map from the world to the region's pixels."""
        region, view = self.region, self.region.data
        matrix = tuple(map(tuple, view.perspective_matrix))
        return _projection(matrix, view.window_matrix[0][0], region.width, region.height)

    def local(self, pixel: Pixel) -> Pixel:
        """Convert a pixel of the window to one of the region."""
        return pixel[0] - self.region.x, pixel[1] - self.region.y

    def ray(self, pixel: Pixel) -> Ray:
        """Return the ray through a pixel of the window."""
        view, local = self.region.data, self.local(pixel)
        # An orthographic view starts half its clipping range away, too far for single floats to be exact.
        reach = None if view.is_perspective else 20 * view.view_distance
        origin = view3d_utils.region_2d_to_origin_3d(self.region, view, local, clamp=reach)
        return Ray(origin, view3d_utils.region_2d_to_vector_3d(self.region, view, local).normalized())

    def right(self) -> Floats:
        """[3]: the screen's right, as a direction in the world."""
        return np.array(self.region.data.view_matrix[0][:3])

    def uncovered(self) -> tuple[int, int, int, int]:
        """Left, bottom, right and top, in the region, of what no toolbar, sidebar or header lies over."""
        left, bottom, right, top = 0, 0, self.region.width, self.region.height
        for other in self._overlapping():
            x, y = self.local((other.x, other.y))
            if other.alignment == "LEFT":
                left = max(left, x + other.width)
            elif other.alignment == "RIGHT":
                right = min(right, x)
            elif other.alignment == "TOP":
                top = min(top, y)
            elif other.alignment == "BOTTOM":
                bottom = max(bottom, y + other.height)
        return left, bottom, right, top

    def is_covered_at(self, pixel: Pixel) -> bool:
        return any(_contains(other, pixel) for other in self._overlapping())

    def has_scene_at(self, pixel: Pixel, preferences: Preferences) -> bool:
        """Whether the pixel is on the scene, and not on a sidebar, a border or the navigation gizmo."""
        (x, y), scale = self.local(pixel), preferences.system.ui_scale
        left, bottom, right, top = self.uncovered()
        if not (left + EDGE * scale <= x < right - EDGE * scale and bottom + EDGE * scale <= y < top):
            return False
        if self.is_covered_at(pixel):
            return False
        space, view = self.space, preferences.view
        if not (space.show_gizmo and space.show_gizmo_navigate):
            return True
        axes = (view.gizmo_size_navigate_v3d + 15 if view.mini_axis_type == "GIZMO" else 0) * scale
        on_axes = x > right - axes and y > top - axes
        on_buttons = x > right - (_BUTTON + 8) * scale and y > top - axes - _BUTTONS * _BUTTON * scale
        return not on_axes and not (on_buttons and view.show_navigate_ui)

    def _overlapping(self) -> list[Region]:
        return [
            region
            for region in self.area.regions
            if region.type != "WINDOW" and min(region.width, region.height) > 1
        ]


class _StillViewport(Viewport):
    """A viewport that remembers its projection and its uncovered part."""

    def projection(self) -> Projection:
        return self._projection

    def uncovered(self) -> tuple[int, int, int, int]:
        return self._uncovered

    _projection = cached_property(Viewport.projection)
    _uncovered = cached_property(Viewport.uncovered)


def viewports(window: Window) -> list[Viewport]:
    areas = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    return [Viewport(area, region) for area in areas for region in area.regions if region.type == "WINDOW"]


def viewport_under(context: Context, pixel: Pixel) -> Viewport | None:
    """None where the pointer is on a sidebar, a header, a gizmo or another editor."""
    return next(
        (view for view in viewports(context.window) if view.has_scene_at(pixel, context.preferences)), None
    )


def _contains(region: Region, pixel: Pixel) -> bool:
    return 0 <= pixel[0] - region.x < region.width and 0 <= pixel[1] - region.y < region.height
