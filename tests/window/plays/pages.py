"""The sidebar's pages, each of which fits a 1080p screen."""

import bpy
import numpy as np
from bl_ext.user_default.rts_preview.ui.common.pages import PAGE_ITEMS

from tests.blender.support.making import box, select, tag
from tests.window import screen


def sidebar_pixels(user):
    region = user.region("UI")
    return screen.pixels()[region.y : region.y + region.height, region.x + 20 : region.x + region.width - 40]


def fits(user, name):
    """Whether the wheel finds nothing to scroll."""
    yield from user.scroll_sidebar("HOME")
    yield from user.shot(name)
    top = sidebar_pixels(user).copy()
    yield from user.scroll_sidebar("PAGE_DOWN")
    return np.array_equal(top, sidebar_pixels(user))


def play_every_page_fits_a_1080p_screen(user):
    preferences = bpy.context.preferences
    preferences.view.ui_scale = user.window.height / 1080
    preferences.system.use_region_overlap = False
    yield from user.operate(bpy.ops.rts.add_demo, demo="CARAVAN")
    yield from user.look_at((0, 0, 900), 5)  # an empty view is the quickest to draw
    with user.in_viewport():
        for x in (0, 3):
            tag("OBSTACLE", box("Wall", x, 30)).hide_viewport = True  # which is a problem
    select(bpy.data.objects["Ogre"])
    yield from user.open_sidebar()
    yield from user.push("page")
    for page, *_ in PAGE_ITEMS:
        yield from user.turn_to(page)
        assert (yield from fits(user, f"page-{page.lower()}")), page
    yield from user.turn_to("ANIMATION")
    yield from user.open_panel("RTS_PT_problems")
    assert not (yield from fits(user, "page-too-long"))
