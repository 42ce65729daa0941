"""The window in Japanese."""

import bpy
import numpy as np

from tests.blender.support.making import select
from tests.registered import check_registration
from tests.window.plays.armies import set_up, spawn


def sidebar_picture(user, language):
    """Without the tabs, of which Blender translates its own."""
    view = bpy.context.preferences.view
    view.language = language
    view.use_translate_interface = view.use_translate_new_dataname = True
    yield from user.sleep(0.5)
    picture, region = (yield from user.shot(f"sidebar-{language}")), user.region("UI")
    return picture[region.y : region.y + region.height, region.x : region.x + region.width - 36].copy()


def play_in_japanese(user):
    check_registration()  # on this Blender's own Python
    yield from set_up(user)
    yield from spawn(user, 60, files=10)
    select(unit := bpy.data.objects["Blue"])
    unit.name = "Scale"  # a word that Blender has a translation for
    bpy.context.preferences.system.use_region_overlap = False
    yield from user.turn_to("UNITS")
    english = yield from sidebar_picture(user, "en_US")
    japanese = yield from sidebar_picture(user, "ja_JP")
    assert bpy.app.translations.pgettext_iface("Unit") != "Unit", "this Blender has no translations"
    assert np.array_equal(english, japanese)

    yield from user.look_at((0, 0, 0), 40)
    yield from user.operate(bpy.ops.rts.play)
    yield from user.click(user.pixel_of("Red#7", 0.9))
    assert user.selected == {"Red#7"} and user.preview.proxies.batches
    yield from user.shot("playing-ja_JP")
