"""The window tests see one version of Blender. These check drawing and icons on the others."""

import ast
import sys
from ctypes.util import find_library
from pathlib import Path

import blf
import bpy
import gpu
import numpy as np
import pytest
from bl_ext.user_default.rts_preview import ui
from bl_ext.user_default.rts_preview.ui.drawing import display_lists, icons, primitives, sprite_atlas
from bl_ext.user_default.rts_preview.ui.play import status_hints
from bl_ext.user_default.rts_preview.ui.properties.tag import ROLES
from mathutils import Matrix

from tests.shared_data import missing


def start_the_gpu():
    if sys.platform == "linux" and not find_library("EGL"):
        missing("needs libEGL, which Debian has in libegl1 and libgl1-mesa-dri")
    if hasattr(gpu, "init"):
        gpu.init()
        return
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 1
    bpy.ops.render.render()


def painted(draw):
    """[y, x, RGB] of what is drawn on a grey canvas of 64 by 64."""
    start_the_gpu()
    canvas = gpu.types.GPUOffScreen(64, 64)
    with canvas.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.state.viewport_set(0, 0, 64, 64)
        gpu.state.depth_test_set("NONE")
        gpu.state.color_mask_set(True, True, True, True)
        gpu.state.active_framebuffer_get().clear(color=(0.3, 0.3, 0.3, 1))
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix.Translation((-1, -1, 0)) @ Matrix.Scale(1 / 32, 4))
        draw()
        pixels = gpu.state.active_framebuffer_get().read_color(0, 0, 64, 64, 4, 0, "UBYTE").to_list()
    canvas.free()
    return np.array(pixels)[..., :3]


@pytest.mark.parametrize(
    ("draw", "box"),
    [
        (lambda: primitives.rectangles([(10, 20, 30, 50)], primitives.WHITE), (10, 20, 30, 50)),
        (
            lambda: primitives.lines(np.array([[(8, 30, 0), (40, 30, 0)]], float), primitives.WHITE, 4),
            (8, 28, 40, 32),
        ),
        (lambda: primitives.specks(np.array([(20.0, 30.0)]), primitives.WHITE, 8), (16, 26, 24, 34)),
        (lambda: primitives.specks(np.array([(20.0, 30.0)]), [primitives.WHITE], 8), (16, 26, 24, 34)),
        (lambda: primitives.plate((10, 20, 30, 50), 2, primitives.WHITE), (10, 20, 30, 50)),
        (lambda: primitives.text("88", 32, 20, 20), (20, 20, 44, 35)),
        (lambda: icons.draw("add", (30, 40), 10, primitives.WHITE, 2), (22, 32, 38, 48)),
    ],
    ids=["rectangles", "lines", "specks", "coloured specks", "plate", "text", "icon"],
)
def test_paint_lands_on_the_right_pixels(draw, box):
    lit = np.argwhere(painted(draw)[..., 0] > 128)[:, ::-1]
    assert (*lit.min(axis=0), *lit.max(axis=0) + 1) == pytest.approx(box, abs=2)


@pytest.mark.parametrize("words", ["-120", "\N{LATIN CAPITAL LETTER A WITH RING ABOVE}jg|", "long " * 200])
@pytest.mark.parametrize("colour", [primitives.GOLD, (1, 0.2, 0.1, 0.5)])
def test_text_from_the_atlas_is_what_blf_draws(words, colour):
    def directly():
        blf.size(0, 20)
        blf.position(0, 8, 20, 0)
        blf.color(0, *colour)
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 6, 0, 0, 0, primitives.OUTLINE_OPACITY * colour[3])
        blf.draw(0, words)
        blf.disable(0, blf.SHADOW)

    drawn, expected = painted(lambda: primitives.text(words, 8, 20, 20, colour, align=0)), painted(directly)
    assert np.ptp(expected[..., 0]) > 50
    assert np.abs(drawn - expected).max() <= 12


def test_merged_quads_keep_their_order_across_lines_pages_and_full_tables(monkeypatch):
    def scene():
        primitives.rectangles([(x % 64, x // 64, 64, 64) for x in range(700)], random.random((700, 4)))
        for index in range(40):
            primitives.text(f"{index}", index, index, 14, primitives.GOLD)
            primitives.plate((index, 30, index + 9, 45), 3, primitives.BACKDROP)
            if index % 9 == 0:
                primitives.lines(np.array([[(0, 0), (60, 20 + index)]], float), primitives.WHITE, 2)

    random = np.random.default_rng(0)
    one_by_one = painted(scene)
    monkeypatch.setattr(sprite_atlas, "PAGE_SIZE", 64)  # so that the atlas starts afresh within the list
    sprite_atlas.forget()
    random = np.random.default_rng(0)
    assert np.abs(painted(lambda: display_lists.draw_once(scene)) - one_by_one).max() <= 2
    sprite_atlas.forget()


def test_the_last_of_more_quads_than_one_table_holds_is_drawn():
    boxes = [(x % 32, x // 32, x % 32 + 1, x // 32 + 1) for x in range(1024)]
    assert (painted(lambda: primitives.rectangles(boxes, primitives.WHITE))[..., 0] == 255).sum() == 1024


def test_a_display_list_is_recorded_once_for_a_stamp_and_may_include_another():
    log = []

    def inner():
        log.append("record inner")
        display_lists.submit(lambda: log.append("draw"))

    def outer():
        log.append("record outer")
        display_lists.draw("inner", None, inner)

    for stamp in (1, 1, 2):
        display_lists.draw("outer", stamp, outer)
    assert log == ["record outer", "record inner", "draw", "draw", "record outer", "draw"]


def test_every_icon_exists():
    used = {role[3] for role in ROLES} | {
        status_hints.icon_of(key)
        for aiming in (True, False)
        for pressed, _ in status_hints.game_hints(aiming)
        for key in pressed
    }
    for path in Path(ui.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.keyword) and node.arg == "icon":
                choices = (
                    [node.value.body, node.value.orelse]
                    if isinstance(node.value, ast.IfExp)
                    else [node.value]
                )
                used |= {choice.value for choice in choices if isinstance(choice, ast.Constant)}
    known = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    assert len(used) > 30
    assert sorted(map(str, used - set(known))) == []
